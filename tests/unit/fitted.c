// Fitted numbers that are written back: shared ones, groups' entries, `?` rows, and whole loops.
#include "tests/unit/unit.h"

#include "compiler/rewrite/edit.h"
#include "compiler/rewrite/fitted.h"
#include "runtime/model/numbers.h"

#include <math.h>

static const char head[] = "skill A { fixed = all }; skill B { fixed = all }\n"
                           "group G { states = [X, Y]; fixed = all }\n";

static void learn_rows(Node *node, Arena *arena) {
  table_own_rows(node, arena);
  for (size_t row = 0; row < node->n_rows; row += 2) {
    table_calibrate(node, row, 0, 0.25 + 0.25 * (double)row / 2, NAN);
    table_calibrate(node, row, 1, 0.75 - 0.25 * (double)row / 2, NAN);
  }
}

// Moves the parameters that are not held by 0.01, 0.02 and so on, and every other row of a table.
static Model nudged(Compilation *compilation) {
  Arena *arena = &compilation->arena;
  Model model = compilation->model;
  model.nodes = arena_copy(arena, model.nodes, sizeof(Node) * (size_t)model.n_nodes);
  model.parameters = arena_copy(arena, model.parameters, sizeof(Parameter) * model.n_parameters);
  int moved = 0;
  for (Parameter *p = model.parameters; p < model.parameters + model.n_parameters; p++) {
    p->calibrated |= !p->held;
    if (!p->held && p->kind == PARAMETER_TABLE)
      learn_rows(&model.nodes[p->node], arena);
    else if (!p->held)
      p->value += 0.01 * ++moved;
  }
  for (Node *node = model.nodes; node < model.nodes + model.n_nodes; node++)
    if (node->link) {
      node_own_numbers(node, arena);
      node_set_numbers(node, model.parameters);
    }
  return model;
}

static void expect(const char *text, const char *wanted) {
  g_autofree char *whole = g_strconcat(head, text, NULL);
  g_autoptr(Compilation) compilation = unit_compile(whole);
  Model fitted = nudged(compilation);
  g_autoptr(GString) out = g_string_new(NULL);
  CU_ASSERT(fitted_append_source(&(FitSaver){NULL, compilation, &fitted, 6, out}, out));
  const char *end = strstr(out->str, "Y]; fixed = all }\n");
  ASSERT_TEXT(end ? strchr(end, '\n') + 1 : out->str, wanted);
  g_autoptr(Compilation) saved = unit_compile(out->str);
  CU_ASSERT_FATAL(saved->model.n_parameters == fitted.n_parameters);
  for (size_t i = 0; i < fitted.n_parameters; i++) {
    const Parameter *a = &fitted.parameters[i], *b = &saved->model.parameters[i];
    CU_ASSERT(fabs(a->value - b->value) < 1e-5 && a->held == b->held && !a->shared == !b->shared);
  }
}

TEST(a_shared_number_is_changed_where_it_is_written) {
  expect(
      "let S = shared( 1/2 )\nitem P(A) { alpha = S; beta = 2 * S }\nitem Q(A) {alpha=shared(1)}",
      "let S = shared( 0.51 )\nitem P(A) { alpha = S; beta = 2 * S }\n"
      "item Q(A) {alpha=shared(1.02); beta = 0.03}");
  expect("rubric R { states = [F, H, N]; beta = shared([1, -1]); shift = 0; fixed = alpha }\n"
         "item P = R(A)\nitem Q = R(A)",
         "rubric R { states = [F, H, N]; beta = shared([1.01, -0.98]); shift = 0; fixed = alpha }\n"
         "item P = R(A) { shift = 0.03 }\nitem Q = R(A) { shift = 0.04 }");
}

TEST(shared_steps_stay_where_they_are_written) {
  expect("let V = shared([1, -1])\n"
         "item P(A) { states = [F, H, N]; beta = V + shared(0); fixed = alpha }",
         "let V = shared([1.01, -0.97])\n"
         "item P(A) { states = [F, H, N]; beta = V + shared(0.02); fixed = alpha }");
}

TEST(shared_of_a_let_or_of_arithmetic_gets_its_own_list) {
  expect("let L = [Y: 1, X: 0]\nitem P(A) { beta = shared(2 * L)[G]; fixed = alpha }",
         "let L = [Y: 1, X: 0]\nitem P(A) { beta = shared([Y: 2.02, X: 0.01])[G]; fixed = alpha }");
}

