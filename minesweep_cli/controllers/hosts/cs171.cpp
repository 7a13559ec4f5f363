// This host passes the referee's requests to a CS171 agent in C++. The referee applies the course's rules.
#include "MyAI.hpp"

#include <cstdio>
#include <cstdlib>
#include <unistd.h>

namespace minesweep_host {

// The referee's pipes move out of the agent's reach before any of its static objects can print.
struct Pipes {
    std::FILE *requests, *replies;
    Pipes() : requests(fdopen(dup(0), "r")), replies(fdopen(dup(1), "w")) {
        dup2(2, 1);
        std::setvbuf(stdout, nullptr, _IONBF, 0);
#ifdef _WIN32
        std::freopen("NUL", "r", stdin);
#else
        std::freopen("/dev/null", "r", stdin);
#endif
    }
};
Pipes pipes __attribute__((init_priority(101)));

void serve() {
    Agent *agent = nullptr;
    char line[200];
    int n[6];  // These are the numbers of a request. For a new agent they are its five arguments, and then a seed.
    while (std::fgets(line, sizeof line, pipes.requests)) {
        if (std::sscanf(line, "number %d", n) == 1) {
            Agent::Action chosen = agent->getAction(n[0]);
            std::fprintf(pipes.replies, "action %d %d %d\n", int(chosen.action), chosen.x, chosen.y);
        } else {
            if (std::sscanf(line, "agent %d %d %d %d %d %d", n, n + 1, n + 2, n + 3, n + 4, n + 5) == 6) {
                std::srand(n[5]);
                // The previous agent is not deleted. The course never runs an agent's destructor, so it is untested.
                agent = new MyAI(n[0], n[1], n[2], n[3], n[4]);
            }
            std::fputs("ready\n", pipes.replies);
        }
        std::fflush(pipes.replies);
    }
}

}  // namespace minesweep_host

int main() { minesweep_host::serve(); }
