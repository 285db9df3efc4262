#include "runtime/inference/cell_map.h"

enum { SHORTEST_INNER = 24 }; // an inner loop that is long enough to be worth starting

static void fill_offsets(uint32_t *offsets, const Axis *axes, int count) {
  offsets[0] = 0;
  size_t done = 1;
  for (const Axis *axis = axes; axis < axes + count; done *= axis++->states)
    for (size_t state = 1; state < axis->states; state++)
      for (size_t i = 0; i < done; i++)
        offsets[state * done + i] = offsets[i] + (uint32_t)state * axis->stride;
}

CellMap cell_map_new(Arena *arena, const Axis *axes, int count) {
  size_t cells = 1, inner = 1, outer = 1;
  for (int i = 0; i < count; i++)
    cells *= axes[i].states;
  int split = 0;
  while (split < count && (inner < SHORTEST_INNER || inner * inner * axes[split].states < cells))
    inner *= axes[split++].states;
  for (int i = split; i < count; i++)
    outer *= axes[i].states;
  uint32_t *offsets = arena_take_bytes(arena, (inner + outer) * sizeof *offsets);
  fill_offsets(offsets, axes, split);
  fill_offsets(offsets + inner, axes + split, count - split);
  return (CellMap){(uint32_t)inner, (uint32_t)outer, offsets};
}
