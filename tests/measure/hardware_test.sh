# The back ends that can run here, from a copy of the probe built by a C compiler alone. Nothing depends on how fast
# they are: the checks are of what is offered and what is computed.
source "$(dirname "$0")/checks.sh"

cp -r "$root/src/probe" 'a copy'
cc -O1 -o probe 'a copy'/*.c -ldl -lpthread
small='--memory-bytes 33554432'
export POCL_CACHE_DIR=$work/pocl

has_every_series() {
  measured "$1" 'all(of("read", "copy", "chase"; "memory"), of("flops"; "fp32", "fp64"), of("launch"; "empty"); (.points | length) >= 4)'
  measured "$1" '[.series[] | select(.test == "read").subject] == [.series[] | select(.test == "chase").subject]'
  measured "$1" '[.series[] | select(.test == "read").working_set_bytes] | . == sort'
}

"$gputwin" measure --probe "./probe cpu $small" --rounds 1 --format json >cpu.json
has_every_series cpu.json
has_right_products cpu.json
measured cpu.json '.backend == "cpu" and .units >= 1'

for isa in avx512:avx512f avx2:avx2 portable:; do
  if grep -q "${isa#*:}" /proc/cpuinfo; then
    expect 0 "^variant ${isa%:*}" ./probe cpu --isa "${isa%:*}" --threads 1 $small <<<$'hello 1\nread memory 5000\ncopy memory 40000000\nflops fp32 1\nflops fp64 1'
    has '^work 4096$'
    [[ $(grep -c '^ok$' <<<"$output") == 5 ]] || fail "not every request was answered"
  else
    expect 3 "has no ${isa%:*}" "$gputwin" measure --isa "${isa%:*}"
  fi
done
expect 0 '^launch empty' "$gputwin" measure --threads 1 --only launch --rounds 1
expect 2 'only [0-9]+ CPUs' "$gputwin" measure --threads 65536
expect 3 'no level' ./probe cpu <<<'read L9 1'
expect 2 'has 3 digits, not 8' ./probe cpu <<<'matmul fp32 1 1 1 3f8 3f800000'
# 1 x 2^-24 + 2 x -0.5, with a subnormal operand
expect 0 '^result bf7fffff$' ./probe cpu <<<'matmul fp16 1 1 2 3c004000 0001b800'

"$gputwin" measure --probe "./probe opencl $small" --rounds 1 --format json >opencl.json
has_every_series opencl.json
has_right_products opencl.json
expect 2 'no OpenCL device 99' "$gputwin" measure --backend opencl --device 99
mkdir no-vendors
OCL_ICD_VENDORS=$PWD/no-vendors expect 3 'OpenCL has no device' "$gputwin" measure --backend opencl
