// This file speaks minesweep's line protocol for the bot in bot.cpp. You need not edit it.
#include "protocol.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <iostream>
#include <sstream>

std::vector<int> Board::hidden_around(int cell) const {
    std::vector<int> hidden;
    for (int y = std::max(cell / cols - 1, 0); y <= std::min(cell / cols + 1, rows - 1); y++)
        for (int x = std::max(cell % cols - 1, 0); x <= std::min(cell % cols + 1, cols - 1); x++)
            if (y * cols + x != cell && cells[y * cols + x] < 0) hidden.push_back(y * cols + x);
    return hidden;
}

static std::FILE *referee;

static void answer(const std::string &line) {
    std::fprintf(referee, "%s\n", line.c_str());
    std::fflush(referee);
}

static std::string spelled(const std::vector<Move> &moves, int cols) {
    std::ostringstream line;
    for (Move move : moves)
        line << (move.use_flag ? "flag " : "open ") << move.cell / cols << " " << move.cell % cols << " ";
    return moves.empty() ? "resign" : line.str();
}

static void serve() {
    Board board;
    std::unique_ptr<Bot> bot;
    for (std::string line; std::getline(std::cin, line);) {
        std::istringstream words(line);
        std::string word;
        int y, x;
        words >> word;
        if (word == "minesweep") {
            answer("ready");
        } else if (word == "game") {
            unsigned seed;
            words >> board.rows >> board.cols >> board.mine_count >> seed;
            board.cells.assign(board.size(), HIDDEN);
            bot.reset();
            bot = new_bot(seed);
            answer("ready");
        } else if (word == "first_click") {
            words >> board.first_click;
        } else if (word == "cell" && words >> y >> x) {
            words >> board.cells[y * board.cols + x];
        } else if (word == "flagged" && words >> y >> x) {
            board.cells[y * board.cols + x] = FLAGGED;
        } else if (word == "go") {
            answer(spelled(bot->reveal(board), board.cols));
        }
    }
}

int main() {
    // What the bot prints goes to standard error, so that it cannot be taken for an answer.
    referee = fdopen(dup(1), "w");
    dup2(2, 1);
    std::setvbuf(stdout, nullptr, _IONBF, 0);
    try {
        serve();
    } catch (const std::exception &error) {
        answer(std::string("crash ") + error.what());
    }
}
