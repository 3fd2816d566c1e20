#!/bin/bash
# write.sh GPUTWIN: prints docs/supported.md, from the headers as the compiler sees them.
set -euo pipefail
export LC_ALL=C
gputwin=$(realpath "$1")
here=$(dirname "$(realpath "$0")")
root=$here/../..
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# A heading, and the files whose names go under it. A file goes under the first that matches.
sections=(
  'Host API|runtime_api|driver_types|profiler|api/(functions|overloads|types|memory_types|graph_types)'
  'BLAS|blas'
  'Random numbers|rand'
  'Textures and surfaces|texture|texel'
  'Barriers and warp functions|lanes|_warp'
  'Atomics and fences|atomics'
  'Maths|device_math|special_functions|min_max'
  'Floating-point intrinsics and conversions|float_intrinsics|conversions'
  'Integer and SIMD intrinsics|(integer|simd)_intrinsics'
  'half, bfloat16 and fp8|narrow_|fp8|bfloat16'
  'Vector and complex types|vectors|[cC]omplex'
  'Cooperative groups|group'
  'WMMA and rocWMMA|mma'
  'hipCUB|hipcub'
  'NVTX and ROCTx, which do nothing|nvtx|roctx'
  'Refused by name when used|^refused'
  'Other device functions|.'
)

headers_of() {
  local amd='^(hip|roc)'
  (cd "$root/headers" && find . -type f -not -path './gputwin/*' -not -path './thrust/*' | cut -c3- | sort) |
    if [[ $1 == hip ]]; then grep -E "$amd"; else grep -vE "$amd"; fi
}

# Reads names, and prints them as a paragraph after a label.
paragraph() {
  local names
  names=$(sort -u | sed 's/.*/`&`/' | tr '\n' ' ')
  [[ -z $names ]] || printf '\n%s\n' "$(fold -s -w 120 <<<"$1$names" | sed 's/ $//')"
}

for language in cu hip; do
  headers_of $language | sed 's/.*/#include <&>/' >"$work/all.$language"
  "$gputwin" cc -E "$work/all.$language" | awk -f "$here/names.awk" >"$work/$language"
done
grep -oE '^#define __builtin_amdgcn_\w+' "$root/headers/gputwin/hip_intrinsics.h" | sed 's/^#define/hip_warp/' >>"$work/hip"

cat <<'END'
# What is supported

The headers, functions and classes that a program can use, and those that are refused. Types, constants and macros are
left out. [device-functions.md](device-functions.md) says how device code differs from a GPU's.

This page is generated from the headers: `tools/supported/write.sh build/gputwin >docs/supported.md`.

## Headers
END
headers_of cu | paragraph '**CUDA:** '
headers_of hip | paragraph '**HIP:** '
cat <<'END'

CUB, Thrust and libcu++ are the installed ones, and Thrust also stands in for rocThrust. The vendors' smaller headers,
such as `device_launch_parameters.h`, include one of the above. Including any of these is refused:

| Feature | Headers |
|---|---|
END
awk -v headers="$root/headers/" '
     /^\[/ { if (row) print row " |"; row = sub(/^\[! /, "") ? "| " substr($0, 1, length - 1) " |" : ""; next }
     row && !/^#/ { for (i = 1; i <= NF; i++) if ((getline line <(headers $i)) < 0) row = row " `" $i "`" }
     END { if (row) print row " |" }' "$root/cmake/headers.txt"

for section in "${sections[@]}"; do
  for language in cu hip; do
    awk -v files="${section#*|}" -v rest="$work/rest" 'BEGIN { printf "" >rest } $1 ~ files { print $2; next } { print >rest }' \
      "$work/$language" | sort -u >"$work/$language.names"
    mv "$work/rest" "$work/$language"
  done
  printf '\n## %s\n' "${section%%|*}"
  comm -12 "$work"/{cu,hip}.names | paragraph '**Both:** '
  comm -23 "$work"/{cu,hip}.names | paragraph '**CUDA:** '
  comm -13 "$work"/{cu,hip}.names | paragraph '**HIP:** '
done
