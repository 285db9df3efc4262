// What holds for every table, on seeded random models.
#include "base/number.h"
#include "runtime/tables/links.h"
#include "runtime/tables/rules.h"
#include "runtime/tables/table.h"
#include "tests/unit/unit.h"

#include <math.h>

enum { MODELS = 400, MOST_PARENTS = 4 };

// One node X over the skills P0, P1, ..., whose settings name the parents, so that these can be
// listed in any order.
typedef struct {
  int n_parents, n_states, parent_states[MOST_PARENTS];
  RuleId rule;
  LinkId link;
  double alpha[MOST_PARENTS], offsets[MOST_PARENTS], gap, scale;
} Draw;

static Draw draw(GRand *random, double steepest) {
  Draw d = {.rule = (RuleId)g_rand_int_range(random, 0, RULE_COUNT),
            .link = (LinkId)g_rand_int_range(random, 0, LINK_DIRECT)}; // those that take any Z
  d.n_parents = g_rand_int_range(random, d.rule == RULE_INHIBITOR ? 2 : 1, MOST_PARENTS + 1);
  d.n_states = d.link == LINK_MASTERY ? 2 : g_rand_int_range(random, 2, 7);
  for (int k = 0; k < d.n_parents; k++) {
    d.parent_states[k] = g_rand_int_range(random, 2, 8);
    d.alpha[k] = exp(g_rand_double_range(random, -2, log(steepest)));
    d.offsets[k] = g_rand_double_range(random, -1.5, 1.5);
  }
  d.gap = g_rand_double_range(random, 0.01, 1);
  d.scale = exp(g_rand_double_range(random, -4, 2));
  return d;
}

static void append_states(GString *text, int count) {
  for (int s = 0; s < count; s++)
    g_string_append_printf(text, "%sS%d", s ? ", " : "states = [", s);
  g_string_append(text, "]\n");
}

static void append_parameter(GString *text, const Draw *d, Shape shape, const double *numbers,
                             double plus) {
  if (shape == SHAPE_SCALAR) {
    number_append(text, numbers[0] + plus, NUMBER_EXACT);
    return;
  }
  g_string_append_c(text, '(');
  for (int k = d->rule == RULE_INHIBITOR; k < d->n_parents; k++)
    g_string_append_printf(text, "P%d: %s,", k, number_text(numbers[k] + plus, NUMBER_EXACT).text);
  g_string_append_c(text, ')');
}

static Compilation *compile_draw(const Draw *d, bool reversed, const char *own_rules) {
  const Rule *rule = &builtin_rules[d->rule];
  g_autoptr(GString) text = g_string_new("item X(");
  for (int k = 0; k < d->n_parents; k++)
    g_string_append_printf(text, "P%d,", reversed ? d->n_parents - 1 - k : k);
  g_string_append_printf(text, ") { rule = %s; link = %s\n", rule->name,
                         builtin_links[d->link].name);
  append_states(text, d->n_states);
  append_parameter(g_string_append(text, "alpha = "), d, rule->alpha, d->alpha, 0);
  g_string_append(text, "\nbeta = [");
  for (int s = 0; s < (d->link == LINK_NORMAL ? 1 : d->n_states - 1); s++)
    append_parameter(s ? g_string_append_c(text, ',') : text, d, rule->beta, d->offsets,
                     -s * d->gap);
  g_string_append_printf(text, "]\n%s\n", rule->gated ? "threshold = (P0: S0)" : "");
  if (d->link == LINK_NORMAL)
    number_append(g_string_append(text, "scale = "), d->scale, NUMBER_EXACT);
  for (int k = 0; k < d->n_parents; k++) {
    g_string_append_printf(text, "}\nskill P%d {", k);
    append_states(text, d->parent_states[k]);
  }
  g_string_append_printf(text, "}\n%s", own_rules);
  return unit_compile(text->str);
}

static double *table_of(const Draw *d, bool reversed, RowOrder order, const char *own_rules,
                        size_t *n_rows) {
  g_autoptr(Compilation) compilation = compile_draw(d, reversed, own_rules);
  const Node *node = &compilation->model.nodes[0];
  double *table = g_new(double, node_cells(node));
  table_probabilities(&(Rows){node, 0, *n_rows = node->n_rows, order}, table, node->n_rows);
  return table;
}

// NAN if either has one.
static double largest_difference(const double *a, const double *b, size_t count) {
  double largest = 0;
  for (size_t i = 0; i < count && !isnan(largest); i++)
    largest = fabs(a[i] - b[i]) <= largest ? largest : fabs(a[i] - b[i]);
  return largest;
}

