#include "runtime/tables/formula.h"

#include "base/vmath.h"

#include <math.h>
#include <string.h>

// The doubles that all operations' results may take together. Fewer rows are taken at once to fit.
enum { REGISTER_BUDGET = 16 << 10 };

#define EACH_ROW(result)                                                                           \
  for (size_t i = 0; i < count; i++)                                                               \
    out[i] = (result);                                                                             \
  break

// Comparisons, min and max pass on what is not a number, so that it cannot turn into a result.
#define UNLESS_NAN(result) EACH_ROW(isunordered(a[i], b[i]) ? NAN : (result))

// `out` may be `a`.
VECTORIZED static void apply(Opcode op, size_t count, const double *a, const double *b,
                             const double *c, double *out) {
  // clang-format off
  switch (op) {
  case OP_NEGATE:        EACH_ROW(-a[i]);
  case OP_SQRT:          EACH_ROW(sqrt(a[i]));
  case OP_LOG:           vmath_log(memmove(out, a, count * sizeof *a), count); break;
  case OP_EXP:           vmath_exp(memmove(out, a, count * sizeof *a), count); break;
  case OP_ABS:           EACH_ROW(fabs(a[i]));
  case OP_ADD:           EACH_ROW(a[i] + b[i]);
  case OP_SUBTRACT:      EACH_ROW(a[i] - b[i]);
  case OP_MULTIPLY:      EACH_ROW(a[i] * b[i]);
  case OP_DIVIDE:        EACH_ROW(a[i] / b[i]);
  case OP_POWER:         UNLESS_NAN(b[i] == 2 ? a[i] * a[i] : pow(a[i], b[i]));
  case OP_LESS:          UNLESS_NAN(a[i] < b[i] ? 1.0 : 0.0);
  case OP_LESS_EQUAL:    UNLESS_NAN(a[i] <= b[i] ? 1.0 : 0.0);
  case OP_GREATER:       UNLESS_NAN(a[i] > b[i] ? 1.0 : 0.0);
  case OP_GREATER_EQUAL: UNLESS_NAN(a[i] >= b[i] ? 1.0 : 0.0);
  case OP_EQUAL:         UNLESS_NAN(a[i] == b[i] ? 1.0 : 0.0);
  case OP_NOT_EQUAL:     UNLESS_NAN(a[i] != b[i] ? 1.0 : 0.0);
  case OP_MIN:           UNLESS_NAN(MIN(a[i], b[i]));
  case OP_MAX:           UNLESS_NAN(MAX(a[i], b[i]));
  case OP_IFELSE:        EACH_ROW(isnan(a[i]) ? NAN : (a[i] != 0 ? b[i] : c[i]));
  default:               g_assert_not_reached();
  }
  // clang-format on
}

Partials formula_partials(Opcode op, double a, double b, double result) {
  // clang-format off
  switch (op) {
  case OP_NEGATE:   return (Partials){{-1}};
  case OP_SQRT:     return (Partials){{0.5 / result}};
  case OP_LOG:      return (Partials){{1 / a}};
  case OP_EXP:      return (Partials){{result}};
  case OP_ABS:      return (Partials){{(a > 0) - (a < 0)}};
  case OP_ADD:      return (Partials){{1, 1}};
  case OP_SUBTRACT: return (Partials){{1, -1}};
  case OP_MULTIPLY: return (Partials){{b, a}};
  case OP_DIVIDE:   return (Partials){{1 / b, -result / b}};
  case OP_POWER:    return (Partials){{b * pow(a, b - 1), result * log(a)}};
  case OP_MIN:
  case OP_MAX:      return a == b ? (Partials){{0.5, 0.5}} : (Partials){{result == a, result == b}};
  case OP_IFELSE:   return (Partials){{0, a != 0, a == 0}};
  default:          return (Partials){{0}};
  }
  // clang-format on
}

double formula_arithmetic(Opcode op, double a, double b) {
  double result;
  apply(op, 1, &a, &b, &b, &result);
  return result;
}

