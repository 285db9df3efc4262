// The people and the items that are assessed.
#pragma once

#include "runtime/assessment/assessment.h"
#include "runtime/inference/moments.h"

enum { NOT_KEPT = -1 };

typedef struct {
  const Store *store;
  int *places;    // by node index: its place among the assessment's items or groups, or NOT_KEPT
  bool *observed; // by node index: as the store's, but for the items that are not kept
  bool *doubted;  // by item: whether its misfit is to be confirmed by its gradient
  bool drops;     // whether the two differ

  // How many times as large a variance is as if each weight were so many people.
  double design_effect;
} Sample;

// Lists the assessment's skills, items and groups. The sample lasts as long as the assessment.
Sample sample_new(Assessment *assessment, const Store *store);

// As store_unpack. Someone who has no response left gets a weight of 0.
void sample_unpack(const Sample *sample, size_t index, StoreBlock *block);

// People who answer all items with that label, or all items, and whose groups are known.
Store *sample_simulate(Arena *owner, Run *run, const Model *model, const char *label, size_t people,
                       uint64_t seed);

// By node index: whether it is one of the assessment's skills. The caller frees it.
bool *reported_skills(const Model *model);
