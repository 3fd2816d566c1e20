# The recorder of reference data, with the real nvcc where it is installed and stand-ins for the driver and CUPTI.
source "$(dirname "$0")/checks.sh"
record=$root/src/probe/reference/record.sh

NVCC=no-such-nvcc expect 3 'nvcc is not on the PATH' "$record"
nvcc=$(command -v nvcc) || exit 77
cuda=$(dirname "$(realpath "$nvcc")")/..
header=$(find -L "$cuda/include" "$cuda/extras" -name cupti_activity.h 2>/dev/null | head -1) || true
library=$(find -L "$cuda/lib64" "$cuda/extras" -name 'libcupti.so.*' 2>/dev/null | sort | head -1) || true
[[ $header && $library ]] || exit 77

mkdir cupti 'my examples'
c++ -x c++ -shared -fPIC -I"$cuda/include" -I"$(dirname "$header")" -o "cupti/$(basename "$library")" "$here/stand_in/cupti.cu" \
  -DNEWEST_KERNEL_RECORD="$(grep -oE 'CUpti_ActivityKernel[0-9]+' "$header" | sort -V | tail -1)"
printf '#include <stdio.h>\n__global__ void add(float *) {}\nint main() { puts("the answer"); }\n' >'my examples/good one.cu'
echo '#error no' >'my examples/broken.cu'
: >'my examples/other.hip'

export LD_LIBRARY_PATH=$drivers:$PWD/cupti
expect 1 'did not build or run: broken' "$record" 'my examples'
has 'leaving out other.hip'
cd 'my examples/reference/stand-in-gpu-0'
expect 0 '^the answer$' cat 'good one.out'
expect 0 '^3,_Z3addPf,1,2,3,4,5,6,4321$' cat 'good one.kernels.csv'
expect 0 '^flags -O3 -arch=sm_90$' cat machine.txt
