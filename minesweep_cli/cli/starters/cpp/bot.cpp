// A Minesweeper controller. It finds the easiest safe cells; the rest is yours.
#include <random>
#include <set>

#include "protocol.hpp"

class Starter : public Bot {
    std::mt19937 random;
    std::set<int> known_mines;

public:
    explicit Starter(unsigned seed) : random(seed) {}

    std::vector<Move> reveal(const Board &board) override {
        for (int cell = 0; cell < board.size(); cell++) {
            if (board.cells[cell] <= 0) continue;
            std::vector<int> hidden = board.hidden_around(cell);
            if (board.cells[cell] == int(hidden.size())) known_mines.insert(hidden.begin(), hidden.end());
        }
        std::set<int> safe;
        for (int cell = 0; cell < board.size(); cell++) {
            if (board.cells[cell] <= 0) continue;
            std::vector<int> others;
            int mines = 0;
            for (int near : board.hidden_around(cell)) {
                if (known_mines.count(near)) mines++;
                else others.push_back(near);
            }
            if (board.cells[cell] == mines) safe.insert(others.begin(), others.end());
        }
        if (safe.empty()) {
            // Next: reason from two clues at once. Then guess better than at random.
            std::vector<int> unknown;
            for (int cell = 0; cell < board.size(); cell++)
                if (board.cells[cell] == HIDDEN && !known_mines.count(cell)) unknown.push_back(cell);
            safe.insert(unknown[random() % unknown.size()]);
        }
        std::vector<Move> moves;
        for (int cell : safe) moves.push_back({false, cell});
        return moves;
    }
};

std::unique_ptr<Bot> new_bot(unsigned seed) { return std::make_unique<Starter>(seed); }