TEST(a_groups_entry_is_changed_in_its_list) {
  expect(
      "item P(A, B) { ln_alpha = [Y: (0, 1), # why\n X: (1, 0)][G]; intercept = [X: 0, Y: 1][G] }",
      "item P(A, B) { ln_alpha = [Y: (0.02, 1.04), # why\n X: (1.01, 0.03)][G]; intercept = "
      "[X: 0.05, Y: 1.06][G] }");
  expect("skill S(A) { r2 = 0.5; alpha = [X: 1, Y: 2][G]; fixed = beta }",
         "skill S(A) { r2 = 0.53; alpha = [X: 1.01, Y: 2.02][G]; fixed = beta }");
}

TEST(an_entry_without_a_place_of_its_own_is_overridden) {
  expect("let L = [X: 0, Y: 1]\nrubric R { beta = 1 - 2 * L[G]; fixed = alpha }\nitem P = R(A)",
         "let L = [X: 0, Y: 1]\nrubric R { beta = 1 - 2 * L[G]; fixed = alpha }\n"
         "item P = R(A) { beta = 1 - (2 * [X: 0.01, Y: 1.02][G]) }");
  expect("item P(A, B) { alpha = [X: 1, Y: 2][G]; fixed = beta }",
         "item P(A, B) { alpha = ([X: 1.01, Y: 2.02][G], [X: 1.03, Y: 2.04][G]); fixed = beta }");
  expect("let W = (1, 2)\nitem P(A, B) { alpha = 0.5 * W; fixed = beta }",
         "let W = (1, 2)\nitem P(A, B) { alpha = (0.51, 1.02); fixed = beta }");
  expect("let L = [X: 0, Y: 1]\nskill S { scale = 1 + L[G]; fixed = beta }",
         "let L = [X: 0, Y: 1]\nskill S { scale = 1 + [X: 0.01, Y: 1.02][G]; fixed = beta }");
}

TEST(an_override_keeps_its_tie_through_a_let) {
  expect(
      "rubric R(P, Q) { alpha = (shared(1), 2); fixed = beta }\nitem I = R(A, B)\nitem J = R(A, B)",
      "let R_alpha = shared(1.01)\nrubric R(P, Q) { alpha = (R_alpha, 2); fixed = beta }\n"
      "item I = R(A, B) { alpha = (R_alpha, 2.02) }\nitem J = R(A, B) { alpha = (R_alpha, 2.03) }");
}

TEST(rows_that_are_learnt_take_the_place_of_their_question_marks) {
  expect("skill S { states = [Y, N]; table { () -> ? } }",
         "skill S { states = [Y, N]; table { () -> [0.25, 0.75] } }");
  expect("rubric R { table { () -> ? } }\nitem I = R(A)",
         "rubric R { table { () -> ? } }\nitem I = R(A) {\n  table {\n    ()     -> ?\n"
         "    (High) -> [0.25, 0.75]\n    (Low)  -> [0.5, 0.5]\n  }\n}");
  expect("item I(A) { table { () -> ? } }",
         "item I(A) {\n  table {\n    ()     -> ?\n"
         "    (High) -> [0.25, 0.75]\n    (Low)  -> [0.5, 0.5]\n  }\n}");
  expect("group H { states = [P, Q] }",
         "group H { states = [P, Q]; table { () -> [P: 0.25, Q: 0.75] } }");
}

TEST(templates_and_loops_are_written_out_with_their_ties) {
  expect("template T(S, D: -1) {\n"
         "  for N in [I, J] { item N(S) \"a\" { alpha = shared(1); beta = 2 * D; key = 1; options "
         "= 1, "
         "2 } }\n}\n"
         "task U = T(A)\ntask V = T(B, 1 + 1) \"v\"\n",
         "\nlet T_I_alpha = shared(1.01)\nlet T_J_alpha = shared(1.03)\n\n"
         "task U {\n"
         "  item I(A) \"a\" { alpha = T_I_alpha; beta = -1.98; key = 1; options = 1, 2 }\n"
         "  item J(A) \"a\" { alpha = T_J_alpha; beta = -1.96; key = 1; options = 1, 2 }\n}\n"
         "task V \"v\" {\n"
         "  item I(B) \"a\" { alpha = T_I_alpha; beta = 4.05; key = 1; options = 1, 2 }\n"
         "  item J(B) \"a\" { alpha = T_J_alpha; beta = 4.06; key = 1; options = 1, 2 }\n}\n");
}
