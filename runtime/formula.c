#include "runtime/formula.h"

#include "runtime/base/vmath.h"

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
  case OP_IFELSE:        EACH_ROW(isnan(a[i]) ? NAN : a[i] != 0 ? b[i] : c[i]);
  default:               g_assert_not_reached();
  }
  // clang-format on
}

double formula_arithmetic(Opcode op, double a, double b) {
  double result;
  apply(op, 1, &a, &b, &b, &result);
  return result;
}

// The results of all operations for a few rows: for each, one column a scalar and K a vector.
typedef struct {
  const Step *step;
  const Operation *operations;
  size_t capacity; // rows in a column
  size_t *first_column;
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
    double value = operation->op == OP_ALPHA  ? r->step->alpha[k]
                   : operation->op == OP_BETA ? r->step->beta[k]
                   : operation->op == OP_K    ? r->step->n_parents
                                              : operation->constant;
    double *out = column(r, at, k);
    for (size_t i = 0; i < r->capacity; i++)
      out[i] = value;
  }
}

static Registers registers_new(const Step *step, size_t rows) {
  const Formula *formula = step->rule->formula;
  Registers r = {step, formula->operations, .first_column = g_new(size_t, formula->count)};
  size_t total = 0;
  for (int at = 0; at < formula->count; total += (size_t)width(&r, at++))
    r.first_column[at] = total;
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
