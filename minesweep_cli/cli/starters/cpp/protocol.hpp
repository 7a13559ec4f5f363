// This header declares what a bot sees and answers. You need not edit it.
#pragma once

#include <memory>
#include <string>
#include <vector>

const int HIDDEN = -1, FLAGGED = -2;

// A cell is the number y * cols + x, counted from 0 at the top left.
struct Board {
    int rows = 0, cols = 0, mine_count = 0;
    std::string first_click;  // This is "safe", "opening" or "any", or "none" if cells are open from the start.
    std::vector<int> cells;   // Each is the count of an open cell, or HIDDEN or FLAGGED.

    int size() const { return rows * cols; }
    std::vector<int> hidden_around(int cell) const;  // This returns the neighbours that are not open.
};

struct Move {
    bool use_flag;
    int cell;
};

struct Bot {
    virtual ~Bot() = default;
    // Return one or more moves. Returning none gives up the game.
    virtual std::vector<Move> reveal(const Board &board) = 0;
};

// Each game gets a new bot. Draw random numbers from the seed, so that games repeat.
std::unique_ptr<Bot> new_bot(unsigned seed);
