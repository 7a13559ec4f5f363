"""The names of the standard exceptions of Python, Java and .NET.

A controller can give its own exception any name, even one that spells out a board. It cannot do that with these.
"""

import builtins
import re

_PYTHON = {
    *(name for name, value in vars(builtins).items() if isinstance(value, type) and issubclass(value, BaseException)),
    *("JSONDecodeError", "UnpicklingError", "StatisticsError", "Empty", "Full"),
}
_JAVA_AND_DOTNET = """
    Exception RuntimeException Error AssertionError OutOfMemoryError StackOverflowError NoClassDefFoundError
    ExceptionInInitializerError ArithmeticException ArrayIndexOutOfBoundsException ArrayStoreException
    ClassCastException ClassNotFoundException ConcurrentModificationException EmptyStackException
    IllegalArgumentException IllegalStateException IndexOutOfBoundsException InputMismatchException
    InterruptedException NegativeArraySizeException NoSuchElementException NullPointerException NumberFormatException
    SecurityException StringIndexOutOfBoundsException UnsupportedOperationException IOException FileNotFoundException
    AggregateException ApplicationException ArgumentException ArgumentNullException ArgumentOutOfRangeException
    DirectoryNotFoundException DivideByZeroException FormatException IndexOutOfRangeException InvalidCastException
    InvalidOperationException KeyNotFoundException MissingMethodException NotImplementedException
    NotSupportedException NullReferenceException OutOfMemoryException OverflowException StackOverflowException
    TimeoutException TypeLoadException UnauthorizedAccessException
"""
_STANDARD = _PYTHON | set(_JAVA_AND_DOTNET.split())


def standard_exception(headline: str) -> str:
    """Return the standard exception with which the first line of a crash begins, or nothing."""
    first_word = re.split(r"[:\s]", headline)[0]
    name = re.sub(r"^java\.(lang|util|io)\.", "", first_word)
    return name if name in _STANDARD else ""
