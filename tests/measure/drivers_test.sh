# CUDA and HIP against stand-in drivers, whose rates (stand_in/gpu.h) the fits must recover.
source "$(dirname "$0")/checks.sh"

for backend in cuda hip; do
  measure=(env LD_LIBRARY_PATH="$drivers" "$gputwin" measure --backend "$backend")
  "${measure[@]}" --rounds 1 --format json --save $backend.json >m.json
  measured m.json '.name == "Stand-in GPU 0" and .units == 100 and .clock_hz == 2e9 and .warnings == []'
  measured m.json '(.gb_s | near(3000)) and (.bytes_per_cycle | near(1500)) and (.fixed_ns | near(2500))'
  measured m.json '(of("read"; "L1").gb_s | near(24000)) and (of("read"; "L2").gb_s | near(6000)) and (of("copy"; "memory").gb_s | near(3000))'
  measured m.json '(of("chase"; "L1").latency_ns | near(16)) and (of("chase"; "L2").latency_cycles | near(260)) and (of("chase"; "memory").latency_ns | near(400))'
  measured m.json '(of("flops"; "fp32").gflops | near(50000)) and (of("flops"; "fp64").gflops | near(25000))'
  measured m.json '(of("flops"; "fp16").gflops | near(600000)) and (of("flops"; "bf16").gflops | near(600000))'
  measured m.json 'of("launch"; "empty").launch_ns | near(2500)'
  has_right_products m.json
  measured $backend.json '.figures | (.launch_us.value | near(2.5)) and (.fp32_tflops.value | near(50)) and .l2_mib.value == 32 and .sm_count.value == 100'

  expect 2 'numbered 0 to 1' "${measure[@]}" --device 2
  STAND_IN_FAULT=no-device expect 3 'finds no GPU' "${measure[@]}"
  STAND_IN_FAULT=no-start expect 3 'does not start: error 3' "${measure[@]}"
  STAND_IN_FAULT=no-memory expect 2 'OUT_OF_MEMORY\) while allocating memory' "${measure[@]}"
  ulimit -c 0
  STAND_IN_FAULT=crash expect 2 'ended by a signal' "${measure[@]}"
done
json cuda.json '.architecture == "sm_90" and .figures.lanes.value == 32'
json hip.json '.vendor == "amd" and .architecture == "gfx90a" and .figures.lanes.value == 64'
STAND_IN_FAULT=no-compile expect 2 'hipRTC error 6' "${measure[@]}"
has 'told to fail'

# Before compute capability 8.0 there is no 16-bit peak to offer.
LD_LIBRARY_PATH=$drivers expect 0 'flops fp64' "$gputwin" measure --backend cuda --device 1 --only flops
lacks fp16

# A library that does not load stands for a missing one, even on a machine with a GPU.
mkdir broken
for library in libcuda.so.1 libOpenCL.so{,.1} libamdhip64.so{,.5,.6,.7}; do : >broken/$library; done
LD_LIBRARY_PATH=broken expect 3 'there is no CUDA driver' "$gputwin" measure --backend cuda
LD_LIBRARY_PATH=broken expect 3 'OpenCL is not installed' "$gputwin" measure --backend opencl
[[ -e /opt/rocm ]] || LD_LIBRARY_PATH=broken expect 3 'there is no HIP runtime' "$gputwin" measure --backend hip
