#include "runtime/inference/density.h"

#include "base/number.h"
#include "base/text.h"

static int compare_nodes(const void *a, const void *b) {
  return (*(const Node *const *)a)->index - (*(const Node *const *)b)->index;
}

static const char *list_nodes(Arena *arena, const Node **nodes, int count) {
  qsort(nodes, (size_t)count, sizeof(const Node *), compare_nodes);
  const char **names = ARENA_NEW(arena, const char *, count);
  for (int i = 0; i < count; i++)
    names[i] = nodes[i]->name;
  return text_list(arena, names, count, "and");
}

// Finds the nodes that have the most parents in the clique, if that is more than one.
static int find_ties(const Model *model, const Density *density, const Node **ties) {
  g_autofree bool *inside = g_new0(bool, (size_t)model->n_nodes);
  for (int i = 0; i < density->clique_size; i++)
    inside[density->clique[i]->index] = true;
  int n_ties = 0;
  for (int i = 0, most = 2; i < density->n_tables; i++) {
    const Node *node = density->tables[i];
    int count = 0;
    for (int k = 0; k < node->n_parents; k++)
      count += inside[node->parents[k]->index];
    if (count > most)
      n_ties = 0;
    most = MAX(most, count);
    if (count == most)
      ties[n_ties++] = node;
  }
  return n_ties;
}

static const char *advise(Arena *arena, const Model *model, PlanKind kind, const Density *density) {
  if (kind == REPORTED_LAST)
    return "a profile ties together the reported nodes that depend on one that is summed out; "
           "report that one too, or fewer nodes";
  const Node **ties = ARENA_NEW(arena, const Node *, density->n_tables);
  int n_ties = find_ties(model, density, ties);
  const char *advice = "use fewer parents or fewer states, or split the model";
  return n_ties ? arena_printf(arena, "they are tied together as parents of %s; %s",
                               list_nodes(arena, ties, n_ties), advice)
                : advice;
}

void density_report(const Network *network, const Person *person, const char *subject,
                    const char *file, size_t line, Diagnostics *diagnostics) {
  Arena *arena = &diagnostics->arena;
  g_auto(Arena) scratch = {0};
  Planner *any = planner_new(&scratch, network, ANY_ORDER, 0);
  PlanKind kind = planner_plan(any, person) ? REPORTED_LAST : ANY_ORDER;
  Density density = planner_density(planner_new(&scratch, network, kind, 0), person);
  bool lacks_memory = network->most_cells < MAX_NETWORK_CELLS;
  Diagnostic *d = diag_add_at(
      diagnostics, SEVERITY_ERROR, file, line, CODE_TOO_DENSE,
      "%s too dense for %s: it needs %s cells or more (%s %zu, and %d passes through them), and "
      "one table of %s over the %d nodes %s",
      subject, kind == REPORTED_LAST ? "an exact profile" : "exact inference",
      number_text(density.cells, 12).text,
      lacks_memory ? "the memory that can be spared holds" : "the limit is", network->most_cells,
      WORK_PER_CELL, number_text(density.clique_cells, 12).text, density.clique_size,
      list_nodes(arena, density.clique, density.clique_size));
  diag_hint(diagnostics, d, "%s", advise(arena, network->model, kind, &density));
}
