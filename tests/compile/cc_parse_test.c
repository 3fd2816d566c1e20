#include "../unit.h"

#include "base/words.h"
#include "compile/cc.h"

#include <string.h>

static bool parse(CcRequest *request, const char *line, GError **error) {
  g_auto(GStrv) words = NULL;
  assert_true(words_split(line, "test", &words, NULL));
  return cc_parse(request, (const char *const *)words, error);
}

static void assert_words(const GPtrArray *words, const char *expected) {
  g_autofree char *text = words_quote(words);
  assert_string_equal(text, expected ? expected : "");
}

static void options_reach_the_right_tools(void **state) {
  (void)state;
  static const struct {
    const char *line, *both, *host, *device, *link;
  } cases[] = {
      {"-Ia -I b -I=c,d --include-path=e -isystem=f", .both = "-I a -I b -I c -I d -I e -isystem f"},
      {"-I/usr/local/cuda/include -I /opt/rocm-6.1/include -L/usr/local/cuda-12.4/lib64 -Isrc/cuda/include",
       .both = "-I src/cuda/include"},
      {"-DA,B=2 -DC=1,D=2 -DPAIR=int,float '-DF(a,b)=a' '-DG=1\\,2' -UH",
       .both = "-D A -D B=2 -D C=1 -D D=2 -D PAIR=int,float -D 'F(a,b)=a' -D G=1,2 -U H"},
      {"-gencode arch=compute_70,code=sm_70 '--generate-code=arch=compute_52,code=[sm_52]' -arch sm_60 -G -lineinfo "
       "--use_fast_math -Xptxas -v -ccbin g++ -m64 -maxrregcount=32 --expt-relaxed-constexpr -t 4",
       .both = ""},
      {"-Xcompiler -Wall,-fPIC,-DX -Xcompiler='-march=native -unknown'", .both = "-Wall -D X",
       .host = "-fPIC -march=native -unknown"},
      {"-Xcompiler -include -Xcompiler a.h -Xcompiler -isystem,b", .both = "-include a.h -isystem b"},
      {"-Xcompiler -fsanitize=address,undefined,-pg -Xcompiler -Wl,-z", .host = "-fsanitize=address,undefined -pg",
       .link = "-fsanitize=address,undefined -pg -Wl,-z"},
      {"-Werror all-warnings -Werror=reorder -Xcompiler -Werror -Werror x.o", .link = "x.o"},
      {"-O3 -O 2 -Os -O -g", .host = "-O3 -O2 -Os -O1 -g"},
      {"-fmad=false -Xcompiler -ffp-contract=fast", .device = "-ffp-contract=off"},
      {"a.o -Llib -lm,z -l foo -Xlinker -rpath,/x -Xlinker '-z now' -Wl,-s b.a",
       .link = "a.o -Llib -lm -lz -lfoo -Wl,-rpath -Wl,/x -Wl,-z -Wl,now -Wl,-s b.a"},
      {"-forward-unknown-to-host-compiler -nostdinc++", .host = "-nostdinc++"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_auto(CcRequest) request = cc_request_new();
    assert_true(parse(&request, cases[i].line, NULL));
    g_autoptr(GPtrArray) link = words_new();
    for (guint j = 0; j < request.build->inputs->len; j++)
      words_add(link, g_array_index(request.build->inputs, BuildInput, j).text);
    assert_words(request.build->flags, cases[i].both);
    assert_words(request.build->host_flags, cases[i].host);
    assert_words(request.build->device_flags, cases[i].device);
    assert_words(link, cases[i].link);
  }
}

static void outputs_and_languages_are_understood(void **state) {
  (void)state;
  g_auto(CcRequest) request = cc_request_new();
  assert_true(parse(&request, "a.cpp -x cu b.c c.o -dc -MMD -MT t -MFa.d -oa.o -std=c++20 -Xcompiler -fopenmp", NULL));
  const BuildInput *inputs = &g_array_index(request.build->inputs, BuildInput, 0);
  assert_int_equal(inputs[0].language, LANGUAGE_CUDA);
  assert_int_equal(inputs[1].language, LANGUAGE_CUDA);
  assert_int_equal(inputs[2].language, LANGUAGE_NONE);
  assert_int_equal(request.action, CC_COMPILE);
  assert_true(request.build->relocatable && request.build->openmp && request.rule_omits_system_headers);
  assert_string_equal(request.rule_target, "t");
  assert_string_equal(request.rule_file, "a.d");
  assert_string_equal(request.output, "a.o");
  assert_string_equal(request.build->cxx_standard, "c++20");
}

static void bad_lines_are_refused_by_name(void **state) {
  (void)state;
  static const struct {
    const char *line, *named;
    ErrorKind kind;
  } cases[] = {
      {"--frobnicate", "--frobnicate", ERROR_INPUT}, {"a.cu -o", "-o needs a value", ERROR_INPUT},
      {"-rdc=maybe", "'maybe'", ERROR_INPUT},        {"-x fortran", "'fortran'", ERROR_INPUT},
      {"@absent.rsp", "absent.rsp", ERROR_INPUT},    {"-Xcompiler '\"-Wall'", "quote", ERROR_INPUT},
      {"-ptx a.cu", "-ptx", ERROR_UNSUPPORTED},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_auto(CcRequest) request = cc_request_new();
    g_autoptr(GError) error = NULL;
    assert_false(parse(&request, cases[i].line, &error));
    assert_int_equal(error->code, cases[i].kind);
    assert_non_null(strstr(error->message, cases[i].named));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(options_reach_the_right_tools),
      cmocka_unit_test(outputs_and_languages_are_understood),
      cmocka_unit_test(bad_lines_are_refused_by_name),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
