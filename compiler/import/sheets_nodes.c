// Peanut's Nodes sheet, which has a row for each state of each node.
#include "compiler/import/sheets.h"

// Peanut joins two intervals whose ends are nearer than this.
#define BOUNDS_TOLERANCE 0.002

static const char *node_text(const Worksheet *ws, const NodeRows *rows, const char *header) {
  int column = worksheet_column(ws, header);
  return worksheet_text(sheets_row_with(ws, rows, column), column);
}

static void read_labels(Sketch *sketch, SketchNode *node, const char *list) {
  g_auto(GStrv) labels = g_strsplit_set(list ? list : "", ",;", -1);
  for (char **label = labels; *label; label++)
    sketch_add_label(sketch, node, g_strstrip(*label));
}

static void read_states(const Worksheet *ws, const NodeRows *rows, SketchNode *node) {
  int names = worksheet_column(ws, "StateName"), titles = worksheet_column(ws, "StateTitle");
  int descriptions = worksheet_column(ws, "StateDescription");
  node->states = ARENA_NEW(&ws->sketch->arena, SketchState, node->n_states);
  for (int s = 0; s < node->n_states; s++) {
    const WorksheetRow *row = rows->rows[s];
    const char *name = row->cells[names], *title = worksheet_text(row, titles);
    row->used[names] = true; // a state may be called NA
    if (!*name)
      worksheet_error(ws, row, names, "each row names a state");
    node->states[s] = (SketchState){name, title, worksheet_text(row, descriptions)};
  }
}

// A number for each state, with room for one more; NULL if there is none, or after an error.
static double *read_column(const Worksheet *ws, const NodeRows *rows, const char *header) {
  int column = worksheet_column(ws, header), count = rows->count;
  bool given = false;
  for (int s = 0; s < count; s++)
    given |= worksheet_text(rows->rows[s], column) != NULL;
  double *numbers = given ? ARENA_NEW(&ws->sketch->arena, double, count + 1) : NULL;
  for (int s = 0; numbers && s < count; s++) {
    if (!worksheet_text(rows->rows[s], column))
      worksheet_error(ws, rows->rows[s], column, "the node's other states have a number there");
    if (isnan(numbers[s] = worksheet_number(ws, rows->rows[s], column)))
      return NULL;
  }
  return numbers;
}

static double distance(double a, double b) {
  return a == b ? 0 : fabs(a - b);
}

// The intervals may rise or fall from state to state, but each must begin where the last one ended.
// Of two ends that nearly agree, the lower bound counts, as in Peanut.
static const double *read_bounds(const Worksheet *ws, const NodeRows *rows) {
  size_t errors = ws->sketch->diagnostics->errors;
  double *lower = read_column(ws, rows, "LowerBound");
  double *upper = read_column(ws, rows, "UpperBound");
  if (!lower || !upper) {
    if (ws->sketch->diagnostics->errors == errors)
      sketch_error(ws->sketch, rows->rows[0]->where, CODE_DAMAGED,
                   "'%s' is continuous, so it needs a LowerBound and an UpperBound", rows->name);
    return NULL;
  }
  int count = rows->count;
  bool falls = distance(lower[0], upper[1]) < distance(upper[0], lower[1]);
  double *starts = falls ? upper : lower, *ends = falls ? lower : upper;
  for (int s = 1; s < count; s++) {
    if (distance(starts[s], ends[s - 1]) >= BOUNDS_TOLERANCE)
      worksheet_error(ws, rows->rows[s], worksheet_column(ws, falls ? "UpperBound" : "LowerBound"),
                      "the interval of the state before it ends elsewhere");
    starts[s] = lower[falls ? s - 1 : s];
  }
  starts[count] = ends[count - 1];
  return starts;
}

static void read_node(Sheets *sheets, const Worksheet *ws, const NodeRows *rows) {
  Sketch *sketch = sheets->sketch;
  Where where = rows->rows[0]->where;
  int count = rows->count, continuous = worksheet_column(ws, "Continuous");
  if (!sheets_check_count(ws, rows, count))
    return;
  if (count < 2 || count > MAX_STATES) {
    sketch_error(sketch, where, count < 2 ? CODE_DAMAGED : CODE_LIMIT,
                 "'%s' has %d row%s, but a node has from 2 to %d states", rows->name, count,
                 plural((size_t)count), MAX_STATES);
    return;
  }
  SketchTask *task =
      text_equal(rows->model, sheets->hub) ? NULL : sketch_task(sketch, where, rows->model);
  SketchNode *node = sketch_add_node(sketch, where, rows->name, task);
  sheets_index(sheets, rows->model, node);
  node->n_states = count;
  node->title = node_text(ws, rows, "NodeTitle");
  node->description = node_text(ws, rows, "NodeDescription");
  node->kind_is_guessed = true;
  read_labels(sketch, node, node_text(ws, rows, "NodeLabels"));
  read_states(ws, rows, node);
  node->values = read_column(ws, rows, "StateValue");
  if (worksheet_flag(ws, sheets_row_with(ws, rows, continuous), continuous))
    node->bounds = read_bounds(ws, rows);
}

void sheets_read_nodes(Sheets *sheets) {
  const Worksheet *ws = sheets->worksheets[SHEET_NODES];
  g_autoptr(GArray) nodes = sheets_rows_by_node(ws, "NodeName");
  for (guint i = 0; i < nodes->len; i++)
    read_node(sheets, ws, &g_array_index(nodes, NodeRows, i));
}
