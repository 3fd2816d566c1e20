# A Makefile for nvcc works by setting its compiler variable, and so does a build for hipcc.
. "$(dirname "$0")/../script.sh"

cp "$here"/project/* .
export PATH=$(dirname "$gputwin"):$PATH
make=(make -j2 NVCC='gputwin cc')
expect 0 '' "${make[@]}"
lacks warning
expect 0 '^1021 with 2 threads on NVIDIA H100.*cudaSuccess' ./program
GPUTWIN_GPU=a100 expect 0 'on NVIDIA A100' ./program

# Dependency files.
expect 0 '' "${make[@]}" -q
expect 0 'dc kernels.cu' "${make[@]}" -n -W scale.cuh
lacks 'main.cpp'
touch 'a $b#.h'
echo '#include "a $b#.h"' >odd.c
expect 0 '^  a\\ \$\$b\\#\.h$' gputwin cc -MM odd.c -MT target
has '^target: '

# Response files.
printf '\xef\xbb\xbf-E\r\n"-DTEXT=two words" --options-file inner\r\n' >outer
echo 'text.c' >inner
echo 'TEXT' >text.c
expect 0 '^two words$' gputwin cc @outer
echo '@loop' >loop
expect 2 'includes itself' gputwin cc @loop

# Refusals and bad usage.
echo 'int cufftPlan1d(void); int main(void) { return cufftPlan1d(); }' >fft.c
expect 3 'does not support -lcufft' gputwin cc fft.c -lcufft
expect 2 'would overwrite the input fft.c' gputwin cc fft.c -o fft.c
expect 2 '2 sources' gputwin cc -c fft.c odd.c -o both.o
expect 2 'no input files' gputwin cc -O2

# hipcc takes .cu and .cpp files for HIP.
cat >first.cpp <<'END'
#include <hip/hip_runtime.h>
__device__ int lanes();
static __global__ void show() { printf("%d lanes\n", lanes()); }
int main() {
  show<<<1, 1>>>();
  return hipDeviceSynchronize();
}
END
printf '#include <hip/hip_runtime.h>\n__device__ int lanes() { return warpSize; }\n' >second.cu
touch apart1.hip apart2.hip
expect 0 '' "$toolkit/bin/hipcc" -c apart1.hip apart2.hip
expect 0 '' "$toolkit/bin/hipcc" --offload-arch=gfx90a -fgpu-rdc -O3 first.cpp second.cu apart?.o -o hip
expect 0 '^64 lanes$' ./hip
GPUTWIN_GPU=rx7900xtx expect 2 'built for a GPU with 64 lanes, but rx7900xtx has 32' ./hip
