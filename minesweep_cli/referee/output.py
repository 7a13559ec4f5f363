"""Keeps the start and the end of what a controller prints."""


class Output:
    def __init__(self, cap: int) -> None:
        self._half = cap // 2
        self._head = self._tail = b""
        self._size = 0

    def add(self, data: bytes) -> None:
        self._size += len(data)
        room = self._half - len(self._head)
        self._head += data[:room]
        self._tail = (self._tail + data[room:])[-self._half :]

    def text(self) -> str:
        dropped = self._size - len(self._head) - len(self._tail)
        gap = f"\n[... {dropped:,} bytes left out ...]\n".encode() if dropped else b""
        return (self._head + gap + self._tail).decode(errors="replace")

    def take(self) -> str:
        if not self._size:
            return ""
        text = self.text()
        self._head = self._tail = b""
        self._size = 0
        return text


def last_output(output: str) -> str:
    """The end of a fault's detail, where there is no traceback to explain it."""
    lines = output.strip()[-1500:].splitlines()[-12:]
    return "\n".join(["", "Its last output:", *(f"  {line}" for line in lines)]) if lines else ""
