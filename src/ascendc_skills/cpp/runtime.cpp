// Linked into every compiled program: the channel to the emulator, a process for each core, and device memory.
//
// Only one process runs at a time. It writes a line of JSON records to the emulator and sleeps until SIGUSR1 says that
// the answer is in the mailbox. The other ends are cpp/process.py, session.py and calls.py.
#include <execinfo.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "emu/harness.h"

extern "C" void* __real_memcpy(void*, const void*, size_t);
extern "C" void* __real_memmove(void*, const void*, size_t);
extern "C" void* __real_memset(void*, int, size_t);
extern "C" char __executable_start, etext, _end;

namespace emu {

Identity self;
uint8_t* systemWorkspace;

namespace {

constexpr int LEFT = 77;               // the exit status of a core that ran to its end
constexpr size_t BATCH = 48 << 10;     // bytes of records to collect before the emulator must take them
constexpr int64_t MAILBOX = 64 << 10;  // bytes at the start of the arena
constexpr size_t UB_SLOT = 256 << 10;
constexpr size_t WINDOW = 4 * UB_SLOT; // each buffer's pointers lie in a view of UB of their own, which names the buffer
constexpr size_t WINDOWS = 1024;

int channel, arenaFile;
char* arena;
size_t arenaSize;
int64_t* mailbox; // whether a pipe of this core is parked, then the answer
bool isCore, unanswered, parked;
bool entering; // the last call of a kernel was its launch
int64_t ubOffset, objects, kept;
char* windows;
int64_t windowBuffer[WINDOWS];
size_t windowCount;

// The launches whose arguments are being evaluated, innermost first.
struct Launch {
    Mix mix;
    uint32_t blocks;
    At at;
    Launch* outer;
}* pending;

// The kernel's arguments that point at host memory. One that is never used does no harm.
struct Stray {
    const char* start;
    size_t reach; // among globals, the bytes that follow may be the kernel's own constants
    const char* name;
} strays[16];
int strayCount;

char text[BATCH + (32 << 10)];
char *cursor = text, *complete = text;

// Scalar accesses are collected until the next call, and those to adjacent elements from one place go out as one record.
// Their order matters only for whether a read finds its bytes defined, so they go in three phases.
enum Phase { FIRST_READ, STORE, READ_OF_STORE };
struct Run {
    Phase phase;
    At at;
    const void* base; // null in UB
    int64_t buffer, end;
    const char* dtype;
    int64_t size, lo, hi;
};
constexpr int MOST_RUNS = 1 << 14, LINES = 1 << 14;
Run* runs;
int runCount;

// The bytes that the collected accesses have stored to: a hash table of 64 B lines, emptied by a change of `era`.
struct Line {
    int64_t era, number;
    uint64_t stored;
} lines[2 * LINES];
int64_t era = 1, lineCount;
bool dying;

void write(const char* characters)
{
    while (*characters) {
        *cursor++ = *characters++;
    }
}

void number(unsigned long long value, bool negative = false)
{
    char digits[24], *first = digits + 23;
    *first = 0;
    do {
        *--first = '0' + value % 10;
    } while (value /= 10);
    write(negative ? "-" : "");
    write(first);
}

void integer(long long value) { number(value < 0 ? 0ULL - value : value, value < 0); }

bool inArena(const void* address) { return static_cast<size_t>(static_cast<const char*>(address) - arena) < arenaSize; }
bool inWindows(const void* address)
{
    return windows && static_cast<size_t>(static_cast<const char*>(address) - windows) < WINDOWS * WINDOW;
}
int64_t offsetOf(const void* address) { return inArena(address) ? static_cast<const char*>(address) - arena : -1; }

Local fromWindow(const void* address)
{
    const size_t offset = static_cast<const char*>(address) - windows;
    return {offset / WINDOW < windowCount ? windowBuffer[offset / WINDOW] : -1, int64_t(offset % WINDOW - UB_SLOT), -1};
}

void send()
{
    *text = '[';
    write("]\n");
    for (const char* next = text; next < cursor;) {
        const ssize_t written = ::write(channel, next, cursor - next);
        if (written < 0) {
            _exit(1);
        }
        next += written;
    }
    cursor = complete = text;
}

// A file goes by its address, and is named once. A null file stands for the machine address in `line`.
void start(const char* name, At at)
{
    static const char* named[64];
    const char*& slot = named[reinterpret_cast<size_t>(at.file) % 61];
    if (at.file && slot != at.file) {
        slot = at.file;
        write(",[\"file\",0,0,");
        number(reinterpret_cast<size_t>(at.file));
        for (const char* byte = at.file; *byte; ++byte) {
            put(static_cast<unsigned long long>(static_cast<unsigned char>(*byte)));
        }
        write("]");
    }
    write(",[\""), write(name), write("\","), number(reinterpret_cast<size_t>(at.file)), write(","), integer(at.line);
}

const int64_t* await()
{
    sigset_t wanted;
    sigemptyset(&wanted), sigaddset(&wanted, SIGUSR1);
    while (sigwaitinfo(&wanted, nullptr) < 0) {}
    unanswered = false;
    parked = mailbox[0];
    return mailbox + 1;
}

const int64_t* exchange() { return send(), dying ? nullptr : await(); }

// Orders two runs by all but their addresses.
int compareKinds(const Run& a, const Run& b)
{
#define EMU_BY(field) if (a.field != b.field) return a.field < b.field ? -1 : 1;
    EMU_BY(phase) EMU_BY(at.line) EMU_BY(at.file) EMU_BY(base) EMU_BY(buffer) EMU_BY(end) EMU_BY(dtype)
    return 0;
}

bool join(Run& run, const Run& next)
{
    if (next.lo > run.hi || next.hi < run.lo || compareKinds(run, next) || (next.lo - run.lo) % run.size) {
        return false;
    }
    run.lo = run.lo < next.lo ? run.lo : next.lo, run.hi = run.hi > next.hi ? run.hi : next.hi;
    return true;
}

void closeRuns()
{
    const int count = runCount;
    runCount = lineCount = 0, ++era;
    qsort(runs, count, sizeof(Run), [](const void* first, const void* second) {
        const Run &a = *static_cast<const Run*>(first), &b = *static_cast<const Run*>(second);
        const int order = compareKinds(a, b);
        return order ? order : (a.lo > b.lo) - (a.lo < b.lo);
    });
    for (int next = 0; next < count;) {
        Run& run = runs[next];
        while (++next < count && join(run, runs[next])) {}
        start("scalar", run.at);
        run.base ? putGlobal({run.base, run.lo}, run.dtype) : putLocal({run.buffer, run.lo, run.end}, run.dtype);
        pack(run.phase == STORE), pack((run.hi - run.lo) / run.size), write("]");
        complete = cursor;
        if (cursor - text > int64_t{BATCH}) {
            exchange();
        }
    }
}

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

// Marks the bytes of a store, and counts those of an access that were marked before.
int64_t storedBytes(const Run& access)
{
    const int64_t shift = reinterpret_cast<int64_t>(access.base);
    int64_t found = 0;
    for (int64_t lo = access.lo + shift, hi = access.hi + shift; lo < hi && lineCount < LINES; lo = (lo | 63) + 1) {
        const int64_t width = (hi < (lo | 63) + 1 ? hi : (lo | 63) + 1) - lo;
        const uint64_t bytes = ~uint64_t{0} >> (64 - width) << (lo & 63);
        uint64_t slot = uint64_t(lo >> 6) * 0x9E3779B97F4A7C15 >> 32;
        while (lines[slot %= 2 * LINES].era == era && lines[slot].number != lo >> 6) {
            ++slot;
        }
        Line& line = lines[slot];
        if (access.phase == STORE) {
            line = {era, lo >> 6, (line.era == era ? line.stored : (++lineCount, 0)) | bytes};
        } else if (line.era == era) {
            found += __builtin_popcountll(line.stored & bytes);
        }
    }
    return found;
}

// Tells the emulator of a scalar access. Afterwards, memory is as all the calls before it left it.
void note(Run access, bool suspect)
{
    if (const int64_t stored = lineCount || access.phase == STORE ? storedBytes(access) : 0) {
        stored == access.hi - access.lo ? void(access.phase = READ_OF_STORE) : closeRuns();
    }
    int recent = runCount;
    while (--recent >= 0 && recent >= runCount - 8 && !join(runs[recent], access)) {}
    if (recent < 0 || recent < runCount - 8) {
        runs[runCount++] = access;
    }
    if (unanswered || parked || suspect) {
        closeRuns(), exchange();
    } else if (runCount == MOST_RUNS || lineCount == LINES) {
        closeRuns();
    }
}

// A raw pointer's load or store, as the sanitizer's hooks see it.
__attribute__((noinline)) void rawAccess(const void* address, size_t size, bool write, void* from)
{
    const At at(nullptr, static_cast<int>(reinterpret_cast<size_t>(from) - 1));
    const int64_t item = size == 2 || size == 4 || size == 8 ? size : 1;
    const char* dtype = item == 1 ? "u8" : item == 2 ? "u16" : item == 4 ? "u32" : "u64";
    if (!size) {
        return;
    } else if (!isCore) {
        ask(at, "host_access");
    } else if (inArena(address)) {
        const int64_t offset = offsetOf(address), base = offset & ~0xFFFLL; // near enough to name the allocation
        note({Phase(write), at, arena + base, 0, 0, dtype, item, offset - base, offset - base + int64_t(size)}, false);
    } else {
        const Local local = fromWindow(address);
        const int64_t hi = local.address + size;
        const bool outside = local.address < 0 || hi > int64_t{UB_SLOT};
        note({Phase(write), at, nullptr, local.buffer, -1, dtype, item, local.address, hi}, outside);
    }
}

inline void hook(const void* address, size_t size, bool write, void* from)
{
    if (__builtin_expect(offsetOf(address) >= MAILBOX || inWindows(address), 0)) {
        rawAccess(address, size, write, from);
    }
    for (int i = 0; i < strayCount; ++i) {
        if (size && static_cast<size_t>(static_cast<const char*>(address) - strays[i].start) < strays[i].reach) {
            begin("host_pointer", At(nullptr, static_cast<int>(reinterpret_cast<size_t>(from) - 1)));
            putText('N', strays[i].name, 0), ask();
        }
    }
}

void transfer(char* memory, void* value, size_t size, bool write)
{
    write ? __real_memcpy(memory, value, size) : __real_memcpy(value, memory, size);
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

void begin(const char* name, At at)
{
    if (runCount) {
        closeRuns();
    }
    start(name, at);
}

void end()
{
    write("]");
    complete = cursor;
    unanswered = true;
    if (cursor - text > int64_t{BATCH}) {
        exchange();
    }
}

const int64_t* ask() { return write("]"), exchange(); }
void open(const char* type) { write(",[\""), write(type), write("\""); }
void close() { write("]"); }
void put(long long value) { write(","), integer(value); }
void put(unsigned long long value) { write(","), number(value); }
void put(std::nullptr_t) { write(",null"); }
void put(double value)
{
    long long bits;
    __real_memcpy(&bits, &value, sizeof(bits));
    putText('F', "", bits);
}

void putText(char tag, const char* words, long long value)
{
    write(",\""), *cursor++ = tag, write(words), write(" "), integer(value), write("\"");
}

void putTensor(const char* tag, const char* dtype, int64_t a, int64_t b, int64_t c)
{
    write(tag), write(dtype), write(" "), integer(a), write(" "), integer(b), write(" "), integer(c), write("\"");
}
void putLocal(const Local& tensor, const char* dtype) { putTensor(",\"L", dtype, tensor.buffer, tensor.address, tensor.end); }
void putGlobal(const Global& tensor, const char* dtype) { putTensor(",\"G", dtype, offsetOf(tensor.base), tensor.offset, 0); }
void putPointer(const void* ub, const char* dtype)
{
    inWindows(ub) ? putLocal(fromWindow(ub), dtype) : inArena(ub) ? putLocal({}, dtype) : putText('U', "", 0);
}

void pack(Bits mask)
{
    mask.set ? packAll("", mask.words[0], mask.count > 1 ? mask.words[1] : 0) : put(nullptr);
}

int64_t newObject() { return ++objects; }

Local keep() { return write("],[\"keep\",0,0"), end(), Local{-2 - kept++, 0, 0}; }

Local resolve(const Local& tensor)
{
    if (tensor.buffer >= -1) {
        return tensor;
    }
    static struct {
        int64_t name;
        Local where;
    } known[256];
    auto& slot = known[-tensor.buffer % 256];
    if (slot.name != tensor.buffer) {
        const int64_t* answer = ask(At(nullptr, 0), "kept", -2 - tensor.buffer);
        slot = {tensor.buffer, {answer[0], answer[1], answer[2]}};
    }
    return {slot.where.buffer, slot.where.address + tensor.address, slot.where.end};
}

uint32_t onChip(uint64_t address)
{
    const void* pointer = reinterpret_cast<const void*>(address);
    return inWindows(pointer) ? fromWindow(pointer).address : address;
}

void* pointerTo(const Local& given)
{
    const Local tensor = resolve(given);
    size_t index = 0;
    while (index < windowCount && windowBuffer[index] != tensor.buffer) {
        ++index;
    }
    if (index == WINDOWS) {
        ask(At(nullptr, 0), "too_many_pointers");
    }
    if (!windows) {
        windows = static_cast<char*>(mmap(nullptr, WINDOWS * WINDOW, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    }
    char* const ub = windows + index * WINDOW + UB_SLOT;
    if (index == windowCount) {
        windowBuffer[windowCount++] = tensor.buffer;
        mmap(ub, UB_SLOT, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, arenaFile, ubOffset);
    }
    return ub + tensor.address;
}

void access(const Local& given, const char* dtype, int64_t offset, size_t size, void* value, bool write, At at)
{
    const Local tensor = resolve(given);
    const int64_t lo = tensor.address + offset, hi = lo + size;
    const bool outside = hi > tensor.end || hi > int64_t{UB_SLOT};
    note({Phase(write), at, nullptr, tensor.buffer, tensor.end, dtype, int64_t(size), lo, hi}, outside);
    transfer(arena + ubOffset + lo, value, size, write);
}

void access(const Global& tensor, const char* dtype, int64_t offset, size_t size, void* value, bool write, At at)
{
    const int64_t lo = tensor.offset + offset;
    const void* const base = inArena(tensor.base) ? tensor.base : arena; // no allocation lies at the arena's start
    char* const address = arena + offsetOf(base) + lo;
    const bool outside = base == arena || !inArena(address);
    note({Phase(write), at, base, 0, 0, dtype, int64_t(size), lo, lo + int64_t(size)}, outside);
    transfer(address, value, size, write);
}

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

void given(const volatile void* pointer, const char* name)
{
    const char* const start = static_cast<const char*>(const_cast<const void*>(pointer));
    // A pointer that was never set may hold a stale address in what is now the kernel's own stack.
    const bool stale = static_cast<size_t>(static_cast<const char*>(__builtin_frame_address(1)) - start) < (8 << 20);
    if (entering && start && !inArena(start) && !stale && strayCount < 16) {
        strays[strayCount++] = {start, start >= &__executable_start && start < &_end ? 1u : 256u, name};
    }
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

const Value* nextEntry()
{
    static Value values[MAILBOX / sizeof(Value)]; // later answers overwrite the mailbox
    systemWorkspace = nullptr;
    return static_cast<Value*>(__real_memcpy(values, ask(At(nullptr, 0), "next_entry"), sizeof(values) - sizeof(Value)));
}

void* devicePointer(int64_t offset) { return offset ? arena + offset : nullptr; }

void* uploaded(const void* bytes, size_t size)
{
    void* copy;
    aclrtMalloc(&copy, size, ACL_MEM_MALLOC_HUGE_FIRST, At("<the case's launch>", 1));
    return aclrtMemcpy(copy, size, bytes, size, ACL_MEMCPY_HOST_TO_DEVICE), copy;
}

uint8_t* tensorList(const Value*& next)
{
    const int64_t shapes = next++->integer, count = next++->integer;
    int64_t words[MAILBOX / sizeof(Value)] = {(1 + shapes) * 8};
    for (int64_t i = 1; i <= shapes + count; ++i, ++next) {
        words[i] = i <= shapes ? next->integer : reinterpret_cast<int64_t>(devicePointer(next->integer));
    }
    return static_cast<uint8_t*>(uploaded(words, (1 + shapes + count) * 8));
}

float widen(uint16_t bits, int exponentBits)
{
    const int fractionBits = 15 - exponentBits, top = (1 << exponentBits) - 1;
    const int exponent = (bits >> fractionBits) & top, fraction = bits & ((1 << fractionBits) - 1);
    const float size = exponent == top ? (fraction ? __builtin_nanf("") : __builtin_inff())
                                       : __builtin_ldexpf(fraction + (exponent ? 1 << fractionBits : 0),
                                                          (exponent ? exponent : 1) - top / 2 - fractionBits);
    return bits & 0x8000 ? -size : size;
}

} // namespace emu

aclError aclrtMalloc(void** pointer, size_t size, aclrtMemMallocPolicy, emu::At at)
{
    return size ? (*pointer = emu::devicePointer(*emu::ask(at, "malloc", size)), ACL_SUCCESS) : ACL_ERROR_INVALID_PARAM;
}

aclError aclrtFree(void* pointer, emu::At at) { return *emu::ask(at, "free", emu::offsetOf(pointer)); }
aclError aclrtMallocHost(void** pointer, size_t size) { return (*pointer = malloc(size)) ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM; }
aclError aclrtFreeHost(void* pointer) { return free(pointer), ACL_SUCCESS; }

aclError aclrtSynchronizeDevice() { return *emu::ask(emu::At(nullptr, 0), "synchronize"); }

aclError aclrtMemcpy(void* dst, size_t room, const void* src, size_t count, aclrtMemcpyKind, emu::At at)
{
    if (count > room) {
        return ACL_ERROR_INVALID_PARAM;
    }
    emu::ask(at, "memcpy", emu::offsetOf(dst), emu::offsetOf(src), count);
    return __real_memmove(dst, src, count), ACL_SUCCESS;
}

aclError aclrtMemset(void* dst, size_t room, int32_t value, size_t count, emu::At at)
{
    if (count > room) {
        return ACL_ERROR_INVALID_PARAM;
    }
    emu::ask(at, "memcpy", emu::offsetOf(dst), -1, count);
    return __real_memset(dst, value, count), ACL_SUCCESS;
}

// The program is built with the sanitizer's outlined checks, which call these before each load and store.
#define EMU_FROM __builtin_return_address(0)
#define EMU_HOOKS(size)                                                                     \
    void __asan_load##size##_noabort(void* at) { emu::hook(at, size, false, EMU_FROM); }    \
    void __asan_store##size##_noabort(void* at) { emu::hook(at, size, true, EMU_FROM); }
#define EMU_WRAP_COPY(name)                                                                 \
    void* __wrap_##name(void* dst, const void* src, size_t size)                            \
    {                                                                                       \
        emu::hook(src, size, false, EMU_FROM), emu::hook(dst, size, true, EMU_FROM);        \
        return __real_##name(dst, src, size);                                               \
    }
extern "C" {
EMU_HOOKS(1) EMU_HOOKS(2) EMU_HOOKS(4) EMU_HOOKS(8) EMU_HOOKS(16)
EMU_WRAP_COPY(memcpy) EMU_WRAP_COPY(memmove)
void __asan_loadN_noabort(void* at, size_t size) { emu::hook(at, size, false, EMU_FROM); }
void __asan_storeN_noabort(void* at, size_t size) { emu::hook(at, size, true, EMU_FROM); }
void* __wrap_memset(void* dst, int value, size_t size)
{
    return emu::hook(dst, size, true, EMU_FROM), __real_memset(dst, value, size);
}
void __asan_handle_no_return() {}
void __asan_before_dynamic_init(const char*) {}
void __asan_after_dynamic_init() {}
}
