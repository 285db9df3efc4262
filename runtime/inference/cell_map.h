// Where each cell of one table lies in another.
#pragma once

#include "base/arena.h"

#include <stdint.h>

// One dimension of a table: a node's states, each `stride` cells after the one before.
typedef struct {
  int node;
  uint32_t states, stride;
} Axis;

// Cell o * n_inner + i lies at offsets[n_inner + o] + offsets[i]. In two parts, a map takes about
// the square root of its table's cells, so that a plan is quick to make and cheap to keep.
typedef struct {
  uint32_t n_inner, n_outer;
  const uint32_t *offsets;
} CellMap;

// The cells are all combinations of the axes' states, the first varying fastest.
CellMap cell_map_new(Arena *arena, const Axis *axes, int count);

static inline size_t cell_map_bytes(CellMap map) {
  return ((size_t)map.n_inner + map.n_outer) * sizeof *map.offsets;
}

static inline size_t cell_map_offset(CellMap map, size_t cell) {
  return (size_t)map.offsets[map.n_inner + cell / map.n_inner] + map.offsets[cell % map.n_inner];
}

// Runs the statement for each cell in turn, with `offset` as its place. A `break` does not end it.
#define CELL_MAP_EACH(map, offset, ...)                                                            \
  for (size_t outer_ = 0; outer_ < (map).n_outer; outer_++) {                                      \
    const size_t base_ = (map).offsets[(map).n_inner + outer_];                                    \
    for (size_t inner_ = 0; inner_ < (map).n_inner; inner_++) {                                    \
      const size_t offset = base_ + (map).offsets[inner_];                                         \
      __VA_ARGS__;                                                                                 \
    }                                                                                              \
  }
