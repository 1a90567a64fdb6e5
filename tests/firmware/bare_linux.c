/* Lets a program from a bare-metal compiler run in QEMU's user mode, on 32-bit Arm or RISC-V. */

#include <stddef.h>

#ifdef __arm__
enum { EXIT = 1, READ = 3, WRITE = 4 };
#define ARGUMENT(n) __asm__("r" #n)
#define NUMBER __asm__("r7")
#define TRAP "svc 0"
#else
enum { EXIT = 93, READ = 63, WRITE = 64 };
#define ARGUMENT(n) __asm__("a" #n)
#define NUMBER __asm__("a7")
#define TRAP "ecall"
#endif

static long call(long which, long file, const void *bytes, size_t count) {
    register long number NUMBER = which;
    register long first ARGUMENT(0) = file;
    register const void *second ARGUMENT(1) = bytes;
    register size_t third ARGUMENT(2) = count;
    __asm__ __volatile__(TRAP : "+r"(first) : "r"(number), "r"(second), "r"(third) : "memory");
    return first;
}

long read(int file, void *bytes, size_t count) { return call(READ, file, bytes, count); }

long write(int file, const void *bytes, size_t count) { return call(WRITE, file, bytes, count); }

int main(void);

void _start(void) { call(EXIT, main(), NULL, 0); }
