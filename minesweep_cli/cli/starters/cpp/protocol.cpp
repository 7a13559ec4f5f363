// This file speaks minesweep's line protocol for the bot in bot.cpp. You need not edit it.
#include "protocol.hpp"

#include <algorithm>
#include <iostream>
#include <sstream>

std::vector<int> Board::hidden_around(int cell) const {
    std::vector<int> hidden;
    for (int y = std::max(cell / cols - 1, 0); y <= std::min(cell / cols + 1, rows - 1); y++)
        for (int x = std::max(cell % cols - 1, 0); x <= std::min(cell % cols + 1, cols - 1); x++)
            if (y * cols + x != cell && cells[y * cols + x] < 0) hidden.push_back(y * cols + x);
    return hidden;
}

int main() {
    std::ostream referee(std::cout.rdbuf());
    std::cout.rdbuf(std::cerr.rdbuf());  // What the bot prints must not be taken for an answer.
    Board board;
    std::unique_ptr<Bot> bot;
    for (std::string line; std::getline(std::cin, line);) {
        std::istringstream words(line);
        std::string word;
        int y, x;
        words >> word;
        if (word == "minesweep") {
            referee << "ready" << std::endl;
        } else if (word == "game") {
            unsigned seed;
            words >> board.rows >> board.cols >> board.mine_count >> seed;
            board.cells.assign(board.size(), HIDDEN);
            bot.reset();
            bot = new_bot(seed);
            referee << "ready" << std::endl;
        } else if (word == "first_click") {
            words >> board.first_click;
        } else if (word == "cell" && words >> y >> x) {
            words >> board.cells[y * board.cols + x];
        } else if (word == "flagged" && words >> y >> x) {
            board.cells[y * board.cols + x] = FLAGGED;
        } else if (word == "go") {
            std::vector<Move> moves = bot->reveal(board);
            for (Move move : moves) {
                y = move.cell / board.cols, x = move.cell % board.cols;
                referee << (move.use_flag ? "flag " : "open ") << y << " " << x << " ";
            }
            referee << (moves.empty() ? "resign" : "") << std::endl;
        }
    }
}
