// How a response file is to be read.
#pragma once

#include <stdbool.h>

// Each list ends with NULL, or is NULL.
typedef struct {
  const bool *observe;        // by node index: skills whose columns are evidence; or NULL
  const char *const *missing; // further codes for "not observed"
  const char *const *carry;   // columns to carry through, whatever their names
  bool has_lowest;
  int lowest;           // the score of the lowest state
  const char *encoding; // NULL for UTF-8
  bool netica;          // a .cas file, whatever its name
} ResponseOptions;
