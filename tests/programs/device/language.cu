// C++ in device code: control flow, calls, memory of each kind, and arguments.
#include "expect.h"

#include <algorithm>
#include <new>

__global__ void control_flow() {
  int n = threadIdx.x + 1, steps = 0;
again:
  if (n == 1) goto done;
  steps++;
  if (n % 2) goto odd;
  n /= 2;
  goto again;
odd:
  n = 3 * n + 1;
  goto again;
done:
  if (threadIdx.x == 26) EXPECT(steps == 111);
  if (threadIdx.x == 5) EXPECT(steps == 8);

  int copies = 0, count = threadIdx.x + 1, rounds = (count + 3) / 4;
  switch (count % 4) { // a loop with four entries
  case 0: do { copies++;
    case 3: copies++;
    case 2: copies++;
    case 1: copies++;
    } while (--rounds);
  }
  EXPECT(copies == count);
}

__device__ int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}
__device__ __noinline__ int twice(int x) {
  return 2 * x;
}
__device__ int negated(int x) {
  return -x;
}
__device__ int (*const functions[])(int) = {twice, negated, fibonacci};

struct Shape {
  __device__ virtual int corners() const = 0;
  __device__ virtual ~Shape() {}
};
struct Triangle : Shape {
  __device__ int corners() const override { return 3; }
};
struct Polygon : Shape {
  int count;
  __device__ explicit Polygon(int count) : count(count) {}
  __device__ int corners() const override { return count; }
};

__global__ void calls() {
  int t = threadIdx.x, expected[] = {20, -10, 55};
  EXPECT(functions[t % 3](V(10)) == expected[t % 3]);
  EXPECT(fibonacci(t % 8 + 2) == fibonacci(t % 8) + fibonacci(t % 8 + 1));
  Shape *shape = t % 2 ? (Shape *)new Triangle : new Polygon(t);
  EXPECT(shape->corners() == (t % 2 ? 3 : t));
  delete shape;
}

__constant__ int primes[] = {2, 3, 5, 7};
__device__ float gain = 1.5f;
__managed__ int managed_total = 100;

struct Arguments {
  char tag;
  double weight;
  short table[5];
  float4 vector;
};

__global__ void __launch_bounds__(64, 2) memory(const __grid_constant__ Arguments given, Arguments own, bool flag) {
  int t = threadIdx.x, squares[40];
  for (int i = 0; i < 40; i++) squares[i] = i * i + t;
  EXPECT(squares[V(39 - t)] == (39 - t) * (39 - t) + t);
  own.table[t % 5] += t;
  EXPECT(own.table[t % 5] == given.table[t % 5] + t && given.table[t % 5] == t % 5 + 1);
  EXPECT(given.tag == 'x' && given.weight == 2.5 && given.vector.w == 4 && flag);
  EXPECT(primes[t % 4] * gain == (t % 4 ? 2 * (t % 4) + 1 : 2) * 1.5f);
  atomicAdd(&managed_total, 1);

  __shared__ int fixed[40];
  fixed[t] = t;
  __syncthreads();
  EXPECT(fixed[39 - t] == 39 - t);
  EXPECT(__isShared(fixed) && __isLocal(squares) && __isGlobal(&gain) && !__isGlobal(fixed));
  EXPECT(*(int *)__cvta_shared_to_generic(__cvta_generic_to_shared(fixed) + 12) == 3);
  EXPECT(__ldg(&primes[3]) == 7 && __ldcs(&gain) == 1.5f && __ldcv(&gain) == 1.5f && __ldcg(&given.vector).z == 3);
}

template <class Function> __global__ void apply(Function function) {
  EXPECT(function(threadIdx.x) == 7 + threadIdx.x);
}

__global__ void coordinates(int *visits) {
  uint3 thread = threadIdx;
  dim3 size = blockDim;
  int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  visits[((block * size.z + thread.z) * size.y + thread.y) * size.x + thread.x]++;
  EXPECT(size.x == 5 && size.y == 3 && size.z == 3 && gridDim.z == 4 && warpSize == 32);
  EXPECT(__popc(__activemask()) == ((thread.z * 3 + thread.y) * 5 + thread.x < 32 ? 32 : 13));
}

static_assert(sizeof(float3) == 12 && alignof(float3) == 4 && alignof(float2) == 8 && alignof(char4) == 4);
static_assert(alignof(short4) == 8 && alignof(double2) == 16 && alignof(double4) == 16 && sizeof(dim3) == 12);

int main() {
  RUN(control_flow, 1, 40);
  RUN(calls, 2, 40);
  Arguments arguments = {'x', 2.5, {1, 2, 3, 4, 5}, make_float4(1, 2, 3, 4)};
  RUN(memory, 3, 40, arguments, arguments, true);
  CHECK_EQ(managed_total, 220);
  int offset = 7;
  RUN(apply, 1, 33, [=] __device__(int x) { return x + offset; });

  int *visits = shared_array<int>(24 * 45);
  RUN(coordinates, dim3(2, 3, 4), dim3(5, 3, 3), visits);
  CHECK_EQ(std::count(visits, visits + 24 * 45, 1), 24 * 45);

  // The host has min and max too, and they do not truncate.
  CHECK_EQ(max(1.5f, 2.5), 2.5);
  CHECK_EQ(min(-1, 2u), 2u);
  CHECK_EQ(max(1ull << 40, 3ull), 1ull << 40);
  return check_result();
}
