class MinesweeperAI:
    def __init__(self, height=8, width=8):
        self.moves = [(0, 0)]
        self.mines = set()

    def add_knowledge(self, cell, count):
        pass

    def make_safe_move(self):
        return None

    def make_random_move(self):
        return self.moves.pop() if self.moves else None
