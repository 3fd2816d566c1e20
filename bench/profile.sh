#!/bin/bash
# What counting costs beside `run`, on one core and without the cache model; then a sampled 4096^3 product.
# usage: bench/profile.sh [BUILD_FOLDER]
set -euo pipefail
export LC_ALL=C
here=$(dirname "$0")
gputwin=${1:-$here/../build}/gputwin

echo "Measured on $(sed -n 's/^model name.*: //p' /proc/cpuinfo | head -1): the best of 7 launches, in ms of CPU time."
plain=$("$gputwin" run --threads 1 "$here/profile/overhead.cu")
counted=$("$gputwin" profile --threads 1 --launches 0 --estimate-registers --report /dev/null "$here/profile/overhead.cu")
paste -d' ' <(echo "$plain") <(echo "$counted") |
  awk 'BEGIN { printf "%-16s %8s %8s %8s\n", "kernel", "run", "profile", "ratio" }
       { printf "%-16s %8.2f %8.2f %7.1fx\n", $1, $2, $4, $4 / $2 }'

TIMEFORMAT='A tiled 4096^3 product, from source to report: %R s, and %U + %S s of CPU time'
time "$gputwin" profile --no-cache --report /dev/null "$here/../examples/kernels/tiled_matmul.cu" --launch \
  'tiled_matmul<<<dim3(256, 256), dim3(16, 16)>>>(random(4096 * 4096), random(4096 * 4096), zeros(4096 * 4096), 4096)'
