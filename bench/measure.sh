#!/bin/bash
# `gputwin measure` beside its peers: the CPU back end beside likwid-bench, on the same working sets and threads, and
# the OpenCL one beside clpeak. The two sides take turns, and each keeps its best of ROUNDS runs.
# usage: bench/measure.sh [BUILD_FOLDER [ROUNDS]]
set -euo pipefail
export LC_ALL=C
build=${1:-$(dirname "$0")/../build}
rounds=${2:-2}
figures=$(mktemp)
trap 'rm -f "$figures"' EXIT

# Every figure is a line of GROUP, TEST, SIDE and VALUE, between tabs.
note() { printf '%s\t%s\t%s\t%s\n' "$@" >>"$figures"; }

ours() {
  local group=$1
  shift
  "$build/gputwin" measure --format json "$@" | awk -F'[":, ]+' -v group="$group" '
    $2 == "test" { test = $3 }
    $2 == "subject" { test = test " " $3 }
    test && ($2 == "gb_s" || $2 == "gflops") && $3 != "null" { printf "%s\t%s\tours\t%s\n", group, test, $3 }
  ' >>"$figures"
}

# likwid GROUP TEST KERNEL BYTES ITERATIONS FIELD. One run of ours is already a best of several, so this is too.
likwid() {
  for _ in 1 2 3; do
    note "$1" "$2" peer "$(likwid-bench -t "$3" -W "N:$(($4 / 1000))kB:$threads" -i "$5" 2>/dev/null |
      awk -v field="$6:" '$1 == field { print $2 / 1000 }')"
  done
}

cpu_round() {
  local isa=$1 suffix=$2 hello group="cpu $1" verb level bytes
  hello=$(echo "hello 1" | "$build/bin/gputwin-probe" cpu --isa "$isa") || return 0
  threads=$(awk '$1 == "units" { print $2 }' <<<"$hello")
  ours "$group" --isa "$isa" --only bandwidth,flops
  # Short runs, as likwid-bench reports a mean and a long one would count interruptions.
  while read -r verb level bytes; do
    local kernel=load_$suffix
    [ "$verb" = copy ] && kernel=copy_mem_$suffix
    likwid "$group" "$verb $level" "$kernel" "$bytes" $((threads * 500000000 / bytes + 1)) MByte/s
  done < <(sed -nE 's/^offer (read|copy) (.*) working_set=/\1 \2 /p' <<<"$hello")
  likwid "$group" "flops fp32" "peakflops_sp_${suffix}_fma" $((threads * 16000)) 8000 MFlops/s
  likwid "$group" "flops fp64" "peakflops_${suffix}_fma" $((threads * 16000)) 8000 MFlops/s
}

opencl_round() {
  ours opencl --backend opencl --only bandwidth,flops
  clpeak --platform 0 --device 0 --use-event-timer --global-bandwidth --compute-sp --compute-dp | awk '
    /Global memory/ { test = "read memory" }
    /Single-precision/ { test = "flops fp32" }
    /Double-precision/ { test = "flops fp64" }
    test && $2 == ":" { printf "opencl\t%s\tpeer\t%s\n", test, $3 }
  ' >>"$figures"
}

for peer in likwid-bench clpeak; do
  command -v $peer >/dev/null || { echo "$0: $peer is not installed (Debian: likwid, clpeak)" >&2 && exit 2; }
done
for ((round = 1; round <= rounds; round++)); do
  echo "measure: round $round of $rounds" >&2
  cpu_round avx512 avx512
  cpu_round avx2 avx
  opencl_round
done

awk -F'\t' '
  { key = $1 FS $2; if (!(key in seen)) order[seen[key] = ++count] = key; if ($4 + 0 > best[key, $3]) best[key, $3] = $4 + 0 }
  END {
    printf "%-12s %-13s %-8s %9s %9s %6s  %s\n", "back end", "test", "unit", "gputwin", "peer", "ratio", "peer is"
    for (i = 1; i <= count; i++) {
      key = order[i]; split(key, part, FS); ours = best[key, "ours"]; peer = best[key, "peer"]
      if (!peer) continue
      printf "%-12s %-13s %-8s %9.1f %9.1f %6.2f  %s%s\n", part[1], part[2], part[2] ~ /flops/ ? "GFLOP/s" : "GB/s", ours,
             peer, ours / peer, part[1] == "opencl" ? "clpeak" : "likwid-bench", ours < 0.9 * peer ? "  (below 90%)" : ""
    }
  }' "$figures"
