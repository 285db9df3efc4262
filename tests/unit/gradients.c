// Each rule's and link's derivative, against finite differences.
#include "runtime/estimation/jacobian.h"
#include "runtime/tables/links.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <stdio.h>

// The values are uneven, so that no two parents tie for a minimum or maximum.
#define SKILLS                                                                                     \
  "skill A { values = [1.1, 0.13, -0.9] }\n"                                                       \
  "skill B { states = [B3, B2, B1, B0]; values = [1.41, 0.37, -0.29, -1.23] }\n"                   \
  "skill C { states = [Yes, No]; values = [0.71, -0.57] }\n"

static const char *const rules[] = {
    "rule = Compensatory; alpha = (1.2, 0.7, 0.9)",
    "rule = Conjunctive; alpha = (1.2, 0.7, 0.9)",
    "rule = Disjunctive; alpha = (1.2, 0.7, 0.9)",
    "rule = OffsetConjunctive; alpha = 1.3",
    "rule = OffsetDisjunctive; alpha = 1.3",
    "rule = Inhibitor; threshold = (B: B2); alpha = (A: 1.2, C: 0.6)",
    "rule = Smooth; alpha = (1.2, 0.7, 0.9)",
    "rule = Rough; alpha = 0.8",
};

static const char own_rules[] =
    "rule Smooth(alpha: vector, beta: scalar) = log(sum(exp(alpha * theta))) + prod(alpha) / "
    "sqrt(K + alpha[2]) + -alpha[1] ^ alpha[3] + mean(alpha * theta) ^ 2 / 9 - beta\n"
    "rule Rough(alpha: scalar, beta: vector) = ifelse(theta[1] > 0, alpha * log(theta[1] * alpha), "
    "-abs(alpha - 2)) + max(theta - beta) + min(alpha * theta[2], 0.1) + min(theta - beta) * "
    "alpha\n";

static const char *const links[] = {
    "states = [Full, Most, Some, None]; link = partialCredit",
    "states = [Full, Most, Some, None]; link = gradedResponse",
    "states = [Full, Most, Some, None]; link = normalLink; scale = 0.8",
    "link = partialCredit; guess = 0.2; slip = 0.1",
    "link = gradedResponse; guess = 0.2",
    "link = masteryLink; guess = 0.2; slip = 0.1",
};

static double objective_at(const Part *part, const double *counts, double *gradient) {
  part_set(part);
  return part_objective(part, counts, gradient);
}

// The gradient again, as the sum over single cells.
static void sum_cells(const Part *part, const double *counts, double *sum) {
  g_autofree Jacobian *jacobian = jacobian_new(part);
  for (size_t row = 0; row < part_variant(part)->n_rows; row++) {
    jacobian_at_row(jacobian, row);
    for (int s = 0; s < part->node->n_states; s++) {
      const double *slopes = jacobian_of_cell(jacobian, s);
      for (int k = 0; k < part->count; k++)
        sum[k] += slopes[k] * counts[(size_t)s * part->node->n_rows + part_first_row(part) + row];
    }
  }
}

// Compares the gradient of the last node's last variant, and returns its number of parameters.
static int check_gradient(const char *text) {
  g_autoptr(Compilation) compilation = unit_compile(text);
  Arena arena = {0};
  Model model = model_copy(&compilation->model, &arena);
  Node *node = &model.nodes[model.n_nodes - 1];
  Part part = part_new(node, node_variant_count(node) - 1, model.parameters, &arena);
  double *counts = ARENA_NEW(&arena, double, node_cells(node));
  for (size_t i = 0; i < node_cells(node); i++)
    counts[i] = (double)(i * 7 % 11);
  double gradient[32], by_cells[32] = {0}, unused[32];
  const double h = 1e-6;
  double objective = objective_at(&part, counts, gradient);
  CU_ASSERT(isfinite(objective));
  sum_cells(&part, counts, by_cells);
  for (int k = 0; k < part.count; k++) {
    double *value = &model.parameters[part.parameters[k]].value;
    *value += h;
    double above = objective_at(&part, counts, unused);
    *value -= 2 * h;
    double slope = (above - objective_at(&part, counts, unused)) / (2 * h);
    *value += h;
    bool agrees = fabs(slope - gradient[k]) < 1e-7 * fabs(objective) &&
                  fabs(by_cells[k] - gradient[k]) < 1e-12 * fabs(objective);
    if (!agrees)
      fprintf(stderr, "%sparameter %d: %.9g, but %.9g by differences and %.9g by cells\n", text, k,
              gradient[k], slope, by_cells[k]);
    CU_ASSERT(agrees);
  }
  arena_free(&arena);
  return part.count;
}

