# fit_llm recovers the model from a table of the model's own predictions.
source "$(dirname "$0")/../script.sh"
fit=$(dirname "$gputwin")/tools/fit_llm/fit_llm

echo gpu,gpu_count,params,quant,model_bytes,engine,phase,tokens,batch,tokens_per_s,input_tokens,ttft_ms,flag >table.csv
for params in 8e9 70e9; do
  for tokens in 512 8192; do
    "$gputwin" roofline --params $params --bits 16 --prompt 1 --output $tokens --format json \
      --gpu a100,a40,rtx4090,rtx3070,l4,v100 |
      jq -r ".devices[] | \"\(.hardware.id),1,$params,F16,,llama.cpp,decode,$tokens,1,\(.expected_tok_s),0,,\"" >>table.csv
  done
done
expect 0 '^llama.cpp decode, one GPU +24 +[0-2]\.[0-9]%' "$fit" table.csv
has 'LLM_BANDWIDTH_SHARE\] = 0\.9'
sed -i '3s/^[^,]*/toaster/' table.csv
expect 2 "table.csv:3: unknown device 'toaster'" "$fit" table.csv