TEST(rows_are_finite_and_sum_to_one_however_steep) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (int i = 0; i < MODELS; i++) {
    Draw d = draw(random, i % 3 == 0 ? 3 : i % 3 == 1 ? 1e4 : 1.7e308);
    size_t rows, wrong = 0;
    g_autofree double *table = table_of(&d, false, FIRST_PARENT_FASTEST, "", &rows);
    for (size_t row = 0; row < rows; row++) {
      double sum = 0;
      for (size_t s = 0; s < (size_t)d.n_states; s++)
        sum += fabs(table[s * rows + row]);
      wrong += !(fabs(sum - 1) < 1e-14);
    }
    CU_ASSERT_EQUAL(wrong, 0);
  }
}

TEST(built_in_rules_are_monotonic) {
  g_autoptr(GRand) random = g_rand_new_with_seed(2);
  for (int i = 0; i < MODELS; i++) {
    Draw d = draw(random, 20);
    size_t rows, dips = 0, stride = 1;
    g_autofree double *table = table_of(&d, false, FIRST_PARENT_FASTEST, "", &rows);
    for (size_t cell = rows; cell < rows * (size_t)d.n_states; cell++)
      table[cell] += table[cell - rows];
    for (int k = 0; k < d.n_parents; stride *= (size_t)d.parent_states[k++])
      for (size_t cell = 0; cell < rows * (size_t)d.n_states; cell++)
        if (cell / stride % (size_t)d.parent_states[k] > 0)
          dips += !(table[cell] <= table[cell - stride] + 1e-14);
    CU_ASSERT_EQUAL(dips, 0);
  }
}

TEST(both_logistic_links_agree_on_two_states) {
  g_autoptr(GRand) random = g_rand_new_with_seed(3);
  for (int i = 0; i < MODELS; i++) {
    Draw d = draw(random, 50);
    size_t rows;
    d.n_states = 2;
    d.link = LINK_PARTIAL_CREDIT;
    g_autofree double *partial = table_of(&d, false, FIRST_PARENT_FASTEST, "", &rows);
    d.link = LINK_GRADED_RESPONSE;
    g_autofree double *graded = table_of(&d, false, FIRST_PARENT_FASTEST, "", &rows);
    CU_ASSERT(largest_difference(partial, graded, 2 * rows) < 1e-15);
  }
}

TEST(reordering_parents_only_permutes_rows) {
  g_autoptr(GRand) random = g_rand_new_with_seed(4);
  for (int i = 0; i < MODELS; i++) {
    Draw d = draw(random, 3);
    size_t rows, wrong = 0;
    g_autofree double *table = table_of(&d, false, FIRST_PARENT_FASTEST, "", &rows);
    g_autofree double *reversed = table_of(&d, true, FIRST_PARENT_FASTEST, "", &rows);
    g_autofree double *last_fastest = table_of(&d, false, LAST_PARENT_FASTEST, "", &rows);
    for (size_t row = 0; row < rows; row++) {
      size_t there = 0, rest = row;
      for (int k = 0; k < d.n_parents; rest /= (size_t)d.parent_states[k++])
        there = there * (size_t)d.parent_states[k] + rest % (size_t)d.parent_states[k];
      for (size_t s = 0; s < (size_t)d.n_states; s++)
        wrong += !(fabs(table[s * rows + row] - reversed[s * rows + there]) < 1e-13);
    }
    CU_ASSERT_EQUAL(wrong, 0);
    CU_ASSERT(largest_difference(reversed, last_fastest, rows * (size_t)d.n_states) < 1e-13);
  }
}

TEST(own_rules_can_restate_the_built_in_ones) {
  static const char rules[] =
      "rule Compensatory(alpha: vector, beta: scalar) = mean(alpha * theta) * K ^ 0.5 - beta\n"
      "rule Conjunctive(alpha: vector, beta: scalar) = -max(-alpha * theta) - beta\n"
      "rule Disjunctive(alpha: vector, beta: scalar) = max(alpha * theta - beta)\n"
      "rule OffsetConjunctive(alpha: scalar, beta: vector) = alpha * log(min(exp(theta - beta)))\n"
      "rule OffsetDisjunctive(alpha: scalar, beta: vector) = max(alpha * max(theta - beta), "
      "-inf)\n";
  g_autoptr(GRand) random = g_rand_new_with_seed(5);
  for (int i = 0; i < MODELS; i++) {
    Draw d = draw(random, 3);
    size_t rows;
    RowOrder order = i % 2 ? FIRST_PARENT_FASTEST : LAST_PARENT_FASTEST;
    g_autofree double *built_in = table_of(&d, false, order, "", &rows);
    g_autofree double *own = table_of(&d, false, order, rules, &rows);
    CU_ASSERT(largest_difference(built_in, own, rows * (size_t)d.n_states) < 1e-13);
  }
}

TEST(a_huge_step_does_not_swallow_the_next) {
  g_autoptr(Compilation) c = unit_compile("item X { states = [F, P, N]; beta = [0, -1e300] }");
  g_autofree double *table = table_new(unit_run(), &c->model.nodes[0]);
  CU_ASSERT(table[0] == 0.5 && table[1] == 0.5 && table[2] == 0);
}
