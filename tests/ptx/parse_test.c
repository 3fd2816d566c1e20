#include "simt/ptx_parse.h"
#include "simt/ptx_translate.h"

#include "../unit.h"

#include <string.h>

static const PtxStatement *statement_at(const PtxProgram *program, unsigned index) {
  assert_true(index < program->statements->len);
  return &g_array_index(program->statements, PtxStatement, index);
}

static const PtxOperand *operand_at(const PtxProgram *program, unsigned statement, unsigned index) {
  return statement_at(program, statement)->operands->pdata[index];
}

static void assert_refused(const char *text, const char *reason) {
  g_autoptr(GError) error = NULL;
  assert_null(ptx_parse(text, 1, &error));
  assert_non_null(error);
  if (!strstr(error->message, reason)) fail_msg("\"%s\" lacks \"%s\"", error->message, reason);
}

static void names_resolve_to_the_innermost_scope(void **state) {
  (void)state;
  g_autoptr(PtxProgram) program =
      ptx_parse("{ .reg .b32 t; L: { .reg.pred t; bra L; @t mov t, $0; L: } mov t, u.x; } { .reg .b64 open;", 1, NULL);
  assert_non_null(program);
  assert_int_equal(operand_at(program, 1, 0)->kind, PTX_LABEL);
  assert_int_equal(operand_at(program, 1, 0)->number, 1);
  assert_int_equal(statement_at(program, 2)->guard->number, 2);
  assert_int_equal(operand_at(program, 2, 1)->number, 0);
  assert_int_equal(operand_at(program, 4, 0)->number, 1);
  assert_int_equal(operand_at(program, 4, 1)->kind, PTX_NAME);
  assert_string_equal(operand_at(program, 4, 1)->selector, "x");
  for (unsigned i = 0; i < 4; i++) assert_int_equal(g_array_index(program->registers, PtxRegister, i).outlives, i == 3);
}

static void constants_have_their_values(void **state) {
  (void)state;
  static const struct {
    const char *text;
    uint64_t bits;
  } cases[] = {{"0x1e+1", 31},
               {"-7 / 2", (uint64_t)-3},
               {"1 | 2 << 1 + 1", 9},
               {"~0U >> 70", UINT64_MAX},
               {"-0f3F800000", 0xbf800000},
               {"1e+1", 0x4024000000000000},
               {"0xffffffffffffffff", UINT64_MAX}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *text = g_strdup_printf("mov $0, %s;", cases[i].text);
    g_autoptr(PtxProgram) program = ptx_parse(text, 1, NULL);
    assert_non_null(program);
    assert_int_equal(operand_at(program, 0, 1)->bits, cases[i].bits);
  }
}

static void mistakes_are_named(void **state) {
  (void)state;
  assert_refused("mov $0, 1", "expected ; at the end");
  assert_refused("/* open", "never ends");
  assert_refused("mov $0, 0f3F80;", "cannot read \"0f3F80\"");
  assert_refused("mov $0, 99999999999999999999;", "cannot read");
  assert_refused("mov $0, 1 / 0;", "divides by zero");
  assert_refused(".reg .b32 a, a;", "a is declared twice");
  assert_refused(".shared .b8 tile[8];", "directive .shared");
  assert_refused(".reg .b32 r<99999999999>;", "over 4096 registers");
  for (const char *opener = "{([-"; *opener; opener++) {
    g_autofree char *nest = g_strnfill(100000, *opener);
    g_autofree char *text = g_strconcat(*opener == '{' ? "" : "mov $0, ", nest, NULL);
    assert_refused(text, "more than 64 deep");
  }
}

static void damaged_text_is_parsed_or_refused(void **state) {
  (void)state;
  static const char sample[] = "{ .reg .pred p<2>; L: @!p0 ld.shared::cta.v2.f32 {$0, _}, [$1+-4*(2)]; // c\n"
                               "shfl.up a|p1, 0f3F800000, 1.5e-3; .pragma \"x\"; /* c */ bra L; }";
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (int round = 0; round < 20000; round++) {
    g_autofree char *text = g_strdup(sample);
    for (int i = 0; i < 3; i++)
      text[g_rand_int_range(random, 0, sizeof sample - 1)] = sample[g_rand_int_range(random, 0, sizeof sample)];
    g_autoptr(GError) error = NULL;
    g_autoptr(PtxProgram) program = ptx_parse(text, 2, &error);
    assert_true((program == NULL) == (error != NULL));
  }
}

static void the_manual_lists_every_instruction(void **state) {
  (void)state;
  g_autofree char *manual = NULL;
  assert_true(g_file_get_contents("../../docs/ptx.md", &manual, NULL, NULL));
  for (const PtxInstruction *const *table = PTX_TABLES; *table; table++)
    for (const PtxInstruction *instruction = *table; instruction->name; instruction++) {
      g_autofree char *quoted = g_strdup_printf("`%s`", instruction->name);
      if (!strstr(manual, quoted)) fail_msg("docs/ptx.md lacks %s", quoted);
    }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(names_resolve_to_the_innermost_scope),
      cmocka_unit_test(constants_have_their_values),
      cmocka_unit_test(mistakes_are_named),
      cmocka_unit_test(damaged_text_is_parsed_or_refused),
      cmocka_unit_test(the_manual_lists_every_instruction),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
