// Nodes' distributions before any response.
#include "cli/show/views.h"
#include "runtime/inference/marginals.h"

typedef struct {
  const Node *nodes;
  int count;
  const double *probabilities;
} Marginals;

static void fill(Grid *grid, const void *context) {
  const Marginals *marginals = context;
  const double *p = marginals->probabilities;
  grid_texts(grid, (const char *[]){"node", "state", "probability"}, 3);
  bool going = grid_end_row(grid);
  for (const Node *node = marginals->nodes; node < marginals->nodes + marginals->count; node++)
    for (int s = 0; going && s < node->n_states; s++) {
      grid_text(grid, node->name);
      grid_text(grid, node->states[s]);
      grid_number(grid, *p++);
      going = grid_end_row(grid);
    }
}

Status print_marginals(const Showing *showing, bool csv) {
  const Model *model = &showing->compilation->model;
  int first = showing->node ? showing->node->index : 0, count = showing->node ? 1 : model->n_nodes;
  g_autofree double *probabilities = marginals_new(cli_run(), model, first, count);
  Marginals marginals = {model->nodes + first, count, probabilities};
  return probabilities ? cli_print_grid(fill, &marginals, csv, showing->digits) : cli_report_run();
}
