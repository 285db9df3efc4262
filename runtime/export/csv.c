// One conditional probability frame a node.
#include "base/text.h"
#include "runtime/export/pieces.h"

typedef struct {
  int digits;
  const char *const *states[MAX_PARENTS]; // as cells
} CsvFrame;

static const RowStyle style = {.between = MARK(","),
                               .end = MARK("\n"),
                               .rounds_singly = true,
                               .label = LABEL_BEFORE,
                               .label_between = MARK(","),
                               .label_close = MARK(",")};

static void write_header(GString *out, const Node *node) {
  for (int k = 0; k < node->n_parents; k++) {
    text_append_csv(out, node_parent_name(node, k));
    g_string_append_c(out, ',');
  }
  for (int s = 0; s < node->n_states; s++) {
    text_append_csv(out, node->states[s]);
    g_string_append_c(out, s + 1 < node->n_states ? ',' : '\n');
  }
}

static void write_rows(const void *context, const Rows *rows, GString *out) {
  const CsvFrame *frame = context;
  if (rows_begin_table(rows))
    write_header(out, rows->node);
  append_rows(out, rows, &style, frame->states, frame->digits);
}

static const char *const *state_cells(Arena *arena, const Node *node, GString *scratch) {
  const char **cells = ARENA_NEW(arena, const char *, node->n_states);
  for (int s = 0; s < node->n_states; s++) {
    text_append_csv(g_string_truncate(scratch, 0), node->states[s]);
    cells[s] = arena_strndup(arena, scratch->str, scratch->len);
  }
  return cells;
}

static void write_frame(const Export *export, const void *data, OutFile *file) {
  Node *node = (Node *)data;
  g_auto(Arena) arena = {0};
  g_autoptr(GString) scratch = g_string_new(NULL);
  CsvFrame frame = {.digits = export->digits};
  for (int k = 0; k < node->n_parents; k++)
    frame.states[k] = state_cells(&arena, node->parents[k], scratch);
  stream_tables(export, (NodeList){&node, 1}, FIRST_PARENT_FASTEST, write_rows, &frame, file);
}

static void plan(Export *export) {
  for (int i = 0; i < export->model->n_nodes; i++) {
    const Node *node = &export->model->nodes[i];
    char *name = arena_alloc(&export->arena, strlen(node->name) + sizeof ".csv");
    g_stpcpy(g_stpcpy(name, node->name), ".csv");
    export_plan(export, (PlannedFile){name, node_cells(node), write_frame, .data = node});
  }
}

static bool is_frame(const Model *model, const char *file) {
  bool is_params = g_str_has_prefix(file, model->name) &&
                   text_equal(file + strlen(model->name), "." PARAMS_EXTENSION);
  return g_str_has_suffix(file, ".csv") && !strchr(file, '/') && !is_params;
}

const Format format_csv = {"csv", plan, is_frame, .is_network = false};
