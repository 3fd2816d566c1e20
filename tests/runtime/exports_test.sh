#!/bin/bash
# The headers serve plain C and C++, every function that they declare exists, and the libraries export nothing else.
source "$(dirname "$0")/../script.sh"
libraries=("$(dirname "$gputwin")"/lib/libgputwin_{runtime,blas,random}.so)

printf '#include <%s>\n' cuda.h cuda_runtime_api.h cublas_v2.h curand.h >cuda.c
printf '#include <%s>\n' hip/hip_runtime_api.h hipblas/hipblas.h hiprand/hiprand.h >hip.c
for api in cuda hip; do
  cc -std=c99 -Wall -Wextra -Wpedantic -Werror -I "$toolkit/include" -fsyntax-only $api.c
  c++ -std=c++11 -Wall -Wextra -Werror -I "$toolkit/include" -fsyntax-only -x c++ $api.c
  # A declaration ends at a semicolon, where the definition of an inline function has a brace.
  cc -E -P -I "$toolkit/include" $api.c | tr '\n' ' ' | sed 's/[;{}]/&\n/g' | grep ';$' | grep -v 'return\|typedef\|=' |
    grep -oE '\b(cuda|cublas|curand|hip)[A-Za-z0-9_]+\(' | tr -d '('
done | sort -u >declared
nm -D --defined-only "${libraries[@]}" | awk 'NF == 3 { print $3 }' | sort -u >exported

output=$(wc -l <declared)
((output > 500)) || fail "too few declarations were found"
output=$(comm -23 declared exported)
[[ -z $output ]] || fail "declared, but in no library"
output=$(grep -vE '^(__)?(cuda|cublas|curand|hip|gputwin_)' exported || true)
[[ -z $output ]] || fail "exported, but no part of an API"

# Without kernels a program still gets its language's device, and loads no library that it does not call.
cat >>hip.c <<'END'
#include <stdio.h>
int main(void) {
  hipDeviceProp_t properties;
  return hipGetDeviceProperties(&properties, 0) || puts(properties.name) < 0;
}
END
"$gputwin" cc hip.c -o plain
expect 0 MI300X ./plain
expect 0 libgputwin_runtime ldd plain
lacks blas
expect 2 "unknown device 'none'" env GPUTWIN_GPU=none ./plain
expect 2 'GPUTWIN_DEVICES needs a whole number from 1 to 16' env GPUTWIN_DEVICES=17 ./plain
