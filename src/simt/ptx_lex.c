#include "simt/ptx_lex.h"

#include <errno.h>
#include <string.h>

// NULL if a comment never ends.
static const char *skip_blanks(const char *at) {
  for (;;) {
    while (g_ascii_isspace(*at)) at++;
    if (g_str_has_prefix(at, "//")) {
      at += strcspn(at, "\n");
    } else if (g_str_has_prefix(at, "/*")) {
      if (!(at = strstr(at + 2, "*/"))) return NULL;
      at += 2;
    } else {
      return at;
    }
  }
}

static bool continues_word(char c) {
  return g_ascii_isalnum(c) || c == '_' || c == '$' || c == '.';
}

static size_t word_length(const char *at) {
  size_t length = 1;
  while (continues_word(at[length]) || (at[length] == ':' && at[length + 1] == ':'))
    length += at[length] == ':' ? 2 : 1;
  return length;
}

static size_t number_length(const char *at) {
  const bool decimal = !g_ascii_isalpha(at[1]) || g_ascii_tolower(at[1]) == 'e';
  size_t length = 1;
  while (g_ascii_isalnum(at[length]) || at[length] == '.' ||
         (decimal && (at[length] == '-' || at[length] == '+') && g_ascii_tolower(at[length - 1]) == 'e'))
    length++;
  return length;
}

static bool read_number(PtxToken *token) {
  const char *text = token->text;
  const int prefix = text[0] == '0' ? g_ascii_tolower(text[1]) : 0;
  char *end = NULL;
  errno = 0;
  if (prefix == 'f' || prefix == 'd') {
    token->kind = prefix == 'f' ? PTX_TOKEN_SINGLE : PTX_TOKEN_DOUBLE;
    token->bits = g_ascii_strtoull(text + 2, &end, 16);
    return !*end && strlen(text + 2) == (prefix == 'f' ? 8 : 16);
  }
  if (prefix != 'x' && strpbrk(text, ".eE")) {
    const double value = g_ascii_strtod(text, &end);
    token->kind = PTX_TOKEN_DOUBLE;
    memcpy(&token->bits, &value, sizeof value);
    return !*end;
  }
  const char *digits = prefix == 'b' ? text + 2 : text;
  token->bits = g_ascii_strtoull(digits, &end, prefix == 'b' ? 2 : 0);
  return !errno && end > digits && (!*end || strcmp(end, "U") == 0);
}

// The length of the token that starts at `at`, or 0 if none does.
static size_t classify(const char *at, PtxTokenKind *kind) {
  if (g_ascii_isdigit(*at) || (*at == '.' && g_ascii_isdigit(at[1]))) {
    *kind = PTX_TOKEN_INTEGER;
    return number_length(at);
  }
  if (continues_word(*at) || (*at == '%' && continues_word(at[1]) && !g_ascii_isdigit(at[1]))) {
    *kind = PTX_TOKEN_WORD;
    return word_length(at);
  }
  if (*at == '"') {
    const char *end = strchr(at + 1, '"');
    *kind = PTX_TOKEN_STRING;
    return end ? (size_t)(end + 1 - at) : 0;
  }
  *kind = PTX_TOKEN_SYMBOL;
  if ((*at == '<' || *at == '>') && at[1] == *at) return 2;
  return strchr("{}[](),;:@!~+-*/%&|^<>=", *at) ? 1 : 0;
}

GArray *ptx_lex(const char *text, GStringChunk *strings, GError **error) {
  g_autoptr(GArray) tokens = g_array_new(false, false, sizeof(PtxToken));
  const char *at = skip_blanks(text);
  while (at && *at) {
    PtxToken token = {0};
    const size_t length = classify(at, &token.kind);
    token.text = g_string_chunk_insert_len(strings, at, (gssize)MAX(length, 1));
    if (!length || (token.kind == PTX_TOKEN_INTEGER && !read_number(&token))) {
      g_autofree char *shown = g_strescape(token.text, NULL);
      error_set(error, ERROR_UNSUPPORTED, "cannot read \"%s\"", shown);
      return NULL;
    }
    g_array_append_val(tokens, token);
    at = skip_blanks(at + length);
  }
  if (!at) {
    error_set(error, ERROR_UNSUPPORTED, "a comment never ends");
    return NULL;
  }
  g_array_append_vals(tokens, &(PtxToken){PTX_TOKEN_END, "", 0}, 1);
  return g_steal_pointer(&tokens);
}
