// Lines that go past the scanner must be read as the grammar reads them. With tabs around its = or
// before its {, a line is not plain, and all else stays in its place.
#include "tests/unit/unit.h"

#define ONE_OF(random, ...) one_of(random, (const char *[]){__VA_ARGS__, NULL})

static const char *one_of(GRand *random, const char **texts) {
  return texts[g_rand_int_range(random, 0, (int)g_strv_length((char **)texts))];
}

static void append_value(GString *out, GRand *random, int depth) {
  int kind = g_rand_int_range(random, 0, 100);
  if (kind < 4) {
    g_string_append(out, ONE_OF(random, "1e", "0x1F", ".5", "1.2.3", "2nd", "--1", "-A", "A.B", "é",
                                "Aé", "_", "\"s\"", "c(1)", "()", "(1,)", "(1, 2]", "(1", "1 +",
                                "A[G]", "-1^2", "1 # note", "1;", "1: 2", "A:1", "1, 2", ""));
  } else if (kind < 60 || depth == 3) {
    g_string_append(out, ONE_OF(random, "1", "007", "0.25", "3.", "-0", "-1.5", "1e-3", "2E+400",
                                "0.12345678901234567890", "High", "a_1", "inf", "item", "rule",
                                "table"));
  } else {
    g_string_append_c(out, kind % 2 ? '(' : '[');
    for (int left = g_rand_int_range(random, 1, 4); left-- > 0;) {
      g_string_append(out, ONE_OF(random, "", "", "", "Top: ", "for: "));
      append_value(out, random, depth + 1);
      g_string_append(out, left ? ", " : "");
    }
    g_string_append_c(out, kind % 2 ? ')' : ']');
  }
}

static void append_block(GString *out, GRand *random, const char *line_end, int depth) {
  g_string_append(out, depth ? ONE_OF(random, "level A {", "table {", "item B {", "for k in [A] {")
                             : ONE_OF(random, "item X(S) {", "skill S {", "rubric R {", "task T {",
                                      "model M {", "template T(P) {", "task U = T(S) {",
                                      "for k in [A] {", "item {", "item Y(S, for) {",
                                      "item Y(S, T) {", "item item(S) {", "item Z(A: S) {",
                                      "item Z(S, 1) {", "item Z((S)) {", "item Z[S] {"));
  for (int lines = g_rand_int_range(random, 0, 6); lines-- > 0;) {
    g_string_append(g_string_append(out, line_end), ONE_OF(random, "  ", "  ", "\t", ""));
    int kind = g_rand_int_range(random, 0, 20);
    if (kind == 0) {
      g_string_append(out, ONE_OF(random, "", "# note", "{", "}", "beta", "+ 1"));
    } else if (kind < 3 && depth < 2) {
      append_block(out, random, line_end, depth + 1);
    } else {
      g_string_append(out, ONE_OF(random, "beta = ", "states = ", "rule = ", "level = ", "x_1 = "));
      append_value(out, random, 0);
    }
  }
  g_string_append(g_string_append(out, ONE_OF(random, line_end, line_end, " ")), "}");
}

static void describe_exprs(GString *out, const Expr *first) {
  for (const Expr *e = first; e; e = e->next) {
    g_string_append_printf(out, "(%d %d %d %d %u-%u %a ", e->kind, e->op, e->depth, e->count,
                           e->span.start, e->span.end, e->kind == EXPR_NUMBER ? e->number : 0);
    g_string_append(out, e->kind == EXPR_NAME ? e->text : "");
    describe_exprs(out, e->label);
    describe_exprs(out, e->count ? e->first : NULL);
    g_string_append_c(out, ')');
  }
}

static void describe_stmts(GString *out, const Stmt *first) {
  for (const Stmt *s = first; s; s = s->next) {
    g_string_append_printf(out, "{%d %d %u-%u %u in %u", s->kind, s->broken, s->span.start,
                           s->span.end, s->brace, s->owner ? s->owner->brace : 0);
    describe_exprs(out, s->name);
    describe_exprs(out, s->parents);
    describe_exprs(out, s->value);
    describe_stmts(out, s->first);
    g_string_append_c(out, '}');
  }
}

static char *describe_parse(const GString *text, int *sound) {
  g_autoptr(Source) source = source_new("t.pnet", text->str, text->len);
  g_auto(Diagnostics) diagnostics = {0};
  const Tree *tree = syntax_parse(NULL, source, &diagnostics.arena, &diagnostics);
  GString *out = g_string_new(NULL);
  describe_stmts(out, tree->first);
  for (size_t i = 0; i < diagnostics.count; i++)
    g_string_append_printf(out, "\n%u %s", diagnostics.items[i]->span.start,
                           diagnostics.items[i]->message);
  *sound += !tree->has_errors;
  return g_string_free(out, FALSE);
}

TEST(plain_lines_give_the_tree_and_errors_that_the_grammar_gives) {
  enum { TEXTS = 20000 };
  GRand *random = g_rand_new_with_seed(1);
  int sound = 0, same = 0;
  for (int i = 0; i == same && i < TEXTS; i++) {
    g_autoptr(GString) text = g_string_new(NULL);
    const char *line_end = ONE_OF(random, "\n", "\r\n");
    for (int left = 2; left-- > 0;) {
      append_block(text, random, line_end, 0);
      g_string_append(text, ONE_OF(random, line_end, line_end, line_end, "\n\n  ", "; ", " ", ""));
    }
    g_autofree char *plain = describe_parse(text, &sound);
    g_string_replace(text, " = ", "\t=\t", 0);
    g_string_replace(text, ") {", ")\t{", 0);
    g_autofree char *scanned = describe_parse(text, &sound);
    same += unit_same_text(plain, scanned);
    if (same == i)
      printf("for:\n%s\n", text->str);
  }
  CU_ASSERT_EQUAL(same, TEXTS);
  CU_ASSERT(sound > TEXTS / 8);
  g_rand_free(random);
}
