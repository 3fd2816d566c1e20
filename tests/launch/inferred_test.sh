# Inferred launches.
. "$(dirname "$0")/../script.sh"

launched() { grep -qxF -- "// launch: $1" <<<"$output" || fail "not inferred: $1"; }

for gpu in h100 mi300x; do
  expect 0 'these launches were inferred' "$gputwin" run "$here/inferred.cu" --gpu $gpu --format json --report $gpu.json
  launched 'transpose<<<dim3(2, 2), dim3(32, 8)>>>(random(4096), zeros(4096), 64, 64)'
  launched 'sparse::multiply<<<4, 256>>>({iota(1025), iota(1024), random(1024), 1024}, random(1024), zeros(1024))'
  launched 'reverse<float><<<1, 96>>>(random(96), 0.5f)'
  launched 'difference<<<1, 64>>>(random(80) + 16, zeros(64))'
  launched 'few<<<1, 1>>>(zeros(1), 4)'
  has "warp_total<<<4, $([[ $gpu == h100 ]] && echo 32 || echo 64)>>>"
  has 'note: difference: it reaches before the start of in'
done

# What was printed can be pasted back, and does the same.
{ grep '^// launch:' <<<"$output" && cat "$here/inferred.cu"; } >pasted.cu
expect 0 '' "$gputwin" run pasted.cu --gpu mi300x --format json --report pasted.json
json h100.json '.launch | .inferred and .skipped == [] and (.lines | length) == 6'
json pasted.json ".launch | (.inferred | not) and .buffers == $(jq .launch.buffers mi300x.json)"

expect 0 'this launch was inferred' "$gputwin" run "$here/inferred.cu" --launch 'reverse<short>'
launched 'reverse<short><<<1, 96>>>(random(96), 64)'

expect 0 '^first lane of warp 7$' "$gputwin" run "$root/examples/kernels/warp_leaders.cu"
launched 'add_and_greet<<<4, 256>>>(random(1024), random(1024), zeros(1024), 1024)'

cat >partly.cu <<'END'
__global__ void follow(float **rows) { rows[0][0] = 1; }
__global__ void set(float *x) { *x = 1; }
__global__ void set(unsigned *x) { *x = 1; }
END
expect 3 'note: follow was not launched: it follows a pointer that leads nowhere' "$gputwin" run partly.cu
launched 'set<<<1, 1>>>(zeros<unsigned int>(1))'
has '^set +argument1 +float +1 +1 '
echo '__device__ int unused;' >empty.cu
expect 2 'empty.cu has no main function and no kernel' "$gputwin" run empty.cu

# A main function that only the preprocessor shows.
printf '#define START(name) int name() { return 7; }\nSTART(main)\n' >hidden.cu
expect 7 '' "$gputwin" run hidden.cu
