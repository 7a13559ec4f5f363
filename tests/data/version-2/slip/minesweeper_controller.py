from typing import ClassVar


class Bot:
    tried: ClassVar[set] = set()

    def reveal(self, mines):
        column = mines.cols - 1 if 0 in self.tried else 0
        self.tried.add(column)
        return False, 0, column
