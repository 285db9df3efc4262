// The built-in functions of expressions.
#pragma once

#include "runtime/tables/formula.h"

typedef struct {
  const char *name;
  Opcode op;        // for one that reduces, what joins two entries
  int arguments;    // 0 for one vector or several scalars
  bool reduces;     // takes a vector to a number
  bool rules_only;  // belongs to the bodies of rules
  bool values_only; // belongs anywhere but there
} Function;

extern const Function functions[];
extern const int n_functions;
