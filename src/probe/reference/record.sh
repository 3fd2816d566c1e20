#!/bin/sh
# On a machine with an NVIDIA GPU and the CUDA toolkit: builds the example programs with nvcc, runs them, and records
# what they print and how long each kernel takes, as reference data for gputwin's results and predictions.
# usage: record.sh [EXAMPLES_FOLDER [OUTPUT_FOLDER]]     NVCC and CC name other compilers.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
examples=${1:-$here/../../../examples}
nvcc=${NVCC:-nvcc}
runs=3
run_limit_s=600

stop() {
  status=$1
  shift
  printf 'record.sh: %s\n' "$*" >&2
  exit "$status"
}

nvcc=$(command -v "$nvcc") || stop 3 "nvcc is not on the PATH; install the CUDA toolkit or set NVCC"
[ -d "$examples" ] || stop 2 "$examples is not a folder"
examples=$(cd "$examples" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM
data=$scratch/data
mkdir "$data"

# The probe knows which GPU programs will get, and says why when there is none.
"${CC:-cc}" -o "$scratch/probe" "$here"/../*.c -ldl -lpthread
hello=$(echo "hello 1" | "$scratch/probe" cuda) || stop 3 "${hello#* }"
fact() { printf '%s\n' "$hello" | sed -n "s/^$1 //p"; }
output=${2:-$examples/reference/$(fact name | tr '[:upper:]' '[:lower:]' | sed 's/[^a-z0-9]\{1,\}/-/g')}

cupti=$(dirname "$(readlink -f "$nvcc")")/../extras/CUPTI
"$nvcc" -c -I"$cupti/include" -o "$scratch/kernel_times.o" "$here/kernel_times.cu" ||
  stop 3 "the kernel timer does not build; it needs CUPTI, which is part of the CUDA toolkit"
libraries=$cupti/lib64:$cupti/../../lib64
[ -d "$cupti" ] || libraries=${cupti%/extras/CUPTI}/lib64
{
  printf 'gpu %s\narchitecture %s\nsm_count %s\n' "$(fact name)" "$(fact architecture)" "$(fact units)"
  printf 'nvcc %s\n' "$("$nvcc" --version | sed -n 's/.*release //p')"
  printf 'flags -O3 -arch=%s\ndate %s\n' "$(fact architecture)" "$(date -u +%F)"
} >"$data/machine.txt"

# record SOURCE NAME: the output is the first run's, and the kernel times are of every run.
record() {
  "$nvcc" -O3 -arch="$(fact architecture)" -o "$scratch/program" "$1" "$scratch/kernel_times.o" \
    -L"$cupti/lib64" -lcupti || return 1
  echo "run,kernel,grid_x,grid_y,grid_z,block_x,block_y,block_z,time_ns" >"$data/$2.kernels.csv"
  for run in $(seq $runs); do
    status=0
    KERNEL_TIMES_FILE=$data/$2.kernels.csv KERNEL_TIMES_RUN=$run \
      LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$libraries \
      timeout $run_limit_s "$scratch/program" >"$scratch/printed" </dev/null || status=$?
    [ "$run" != 1 ] || mv "$scratch/printed" "$data/$2.out"
    printf 'run %s %s exit_status %s source_cksum %s\n' "$2" "$run" $status "$(cksum <"$1")" >>"$data/machine.txt"
    [ $status = 0 ] || return 1
  done
  [ "$(wc -l <"$data/$2.kernels.csv")" -gt 1 ] || { echo "record.sh: no kernel of $2 was timed" >&2 && return 1; }
}

recorded=0
failed=
for source in "$examples"/*.cu; do
  [ -f "$source" ] || stop 2 "$examples has no .cu file"
  name=$(basename "$source" .cu)
  echo "recording $name" >&2
  if record "$source" "$name"; then
    recorded=$((recorded + 1))
  else
    failed="$failed $name"
    rm -f "$data/$name.out" "$data/$name.kernels.csv" # so that good data from before stays
  fi
done
for source in "$examples"/*.hip; do
  [ ! -f "$source" ] || echo "leaving out $(basename "$source"): nvcc does not build HIP" >&2
done

if [ $recorded -gt 0 ]; then
  mkdir -p "$output"
  cp "$data"/* "$output"
  echo "recorded $recorded in $output"
fi
[ -z "$failed" ] || stop 1 "these did not build or run:$failed"
