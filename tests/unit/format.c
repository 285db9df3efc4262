#include "tests/unit/unit.h"

#include "compiler/print/print.h"

#include <string.h>

// NULL if it is refused.
static char *formatted(const char *text) {
  g_autoptr(Source) source = source_new("test.pnet", text, strlen(text));
  GString *out = g_string_new(NULL);
  Diagnostics diagnostics = {0};
  bool done = format_source(source, out, &diagnostics);
  diag_free(&diagnostics);
  return g_string_free(out, !done);
}

static void expect(const char *text, const char *wanted) {
  g_autofree char *once = formatted(text), *twice = formatted(wanted);
  ASSERT_TEXT(once, wanted);
  ASSERT_TEXT(twice, wanted);
}

TEST(spaces_are_standard_and_spellings_stay) {
  expect("", "");
  expect("\xEF\xBB\xBF\r\n\r\nskill\tA;skill B\r\n\r\n\r\nlet X=-.50^+2.*(1E3-007)",
         "skill A\nskill B\n\nlet X = -.50 ^ +2. * (1E3 - 007)\n");
  expect("item X=R(A:T . B,)\"a\\tb\"{labels=a,b;beta=\n[\"F\":(1),2:f(x,y[1]<-1)];}",
         "item X = R(A: T.B) \"a\\tb\" {\n  labels = a, b\n  beta = [\"F\": (1), 2: f(x, y[1] < "
         "-1)]\n}\n");
}

TEST(short_blocks_stay_on_one_line) {
  expect("item X{a=1;b=2}\nitem Y{\n\n}\nskill S{table{()->[1,0]}}",
         "item X { a = 1; b = 2 }\nitem Y {}\nskill S { table { () -> [1, 0] } }\n");
  expect("task T{item X{level A{b=1};level B}}",
         "task T {\n  item X {\n    level A { b = 1 }\n    level B\n  }\n}\n");
}

TEST(templates_loops_and_groups) {
  expect("template  T ( A,B:0 ) \"x\"{for  r  in\"a.csv\"{item r . ID=r . \"A b\"( marked( r ) "
         ")r.Stem{beta=shared(r.b)[G]}}}",
         "template T(A, B: 0) \"x\" {\n  for r in \"a.csv\" { item r.ID = r.\"A b\"(marked(r)) "
         "r.Stem { beta = shared(r.b)[G] } }\n}\n");
  expect("for N in [ # first\nA,B]{task N=T(1,B:2)N{labels=x};task M=T # last\n}",
         "for N in [ # first\n  A, B,\n] {\n  task N = T(1, B: 2) N { labels = x }\n"
         "  task M = T # last\n}\n");
  expect("group G{states=[A,B];table{()->?}}\nitem X{table{(A)->? # later\n(Long)->[1,0]}}",
         "group G { states = [A, B]; table { () -> ? } }\n"
         "item X {\n  table {\n    (A)    -> ? # later\n    (Long) -> [1, 0]\n  }\n}\n");
}

TEST(a_loop_that_is_too_wide_gives_its_node_a_line) {
  const char *node = "item row.ID = row.Type(row.Skills) row.Stem { beta = row.Difficulty; "
                     "labels = row.Form }";
  g_autofree char *text = g_strdup_printf("for row in \"bank.csv\" { %s }", node);
  g_autofree char *wanted = g_strdup_printf("for row in \"bank.csv\" {\n  %s\n}\n", node);
  expect(text, wanted);
}

TEST(rows_line_up) {
  expect("item X{q=[Full:(1,0),\"不会\":1]}",
         "item X {\n  q = [\n    Full:   (1, 0),\n    \"不会\": 1,\n  ]\n}\n");
  expect("item X{table{(High,Low)->[0.25,0.75];(_,A|B)->[1,0];(P:High)->Row}}",
         "item X {\n  table {\n"
         "    (High, Low)   -> [0.25, 0.75]\n"
         "    (_,    A | B) -> [1, 0]\n"
         "    (P: High)     -> Row\n  }\n}\n");
}

