#!/bin/bash
# run.sh GPUTWIN PROGRAM: runs a test program with `gputwin run`, then again with `--tier general`. Each time it must
# exit with 0 and print a line PASS. It runs in its own folder, with check.h on the include path. Comments that start a
# line of the program change this:
#
#   // test-options: --gpu rx7900xtx parts/b.cu   more options and files for every run
#   // test-arguments: 3 4                        the program's own arguments
#   // test-status: 3                             the exit status
#   // test-output: REGEX                         instead of PASS, a line of either stream must match; may repeat
#   // test-no-output: REGEX                      no line may match; may repeat
#   // test-also: --cpu haswell                   one more run with these options; may repeat
#   // test-once                                  no run with `--tier general`
#
# A program that holds cases which end it can check each in a run of its own:
#
#   // test-case: ARGUMENTS => STATUS REGEX       one more run with these arguments and this outcome; may repeat
set -u
gputwin=$(realpath "$1")
harness=$(dirname "$(realpath "$0")")
program=$(basename "$2")
cd "$(dirname "$2")" || exit

directive() { sed -n "s|^// test-$1: *||p" "$program"; }

fail() {
  printf '%s\nFAILED: %s\n  in: %s\n' "$output" "$1" "${command[*]}"
  exit 1
}

# expect OPTIONS ARGUMENTS STATUS PATTERNS
expect() {
  local options arguments status pattern
  read -ra options <<<"$(directive options | tr '\n' ' ') $1"
  read -ra arguments <<<"$2"
  command=("$gputwin" run --timeout 120 -I "$harness" "${options[@]}" "$program" -- "${arguments[@]}")
  output=$("${command[@]}" 2>&1 </dev/null)
  status=$?
  [[ $status == "$3" ]] || fail "exit status $status, not $3"
  while IFS= read -r pattern; do
    grep -aqE -- "$pattern" <<<"$output" || fail "no line matches $pattern"
  done <<<"$4"
  while IFS= read -r pattern; do
    ! grep -aqE -- "$pattern" <<<"$output" || fail "a line matches $pattern"
  done < <(directive no-output)
}

output='' command=()
known='^// test-(once$|(options|arguments|status|output|no-output|also): |case: .*=> [0-9]+( |$))'
if unknown=$(grep -a '^// test-' "$program" | grep -avE "$known"); then fail "unknown directive $unknown"; fi

status=$(directive status)
patterns=$(directive output)
[[ -n $patterns || ${status:-0} != 0 ]] || patterns='^PASS$'

variants=('')
grep -aq '^// test-once' "$program" || variants+=('--tier general')
mapfile -t -O ${#variants[@]} variants < <(directive also)
for variant in "${variants[@]}"; do expect "$variant" "$(directive arguments)" "${status:-0}" "$patterns"; done

while IFS= read -r line; do
  read -r status patterns <<<"${line#*=> }"
  expect '' "${line%%=> *}" "$status" "$patterns"
done < <(directive case)
