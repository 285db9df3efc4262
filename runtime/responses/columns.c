#include "runtime/responses/columns.h"

#include "runtime/base/suggest.h"
#include "runtime/base/text.h"

static const char WEIGHT_COLUMN[] = "NumCases";

enum { MANY_STRANGERS = 5 }; // more than the usual ids and groups

typedef struct {
  Columns *columns;
  const Sheet *sheet;
  Diagnostics *diagnostics;
  GArray *strangers;  // of int: the columns that are no node's
  GPtrArray *wanting; // the names of the columns that items lack
} Matching;

#define COLUMN_ERROR(m, ...)                                                                       \
  diag_add_at((m)->diagnostics, SEVERITY_ERROR, (m)->sheet->name, (m)->sheet->header.line,         \
              "column", __VA_ARGS__)

void columns_init(Columns *columns, const Model *model, const ResponseOptions *options) {
  *columns = (Columns){.weight = NO_COLUMN,
                       .model = model,
                       .options = options,
                       .exact = g_hash_table_new(g_str_hash, g_str_equal),
                       .folded = g_hash_table_new(g_str_hash, g_str_equal)};
  columns->observed = ARENA_NEW(&columns->arena, bool, model->n_nodes);
  for (int i = 0; i < model->n_nodes; i++) {
    Node *node = &model->nodes[i];
    char *key = (char *)text_fold(&columns->arena, node->column);
    g_hash_table_insert(columns->exact, (char *)node->column, node);
    // Where two columns differ in letter case alone, only their exact names tell them apart.
    g_hash_table_insert(columns->folded, key,
                        g_hash_table_contains(columns->folded, key) ? NULL : node);
  }
}

void columns_free(Columns *columns) {
  g_hash_table_unref(columns->exact);
  g_hash_table_unref(columns->folded);
  arena_free(&columns->arena);
}

static const Node *find_node(const Columns *columns, const char *name) {
  const Node *node = g_hash_table_lookup(columns->exact, name);
  if (!node && name[0] == '\'') // as text_append_inert_csv writes a name such as "-x"
    node = g_hash_table_lookup(columns->exact, name + 1);
  if (node || !g_utf8_validate(name, -1, NULL))
    return node;
  Arena arena = {0};
  node = g_hash_table_lookup(columns->folded, text_fold(&arena, name));
  arena_free(&arena);
  return node;
}

int columns_score_header(const SheetRow *row, void *context) {
  int known = 0;
  for (int i = 0; i < row->count; i++)
    known += row->lengths[i] && find_node(context, row->cells[i]);
  return known;
}

static bool takes_evidence(const Columns *columns, const Node *node) {
  const bool *observe = columns->options->observe;
  return node->kind == NODE_ITEM || (observe && observe[node->index]);
}

// Also as "Num Cases" or "num_cases": weights that are passed over change a fit without a word.
static bool is_weight_name(const char *name) {
  const char *wanted = WEIGHT_COLUMN;
  for (; *name; name++)
    if (!strchr(" _.-", *name) && g_ascii_tolower(*name) != g_ascii_tolower(*wanted++))
      return false;
  return !*wanted;
}

static void take_weight(Matching *m, int column) {
  if (m->columns->weight != NO_COLUMN)
    COLUMN_ERROR(m, "columns %d and %d are both %s", m->columns->weight + 1, column + 1,
                 WEIGHT_COLUMN);
  m->columns->weight = column;
}

static void take_evidence(Matching *m, int column, const Node *node) {
  Columns *columns = m->columns;
  if (columns->observed[node->index])
    diag_hint(m->diagnostics,
              COLUMN_ERROR(m, "column %d, '%s', is the second one for %s '%s'", column + 1,
                           m->sheet->header.cells[column], node_kind_name(node->kind), node->name),
              "a person has one response to each; remove or rename one of the columns");
  columns->observed[node->index] = true;
  columns->evidence[columns->n_evidence++] = (NodeColumn){column, node};
}

static void sort_column(Matching *m, int column) {
  Columns *columns = m->columns;
  const char *name = m->sheet->header.cells[column];
  const Node *node = find_node(columns, name);
  bool is_weight = !node && is_weight_name(name);
  bool is_evidence = node && takes_evidence(columns, node);
  bool asked_for = columns->options->carry && g_strv_contains(columns->options->carry, name);
  if (is_weight)
    take_weight(m, column);
  else if (is_evidence && !asked_for)
    take_evidence(m, column, node);
  else if (!node && !asked_for)
    g_array_append_val(m->strangers, column);
  if (asked_for || !(is_weight || is_evidence))
    columns->carried[columns->n_carried++] = column;
}

