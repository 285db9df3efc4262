#include "runtime/inference/marginals.h"

#include "runtime/inference/density.h"
#include "runtime/inference/posterior.h"

#include <math.h>

// A network for several nodes may take this many cells beyond a multiple of their own.
enum { SPARE_CELLS = 1 << 18, CELLS_PER_OWN_CELL = 4 };

static Network *network_for(Arena *arena, Run *run, const Model *model, int first, int count) {
  g_autofree bool *reported = g_new0(bool, (size_t)model->n_nodes);
  size_t budget = SPARE_CELLS;
  for (int i = first; i < first + count; i++) {
    reported[i] = true;
    budget += CELLS_PER_OWN_CELL * node_cells(&model->nodes[i]);
  }
  Query query = {.reported = reported,
                 .most_cells = count > 1 ? MIN(budget, MAX_NETWORK_CELLS) : 0};
  return network_new(arena, run, model, &query);
}

// Returns the end of what it wrote; or NULL, with an error, if the nodes are too dense.
static double *read_marginals(Arena *arena, Run *run, const Network *network, double *out) {
  Posterior *posterior = posterior_new(arena, network);
  const Person nobody = {0};
  if (isnan(posterior_infer(posterior, &nobody))) {
    density_report(network, &nobody, "the network is", NULL, 0, &run->diagnostics);
    return NULL;
  }
  posterior_distribute(posterior);
  for (int i = 0; i < network->n_reported; out += network->reported_nodes[i++]->n_states)
    posterior_marginal(posterior, network->reported_nodes[i]->index, out);
  return out;
}

// A node depends on its ancestors alone. So where many together are too dense, fewer may not be.
double *marginals_new(Run *run, const Model *model, int first, int count) {
  size_t total = 1;
  for (int i = first; i < first + count; i++)
    total += (size_t)model->nodes[i].n_states;
  g_autofree double *marginals = g_new(double, total);
  double *out = marginals;
  for (int end = first + count, batch = count; first < end;) {
    batch = MIN(batch, end - first);
    g_auto(Arena) arena = {0};
    Network *network = network_for(&arena, run, model, first, batch);
    if (network) {
      if (!(out = read_marginals(&arena, run, network, out)))
        return NULL;
      first += batch;
      batch += batch / 8 + 1;
    } else if ((batch /= 2) == 0) {
      return NULL;
    }
  }
  return g_steal_pointer(&marginals);
}
