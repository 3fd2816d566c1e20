# `gputwin run` with kernels: odd sources, several languages, the report, and stopping an endless kernel.
. "$(dirname "$0")/../script.sh"

# A BOM, CRLF, a Latin-1 comment, and a path with spaces and a shell's characters.
directory='my "dir" $(x); é'
mkdir "$directory"
{
  printf '\xef\xbb\xbf// caf\xe9\n'
  cat <<'END'
#include <cstdio>
extern "C" int from_c(void);
int from_cxx();
__device__ int from_other_file(int);
extern __device__ int shared_by_files;
template <int N> __global__ void add(int *out) { atomicAdd(out, from_other_file(N)); }
static __global__ void architecture(int *out) {
#ifdef __CUDA_ARCH__
  *out = __CUDA_ARCH__;
#endif
}
int main() {
  int *values, factor = 100;
  cudaMallocManaged(&values, 2 * sizeof(int));
  cudaMemcpyToSymbol(shared_by_files, &factor, sizeof factor);
  values[0] = 0;
  for (int i = 0; i < 3; i++) add<SIZE><<<2, dim3(4, 2)>>>(values);
  architecture<<<1, 1>>>(values + 1);
  cudaDeviceSynchronize();
  printf("%d %d %d %d\n", values[0], values[1], from_c(), from_cxx());
}
END
} | sed 's/$/\r/' >"$directory/main.cu"
echo '__device__ int shared_by_files; __device__ int from_other_file(int x) { return x * shared_by_files; }' >other.cu
echo 'int from_c(void) { int class = 5; return class; }' >c.c
cat >openmp.cpp <<'END'
consteval int threads() { return 3; }
int from_cxx() {
  int count = 0;
#pragma omp parallel num_threads(threads()) reduction(+ : count)
  count++;
  return count;
}
END
expect 0 '^9600 800 5 3$' "$gputwin" run "$directory/main.cu" other.cu c.c openmp.cpp -D SIZE=2 -std=c++20 \
  --format json --report report.json --tier general --summary
has '^ +3 +4x2x1 +general .*add<2>'
json report.json '[.kernels[] | [.launches, .block, .tier]] == [[3, [4, 2, 1], "general"], [1, [1, 1, 1], "general"]]'

cat >endless.cu <<'END'
#include <cstdio>
__global__ void short_one() {}
__global__ void endless(volatile unsigned *out) {
  for (unsigned i = 0; blockIdx.x == 3; i++) *out = i;
}
__global__ void wild(int *out) { *out = 1; }
int main(int argc, char **) {
  unsigned *out;
  cudaMalloc(&out, sizeof *out);
  printf("said before\n");
  short_one<<<1, 1>>>();
  if (argc > 1) wild<<<1, 1>>>((int *)16);
  endless<<<4, 32>>>(out);
  return cudaDeviceSynchronize() == cudaErrorIllegalAddress ? 9 : 0;
}
END
expect 9 'wild' "$gputwin" run endless.cu --format json --report report.json -- wild <&-
json report.json '.events[0] | .kind == "fault" and (.kernel | test("wild"))'

# On a terminal: progress, then Ctrl-C.
export TERM=xterm gputwin
{
  eventually grep -aqs 'of 4 blocks after .*endless' terminal
  printf '\003'
  eventually grep -aqs 'interrupted' terminal
} | script -qefc 'exec "$gputwin" run endless.cu --timeout 100' terminal >/dev/null || status=$?
expect 0 'interrupted in kernel endless' cat terminal
[[ ${status:-0} == 130 ]] || fail "exit status ${status:-0} after Ctrl-C"

# A busy machine may need longer to reach the kernel.
for seconds in 1 4 16 64; do
  expect 3 "timed out after $seconds s" "$gputwin" run endless.cu --timeout $seconds --threads 1
  [[ $output != *'in kernel endless'* ]] || break
done
has 'in kernel endless.* of 4 blocks'
has '^said before$'
lacks 'blocks after'
[[ -z $(ls -A "$TMPDIR") ]] || fail "left behind: $(ls "$TMPDIR")"
