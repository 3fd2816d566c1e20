# gputwin devices
source "$(dirname "$0")/../script.sh"

expect 0 '^h100-nvl +H100 NVL +sm_90 +132 +94 +3938' "$gputwin" devices
has '^a100 .* 312 +none'
expect 0 'Memory bandwidth +3350 +GB/s +stas00' "$gputwin" devices 'NVIDIA H100'
has '^  stas00 +Stas Bekman'
expect 0 'Memory +GiB +80 +192 +2.40x' "$gputwin" devices h100 mi300x
expect 2 'Did you mean mi300x' "$gputwin" devices mi300y

"$gputwin" devices --format json >all.json
json all.json ".schema == 1 and (.devices | length) == $(find "$root/devices" -name '*.json' | wc -l)"

# A device of a report is a device file.
"$gputwin" devices l4 --format json | jq '.devices[0] | .name = "Mine" | .figures.memory_gb_s = 600' >mine.json
expect 0 'Memory bandwidth +GB/s +300 +600 +2.00x' "$gputwin" devices l4,mine.json
expect 2 'would overwrite the input' "$gputwin" devices --gpu l4,mine.json --report mine.json
printf '{"schema": 1, "name": "Bad",\n "figures": {\n  "tdp_w": "hot"}}' >bad.json
expect 2 'bad.json:3: figures.tdp_w: must be a number' "$gputwin" devices bad.json
expect 2 'absent.json: No such file' "$gputwin" devices absent.json
