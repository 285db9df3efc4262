// Whether a grid is too coarse or too narrow to stand for a continuous skill.
#pragma once

#include "runtime/model/model.h"

typedef struct {
  const char *fault; // to follow the skill's name; NULL if all is well
  const char *advice;
} Coarseness;

// `marginal` may be NULL.
Coarseness grid_coarseness(Arena *arena, const Node *skill, const double *marginal);
