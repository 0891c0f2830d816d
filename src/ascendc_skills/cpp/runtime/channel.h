// Only one process runs at a time. It writes a line of JSON records to the emulator and sleeps until SIGUSR1 says that
// the answer is in the mailbox. The other ends are cpp/process.py, session.py and calls.py.
#pragma once

#include <signal.h>
#include <unistd.h>

#include "arena.h"

namespace emu {
namespace {

constexpr size_t BATCH = 48 << 10;     // bytes of records to collect before the emulator must take them

int channel;
int64_t* mailbox; // whether a pipe of this core is parked, then the answer
bool isCore, unanswered, parked, dying;
char text[BATCH + (32 << 10)];
char *cursor = text, *complete = text;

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

} // namespace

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

} // namespace emu