TEST(comments_keep_their_place) {
  expect("\n# top  \n\n\nitem X( # a\nA, # b\n# c\nB) { # d\n\n# e\nbeta = # f\n1 + # g\n2   # "
         "h\n\n# i\n\n} # j\n# k",
         "# top\n\nitem X( # a\n  A, # b\n  # c\n  B,\n) { # d\n  # e\n  beta = # f\n    1 + # g\n"
         "      2 # h\n\n  # i\n} # j\n# k\n");
}

TEST(a_new_number_moves_no_line_break) {
  for (int length = 60; length < 100; length++) {
    g_autofree char *name = g_strnfill((gsize)length, 'a');
    g_autofree char *text = g_strdup_printf("rubric R { alpha = (%s: 7, B: 7) }", name);
    g_autofree char *once = formatted(text);
    g_autoptr(GString) changed = g_string_new(once);
    g_string_replace(changed, "7", "-0.123456789", 0);
    expect(changed->str, changed->str);
  }
}

TEST(syntax_errors_are_refused) {
  const char *texts[] = {"skill", "item X { beta = c(1, 2) }", "let X = (a = 1)",
                         "let X = \xE2\x88\x92 1"};
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
    CU_ASSERT_PTR_NULL(formatted(texts[i]));
}

// `~` stands where a line may end within a statement, and `$` where a statement ends.
static const char skeleton[] =
    "import \"a#b\" $ model M \"t\" { $ description = ~ \"d\" $ } $"
    "rule G ( ~ alpha ~ : ~ scalar ~ , ~ beta : vector ~ ) = ~ ifelse ( ~ theta ~ [ ~ 1 ~ ] ~ >= ~ "
    "beta [ 1 ] , ~ "
    "alpha * ~ ( ~ theta [ 2 ] ~ - ~ AnotherRatherLongNameForAValue ~ ) , ~ - ~ 2 ~ , ~ ) + ~ "
    "AVeryLongNameForAValueThatTakesRoom * ~ - ~ f ( ~ ) ^ ~ AnotherRatherLongNameForAValue $"
    "task T { $ labels = a , b $ item X = ~ R ( ~ A ~ : ~ T ~ . ~ B ~ ) { $ q = ~ [ ~ F : ~ ( 1 , "
    "~ 0 ) ~ , ~ "
    "Partial ~ : 1 ~ ] $ beta = [ ~ ( ~ TheFirstOfTheLongParents : ~ 1 , TheSecondOfTheLongParents "
    ": 2 ~ ) , ~ "
    "( TheFirstOfTheLongParents : 1 , ~ TheSecondOfTheLongParents : - ~ inf ) ~ ] $ level 2 ( ~ A "
    "~ , ~ B ) \"t\" "
    "{ $ alpha = ( ~ 1 ~ ) $ } $ level N ( ~ ) { $ } $ } $ } $ skill S { table { $ ( ~ A ~ | ~ "
    "\"b\" , ~ _ ~ ) -> ~ "
    "[ ~ 1 , ~ 0 ~ ] $ ( P ~ : ~ Long ) -> ~ Row $ ( ~ ) -> [ A : ~ 1 ] $ } } $";

static char *scatter(GRand *dice) {
  GString *text = g_string_new(NULL);
  int rarity = g_rand_int_range(dice, 4, 80);
  for (const char *at = skeleton; *at; at++) {
    int choice = g_rand_int_range(dice, 0, rarity);
    if (*at != '~' && *at != '$')
      g_string_append_c(text, *at);
    else if (choice < 2)
      g_string_append_printf(text, choice ? "# %zu\n" : "\n\n #%zu \r\n\n", text->len);
    else
      g_string_append(text, choice < 4 ? "\n" : *at == '$' ? ";" : "");
  }
  return g_string_free(text, FALSE);
}

// The formatter's own check compares the statements and comments.
TEST(any_scatter_of_comments_and_line_ends_is_kept_and_stable) {
  GRand *dice = g_rand_new_with_seed(1);
  bool well = true;
  for (int i = 0; i < 5000 && well; i++) {
    g_autofree char *text = scatter(dice), *once = formatted(text);
    g_autofree char *twice = once ? formatted(once) : NULL;
    well = unit_same_text(twice, once ? once : text) && once && !strstr(once, " \n");
  }
  CU_ASSERT(well);
  g_rand_free(dice);
}
