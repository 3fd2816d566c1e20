# What the scripts of this folder share, beyond tests/script.sh.
source "$(dirname "$0")/../script.sh"
build=$(dirname "$gputwin")
drivers=$build/tests/measure/drivers

# measured FILE FILTER: as `json`, with of(TEST; SUBJECT) for a series and near(VALUE) for agreement to 0.01%.
measured() {
  json "$1" 'def of($test; $subject): first(.series[] | select(.test == $test and .subject == $subject)) // {};
             def near($value): . != null and (. / $value - 1 | fabs) < 1e-4; '"$2"
}

# Each type's error is that of rounding its operands, and the arithmetic is fp32's.
has_right_products() {
  measured "$1" '[of("matmul"; "fp32", "fp16", "bf16").points[].arithmetic_error.p50 < 1e-5] | length == 21 and all'
  measured "$1" 'of("matmul"; "fp32").points | map(.k) == [64, 128, 256, 512, 1024, 2048, 4096]'
  measured "$1" 'of("matmul"; "fp32").points | .[0].error.p50 < 3e-7 and .[-1].error.p50 > 3e-7'
  measured "$1" 'all(of("matmul"; "fp16").points[].error; .p50 > 1e-4 and .p50 < 5e-4 and .p99 > .p50 and .max >= .p99)'
  measured "$1" 'all(of("matmul"; "bf16").points[].error; .p50 > 1e-3 and .p50 < 4e-3)'
}