static void check_asked_columns(Matching *m) {
  const SheetRow *header = &m->sheet->header;
  for (const char *const *name = m->columns->options->carry; name && *name; name++)
    if (text_find(header->cells, header->count, *name) < 0)
      COLUMN_ERROR(m, "--carry names '%s', but there is no such column", *name);
}

static void find_wanting(Matching *m) {
  const Columns *columns = m->columns;
  for (int i = 0; i < columns->model->n_nodes; i++) {
    const Node *node = &columns->model->nodes[i];
    if (columns->observed[i] || !takes_evidence(columns, node))
      continue;
    if (node->kind == NODE_ITEM)
      g_ptr_array_add(m->wanting, (char *)node->column);
    else
      COLUMN_ERROR(m, "--observe names skill '%s', but there is no column '%s'", node->name,
                   node->column);
  }
}

// A misspelt column would be carried, and its responses lost without a word.
static void check_strangers(Matching *m) {
  for (guint i = 0; i < m->strangers->len && !diag_is_flooded(m->diagnostics); i++) {
    int column = g_array_index(m->strangers, int, i);
    const char *name = m->sheet->header.cells[column];
    const char *meant =
        suggest_among(name, (const char *const *)m->wanting->pdata, (int)m->wanting->len);
    if (meant)
      diag_hint(
          m->diagnostics,
          COLUMN_ERROR(m, "column %d, '%s', is nearly the name of an item without a column, '%s'",
                       column + 1, name, meant),
          "rename the column, or give the item column = \"%s\"; if it is something else, "
          "add --carry '%s'",
          name, name);
  }
}

static void note_wanting(Matching *m, int count, const char *names) {
  Diagnostic *note =
      diag_add_at(m->diagnostics, SEVERITY_NOTE, m->sheet->name, 0, "column",
                  "%d item%s no column: %s", count, count == 1 ? " has" : "s have", names);
  if (m->strangers->len >= MANY_STRANGERS)
    diag_hint(m->diagnostics, note,
              "%u columns match no node and are not read as responses; if they are these items, "
              "give each item its column = \"NAME\"",
              m->strangers->len);
}

static void report_wanting(Matching *m) {
  Arena *arena = &m->columns->arena;
  const SheetRow *header = &m->sheet->header;
  int count = (int)m->wanting->len;
  const char *names = text_list(arena, (const char *const *)m->wanting->pdata, count, "and");
  if (m->columns->n_evidence == 0)
    diag_hint(m->diagnostics,
              COLUMN_ERROR(m, "no column is an item of the model; the header has %s",
                           text_list(arena, header->cells, header->count, "and")),
              "%s%s; a skill's column counts only with --observe",
              count ? "the first row must name the items, such as " : "the model has no items",
              names);
  else if (count > 0 && !m->diagnostics->errors)
    note_wanting(m, count, names);
}

bool columns_match(Columns *columns, const Sheet *sheet, Diagnostics *diagnostics) {
  g_autoptr(GArray) strangers = g_array_new(FALSE, FALSE, sizeof(int));
  g_autoptr(GPtrArray) wanting = g_ptr_array_new();
  Matching m = {columns, sheet, diagnostics, strangers, wanting};
  columns->evidence = ARENA_NEW(&columns->arena, NodeColumn, sheet->header.count);
  columns->carried = ARENA_NEW(&columns->arena, int, sheet->header.count);
  for (int column = 0; column < sheet->header.count; column++)
    sort_column(&m, column);
  if (columns->n_carried > MAX_CARRIED_COLUMNS) {
    diag_add_at(diagnostics, SEVERITY_ERROR, sheet->name, sheet->header.line, "limit",
                "%d columns are no items of the model, but at most %d can be carried",
                columns->n_carried, MAX_CARRIED_COLUMNS);
    return false;
  }
  check_asked_columns(&m);
  find_wanting(&m);
  check_strangers(&m);
  report_wanting(&m);
  return diagnostics->errors == 0;
}
