// PTX's memory, atomic, barrier and warp instructions.
#include "operands.h"

#define DO(text, ...) asm volatile(text ::__VA_ARGS__ : "memory")
#define READ(text, ...)                                                                                                \
  ({                                                                                                                   \
    unsigned result;                                                                                                   \
    asm volatile(text : "=r"(result) : __VA_ARGS__ : "memory");                                                        \
    result;                                                                                                            \
  })

__global__ void moves(unsigned *global) {
  __shared__ __align__(16) unsigned tile[4 * 32];
  const unsigned lane = threadIdx.x, at = shared_address(tile + 4 * lane);
  unsigned *own = global + 4 * lane, a, b, c, d;
  DO("st.global.v4.u32 [%0], {%1, 0x80ff, %2, %1};", "l"(own), "r"(lane), "r"(7));
  EXPECT(own[0] == lane && own[1] == 0x80ff && own[2] == 7);
  EXPECT(READ("ld.global.s8 %0, [%1 + 5];", "l"(own)) == -128u && READ("ld.u16 %0, [%1+-4];", "l"(own + 2)) == 0x80ff);
  EXPECT(READ("ld.global.L1::no_allocate.L2::128B.u32 %0, [%1 + %2];", "l"((size_t)own), "n"(8)) == 7);
  asm volatile("ld.global.cg.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
               : "l"(own)
               : "memory");
  EXPECT(a == lane && b == 0x80ff && c == 7 && d == lane);
  DO("st.volatile.shared.v2.u32 [%0 + 8], {%1, %2};", "r"(at), "r"(lane), "r"(9));
  DO("bar.sync 0;");
  EXPECT(tile[4 * (lane ^ 1) + 2] == (lane ^ 1) && READ("ld.acquire.cta.shared.u32 %0, [%1 + 12];", "r"(at)) == 9);
  EXPECT(WORD("{ .reg .u64 t; cvta.to.shared.u64 t, %1; cvt.u32.u64 %0, t; }", "l"(tile + 4 * lane)) == at);
  EXPECT(LONG("cvta.shared.u64" A, L(at)) == (size_t)(tile + 4 * lane));
  EXPECT(HOLDS("isspacep.shared p, %1;", "l"(tile)) && !HOLDS("isspacep.shared p, %1;", "l"(own)));
  // A load whose guard is false touches nothing.
  EXPECT(READ("{ .reg .pred p; setp.ne.u64 p, %1, 0; mov.u32 %0, 5; @p ld.global.u32 %0, [%1]; }",
              "l"(lane & 1 ? own : nullptr)) == (lane & 1 ? lane : 5));
  unsigned local[2] = {1, lane};
  EXPECT(READ("ld.u32 %0, [%1 + 4];", "l"(local)) == lane);
  EXPECT(READ("{ .reg .b64 policy; createpolicy.fractional.L2::evict_first.b64 policy, 1.0; prefetch.global.L2 [%1];"
              "ld.global.L2::cache_hint.u32 %0, [%1], policy; }",
              "l"(own)) == lane);
}

__global__ void copies(const unsigned char *bytes) {
  __shared__ __align__(16) unsigned char tile[3][32][16];
  const unsigned lane = threadIdx.x, count = lane % 17;
  for (auto &each : tile) memset(each[lane], 0xff, 16);
  const unsigned char *from = bytes + 16 * lane;
  DO("cp.async.ca.shared.global [%0], [%1], 8;", "r"(shared_address(tile[0][lane])), "l"(from));
  DO("cp.async.cg.shared.global.L2::128B [%0], [%1], %2, %3;", "r"(shared_address(tile[1][lane])),
     "l"(count ? from : nullptr), "n"(16), "r"(count));
  DO("{ .reg .pred p; setp.ne.u32 p, %2, 0; cp.async.cg.shared.global [%0], [%1], 16, p; }",
     "r"(shared_address(tile[2][lane])), "l"(from), "r"(lane & 1));
  DO("cp.async.commit_group; cp.async.wait_group %0;", "n"(0));
  for (unsigned i = 0; i < 16; i++) {
    EXPECT(tile[0][lane][i] == (i < 8 ? from[i] : 0xff));
    EXPECT(tile[1][lane][i] == (i < count ? from[i] : 0));
    EXPECT(tile[2][lane][i] == (lane & 1 ? 0 : from[i]));
  }
}

struct Totals {
  unsigned long long wide;
  unsigned wrapped, winner, winners, halves;
  int least;
  float real;
};

__global__ void atomics(Totals *totals) {
  __shared__ unsigned bits;
  if (threadIdx.x == 0) bits = 0;
  __syncthreads();
  DO("red.shared.or.b32 [%0], %1;", "r"(shared_address(&bits)), "r"(1u << threadIdx.x % 32));
  DO("barrier.sync.aligned 1, 64;");
  EXPECT(bits == ~0u);
  DO("red.release.gpu.global.add.u64 [%0], %1;", "l"(&totals->wide), L(1ull << 32));
  EXPECT(READ("atom.inc.u32 %0, [%1], 9;", "l"(&totals->wrapped)) <= 9);
  if (READ("atom.acq_rel.sys.cas.b32 %0, [%1], 0, %2;", "l"(&totals->winner), R(5)) == 0)
    atomicAdd(&totals->winners, 1);
  DO("red.min.s32 [%0], %1; membar.gl; fence.sc.gpu; fence.acq_rel.cta;", "l"(&totals->least), R(-threadIdx.x));
  DO("red.global.add.f32 [%0], 0.5;", "l"(&totals->real));
  DO("red.global.add.noftz.f16x2 [%0], %1;", "l"(&totals->halves), R(0x40003c00));
}

