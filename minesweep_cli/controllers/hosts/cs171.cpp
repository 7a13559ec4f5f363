// This host passes the referee's requests to a CS171 agent in C++. The referee applies the course's rules.
#include <cstdio>
#include <cstdlib>

#include "process.hpp"
#include "MyAI.hpp"

void minesweep_host::serve() {
    Agent *agent = nullptr;
    int n[6];  // These are the numbers of a request. For a new agent they are its five arguments, and then a seed.
    while (true) {
        const char *request = next_request();
        if (std::sscanf(request, "number %d", n) == 1) {
            Agent::Action chosen = agent->getAction(n[0]);
            reply("action %d %d %d", int(chosen.action), chosen.x, chosen.y);
            continue;
        }
        if (std::sscanf(request, "agent %d %d %d %d %d %d", n, n + 1, n + 2, n + 3, n + 4, n + 5) == 6) {
            begin_game(request);
            std::srand(n[5]);
            agent = new MyAI(n[0], n[1], n[2], n[3], n[4]);
        }
        reply("ready");
    }
}
