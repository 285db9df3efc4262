// What one person was seen to do.
#pragma once

#include <stddef.h>

typedef struct {
  int node, state;
} Answer;

typedef struct {
  const Answer *answers; // at most one a node; a node without a response has none
  size_t count;
  double weight;
} Person;
