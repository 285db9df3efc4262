// Two things make a sound item look wrong. Another that is far off spoils the predictions. And in
// an adaptive test, which items came next gives a response away, so that it is not truly left out.
#include "runtime/assessment/tallies.h"

#include <math.h>

static const double GROSS_MISFIT = 0.1;
static const double CERTAIN_MISFIT = 0.2; // beyond what even a short adaptive test makes
static const double FLAT = 0.5;           // as a steepness

static bool misleads(const ItemFit *item, double worst) {
  return item->flagged && item->steepness < FLAT && item->misfit >= fmax(GROSS_MISFIT, worst / 2);
}

bool second_look_plan(Assessment *a, Sample *sample) {
  int answered = 0, misleading = 0;
  double worst = 0;
  bool has_blanks = false, is_needed = false;
  for (const ItemFit *item = a->items; item < a->items + a->n_items; item++) {
    answered += item->n > 0;
    has_blanks |= item->n > 0 && item->n < a->people;
    worst = misleads(item, 0) ? fmax(worst, item->misfit) : worst;
  }
  for (const ItemFit *item = a->items; item < a->items + a->n_items; item++)
    misleading += misleads(item, worst);
  // Only items on which no other depends can be set aside.
  g_autofree bool *is_parent = g_new0(bool, (size_t)a->model->n_nodes);
  model_mark_parents(a->model, is_parent);
  for (int i = 0; i < a->n_items; i++) {
    ItemFit *item = &a->items[i];
    item->set_aside =
        3 * misleading <= answered && misleads(item, worst) && !is_parent[item->node->index];
    sample->doubted[i] = has_blanks && item->flagged && item->misfit < CERTAIN_MISFIT;
    is_needed |= item->set_aside || sample->doubted[i];
  }
  return is_needed;
}
