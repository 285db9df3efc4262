// People drawn from a model, filled into an array a block at a time.
#pragma once

#include "base/run.h"
#include "runtime/model/model.h"

enum { SAMPLER_BLOCK = 256 }; // people who are drawn together

typedef struct Sampler Sampler;

// Returns NULL, with an error, if the model's tables are too large to be held together.
Sampler *sampler_new(Arena *owner, Run *run, const Model *model);

// Draws `count` people, numbered from `first`, and puts person i's state of node n in
// states[n * count + i]. It depends on the model, the seed and that person's number, and on nothing
// else. Safe on any thread.
void sampler_draw(const Sampler *sampler, uint64_t seed, uint64_t first, size_t count,
                  uint16_t *states);
