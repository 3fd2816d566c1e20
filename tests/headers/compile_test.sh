# What must not compile says why, and the headers work in other compilers and dialects.
. "$(dirname "$0")/../script.sh"

# rejects STATUS PATTERN FILE [OPTION...] <SOURCE
rejects() {
  cat >"$3"
  expect "$1" "$2" "$gputwin" cc -c "${@:3}"
}

rejects 3 'does not support cuDNN' a.cpp <<<'#include <cudnn.h>'
rejects 3 'does not support thread block clusters' a.cu <<'END'
#include <cooperative_groups.h>
__global__ void kernel() { cooperative_groups::this_cluster().sync(); }
END
has 'a\.cu:2:'
rejects 3 'does not support thread block clusters' a.cu <<'END'
__global__ void __cluster_dims__(2, 1, 1) kernel() {}
void launch() { kernel<<<2, 1>>>(); }
END
rejects 3 'a\.cu:1: dynamic parallelism' a.cu <<<'__global__ void kernel() { cudaGetLastError(); }'
rejects 3 'a\.cu:1: a texture or surface reference' a.cu <<<'texture<float, 1> image;'
rejects 3 'a\.cpp:2: TMA' a.cpp <<<$'#include <cuda.h>\nint swizzle = CU_TENSOR_MAP_SWIZZLE_128B;'
rejects 3 'a\.cpp:2: the CUDA driver API' a.cpp <<<$'#include <cuda.h>\nCUmemAllocationProp properties;'
rejects 2 'did not compile' a.cpp <<<'int status = CU_CHECK(0);'

cat >large.hip <<'END'
#include <hip/hip_runtime.h>
__global__ void kernel(int i) {
  __shared__ volatile int words[16385];
  words[i] = 1;
}
int main() { kernel<<<1, 1>>>(0); }
END
expect 2 '65540 bytes of static shared memory' "$gputwin" cc -c large.hip
cat >hopper.cu <<'END'
__global__ void kernel() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  __trap();
#endif
}
END
expect 0 'hopper\.cu:2: warning: __CUDA_ARCH__ is at most 800' "$gputwin" cc -c hopper.cu

# hipcc gives a file no device functions until it asks.
rejects 2 "undeclared identifier 'threadIdx'" a.hip <<<'__global__ void kernel(float *x) { x[threadIdx.x] = sinf(1); }'

GPUTWIN_GPU=rx7900xtx rejects 2 'must be a 64-bit integer' a.hip <<'END'
#include <hip/hip_cooperative_groups.h>
__global__ void kernel(int *x) {
  *x = __shfl_sync(0xffffffff, 1, 0);
  *x = __ffs(__ballot(1));
  constexpr int lanes = warpSize;
  cooperative_groups::tiled_partition<64>(cooperative_groups::this_thread_block());
}
END
has "call to '__ffs' is ambiguous"
has "'lanes' must be initialized by a constant expression"
has "a tile cannot be larger than the device's wave"

cat >nested.cu <<'END'
__global__ void child() {}
__global__ void parent() { child<<<1, 1>>>(); }
int main() { return parent<<<1, 1>>>(), cudaDeviceSynchronize(); }
END
expect 3 'nested\.cu:2: dynamic parallelism' "$gputwin" run nested.cu
expect 0 '' "$gputwin" cc -rdc=true nested.cu -o nested
expect 3 'nested\.cu:2: .*dynamic parallelism' ./nested

# Programs define short macros on the command line, and still use C++11.
printf '#include <%s>\n' cuda_fp8.h mma.h cooperative_groups/reduce.h device_launch_parameters.h >old.cu
expect 0 '' "$gputwin" cc -c -std=c++11 -Xcompiler -Wall,-Wextra -DN=1 -DM=2 -DK=3 -DBLOCK_SIZE=4 old.cu
lacks warning

# A library's header may be the first.
expect 0 '' "$gputwin" cc -c -x hip "$toolkit/include/hipcub/hipcub.hpp" -o first.o

printf '#include <%s>\n' cuda_runtime.h cuda.h cuComplex.h math_constants.h nvToolsExt.h >host.c
expect 0 '' cc -fsyntax-only -Wall -Werror -I "$toolkit/include" host.c
