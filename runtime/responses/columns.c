#include "runtime/responses/columns.h"

#include "base/text.h"

static const char WEIGHT_COLUMN[] = "NumCases";

// Keeps any sum of weights times log-likelihoods far from overflow.
static const double LARGEST_WEIGHT = 1e15;

void columns_init(Columns *columns, const Model *model, const ResponseOptions *options,
                  Diagnostics *diagnostics) {
  *columns = (Columns){model, options, .diagnostics = diagnostics, .weight = NO_COLUMN,
                       .long_columns = {NO_COLUMN, NO_COLUMN, NO_COLUMN}};
  columns->observed = ARENA_NEW(&columns->arena, bool, model->n_nodes);
  node_index_init(&columns->nodes, &columns->arena, model, options->netica);
}

// numpy writes a header as a comment: "# Q1,Q2".
static const char *bare_name(const SheetRow *row, int column) {
  const char *name = row->cells[column];
  return column == 0 && g_str_has_prefix(name, "# ") ? name + 1 + strspn(name + 1, " ") : name;
}

static const Node *find_node(const Columns *columns, const SheetRow *row, int column) {
  if (row->lengths[column] == 0)
    return NULL;
  const Node *node = node_index_find(&columns->nodes, row->cells[column]);
  const char *bare = bare_name(row, column);
  return node || bare == row->cells[column] ? node : node_index_find(&columns->nodes, bare);
}

static bool takes_responses(const Columns *columns, const Node *node) {
  const bool *observe = columns->options->observe;
  return node->kind == NODE_ITEM || (observe && observe[node->index]);
}

const Node *columns_find_item(const Columns *columns, const SheetRow *row, int column) {
  const Node *node = find_node(columns, row, column);
  return node && takes_responses(columns, node) ? node : NULL;
}

const Node *columns_find_evidence(const Columns *columns, const SheetRow *row, int column) {
  const Node *node = find_node(columns, row, column);
  return node && (node->kind == NODE_GROUP || takes_responses(columns, node)) ? node : NULL;
}

bool columns_is_group(const Columns *columns, int column) {
  const Node *node = find_node(columns, &columns->sheet->header, column);
  return node && node->kind == NODE_GROUP;
}

const char *column_label(Arena *arena, const char *const *names, int column) {
  return *names[column] ? names[column] : arena_printf(arena, "column %d", column + 1);
}

const char *column_labels(Arena *arena, const char *const *names, int count) {
  g_autofree const char **labels = g_new(const char *, (size_t)count);
  for (int i = 0; i < count; i++)
    labels[i] = column_label(arena, names, i);
  return text_list(arena, labels, count, "and");
}

// The column that an option names: by its exact name, or else in any letter case.
static int find_named(const SheetRow *row, const char *name) {
  int column = text_find(row->cells, row->count, name);
  for (int i = 0; column < 0 && i < row->count; i++)
    if (g_ascii_strcasecmp(bare_name(row, i), name) == 0)
      column = i;
  return column < 0 ? NO_COLUMN : column;
}

int columns_score_header(const SheetRow *row, void *context) {
  const Columns *columns = context;
  const char *const *long_names = columns->options->long_columns;
  int known = 0;
  if (long_names) {
    for (int i = 0; i < LONG_COLUMNS; i++)
      if (find_named(row, long_names[i]) != NO_COLUMN)
        known++;
    return known > 1 ? known : 0;
  }
  for (int i = 0; i < row->count; i++)
    if (columns_find_item(columns, row, i))
      known++;
  return known;
}

static void report_absent(Columns *columns, const char *option, const char *name) {
  const SheetRow *header = &columns->sheet->header;
  diag_hint(columns->diagnostics,
            COLUMN_ERROR(columns, "%s names '%s', but there is no such column",
                         option_text(columns->coding, option, NULL), name),
            "the header has %s", column_labels(&columns->arena, header->cells, header->count));
}

static bool has_role(const Columns *columns, int column) {
  for (int i = 0; i < LONG_COLUMNS; i++)
    if (columns->long_columns[i] == column)
      return true;
  return column == columns->weight;
}

