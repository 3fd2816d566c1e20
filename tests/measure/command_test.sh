# The command: files of samples, the example probe, saved devices and bad usage.
source "$(dirname "$0")/checks.sh"

printf 'bytes,cycles\n1024,431\n2048,668\n4096,1203\n8192,2210\n16384,4281\n32768,8359\n' >s.csv
expect 0 'read memory +- +3\.999 ±0\.020 +169\.9 ±19\.2' "$gputwin" measure --from s.csv
has 'need --clock'
has '^2048 +668 +-14\.1$'
for clock in 250MHz '0.25 GHz' 250e6; do
  "$gputwin" measure --from s.csv --clock "$clock" --format json >s.json
  measured s.json '(.bytes_per_cycle | near(3.99887)) and (.fixed_cycles | near(169.905)) and (.gb_s | near(0.999717))'
done
measured s.json '.schema == 1 and .linear and .warnings == [] and (.bytes_per_cycle_ci95[0] | near(3.97905))'
measured s.json '.series[0].points[1].residual_cycles | near(-14.0505)'

expect 0 'read memory +1\.600 ±0\.000 +16\.00 ±0\.00 +120\.0' "$gputwin" measure --probe "'$build/bin/example-probe'"
"$gputwin" measure --probe "'$build/bin/example-probe'" --clock 200MHz --format json --save array.json >example.json
measured example.json '(.gb_s | near(3.2)) and .warnings == [] and .clock_source == "given"'
measured example.json 'of("matmul"; "bf16") | (.flops_per_cycle | near(64)) and (.bytes_per_cycle | near(16)) and (.fixed_cycles | near(135))'
has_right_products example.json

# The probe in the protocol's page works as printed.
sed -n '/^#!\/bin\/sh/,/^done/p' "$root/docs/probe-protocol.md" >page.sh
expect 0 'read memory +0\.4000 ±0\.0000 +8\.000 ±0\.000 +40\.00' "$gputwin" measure --probe 'sh page.sh'

json array.json '.figures | .memory_gb_s.value == 3.2 and .memory_gb_s.source == "measured" and .fp16_tflops.value == 0.0128'
json array.json '.vendor == "other" and .figures.lanes.source == "stand-in" and .figures.fp8_tflops == null'
expect 0 'Memory bandwidth +3\.2 ' "$gputwin" devices array.json
"$gputwin" roofline --gpu array.json --params 1B --bits 8 --format json >roofline.json
measured roofline.json '(.bw_ceiling_tok_s | near(3.2)) and .fits == null and .calibrated == false'

# Bytes and cycles alone give no peak, and still a ceiling.
"$gputwin" measure --from s.csv --clock 1GHz --save bare.json >/dev/null
"$gputwin" roofline --gpu bare.json --params 1B --bits 8 --format json >roofline.json
measured roofline.json '(.throughput_ceiling_tok_s | near(3.99887)) and .compute_ceiling_tok_s == null and .expected_tok_s == null'
expect 0 'Compute +unknown' "$gputwin" roofline --gpu bare.json --params 1B
lacks 'nan|Expected'
echo '__global__ void kernel() {}' >kernel.cu
GPUTWIN_GPU=bare.json "$gputwin" cc -c kernel.cu -o kernel.o || fail "cc does not take a saved device"

# A device of the catalogue lends what was not measured on it.
sed 's/My board/NVIDIA H100 80GB HBM3/' page.sh >known.sh
"$gputwin" measure --probe 'sh known.sh' --save known.json >/dev/null
json known.json '.vendor == "nvidia" and .figures.memory_gb_s.value == 0.4 and .figures.fp8_tflops.source == "borrowed"'
"$gputwin" measure --from s.csv --clock 1GHz --save like.json --like mi300x >/dev/null
measured like.json '.architecture == "gfx942" and .figures.fp16_tflops.source == "borrowed" and (.figures.memory_gb_s.value | near(3.99887))'

expect 2 '--save needs --clock' "$gputwin" measure --from s.csv --save unclocked.json
[[ ! -e unclocked.json ]] || fail "a device without rates was saved"
expect 2 'overwrite the input' "$gputwin" measure --from s.csv --clock 1GHz --save ./s.csv
expect 2 'overwrite the input' "$gputwin" measure --from s.csv --report s.csv
expect 2 'name the same file' "$gputwin" measure --from s.csv --save x.json --report ./x.json
expect 2 'missing/x.json' "$gputwin" measure --save missing/x.json
expect 2 'nothing.csv' "$gputwin" measure --from nothing.csv
expect 2 'needs a unit, such as 100MHz' "$gputwin" measure --from s.csv --clock 100
for clock in 0 -1MHz nan fast 5THz ''; do expect 2 '--clock needs' "$gputwin" measure --from s.csv --clock "$clock"; done
expect 2 'only one of' "$gputwin" measure --from s.csv --backend cpu
expect 2 '--isa goes only with' "$gputwin" measure --backend cuda --isa avx2
expect 2 "not 'speed'" "$gputwin" measure --only speed
expect 2 "unknown back end 'metal'" "$gputwin" measure --backend metal
expect 2 'status 127' "$gputwin" measure --probe ./nothing
expect 3 'none of the tests' "$gputwin" measure --probe "'$build/bin/example-probe'" --only latency
