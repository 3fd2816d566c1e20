# compare.sh GPUTWIN PROGRAM GPU: checks a program of programs/, whose comments mark exactly the lines with findings:
#
#   // error: KIND     // warning: KIND     // nvidia error: KIND     // amd warning: KIND
#
# Both parties of a race are marked. The program must also print PASS, so that it is known to have run to its end.
source "$(dirname "$0")/../script.sh"
program=$here/programs/$2
vendor=$([[ $3 == h100 ]] && echo nvidia || echo amd)
marks=$({ grep -noE "// ($vendor )?(error|warning): [a-z-]+" "$program" || true; } | sed -E "s|// ($vendor )?| |" | sort -u)

expect "$(grep -q 'error:' <<<"$marks" && echo 1 || echo 0)" '^PASS$' \
  "$gputwin" check --timeout 300 --gpu "$3" --format json --report report.json "$program"
found=$(jq -r --arg file "$program" '.findings[] | . as $f | ., (select(.kind == "race") | .related[])
  | "\(if .file == $file then "" else .file end)\(.line): \($f.severity): \($f.kind)"' report.json | sort -u)
diff <(echo "$marks") <(echo "$found") || fail "the marks (<) are not the findings (>)"
json report.json '.launches_checked > 0 and all(.findings[]; .message and .advice and .source and .count > 0)'
