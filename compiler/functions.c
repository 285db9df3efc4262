#include "compiler/functions.h"

const Function functions[] = {
    {"sqrt", OP_SQRT, .arguments = 1},
    {"log", OP_LOG, .arguments = 1},
    {"exp", OP_EXP, .arguments = 1},
    {"abs", OP_ABS, .arguments = 1},
    {"shared", OP_CONSTANT, .arguments = 1, .values_only = true},
    {"sum", OP_ADD, .arguments = 1, .reduces = true, .rules_only = true},
    {"mean", OP_ADD, .arguments = 1, .reduces = true, .rules_only = true},
    {"prod", OP_MULTIPLY, .arguments = 1, .reduces = true, .rules_only = true},
    {"min", OP_MIN, .reduces = true, .rules_only = true},
    {"max", OP_MAX, .reduces = true, .rules_only = true},
    {"ifelse", OP_IFELSE, .arguments = 3, .rules_only = true},
};

const int n_functions = G_N_ELEMENTS(functions);
