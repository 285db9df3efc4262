// Where slopes are held and nearly half of a skill's items are reversed, the skill follows neither
// half, and so no posterior shows the fault. The responses do: the halves have opposite signs in
// their first principal component.
#pragma once

#include "runtime/inference/moments.h"
#include "runtime/inference/store.h"

typedef struct {
  const Node *skill;    // whose items this one is compared with; NULL for a node that takes no part
  double direction;     // -1 if its score is meant to fall as the skill rises, and else 1
  bool is_reversed;     // as is known already
  const Node *opposite; // the result: for an item of the reversed half, one of the other; or NULL

  // The rest is private.
  double mean, weight;
  Moments with_rest;
  bool is_clear; // its weight is large, and has kept its sign
} Loading;

// `loadings` are by node index.
void halves_find(const Store *store, Loading *loadings);