TEST(every_rule_under_every_link) {
  for (size_t r = 0; r < G_N_ELEMENTS(rules); r++)
    for (size_t l = 0; l < G_N_ELEMENTS(links); l++) {
      g_autofree char *text =
          g_strdup_printf(SKILLS "%sitem X(A, B, C) { %s; %s }\n", own_rules, rules[r], links[l]);
      CU_ASSERT(check_gradient(text) >= 2);
    }
}

TEST(graded_steps_whose_betas_rise) {
  CU_ASSERT_EQUAL(
      check_gradient(SKILLS "rule Ease(alpha: scalar, beta: scalar) = alpha * sum(theta) + beta\n"
                            "item X(A) { states = [Full, Some, None]; link = gradedResponse\n"
                            "  rule = Ease; beta = [-1, 0.5] }\n"),
      3);
}

TEST(spellings_shared_numbers_groups_and_grids) {
  static const struct {
    const char *last;
    int count;
  } cases[] = {
      {"skill X(A, B) { ln_alpha = (0.2, -0.1); intercept = 0.3; r2 = 0.6 }", 4},
      {"skill X(T) { grid = 9; scale = [P: 1, Q: 1.3][G]; intercept = [P: 0, Q: 0.4][G] }", 3},
      {"item X(T) { alpha = exp(S) * 2; beta = S * S + shared(0.2); shift = [P: 0, Q: S][G] }", 2},
      {"rule R(alpha: scalar, beta: scalar) = beta * alpha ^ (theta[1] < 0)\n"
       "item X(C) { link = directLink; rule = R; alpha = 0.3; beta = 0.9 }",
       2},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *text = g_strconcat(
        SKILLS
        "group G { states = [P, Q] }\nlet S = shared(-0.3)\nskill T { grid = 11; span = 2 }\n",
        cases[i].last, NULL);
    CU_ASSERT_EQUAL(check_gradient(text), cases[i].count);
  }
}

TEST(a_table_of_several_blocks) {
  CU_ASSERT_EQUAL(check_gradient(SKILLS
                                 "skill D\nskill E\nskill F\n"
                                 "item X(A, B, C, D, E, F) { states = [Full, Some, None] }\n"),
                  8);
}

TEST(what_counts_as_one_parameter) {
  static const struct {
    const char *fields;
    int count;
  } cases[] = {
      {"", 4},
      {"alpha = 1.5; beta = 0.3", 3},
      {"alpha = [(1, 2), (2, 1)]", 6},
      {"alpha = [(1, 2), (1, 2)]; link = gradedResponse", 4},
      {"alpha = (1, 0)", 3},
      {"fixed = alpha", 2},
      {"fixed = all", 0},
      {"q = [Full: (1, 0), Some: (0, 0)]", 3},
      {"rule = OffsetConjunctive; beta = [(0.5, -inf), (0, 0.2)]", 4},
      {"rule = [OffsetDisjunctive, Compensatory]; beta = [(0.5, 0.1), 0]", 6},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *text = g_strdup_printf(
        SKILLS "item X(A, B) {\n states = [Full, Some, None]\n %s\n}\n", cases[i].fields);
    CU_ASSERT_EQUAL(check_gradient(text), cases[i].count);
  }
}
