"""Lists the names of the standard exceptions of Python, Java, .NET and C++.

A controller can give its own exception any name, even one that spells out a board. So a report that hides the boards
shows an exception's name only if it is in this list.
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
_CPP = """
    exception logic_error invalid_argument domain_error length_error out_of_range runtime_error range_error
    overflow_error underflow_error system_error bad_array_new_length bad_cast bad_function_call bad_optional_access
"""
STANDARD_EXCEPTIONS = frozenset([*_PYTHON, *_JAVA_AND_DOTNET.split(), *(f"std::{name}" for name in _CPP.split())])


def exception_named_in(headline: str) -> str:
    """Return the exception's name from a line such as `java.lang.Error: oops`, which gives `Error`.

    The prefixes `java.lang.`, `java.util.` and `java.io.` are removed. Any other package stays in the name.
    """
    first_word = re.split(r"(?<!:):(?!:)|\s", headline)[0]  # A C++ name may hold a double colon.
    return re.sub(r"^java\.(lang|util|io)\.", "", first_word)


def standard_exception(headline: str) -> str:
    """Return the exception's name from the first line of a crash message, if it is a standard exception.

    Return an empty string if the name is not among the standard exceptions.
    """
    name = exception_named_in(headline)
    return name if name in STANDARD_EXCEPTIONS else ""