// Writers keep both halves of a vector equal, and readers on other cores must never see them differ.
__global__ void whole_vectors(unsigned long long *pair) {
  for (unsigned long long i = 0; i < 2000; i++) {
    unsigned long long low, high;
    DO("st.cg.v2.u64 [%0], {%1, %1};", "l"(pair), "l"(i * gridDim.x + blockIdx.x));
    asm volatile("ld.cg.v2.u64 {%0, %1}, [%2];" : "=l"(low), "=l"(high) : "l"(pair) : "memory");
    if (low != high || i == 0) EXPECT(low == high);
  }
}

// The second warp feeds the first, round by round.
__global__ void barriers_in_memory() {
  __shared__ unsigned long long barrier;
  __shared__ unsigned values[4][32];
  const unsigned at = shared_address(&barrier), lane = threadIdx.x % 32;
  if (threadIdx.x == 0) DO("mbarrier.init.shared.b64 [%0], 64;", "r"(at));
  __syncthreads();
  for (unsigned round = 0; round < 4; round++) {
    if (threadIdx.x >= 32) values[round][lane] = round + lane;
    unsigned long long state;
    asm volatile("mbarrier.arrive.shared.b64 %0, [%1];" : "=l"(state) : "r"(at) : "memory");
    if (round & 1)
      DO("{ .reg .pred p; WAIT: mbarrier.test_wait.shared.b64 p, [%0], %1; @!p bra WAIT; }", "r"(at), "l"(state));
    else
      DO("{ .reg .pred p; WAIT: mbarrier.test_wait.parity.shared.b64 p, [%0], 0; @!p bra WAIT; }", "r"(at));
    EXPECT(values[round][31 - lane] == round + 31 - lane);
  }
}

__global__ void warps() {
  const unsigned lane = threadIdx.x % 32;
  EXPECT(WORD("{ .reg .pred p; shfl.sync.up.b32 %0|p, %1, 2, 0x1800, -1; @!p mov.u32 %0, 99; }", R(lane)) ==
         (lane % 8 < 2 ? 99 : lane - 2));
  EXPECT(WORD("shfl.sync.bfly.b32 %0, %1, 5, 31, 0xffffffff;", R(lane)) == (lane ^ 5));
  EXPECT(WORD("{ .reg .pred p; setp.lt.u32 p, %1, 3; vote.sync.ballot.b32 %0, !p, -1; }", R(lane)) == ~7u);
  EXPECT(HOLDS("setp.eq.u32 q, %1, 3; vote.sync.any.pred p, q, -1;", R(lane)));
  EXPECT(WORD("match.any.sync.b64 %0, %1, -1;", L((lane & 1ull) << 40)) == 0x55555555u << (lane & 1));
  EXPECT(!HOLDS("match.all.sync.b32 %0|p, %1, -1;", R(lane)) && WORD("match.all.sync.b32 %0, %1, -1;", R(4)) == ~0u);
  EXPECT(WORD("redux.sync.add.u32 %0, %1, -1;", R(lane)) == 496);
  EXPECT(WORD("{ .reg .pred p; setp.lt.u32 p, %1, 3; bar.red.popc.u32 %0, 0, p; }", R(lane)) == 6);
  if (lane % 3 == 1) {
    EXPECT(INT("redux.sync.min.s32 %0, %1, 0x92492492;", R(20 - lane)) == -11);
    EXPECT(WORD("redux.sync.add.u32 %0, %1, 0x92492492;", R(1)) == 11);
    EXPECT(WORD("bar.warp.sync 0x92492492; activemask.b32 %0;", R(0)) == 0x92492492);
  }
}

int main() {
  RUN(moves, 1, 32, shared_array<unsigned>(128));
  unsigned char *bytes = shared_array<unsigned char>(512);
  for (int i = 0; i < 512; i++) bytes[i] = i % 251 + 1;
  RUN(copies, 1, 32, bytes);
  Totals *totals = shared_array<Totals>(1);
  RUN(atomics, 4, 64, totals);
  CHECK_EQ(totals->wide, 256ull << 32);
  CHECK_EQ(totals->wrapped, 6u);
  CHECK_EQ(totals->winners, 1u);
  CHECK_EQ(totals->least, -63);
  CHECK_EQ(totals->real, 128.f);
  CHECK_EQ(totals->halves, 0x60005c00u);
  RUN(whole_vectors, 256, 1, shared_array<unsigned long long>(2));
  RUN(barriers_in_memory, 2, 64);
  RUN(warps, 1, 64);
  return check_result();
}
