// This header declares what process.cpp does for the host of each C++ interface.
#pragma once

namespace minesweep_host {

// Each host defines this function, which answers the referee's requests for ever.
void serve();

// Return the referee's next line. If the referee has closed the pipe, the program ends instead.
const char *next_request();

// Send the referee a line, which is formatted as by `printf`.
void reply(const char *format, ...);

// Call this with the request that begins a game. If this process has played before, the call does not return: the
// program starts again in the same process, and `next_request` then returns that request once more. So each game has
// new globals and an empty heap, and no destructor of the bot's has to run. On Windows the referee starts it again.
void begin_game(const char *request);

}  // namespace minesweep_host
