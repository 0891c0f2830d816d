// A process for each core of a launch, and the last words of one that dies.
#pragma once

#include <execinfo.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "scalars.h"

namespace emu {
namespace {

constexpr int LEFT = 77; // the exit status of a core that ran to its end

bool entering; // the last call of a kernel was its launch

// The launches whose arguments are being evaluated, innermost first.
struct Launch {
    Mix mix;
    uint32_t blocks;
    At at;
    Launch* outer;
}* pending;

[[noreturn]] void reportSignal(const char* name, int signal)
{
    void* frames[32];
    const int depth = backtrace(frames, 32);
    cursor = complete, dying = true;
    closeRuns();
    start(name, At(nullptr, 0)), pack(signal);
    for (int i = 0; i < depth; ++i) {
        if (frames[i] >= &__executable_start && frames[i] < &etext) {
            pack(reinterpret_cast<size_t>(frames[i]));
        }
    }
    write("]"), send();
    _exit(1);
}

__attribute__((constructor(101))) void connect()
{
    char* setting = getenv("ASCENDC_SKILLS_CHANNEL");
    channel = strtol(setting, &setting, 10), arenaFile = strtol(setting, &setting, 10), arenaSize = strtoll(setting, 0, 10);
    arena = static_cast<char*>(mmap(nullptr, arenaSize, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, arenaFile, 0));
    mailbox = reinterpret_cast<int64_t*>(arena);
    runs = static_cast<Run*>(malloc(MOST_RUNS * sizeof(Run)));
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setvbuf(stdout, nullptr, _IOLBF, 1 << 16);

    static char stack[1 << 17];
    const stack_t spare{stack, 0, sizeof(stack)};
    sigaltstack(&spare, nullptr);
    struct sigaction action = {};
    action.sa_flags = SA_ONSTACK;
    action.sa_handler = [](int signal) { reportSignal("signal", signal); };
    static constexpr int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGXCPU, SIGXFSZ};
    for (int signal : fatal) {
        sigaction(signal, &action, nullptr);
    }
    sigset_t held;
    sigemptyset(&held), sigaddset(&held, SIGUSR1);
    sigprocmask(SIG_BLOCK, &held, nullptr);
}

} // namespace

Identity self;

void launch(Mix mix, uint32_t blocks, At at)
{
    if (isCore) {
        ask(at, "launch"); // which the emulator refuses
    }
    Launch* const made = static_cast<Launch*>(malloc(sizeof(Launch)));
    *made = {mix, blocks, at, pending}, pending = made;
}

bool enter()
{
    entering = false;
    if (isCore || !pending) { // called as a plain function
        return true;
    }
    const auto [mix, blocks, at, outer] = *pending;
    free(pending), pending = outer;
    // A core that is killed outright cannot say so itself.
    struct sigaction action = {}, before;
    action.sa_handler = [](int) {
        for (int status; waitpid(-1, &status, WNOHANG) > 0;) {
            if (!WIFEXITED(status) || WEXITSTATUS(status) != LEFT) {
                reportSignal("core_died", WIFSIGNALED(status) ? WTERMSIG(status) : 0);
            }
        }
    };
    sigaction(SIGCHLD, &action, &before);
    fflush(nullptr);
    const int64_t* order = ask(at, "launch", mix.cubes, mix.vectors, mix.linked, blocks);
    for (; order[0]; order = await()) {
        self = {order[1], order[2], order[3], order[4], order[5]}, ubOffset = order[6];
        const pid_t child = ::fork();
        if (child == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            ask(at, "started", getpid());
            return isCore = entering = true;
        } else if (child < 0) {
            reportSignal("core_died", 0);
        }
    }
    sigaction(SIGCHLD, &before, nullptr);
    while (waitpid(-1, nullptr, WNOHANG) > 0) {}
    return false;
}

void leave()
{
    if (!isCore) {
        return;
    }
    fflush(nullptr);
    begin("leave", At(nullptr, 0)), write("]"), send();
    _exit(LEFT);
}

} // namespace emu
