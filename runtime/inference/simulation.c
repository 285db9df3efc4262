#include "runtime/inference/simulation.h"

#include "runtime/inference/network.h"
#include "runtime/inference/random.h"
#include "runtime/tables/table.h"

#include <string.h>

enum { NODES_A_TURN = 128 };

struct Sampler {
  Run *run;
  const Model *model;
  double **cuts; // for each node and row, the chance of each state but the last or an earlier one
};

static void make_cuts(void *context, size_t index) {
  const Sampler *sampler = context;
  const Node *node = &sampler->model->nodes[index];
  g_autofree double *frame = table_new(sampler->run, node);
  size_t n_cuts = (size_t)node->n_states - 1;
  for (size_t row = 0; row < node->n_rows; row++) {
    // Dividing by the total makes the cut exactly 1 before last states that are impossible.
    double *own = sampler->cuts[index] + row * n_cuts, total = 0;
    for (size_t s = 0; s < n_cuts; s++)
      own[s] = total += frame[s * node->n_rows + row];
    total += frame[n_cuts * node->n_rows + row];
    for (size_t s = 0; s < n_cuts; s++)
      own[s] /= total;
  }
}

Sampler *sampler_new(Arena *owner, Run *run, const Model *model) {
  if (model_cells(model) > MAX_NETWORK_NUMBERS) {
    diag_add_at(&run->diagnostics, SEVERITY_ERROR, NULL, 0, CODE_LIMIT,
                "simulation needs the %zu cells of all tables in memory, but the limit is %d",
                model_cells(model), MAX_NETWORK_NUMBERS);
    return NULL;
  }
  // At worst, each table is held whole beside its cuts.
  if (!run_affords(run, 2 * model_cells(model) * sizeof(double), "simulation"))
    return NULL;
  Sampler *sampler = ARENA_NEW(owner, Sampler, 1);
  *sampler = (Sampler){run, model, ARENA_NEW(owner, double *, model->n_nodes)};
  for (const Node *node = model->nodes; node < model->nodes + model->n_nodes; node++)
    sampler->cuts[node->index] =
        arena_take_bytes(owner, (node_cells(node) - node->n_rows) * sizeof(double));
  run_each(run, (size_t)model->n_nodes, NODES_A_TURN, make_cuts, sampler);
  return sampler;
}

// In `states`, one node's people start `stride` after another's.
static void draw_node(const Node *node, const double *cuts, size_t count, uint64_t *streams,
                      uint16_t *states, size_t stride) {
  uint32_t rows[SAMPLER_BLOCK];
  memset(rows, 0, count * sizeof *rows);
  for (int k = node->n_parents - 1; k >= 0; k--) {
    const uint16_t *parent = states + (size_t)node->parents[k]->index * stride;
    for (size_t i = 0; i < count; i++)
      rows[i] = rows[i] * (uint32_t)node->parents[k]->n_states + parent[i];
  }
  size_t n_cuts = (size_t)node->n_states - 1;
  for (size_t i = 0; i < count; i++) {
    double draw = random_uniform(&streams[i]);
    const double *row = cuts + rows[i] * n_cuts;
    size_t state = 0;
    for (size_t s = 0; s < n_cuts; s++)
      state += draw >= row[s];
    states[(size_t)node->index * stride + i] = (uint16_t)state;
  }
}

void sampler_draw(const Sampler *sampler, uint64_t seed, uint64_t first, size_t count,
                  uint16_t *states) {
  const Model *model = sampler->model;
  for (size_t done = 0; done < count; done += SAMPLER_BLOCK) {
    size_t some = MIN(SAMPLER_BLOCK, count - done);
    uint64_t streams[SAMPLER_BLOCK];
    for (size_t i = 0; i < some; i++)
      streams[i] = random_stream(seed, first + done + i);
    for (int i = 0; i < model->n_nodes; i++)
      draw_node(model->order[i], sampler->cuts[model->order[i]->index], some, streams,
                states + done, count);
  }
}
