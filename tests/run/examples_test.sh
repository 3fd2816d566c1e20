# The examples of `./dev demo`. The first also proves that nothing touches an installed toolkit, even one that the
# environment and the command line point to.
. "$(dirname "$0")/../script.sh"

expect 0 '1048576 using warpSize, 524288 assuming 32' "$gputwin" run "$root/examples/warp_sum.hip"
expect 0 '1048576 using warpSize, 1048576 assuming 32' "$gputwin" run "$root/examples/warp_sum.hip" --gpu rx7900xtx

# A decoy, for machines without a real one.
decoy=$work/decoy
mkdir -p "$decoy"/{bin,include/crt,lib64,nvvm/libdevice}
for header in cuda.h cuda_runtime.h crt/host_defines.h; do echo '#error the decoy was read' >"$decoy/include/$header"; done
for tool in nvcc ptxas fatbinary nvlink; do ln -s /bin/false "$decoy/bin/$tool"; done
echo 'not a library' >"$decoy/lib64/libcudart.so"
export PATH=$decoy/bin:/usr/local/cuda/bin:$PATH CUDA_HOME=$decoy CUDA_PATH=$decoy ROCM_PATH=/opt/rocm
export CPATH=$decoy/include:/usr/local/cuda/include LIBRARY_PATH=/usr/local/cuda/lib64/stubs
unset LD_LIBRARY_PATH

trace=(strace -f -qq -o trace -e trace=%file -e signal=none -s 0)
"${trace[@]}" true || trace=()
expect 0 '^PASS$' "${trace[@]}" "$gputwin" run "$root/examples/matmul.cu" -I/usr/local/cuda/include \
  -I "$decoy/include" -L/usr/local/cuda/lib64 -lcudart -- 100
echo '#include <hip/hip_runtime.h>' >empty.hip
((${#trace[@]})) || { echo 'strace does not work here' && exit 77; }
expect 0 '' "${trace[@]}" -A "$gputwin" cc -c empty.hip

output=$(cat trace)
has 'open.*/headers/cuda_runtime.h'
has 'open.*/headers/hip/hip_runtime.h'
output=$(grep -aE '"(/usr/local/cuda|/usr/lib/cuda|/opt/cuda|/opt/rocm)' trace || true)
lacks .
# A toolkit in an unusual place is recognised by the presence of one file, which is not opened.
output=$(grep -aF "\"$decoy" trace | grep -av 'access(.*crt/host_defines.h' || true)
lacks .
