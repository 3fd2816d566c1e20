# Launches from comments and from --launch.
. "$(dirname "$0")/../script.sh"

buffer() { json report ".launch.buffers[] | select(.name == \"$1\") | $2"; }

expect 0 '^scale +sixfold +int +128 +127 +0 +762 +381 +0 6 12 18$' "$gputwin" run "$here/given.cu" -DHALF_COUNT=64
lacks 'inferred|warning'
expect 0 '' "$gputwin" run "$here/given.cu" -DHALF_COUNT=64 --save out --format json --report report
json report '.launch | .inferred == false and (.lines | length) == 4'
buffer cloud '.type == "Particle" and .changed == 2 and .first == [1.5, 15.5, 1.5, 1.5] and .min == 1.5'
buffer steps '.first == [1, 1, 1, 1] and .file == "out/steps.npy"'
buffer totals '.first == [10, 5]'

matmul=$root/examples/kernels/tiled_matmul.cu
expect 0 '^c +float +4096 +4096 ' "$gputwin" run "$matmul"
first=$output
expect 0 '^c ' "$gputwin" run "$matmul"
[[ $output == "$first" ]] || fail 'the same seed gave other values'
expect 0 '^c ' "$gputwin" run "$matmul" --seed 1
[[ $output != "$first" ]] || fail 'another seed gave the same values'

# HIP, in a file whose own main function and comment give way. The integers of the file become floats.
cat >copy.hip <<'END'
// launch: absent<<<1, 1>>>()
__global__ void copy(const float *in, short *out) { out[threadIdx.x] = in[threadIdx.x] + warpSize; }
int main() { abort(); }
END
cp out/tripled.npy in.npy
cp out/numbers.npy start.npy
copy=("$gputwin" run copy.hip --launch 'copy<<<1, 128>>>(load("in.npy"), load("start.npy"))')
expect 0 '^out +short +128 +128 +64 +445 ' "${copy[@]}"
expect 2 'would overwrite the input in.npy' "${copy[@]}" --save .
expect 2 'no main function to take the arguments' "${copy[@]}" -- 1
cp out/steps.npy start.npy
printf '\x00\x38' | dd of=start.npy bs=1 seek=130 conv=notrunc status=none
expect 2 'buffer out of copy: start.npy holds 0.5 at index 1, which does not fit int16' "${copy[@]}"
rm in.npy
expect 2 'buffer in of copy: .*in.npy' "${copy[@]}"

expect 2 "^--launch:1:[0-9]+: error: use of undeclared identifier 'M'" \
  "$gputwin" run "$matmul" --launch 'tiled_matmul<<<1, TILE>>>(ones(M), ones(1), ones(1), 1)'
expect 2 'exceeds the device' "$gputwin" run "$matmul" --launch 'tiled_matmul<<<1, dim3(64, 64)>>>(0, 0, 0, 0)'
expect 1 'illegal memory access' "$gputwin" run "$matmul" --launch 'tiled_matmul<<<1, 1>>>(0, 0, 0, 0)'
