#!/bin/sh
# Remakes the two PTX files from kernels.c.cl. They are kept in the repository so that the probe needs only a C compiler.
# usage: make-ptx.sh [OUTPUT_FOLDER]
set -eu
here=$(dirname "$0")
out=${1:-$here}

compile() {
  file=$1
  shift
  ptx=$("${CLANG:-clang-22}" -x cuda --cuda-device-only -nocudainc -nocudalib --cuda-path=/nonexistent -O2 -S -o - \
    "$@" "$here/kernels.c.cl")
  {
    echo "// Made by make-ptx.sh from kernels.c.cl with checksum $(cksum <"$here/kernels.c.cl"). Do not edit."
    printf '%s\n' "$ptx" | sed -e 's|[[:space:]]*//.*||' -e '/^[[:space:]]*$/d'
  } >"$out/$file"
}

compile kernels.c.ptx --cuda-gpu-arch=sm_50 --cuda-feature=+ptx60
compile kernels.c.sm80.ptx --cuda-gpu-arch=sm_80 --cuda-feature=+ptx70 -DMATRIX_UNITS_ONLY