static int claim_column(Columns *columns, const char *option, const char *name) {
  const SheetRow *header = &columns->sheet->header;
  int column = find_named(header, name);
  if (column == NO_COLUMN)
    report_absent(columns, option, name);
  else if (has_role(columns, column))
    COLUMN_ERROR(columns, "%s names '%s', but that column has another use",
                 option_text(columns->coding, option, NULL), name);
  else if (text_find(header->cells + column + 1, header->count - column - 1,
                     header->cells[column]) >= 0)
    COLUMN_ERROR(columns, "%s names '%s', but two columns are called so",
                 option_text(columns->coding, option, NULL), name);
  return column;
}

static void claim_named_columns(Columns *columns) {
  const ResponseOptions *options = columns->options;
  const SheetRow *header = &columns->sheet->header;
  for (int i = 0; options->long_columns && i < LONG_COLUMNS; i++)
    columns->long_columns[i] = claim_column(columns, "long", options->long_columns[i]);
  if (options->weight)
    columns->weight = claim_column(columns, "weight", options->weight);
  if (columns->weight != NO_COLUMN && columns_find_evidence(columns, header, columns->weight) &&
      !option_carries(options, header->cells[columns->weight]))
    COLUMN_ERROR(columns, "%s names '%s', but that column holds responses",
                 option_text(columns->coding, "weight", NULL), options->weight);
  // In a long file it may name an item too, so that only the rows can tell.
  for (const char *const *name = options->carry; !options->long_columns && name && *name; name++)
    if (text_find(header->cells, header->count, *name) < 0)
      report_absent(columns, "carry", *name);
}

// Also as "Num Cases" or "num_cases": weights that are passed over change a fit without a word.
static bool is_weight_name(const char *name) {
  const char *wanted = WEIGHT_COLUMN;
  for (; *name; name++)
    if (!strchr(" _.-", *name) && g_ascii_tolower(*name) != g_ascii_tolower(*wanted++))
      return false;
  return !*wanted;
}

static void take_weight(Columns *columns, int column) {
  if (columns->weight != NO_COLUMN)
    COLUMN_ERROR(columns, "columns %d and %d are both %s", columns->weight + 1, column + 1,
                 WEIGHT_COLUMN);
  columns->weight = column;
}

static void take_evidence(Columns *columns, int column, const Node *node) {
  if (columns->observed[node->index])
    diag_hint(columns->diagnostics,
              COLUMN_ERROR(columns, "column %d, '%s', is the second one for %s '%s'", column + 1,
                           columns->sheet->header.cells[column], node_kind_name(node->kind),
                           node->name),
              "a person has one response to each; remove or rename one of the columns");
  columns->observed[node->index] = true;
  columns->order[columns->n_evidence] = node->index;
  columns->evidence[columns->n_evidence++] =
      (NodeColumn){column, node, coding_vocabulary(columns->coding, node)};
}

static void sort_column(Columns *columns, int column) {
  const SheetRow *header = &columns->sheet->header;
  const Node *node = find_node(columns, header, column);
  if (!node && !columns->options->weight && is_weight_name(bare_name(header, column)))
    take_weight(columns, column);
  if (node && node->kind == NODE_GROUP && !has_role(columns, column)) {
    take_evidence(columns, column, node);
    columns->carried[columns->n_carried++] = column;
    columns->n_groups++;
  } else if (column == columns->long_columns[LONG_PERSON] ||
             option_carries(columns->options, header->cells[column])) {
    columns->carried[columns->n_carried++] = column;
  } else if (has_role(columns, column)) {
    return;
  } else if (node && takes_responses(columns, node)) {
    take_evidence(columns, column, node);
  } else {
    columns->carried[columns->n_carried++] = column;
    if (!node)
      columns->strangers[columns->n_strangers++] = column;
  }
}

