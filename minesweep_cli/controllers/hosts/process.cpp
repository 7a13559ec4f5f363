// This file runs the process of a C++ bot: it guards the referee's pipes, restarts for each game, and names crashes.
// It is compiled apart from the bot, so that the system's headers cannot clash with the names of the bot's globals.
#include "process.hpp"

#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cxxabi.h>
#include <exception>
#include <typeinfo>
#include <unistd.h>

#ifdef _WIN32
#define FROM_SYSTEM(function) function
#else
#include <dlfcn.h>
#include <signal.h>
#include <sys/resource.h>
// This finds the system's own function. A plain call would reach a global of the bot's that has the same name.
#define FROM_SYSTEM(function) reinterpret_cast<decltype(&function)>(dlsym(RTLD_NEXT, #function))
#endif

namespace minesweep_host {
namespace {

std::FILE *requests, *replies;
const char *program;          // This is the path of the running program.
const char *pending_request;  // This is the request that began the game, if the program has just started again.
bool has_played;

void report_exception() {
    try {
        if (std::current_exception()) throw;
    } catch (const std::exception &error) {
        const char *name = abi::__cxa_demangle(typeid(error).name(), nullptr, nullptr, nullptr);
        reply("crash %s: %s", name ? name : "std::exception", error.what());
        _exit(1);
    } catch (...) {
        reply("crash it threw an exception that is no std::exception");
        _exit(1);
    }
    std::abort();
}

#ifdef _WIN32
const char NOTHING[] = "NUL";
void watch_the_stack() {}
void start_again(const char *) {}
#else
const char NOTHING[] = "/dev/null";
const int MOST_OPEN_FILES = 256;
const std::uintptr_t MEBIBYTE = 1 << 20, LARGEST_FRAME = 1024 * MEBIBYTE;
std::uintptr_t stack_end;  // The stack grows downwards, to about this address.

void report_overflow(int, siginfo_t *fault, void *) {
    std::uintptr_t address = reinterpret_cast<std::uintptr_t>(fault->si_addr);
    if (address < stack_end + MEBIBYTE && address > stack_end - LARGEST_FRAME) {
        reply("crash stack_overflow");
        _exit(1);
    }
    FROM_SYSTEM(raise)(SIGSEGV);  // The handler has been reset, so this signal ends the process.
}

void watch_the_stack() {
    rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return;
    stack_end = reinterpret_cast<std::uintptr_t>(&limit) - limit.rlim_cur;
    static char room[1 << 16];  // The handler needs a stack of its own.
    stack_t spare = {};
    spare.ss_sp = room;
    spare.ss_size = sizeof room;
    sigaltstack(&spare, nullptr);
    struct sigaction action = {};
    action.sa_sigaction = report_overflow;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND;
    sigaction(SIGSEGV, &action, nullptr);
}

void start_again(const char *request) {
    std::fflush(nullptr);
    FROM_SYSTEM(alarm)(0);  // An alarm and open files would outlast `execl`.
    FROM_SYSTEM(dup2)(fileno(requests), 0);
    FROM_SYSTEM(dup2)(fileno(replies), 1);
    auto close_file = FROM_SYSTEM(close);
    for (int file = 3; file < MOST_OPEN_FILES; file++) close_file(file);
    execl(program, program, request, static_cast<char *>(nullptr));
    std::perror(program);
    _exit(1);
}
#endif

// This object is constructed before any of the bot's static objects, which may print or crash.
struct Setup {
    Setup() {
        requests = fdopen(FROM_SYSTEM(dup)(0), "r");
        replies = fdopen(FROM_SYSTEM(dup)(1), "w");
        FROM_SYSTEM(dup2)(2, 1);
        std::setvbuf(stdout, nullptr, _IONBF, 0);
        std::freopen(NOTHING, "r", stdin);
        std::set_terminate(report_exception);
        watch_the_stack();
    }
} setup __attribute__((init_priority(101)));

}  // namespace

const char *next_request() {
    static char line[200];
    if (const char *request = pending_request) {
        pending_request = nullptr;
        return request;
    }
    if (!std::fgets(line, sizeof line, requests)) std::exit(0);
    return line;
}

void reply(const char *format, ...) {
    std::va_list values;
    va_start(values, format);
    std::vfprintf(replies, format, values);
    va_end(values);
    std::fputc('\n', replies);
    std::fflush(replies);
}

void begin_game(const char *request) {
    if (has_played) start_again(request);
    has_played = true;
}

}  // namespace minesweep_host

int main(int, char **arguments) {
    minesweep_host::program = arguments[0];
    minesweep_host::pending_request = arguments[1];
    minesweep_host::serve();
}
