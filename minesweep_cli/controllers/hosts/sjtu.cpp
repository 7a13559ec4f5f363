// This host plays a bot for SJTU's `client.h` over the line protocol, which docs/other-bots.md describes.
// The bot is included last, so that its macros cannot change the host. YEAR_2023 is defined for a bot of that year.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <sstream>
#include <string>

#include "process.hpp"

int rows, columns;
#ifndef YEAR_2023
int total_mines;
#endif

namespace minesweep_host {

enum MoveType { OPEN, MARK, OPEN_AROUND };
const char HIDDEN = '?', MARKED = '@';
const int LONGEST_SIDE = 30;
const int IDLE_CALLS_PER_CELL = 50;  // The course sets no limit on calls that change nothing. This one ends a loop.

std::string board;  // This is the text that `ReadMap` reads, with a line for each row.
std::stringbuf input;
int first_row, first_column;  // The bot is told to open this cell first. It is the first that the referee opened.
bool has_an_open_cell;
long idle_calls;  // This many calls of `Decide` and `Execute` have passed since the last move.

void read_map();

bool is_on_board(int r, int c) { return 0 <= r && r < rows && 0 <= c && c < columns; }
char &sign(int r, int c) { return board[r * (columns + 1) + c]; }
bool shows(int r, int c, char wanted) { return is_on_board(r, c) && sign(r, c) == wanted; }
std::string spelled(int r, int c) { return std::to_string(r) + " " + std::to_string(c); }

void set_input(const std::string &text) {
    input.str(text);
    std::cin.rdbuf(&input);
}

void set_up(int mines, int seed) {
#ifndef YEAR_2023
    total_mines = mines;
#endif
    std::srand(seed);
    for (int r = 0; r < rows; r++) board += std::string(columns, HIDDEN) + "\n";
    if (rows > LONGEST_SIDE || columns > LONGEST_SIDE)
        std::fputs("minesweep: the course's boards are at most 30x30, and a bot's arrays may be no larger\n", stderr);
}

// Take in the referee's lines until it asks for a move. If the game has ended, this function does not return.
void wait_for_a_turn() {
    while (true) {
        const char *request = next_request();
        int r, c, count, seed;
        if (std::sscanf(request, "cell %d %d %d", &r, &c, &count) == 3) {
            sign(r, c) = '0' + count;
            if (!has_an_open_cell) first_row = r, first_column = c;
            has_an_open_cell = true;
        } else if (std::sscanf(request, "flagged %d %d", &r, &c) == 2) {
            sign(r, c) = MARKED;
        } else if (std::sscanf(request, "game %d %d %d %d", &rows, &columns, &count, &seed) == 4) {
            begin_game(request);
            set_up(count, seed);
            reply("ready");
        } else if (std::sscanf(request, "minesweep %d", &count) == 1) {
            reply("ready");
        } else if (request == std::string("go\n")) {
            return;
        }
    }
}

void answer(const std::string &line) {
    reply("%s", line.c_str());
    idle_calls = 0;
    wait_for_a_turn();
}

void count_a_call() {
    if (++idle_calls > long(IDLE_CALLS_PER_CELL) * rows * columns) answer("crash idle");
}

// Return the moves that open the hidden neighbours of a cell, or none unless its marks are as many as its count.
std::string moves_around(int r, int c) {
    std::string moves;
    int marks = 0;
    for (int y = r - 1; y <= r + 1; y++) {
        for (int x = c - 1; x <= c + 1; x++) {
            marks += shows(y, x, MARKED);
            if (shows(y, x, HIDDEN)) moves += "open " + spelled(y, x) + " ";
        }
    }
    return shows(r, c, '0' + marks) ? moves : "";
}

void execute(int r, int c, int type) {
    std::string moves;
    if (type < OPEN || type > OPEN_AROUND) moves = "crash bad_type";
    if (type == OPEN && shows(r, c, HIDDEN)) moves = "open " + spelled(r, c);
    if (type == MARK && shows(r, c, HIDDEN)) moves = "flag " + spelled(r, c);
    if (type == OPEN_AROUND && is_on_board(r, c)) moves = moves_around(r, c);
    if (moves.empty()) count_a_call();
    else answer(moves);
    set_input(board);
    read_map();
}

void begin() {
    wait_for_a_turn();
    set_input(spelled(first_row, first_column) + "\n");
}

}  // namespace minesweep_host

#ifdef YEAR_2023
void Execute(int r, int c) { minesweep_host::execute(r, c, minesweep_host::OPEN); }
#else
void Execute(int r, int c, int type) { minesweep_host::execute(r, c, type); }
#endif

#define SERVER_H  // The student's server.h answers another task, and stays out even if the bot includes it.
#include "client.h"

void minesweep_host::read_map() { ::ReadMap(); }

void minesweep_host::serve() {
    minesweep_host::begin();
    ::InitGame();
    while (true) {
        ::Decide();
        minesweep_host::count_a_call();
    }
}