bool columns_match(Columns *columns) {
  const Sheet *sheet = columns->sheet;
  columns->evidence = ARENA_NEW(&columns->arena, NodeColumn, sheet->header.count);
  columns->order = ARENA_NEW(&columns->arena, int, sheet->header.count + 1);
  columns->carried = ARENA_NEW(&columns->arena, int, sheet->header.count);
  columns->strangers = ARENA_NEW(&columns->arena, int, sheet->header.count);
  claim_named_columns(columns);
  for (int column = 0; column < sheet->header.count; column++)
    sort_column(columns, column);
  columns->order[columns->n_evidence] = -1;
  if (columns->n_carried > MAX_CARRIED_COLUMNS)
    diag_add_at(columns->diagnostics, SEVERITY_ERROR, sheet->name, sheet->header.line, CODE_LIMIT,
                "%d columns are no items of the model, but at most %d can be carried",
                columns->n_carried, MAX_CARRIED_COLUMNS);
  return columns->diagnostics->errors == 0;
}

GPtrArray *columns_find_wanting(const Columns *columns) {
  const Model *model = columns->model;
  GPtrArray *wanting = g_ptr_array_new();
  for (Node *node = model->nodes; node < model->nodes + model->n_nodes; node++)
    if (!columns->observed[node->index] && takes_responses(columns, node))
      g_ptr_array_add(wanting, node);
  return wanting;
}

static void report_absent_group(const Columns *columns, const Node *group, const Node *user) {
  const SheetRow *header = &columns->sheet->header;
  diag_hint(columns->diagnostics,
            COLUMN_ERROR(columns, "%s '%s' depends on group '%s', but there is no %s '%s'",
                         node_kind_name(user->kind), user->name, group->name,
                         columns->options->long_columns ? "column or row" : "column",
                         group->column),
            "the header has %s; add the column, blank where the group is not known, or set the "
            "group's 'column' to the one that holds it",
            column_labels(&columns->diagnostics->arena, header->cells, header->count));
}

// Summing a group out for everyone would give other results without a word.
static void check_groups(const Columns *columns) {
  const Model *model = columns->model;
  // For each node, a child that has responses at or below it.
  g_autofree const Node **users = g_new0(const Node *, (size_t)model->n_nodes);
  for (int i = model->n_nodes - 1; i >= 0; i--) {
    const Node *node = model->order[i];
    for (int k = 0; (columns->observed[node->index] || users[node->index]) && k < node->n_parents;
         k++)
      users[node->parents[k]->index] = node;
  }
  for (int i = 0; i < model->n_nodes && !diag_is_flooded(columns->diagnostics); i++)
    if (model->nodes[i].kind == NODE_GROUP && users[i] && !columns->observed[i])
      report_absent_group(columns, &model->nodes[i], users[i]);
}

void columns_report_wanting(const Columns *columns) {
  check_groups(columns);
  g_autoptr(GPtrArray) wanting = columns_find_wanting(columns);
  const char *place = columns->options->long_columns ? "row" : "column";
  g_autofree const char **names = g_new(const char *, wanting->len);
  int count = 0;
  for (guint i = 0; i < wanting->len; i++) {
    const Node *node = wanting->pdata[i];
    if (node->kind == NODE_ITEM)
      names[count++] = node->column;
    else
      COLUMN_ERROR(columns, "%s names skill '%s', but there is no %s '%s'",
                   option_text(columns->coding, "observe", NULL), node->name, place, node->column);
  }
  if (count > 0)
    diag_add_at(columns->diagnostics, SEVERITY_NOTE, columns->sheet->name, 0, CODE_COLUMN,
                "%d item%s no %s: %s", count, count == 1 ? " has" : "s have", place,
                text_list(&columns->diagnostics->arena, names, count, "and"));
}

bool columns_read_weight(const Columns *columns, const SheetRow *row, double *weight) {
  *weight = 1;
  return columns->weight == NO_COLUMN || row->blank ||
         (sheet_number(columns->sheet, row->cells[columns->weight], weight) == SHEET_NUMBER &&
          *weight >= 0 && *weight <= LARGEST_WEIGHT);
}
