/* Runs a model's self-test on QEMU's mps2-an386, and prints the wrong outputs, the timer's ticks and the
   stack that it took. The build defines ARENA_BYTES. */
#include <stdint.h>

enum { kWriteText = 0x04, kExit = 0x18, kStackWords = 1024 };

int32_t net_self_test(void* arena);
void start(void);

static uint32_t arena[ARENA_BYTES / 4 + 1] __attribute__((aligned(16)));
static uint32_t stack[kStackWords] __attribute__((aligned(8)));

__attribute__((section(".vectors"), used)) static const struct {
  uint32_t* top;
  void (*reset)(void);
} kVectors = {stack + kStackWords, start};

static void askHost(uint32_t operation, uintptr_t argument) {
  register uint32_t r0 __asm__("r0") = operation;
  register uintptr_t r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
}

static void print(uint32_t number) {
  char text[12] = {[10] = ' '};
  char* first = text + 10;
  do *--first = (char)('0' + number % 10);
  while (number /= 10);
  askHost(kWriteText, (uintptr_t)first);
}

void start(void) {
  volatile uint32_t* const coprocessors = (volatile uint32_t*)0xE000ED88;
  volatile uint32_t* const timer = (volatile uint32_t*)0x40000000;
  *coprocessors |= 0xFU << 20;
  timer[1] = timer[2] = UINT32_MAX;
  timer[0] = 1;
  const int32_t wrong = net_self_test(arena);
  const uint32_t ticks = UINT32_MAX - timer[1];
  uint32_t untouched = 0;
  while (((volatile uint32_t*)stack)[untouched] == 0) ++untouched;
  print((uint32_t)wrong);
  print(ticks);
  print(4 * (kStackWords - untouched));
  askHost(kExit, 0x20026);
}