bool formula_equal(const Formula *a, const Formula *b) {
  bool same = a->count == b->count;
  for (int i = 0; same && i < a->count; i++) {
    const Operation *x = &a->operations[i], *y = &b->operations[i];
    same = x->op == y->op && x->shape == y->shape && x->reducer == y->reducer &&
           x->index == y->index &&
           (x->constant == y->constant || fabs(x->constant - y->constant) <= 1e-12) &&
           memcmp(x->operands, y->operands, sizeof x->operands) == 0;
  }
  return same;
}

// The results of all operations for a few rows: for each, one column a scalar and K a vector.
typedef struct {
  const Step *step;
  const Operation *operations;
  size_t capacity; // rows in a column
  size_t *first_column, n_columns;
  double *columns;
} Registers;

static int width(const Registers *r, int operation) {
  return r->operations[operation].shape == SHAPE_VECTOR ? r->step->n_parents : 1;
}

static double *column(const Registers *r, int operation, int entry) {
  size_t offset = r->operations[operation].shape == SHAPE_VECTOR ? (size_t)entry : 0;
  return r->columns + (r->first_column[operation] + offset) * r->capacity;
}

// Whether the operation gives the same in every row.
static bool is_parameter(Opcode op) {
  return op == OP_CONSTANT || op == OP_ALPHA || op == OP_BETA || op == OP_K;
}

static void load_parameter(const Registers *r, int at) {
  const Operation *operation = &r->operations[at];
  for (int k = 0; k < width(r, at); k++) {
    double value = operation->op == OP_K ? r->step->n_parents : operation->constant;
    if (operation->op == OP_ALPHA || operation->op == OP_BETA)
      value = operation->op == OP_ALPHA ? r->step->alpha[k] : r->step->beta[k];
    double *out = column(r, at, k);
    for (size_t i = 0; i < r->capacity; i++)
      out[i] = value;
  }
}

static Registers registers_new(const Step *step, size_t rows) {
  const Formula *formula = step->rule->formula;
  Registers r = {step, formula->operations, .first_column = g_new0(size_t, formula->count)};
  size_t total = 0;
  for (int at = 0; at < formula->count; total += (size_t)width(&r, at++))
    r.first_column[at] = total;
  r.n_columns = total;
  r.capacity = CLAMP(REGISTER_BUDGET / MAX(total, 1), 1, rows);
  r.columns = g_new(double, total *r.capacity);
  for (int at = 0; at < formula->count; at++)
    if (is_parameter(r.operations[at].op))
      load_parameter(&r, at);
  return r;
}

static void registers_free(Registers *r) {
  g_free(r->first_column);
  g_free(r->columns);
}

static void run(const Registers *r, int at, const Rows *rows) {
  const Operation *operation = &r->operations[at];
  const int *operands = operation->operands;
  if (operation->op == OP_THETA) {
    for (int k = 0; k < r->step->n_parents; k++) {
      int parent = r->step->parents[k];
      rows_spread(rows, parent, rows->node->parents[parent]->values, column(r, at, k));
    }
  } else if (operation->op == OP_INDEX || operation->op == OP_REDUCE) {
    double *out = column(r, at, 0);
    memcpy(out, column(r, operands[0], operation->index), rows->count * sizeof *out);
    for (int k = 1; operation->op == OP_REDUCE && k < r->step->n_parents; k++)
      apply(operation->reducer, rows->count, out, column(r, operands[0], k), out, out);
  } else if (!is_parameter(operation->op)) {
    for (int k = 0; k < width(r, at); k++)
      apply(operation->op, rows->count, column(r, operands[0], k), column(r, operands[1], k),
            column(r, operands[2], k), column(r, at, k));
  }
}

