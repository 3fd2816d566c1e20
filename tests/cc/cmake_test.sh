# A CMake project for nvcc works with one setting, which here names an installed gputwin.
. "$(dirname "$0")/../script.sh"

expect 0 '' cmake --install "$(dirname "$gputwin")" --prefix "$work/prefix"
expect 0 'CUDA compiler identification is NVIDIA 12' \
  cmake -S "$here/project" -B build -G Ninja -DCMAKE_CUDA_COMPILER="$work/prefix/lib/gputwin/bin/nvcc"
has "Found CUDAToolkit: $work/prefix"
expect 0 '' cmake --build build
expect 0 'no work to do' cmake --build build
expect 0 '100% tests passed' "$work/prefix/bin/gputwin" run --format json --report report.json -- ctest --test-dir build
json report.json '[.kernels[].launches] | add == 2'
