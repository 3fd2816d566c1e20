# What can be checked of the GPU code without a GPU: that the PTX is current, holds the instructions that the probe
# counts and passes ptxas, where that is installed; and that the HIP source compiles for AMD's GPUs.
source "$(dirname "$0")/checks.sh"
probe=$root/src/probe

# holds COUNT PATTERN KERNEL FILE
holds() {
  output=$(sed -n "/\.entry $3(/,/^}/p" "$4")
  [[ $(grep -cE "$2" <<<"$output") == "$1" ]] || fail "$3 does not hold $1 of $2"
}

for ptx in "$probe"/*.ptx; do
  expect 0 "checksum $(cksum <"$probe/kernels.c.cl")\\." head -1 "$ptx" # or else run src/probe/make-ptx.sh
done
holds 96 'fma\.rn\.f32' probe_peak_fp32 "$probe/kernels.c.ptx"
holds 96 'fma\.rn\.f64' probe_peak_fp64 "$probe/kernels.c.ptx"
holds 4 'ld\.global\.v4' probe_read "$probe/kernels.c.ptx"
holds 8 'm16n8k16.*\.f16' probe_peak_fp16 "$probe/kernels.c.sm80.ptx"
holds 8 'm16n8k16.*\.bf16' probe_peak_bf16 "$probe/kernels.c.sm80.ptx"

for gpu in gfx942 gfx1100; do
  clang-22 -x hip --offload-arch=$gpu --cuda-device-only -nogpuinc -nogpulib -O3 -S -o $gpu.s "$probe/kernels.c.cl"
  expect 0 '^probe_matmul_bf16:' cat $gpu.s
done
expect 0 '^16$' grep -c 'v_mfma_f32_16x16x16' gfx942.s

if ! command -v ptxas >/dev/null; then
  echo "ptxas is not installed, so the PTX was not assembled"
  exit 0
fi
# The oldest and the newest GPU that this ptxas knows.
mapfile -t gpus < <(ptxas --help | grep -oE "'sm_[0-9]+'" | tr -d "'" | sort -uV | grep -vE 'sm_[1-4].$')
for build in "${gpus[0]} kernels.c.ptx" "${gpus[-1]} kernels.c.ptx" "sm_80 kernels.c.sm80.ptx" "${gpus[-1]} kernels.c.sm80.ptx"; do
  expect 0 'probe_peak_fp' ptxas -v -arch="${build% *}" -o kernels.cubin "$probe/${build#* }"
  lacks '[1-9][0-9]* bytes (spill|stack)'
done
