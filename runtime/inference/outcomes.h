// What seeing the outcome of a task is worth: its mutual information with a skill, or its expected
// weight of evidence for a hypothesis. An outcome is a state for each of the task's items.
#pragma once

#include "base/arena.h"

// The chances of the outcomes of several tasks side by side, in each of some circumstances.
typedef struct {
  size_t n_rows, n_tasks;
  const size_t *starts;    // by task: its first column; and then the number of columns
  double *chances;         // row after row
  const double *entropies; // by row and then task; or NULL
} Outcomes;

// Sets `entropies`, which saves most of the work where a skill's state decides the row.
void outcomes_add_entropies(Outcomes *outcomes, Arena *arena);

// The probability of one row together with one state of the skill.
typedef struct {
  size_t row;
  int state;
  double chance; // above 0
} RowChance;

typedef struct {
  const RowChance *list; // by rising state
  size_t count;
} RowChances;

// These add each task's value to `values`.

// In bits.
void outcomes_add_information(const Outcomes *outcomes, RowChances rows, Arena *scratch,
                              double *values);

// In centibans, for the states up to `state` against the others. It is infinite where an outcome
// would prove that, and 0 where it is already settled.
void outcomes_add_weight(const Outcomes *outcomes, RowChances rows, int state, Arena *scratch,
                         double *values);
