// The model as a whole: its counts, and the outer Q-matrix.
#include "base/text.h"
#include "cli/show/views.h"
#include "runtime/model/describe.h"
#include "runtime/model/qmatrix.h"

static void append_count(GString *out, const char *before, size_t count, const char *noun) {
  g_string_append_printf(out, "%s%zu %s%s", before, count, noun, plural(count));
}

static void append_counts(GString *out, const Model *model) {
  size_t kinds[NODE_GROUP + 1] = {0}, grids = 0, unlearnt = 0;
  for (const Node *node = model->nodes; node < model->nodes + model->n_nodes; node++) {
    kinds[node->kind]++;
    grids += node->span > 0;
    unlearnt += count_rows(node).unlearnt;
  }
  append_count(out, "\n", kinds[NODE_SKILL], "skill");
  if (grids)
    g_string_append_printf(out, " (%zu continuous)", grids);
  if (kinds[NODE_GROUP])
    append_count(out, ", ", kinds[NODE_GROUP], "group");
  append_count(out, ", ", kinds[NODE_ITEM], "item");
  if (model->n_tasks > 0)
    append_count(out, " in ", (size_t)model->n_tasks, "task");
  g_string_append_printf(out, "; %zu probabilities", model_cells(model));
  if (unlearnt) {
    append_count(out, ", with ", unlearnt, "row");
    g_string_append(out, " still to be learnt");
  }
}

static void append_parameters(GString *out, const Compilation *compilation) {
  const Model *model = &compilation->model;
  size_t shared = 0, calibrated = 0;
  for (size_t i = 0; i < model->n_parameters; i++) {
    shared += model->parameters[i].shared != NULL;
    calibrated += model->parameters[i].calibrated;
  }
  if (shared)
    append_count(out, "\n", shared, "shared number");
  const char *path = compilation->calibration_path;
  if (!path)
    return;
  text_append_printable(g_string_append_c(out, '\n'), path);
  g_string_append_printf(out, " calibrates %zu of %zu parameters and written tables", calibrated,
                         model->n_parameters);
}

Status print_summary(const Compilation *compilation) {
  const Model *model = &compilation->model;
  g_autoptr(GString) out = g_string_new("model ");
  text_append_printable(out, model->name);
  if (model->title)
    text_append_printable(g_string_append(out, ": "), model->title);
  append_counts(out, model);
  append_parameters(out, compilation);
  return cli_print(g_string_append(out, "\n\n"));
}

void view_qmatrix(Grid *grid, const void *context) {
  const Model *model = &((const Showing *)context)->compilation->model;
  g_auto(Arena) arena = {0};
  QMatrix q = qmatrix_new(&arena, model);
  bool *marks = ARENA_NEW(&arena, bool, q.n_skills);
  g_autoptr(GString) others = g_string_new(NULL);
  grid_text(grid, "item");
  for (int c = 0; c < q.n_skills; c++)
    grid_text(grid, q.skills[c]->name);
  if (q.has_others)
    grid_text(grid, "other parents");
  grid_end_row(grid);
  for (const Node *item = model->nodes; item < model->nodes + model->n_nodes; item++) {
    if (item->kind != NODE_ITEM)
      continue;
    grid_text(grid, item->name);
    qmatrix_row(&q, item, marks);
    for (int c = 0; c < q.n_skills; c++)
      grid_text(grid, marks[c] ? "1" : "0");
    qmatrix_append_others(g_string_truncate(others, 0), &q, item);
    if (q.has_others)
      grid_text(grid, others->str);
    grid_end_row(grid);
  }
}
