// A complete probe (docs/probe-protocol.md) for an accelerator that gputwin knows nothing about:
//
//     cc -O2 -o array systolic_array.c -lm
//     gputwin measure --probe ./array
//
// The accelerator is an 8 x 8 systolic array at 100 MHz with a 32-bit counter of busy cycles. Here it is simulated, so
// that the example runs anywhere. For a real board, make the five board_ functions talk to it (over JTAG, a serial
// line or a mapped PCIe window) and keep the rest.
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 8, MAX_K = 4096, BUS_BYTES = 16, DISPATCH_CYCLES = 120 };

typedef enum Type { FP32, FP16, BF16 } Type;

typedef struct Board {
  uint32_t busy_cycles; // never reset, and wraps
  uint32_t operands[2][SIDE * MAX_K];
  float sums[SIDE * SIDE];
} Board;

static uint32_t board_counter(const Board *board) {
  return board->busy_cycles;
}

static void board_write_operand(Board *board, int which, size_t index, uint32_t bits) {
  board->operands[which][index] = bits;
}

static uint32_t board_read_sum(const Board *board, size_t index) {
  uint32_t bits = 0;
  memcpy(&bits, &board->sums[index], sizeof bits);
  return bits;
}

// Starts the DMA engine on `bytes` of the board's memory and waits for it.
static void board_stream(Board *board, uint64_t bytes) {
  board->busy_cycles += DISPATCH_CYCLES + (uint32_t)((bytes + BUS_BYTES - 1) / BUS_BYTES);
}

static float value_of(Type type, uint32_t bits) {
  if (type == FP16) {
    int exponent = (int)(bits >> 10 & 31);
    float magnitude =
        exponent ? ldexpf((float)(1024 + (bits & 1023)), exponent - 25) : ldexpf((float)(bits & 1023), -24);
    return bits >> 15 ? -magnitude : magnitude;
  }
  if (type == BF16) bits <<= 16;
  float value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

// Starts the array and waits for it. It takes a column of A and a row of B as fast as the bus brings them, then drains.
static void board_multiply(Board *board, Type type, size_t depth) {
  memset(board->sums, 0, sizeof board->sums);
  for (size_t k = 0; k < depth; k++)
    for (size_t cell = 0; cell < SIDE * SIDE; cell++)
      board->sums[cell] += value_of(type, board->operands[0][cell / SIDE * depth + k]) *
                           value_of(type, board->operands[1][k * SIDE + cell % SIDE]);
  board_stream(board, 2 * SIDE * depth * (type == FP32 ? 4 : 2));
  board->busy_cycles += 2 * SIDE - 1;
}

// Each answer_ function reads the rest of its request, and returns NULL or what was wrong with it.

static const char *answer_hello(void) {
  printf("protocol 1\nname Simulated 8x8 systolic array\ncounter cycles 32\nclock_hz 100000000\n");
  printf("offer read memory max=16777216\n");
  const char *types[] = {"fp32", "fp16", "bf16"};
  for (int i = 0; i < 3; i++) printf("offer matmul %s m=%d n=%d max=%d\n", types[i], SIDE, SIDE, MAX_K);
  return NULL;
}

static uint64_t next_number(void) {
  char word[24];
  return scanf("%23s", word) == 1 ? strtoull(word, NULL, 10) : 0;
}

static const char *answer_read(Board *board) {
  uint64_t bytes = next_number() / BUS_BYTES * BUS_BYTES;
  if (bytes == 0) bytes = BUS_BYTES;
  uint32_t before = board_counter(board);
  board_stream(board, bytes);
  printf("work %" PRIu64 "\nbusy %" PRIu32 " %" PRIu32 "\n", bytes, before, board_counter(board));
  return NULL;
}

static const char *answer_matmul(Board *board, const char *type_name) {
  Type type = FP32;
  if (strcmp(type_name, "fp16") == 0) type = FP16;
  if (strcmp(type_name, "bf16") == 0) type = BF16;
  uint64_t m = next_number(), n = next_number(), depth = next_number();
  if (m != SIDE || n != SIDE || depth > MAX_K) return "the product does not fit the array";
  for (int which = 0; which < 2; which++) {
    for (size_t i = 0; i < SIDE * depth; i++) {
      char digits[9];
      if (scanf(type == FP32 ? "%8s" : "%4s", digits) != 1) return "an operand is cut short";
      board_write_operand(board, which, i, (uint32_t)strtoul(digits, NULL, 16));
    }
  }
  uint32_t before = board_counter(board);
  board_multiply(board, type, depth);
  printf("busy %" PRIu32 " %" PRIu32 "\nresult ", before, board_counter(board));
  for (size_t i = 0; i < SIDE * SIDE; i++) printf("%08" PRIx32, board_read_sum(board, i));
  printf("\n");
  return NULL;
}

int main(void) {
  static Board board = {.busy_cycles = UINT32_MAX - 20000}; // about to wrap, as a board's may be
  char verb[16], subject[16];
  while (scanf("%15s", verb) == 1 && strcmp(verb, "bye") != 0 && scanf("%15s", subject) == 1) {
    const char *problem = "unknown request";
    if (strcmp(verb, "hello") == 0) problem = answer_hello();
    if (strcmp(verb, "read") == 0) problem = answer_read(&board);
    if (strcmp(verb, "matmul") == 0) problem = answer_matmul(&board, subject);
    if (problem) {
      printf("error %s\n", problem);
      return 1;
    }
    printf("ok\n");
    fflush(stdout); // gputwin is waiting for this line
  }
  return 0;
}
