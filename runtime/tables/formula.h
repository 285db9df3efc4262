// A user's rule, compiled to a list of operations on blocks of rows.
#pragma once

#include "runtime/tables/rules.h"

typedef enum {
  // No operands.
  OP_CONSTANT,
  OP_THETA,
  OP_ALPHA,
  OP_BETA,
  OP_K,
  // Entry by entry; a scalar operand serves for every entry.
  OP_NEGATE,
  OP_SQRT,
  OP_LOG,
  OP_EXP,
  OP_ABS,
  OP_ADD,
  OP_SUBTRACT,
  OP_MULTIPLY,
  OP_DIVIDE,
  OP_POWER,
  OP_LESS,
  OP_LESS_EQUAL,
  OP_GREATER,
  OP_GREATER_EQUAL,
  OP_EQUAL,
  OP_NOT_EQUAL,
  OP_MIN,
  OP_MAX,
  OP_IFELSE,
  // From a vector to a scalar.
  OP_REDUCE,
  OP_INDEX,
} Opcode;

typedef struct {
  Opcode op;
  Shape shape;     // of the result
  int operands[3]; // earlier operations
  Opcode reducer;  // OP_REDUCE: the operation that joins two entries
  int index;       // OP_INDEX: from 0
  double constant; // OP_CONSTANT
} Operation;

struct Formula {
  int count;
  const Operation *operations; // the last one gives Z
  int parents_needed;          // the largest index written, counted from 1
};

// One of the operations from OP_NEGATE to OP_MAX on plain numbers; those of one operand ignore `b`.
double formula_arithmetic(Opcode op, double a, double b);

// The derivatives of such a result by its operands.
typedef struct {
  double slopes[3];
} Partials;

Partials formula_partials(Opcode op, double a, double b, double result);

// Constants count as equal within 1e-12, since one value can be spelt in many ways.
bool formula_equal(const Formula *a, const Formula *b);

// A Rule's `evaluate` for users' rules. Z can be infinite or not a number; a checked model's is
// not.
void formula_evaluate(const Step *step, const Rows *rows, double *z);

// The same for `derive`, in reverse mode. A comparison has a derivative of 0, and so has an
// operation where its own is not finite, such as sqrt at 0.
void formula_derive(const Step *step, const Rows *rows, const double *z_gradient,
                    StepGradient gradient);

// Whether the formula has an operation of that kind.
bool formula_uses(const Formula *formula, Opcode op);
