# docs/supported.md says what the headers declare today.
. "$(dirname "$0")/../script.sh"

"$root/tools/supported/write.sh" "$gputwin" >supported.md
output=$(diff "$root/docs/supported.md" supported.md) ||
  fail 'the page is out of date; run: tools/supported/write.sh build/gputwin >docs/supported.md'
output=$(cat supported.md)
has '`cudaMalloc`'
has '`hipcub::BlockReduce`'
output=$(sed -n '/^## Refused/,/^## Other/p' supported.md)
has '`cuInit`'
lacks '`__syncthreads`'