void formula_evaluate(const Step *step, const Rows *rows, double *z) {
  int last = step->rule->formula->count - 1;
  Registers r = registers_new(step, rows->count);
  for (size_t done = 0; done < rows->count; done += r.capacity) {
    Rows part = {rows->node, rows->first + done, MIN(r.capacity, rows->count - done), rows->order};
    for (int at = 0; at <= last; at++)
      run(&r, at, &part);
    memcpy(z + done, column(&r, last, 0), part.count * sizeof *z);
  }
  registers_free(&r);
}

// In reverse mode a second set of registers holds the derivative by each result.

// A branch that ifelse did not take may hold anything, and has no part in the result.
static void pass_back(double *operand_gradient, double result_gradient, double partial) {
  if (isfinite(result_gradient * partial))
    *operand_gradient += result_gradient * partial;
}

static void reverse_reduction(const Registers *r, const Registers *gradients, int at, size_t row) {
  const Operation *operation = &r->operations[at];
  int vector = operation->operands[0], count = r->step->n_parents;
  double so_far[MAX_PARENTS] = {column(r, vector, 0)[row]},
         gradient_so_far = column(gradients, at, 0)[row];
  for (int k = 1; k < count; k++)
    so_far[k] = formula_arithmetic(operation->reducer, so_far[k - 1], column(r, vector, k)[row]);
  for (int k = count - 1; k > 0; k--) {
    Partials p =
        formula_partials(operation->reducer, so_far[k - 1], column(r, vector, k)[row], so_far[k]);
    pass_back(&column(gradients, vector, k)[row], gradient_so_far, p.slopes[1]);
    gradient_so_far *= p.slopes[0];
  }
  pass_back(&column(gradients, vector, 0)[row], gradient_so_far, 1);
}

static void reverse_entry(const Registers *r, const Registers *gradients, int at, int k, size_t row,
                          StepGradient gradient) {
  const Operation *operation = &r->operations[at];
  const int *operands = operation->operands;
  double result_gradient = column(gradients, at, k)[row];
  if (result_gradient == 0)
    return;
  if (operation->op == OP_ALPHA || operation->op == OP_BETA) {
    (operation->op == OP_ALPHA ? gradient.alpha : gradient.beta)[k] += result_gradient;
  } else if (operation->op == OP_INDEX) {
    column(gradients, operands[0], operation->index)[row] += result_gradient;
  } else if (operation->op == OP_REDUCE) {
    reverse_reduction(r, gradients, at, row);
  } else if (operation->op >= OP_NEGATE) {
    Partials p = formula_partials(operation->op, column(r, operands[0], k)[row],
                                  column(r, operands[1], k)[row], column(r, at, k)[row]);
    for (size_t j = 0; j < G_N_ELEMENTS(p.slopes); j++)
      pass_back(&column(gradients, operands[j], k)[row], result_gradient, p.slopes[j]);
  }
}

void formula_derive(const Step *step, const Rows *rows, const double *z_gradient,
                    StepGradient gradient) {
  int last = step->rule->formula->count - 1;
  Registers r = registers_new(step, rows->count), gradients = r;
  gradients.columns = g_new(double, r.n_columns *r.capacity);
  for (size_t done = 0; done < rows->count; done += r.capacity) {
    Rows part = {rows->node, rows->first + done, MIN(r.capacity, rows->count - done), rows->order};
    for (int at = 0; at <= last; at++)
      run(&r, at, &part);
    memset(gradients.columns, 0, r.n_columns * r.capacity * sizeof *gradients.columns);
    memcpy(column(&gradients, last, 0), z_gradient + done, part.count * sizeof *z_gradient);
    for (int at = last; at >= 0; at--)
      for (int k = 0; k < width(&r, at); k++)
        for (size_t row = 0; row < part.count; row++)
          reverse_entry(&r, &gradients, at, k, row, gradient);
  }
  g_free(gradients.columns);
  registers_free(&r);
}

bool formula_uses(const Formula *formula, Opcode op) {
  for (int at = 0; at < formula->count; at++)
    if (formula->operations[at].op == op)
      return true;
  return false;
}
