#include "runtime/model/coarse_grid.h"

#include "base/number.h"

static const double FINEST_SCALE = 0.6, MOST_AT_AN_END = 0.01; // of the spacing; of the marginal

Coarseness grid_coarseness(Arena *arena, const Node *skill, const double *marginal) {
  double spacing = skill->values[0] - skill->values[1], scale = skill->scale;
  for (int v = 0; v < skill->n_variants; v++)
    scale = MIN(scale, skill->variants[v].scale);
  if (scale < FINEST_SCALE * spacing)
    return (Coarseness){arena_printf(arena, "has the scale %s, but its grid's points are %s apart",
                                     number_text(scale, 3).text, number_text(spacing, 3).text),
                        "give it more points or a smaller span"};
  int end = marginal && marginal[skill->n_states - 1] > marginal[0] ? skill->n_states - 1 : 0;
  if (marginal && marginal[end] > MOST_AT_AN_END)
    return (Coarseness){arena_printf(arena, "has %s%% of all people at its grid's end, %s",
                                     number_text(100 * marginal[end], 2).text, skill->states[end]),
                        "give it a larger span"};
  return (Coarseness){0};
}
