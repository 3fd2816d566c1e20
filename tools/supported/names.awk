# Reads preprocessed C++ and prints "FILE NAME" for each public function or class that our headers declare. FILE is
# "refused" for one whose use is refused.

function finish(refused) {
  if (pending != "" && pending !~ /^(operator|__gputwin|__cxa|__hip(Push|Pop)|__cuda|__assert|__(mul|div)[sd]c3)/)
    print (refused ? "refused" : pending_file), pending
  pending = ""
}

function declare(name) {
  if (!ours || pending != "" || prefix[nesting] ~ /__|std::|thrust::/ || (prefix[nesting] != "" && name ~ /^__[^f]/)) return
  pending = prefix[nesting] name
  pending_file = file
}

# Only tokens outside every body, parenthesis and template head declare anything.
function see(token) {
  if (token ~ /^(__gputwin_caller|unavailable)$/) lacking = 1
  if (token == "__gputwin_unsupported" && previous == "{" && braces == 1) lacking = 1
  if (token == "(") {
    if (!braces && !parentheses++ && !angles && !is_class && previous ~ /^[A-Za-z_]/ && previous !~ keywords && !assigned)
      declare(previous)
  } else if (token == ")") {
    if (!braces) parentheses--
  } else if (token == "{") {
    if (!braces && opening != "") {
      nesting++
      prefix[nesting] = prefix[nesting - 1] (opening == "C" ? "" : previous "::")
      opening = ""
    } else
      braces++
  } else if (token == "}" && !braces) {
    nesting--
  } else if ((token == "}" && !--braces && !parentheses) || (token == ";" && !braces)) {
    finish(lacking)
    lacking = is_class = assigned = angles = 0
    opening = ""
  } else if (!braces && !parentheses) {
    if (token == "<" && (angles || previous == "template")) angles++
    else if (token == ">" && angles) angles--
    else if (angles) return
    else if (token == "namespace") opening = "namespace"
    else if (token == "\"\"" && previous == "extern") opening = "C"
    else if (token ~ /^(=|typedef|using|operator)$/) assigned = 1
    else if (token ~ /^(struct|class)$/) is_class = prefix[nesting] != ""
    else if (is_class == 1 && token != "__attribute__" && is_class++) declare(token)
    if (opening == "C" && token != "\"\"") opening = ""
  }
}

BEGIN {
  nesting = 0
  keywords = "^(__asm__|__attribute__|__declspec|alignas|decltype|noexcept|sizeof|static_assert|void|__is_.*|__builtin_.*)$"
}

/^# [0-9]+ "/ {
  file = $0
  ours = sub(/.*\/share\/gputwin\/headers\//, "", file)
  sub(/".*/, "", file)
  sub(/^hip\/\.\.\//, "", file)
}

/^#/ || !ours { next }

{
  gsub(/"([^"\\]|\\.)*"/, "\"\"")
  while (match($0, /[A-Za-z_0-9]+|""|[(){};<>=]/)) {
    token = substr($0, RSTART, RLENGTH)
    $0 = substr($0, RSTART + RLENGTH)
    see(token)
    previous = token
  }
}
