// How the rows of Peanut's sheets belong to nodes.
#include "compiler/import/sheets.h"

static char *node_key(Arena *arena, const char *model, const char *name) {
  return arena_printf(arena, "%zu %s%s", strlen(model), model, name);
}

void sheets_index(const Sheets *sheets, const char *model, SketchNode *node) {
  char *key = node_key(&sheets->sketch->arena, model, node->name);
  char *folded = (char *)text_fold(&sheets->sketch->arena, key);
  g_hash_table_insert(sheets->folded, folded,
                      g_hash_table_contains(sheets->folded, folded) ? NULL : node);
  g_hash_table_insert(sheets->nodes, key, node);
}

SketchNode *sheets_find(const Sheets *sheets, const char *model, const char *name) {
  const char *key = node_key(&sheets->sketch->arena, model, name);
  SketchNode *node = g_hash_table_lookup(sheets->nodes, key);
  return node ? node : g_hash_table_lookup(sheets->folded, text_fold(&sheets->sketch->arena, key));
}

static bool is_blank(const Worksheet *ws, const WorksheetRow *row) {
  for (int column = 0; column < ws->n_columns; column++)
    if (*ws->header.cells[column] && worksheet_is_filled(row, column))
      return false;
  return true;
}

// NULL for a sheet with a column of models and none in this row.
static const char *model_in(const WorksheetRow *row, int models) {
  return models < 0 ? "" : worksheet_text(row, models);
}

GArray *sheets_rows_by_node(const Worksheet *ws, const char *name_column) {
  g_auto(Buckets) by_node = buckets_new();
  int models = worksheet_column(ws, "Model"), names = worksheet_column(ws, name_column);
  for (guint i = 0; i < ws->rows->len; i++) {
    const WorksheetRow *row = worksheet_row(ws, i);
    const char *model = model_in(row, models), *name = worksheet_text(row, names);
    if (model && name)
      buckets_add(&by_node, node_key(ws->arena, model, name), row);
    else if (!is_blank(ws, row))
      worksheet_error(ws, row, model ? names : models, "each row names its node");
  }
  GArray *nodes = g_array_new(FALSE, FALSE, sizeof(NodeRows));
  for (guint i = 0; i < by_node.lists->len; i++) {
    const GPtrArray *rows = by_node.lists->pdata[i];
    const WorksheetRow *first = rows->pdata[0];
    NodeRows node = {model_in(first, models), first->cells[names], (int)rows->len,
                     arena_copy(ws->arena, rows->pdata, rows->len * sizeof first)};
    g_array_append_val(nodes, node);
  }
  return nodes;
}

const WorksheetRow *sheets_row_with(const Worksheet *ws, const NodeRows *node, int column) {
  const WorksheetRow *found = node->rows[0];
  for (int i = 1; i < node->count; i++) {
    const char *first = worksheet_text(found, column),
               *text = worksheet_text(node->rows[i], column);
    if (text && !first)
      found = node->rows[i];
    else if (text && !cells_match(text, first))
      worksheet_error(ws, node->rows[i], column, "line %zu has '%s' for the same node",
                      found->where.line, first);
  }
  return found;
}

bool sheets_check_count(const Worksheet *ws, const NodeRows *node, int n_states) {
  int column = worksheet_column(ws, "NStates");
  const WorksheetRow *row = sheets_row_with(ws, node, column);
  double count = worksheet_number(ws, row, column);
  if (!isnan(count) && count != n_states)
    worksheet_error(ws, row, column, "'%s' has %d row%s, for %d states", node->name, node->count,
                    plural((size_t)node->count), n_states);
  return isnan(count) || count == n_states;
}
