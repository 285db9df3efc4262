// A file with a row for each response. A person's rows may lie anywhere, so it is read whole.
#include "runtime/responses/batch.h"

#include "base/suggest.h"
#include "base/text.h"

enum { MOST_ERRORS = 10 };

typedef struct {
  int node, state;
  size_t line;
  const double *weights; // of a likelihood; or NULL
} Response;

typedef struct {
  size_t line; // of the first row
  const char *id;
  double weight;
  const char **cells; // of the first row, in the person's own columns
  GArray *responses;  // of Response
} Respondent;

typedef struct {
  Columns *columns;

  GPtrArray *respondents;
  GHashTable *by_id, *by_likeness;
  GHashTable *passed_over;      // the names in the item column that are no items
  GArray *own_columns;          // of int: the carried ones, then those of evidence
  bool *varies;                 // for each of those: whether it differs between someone's rows
  const char *exact_ids_option; // for hints: how to have ids taken as written; NULL if they are
  Tally *tallies;
  Memo *memo;
  Arena *arena;
} Gatherer;

#define ROW_ERROR(g, line, ...)                                                                    \
  diag_add_at((g)->columns->diagnostics, SEVERITY_ERROR, (g)->columns->sheet->name, line,          \
              CODE_RESPONSE, __VA_ARGS__)

static const char *long_cell(const Gatherer *g, const SheetRow *row, int role) {
  return row->cells[g->columns->long_columns[role]];
}

// How programs write a value that they lack. Letter case counts here, since Nan and Na are names.
static bool is_no_value(const char *cell) {
  static const char *const marks[] = {"",    "NA",   "na",   "N/A",  "n/a",  "#N/A", "NaN",
                                      "nan", "-nan", "NULL", "null", "None", "<NA>", "\\N",
                                      "*",   "?",    ".",    "-",    NULL};
  return g_strv_contains(marks, cell);
}

static void add_response(Gatherer *g, Respondent *who, const Node *node, const SheetRow *row,
                         int column) {
  const Vocabulary *vocabulary = coding_vocabulary(g->columns->coding, node);
  const char *cell = row->cells[column];
  Reading reading =
      coding_read(g->columns->coding, vocabulary, cell, row->lengths[column], g->memo);
  g->tallies[vocabulary->set].cells[reading.kind]++;
  g->columns->observed[node->index] = true;
  Response response = {node->index, reading.state, row->line, NULL};
  if (reading.kind == READ_LIKELIHOOD) {
    double *weights = ARENA_NEW(&g->columns->arena, double, node->n_states);
    if (!coding_read_likelihood(g->columns->coding, vocabulary, cell, weights, &g->memo->scratch))
      response.weights = weights;
  }
  if (reading_has_state(reading) || response.weights)
    g_array_append_val(who->responses, response);
  else if (reading.kind != READ_MISSING)
    fault_report(g->columns->coding, &(Fault){row->line, column, node, vocabulary, cell});
}

// What is left of an id without the changes that typing and spreadsheets make to it.
static char *id_likeness(Arena *arena, const char *id) {
  g_autofree char *plain = g_utf8_normalize(id, -1, G_NORMALIZE_NFKC);
  char *key = (char *)text_fold(arena, plain + strspn(plain, "0"));
  char *point = strrchr(key, '.');
  if (point && (text_equal(point, ".") || text_equal(point, ".0")))
    *point = '\0';
  return key;
}

// One person under two spellings would be scored as two, each on some of their responses.
static void check_id(Gatherer *g, Respondent *who) {
  char *likeness = id_likeness(g->arena, who->id);
  const Respondent *other = g_hash_table_lookup(g->by_likeness, likeness);
  if (other)
    diag_hint(g->columns->diagnostics,
              ROW_ERROR(g, who->line, "'%s' is nearly the same id as '%s' in line %zu", who->id,
                        other->id, other->line),
              "if they are one person, spell them alike; %s takes ids exactly as they are written",
              g->exact_ids_option);
  else
    g_hash_table_insert(g->by_likeness, likeness, who);
}

static Respondent *add_respondent(Gatherer *g, const SheetRow *row, const char *id, double weight) {
  Respondent *who = ARENA_NEW(g->arena, Respondent, 1);
  *who = (Respondent){row->line, arena_strdup(g->arena, id), weight,
                      ARENA_NEW(g->arena, const char *, g->own_columns->len),
                      ARENA_ARRAY(g->arena, Response)};
  for (guint i = 0; i < g->own_columns->len; i++)
    who->cells[i] = arena_strdup(g->arena, row->cells[g_array_index(g->own_columns, int, i)]);
  g_hash_table_insert(g->by_id, (char *)who->id, who);
  g_ptr_array_add(g->respondents, who);
  if (g->exact_ids_option)
    check_id(g, who);
  for (int i = 0; i < g->columns->n_evidence; i++)
    add_response(g, who, g->columns->evidence[i].node, row, g->columns->evidence[i].column);
  return who;
}

static void report_varying(const Gatherer *g, const Respondent *who, const SheetRow *row,
                           int column) {
  Diagnostic *error =
      ROW_ERROR(g, row->line,
                "column %d, '%s', must be the same in all rows of '%s', but differs from line %zu",
                column + 1, g->columns->sheet->header.cells[column], who->id, who->line);
  if (columns_is_group(g->columns, column))
    diag_hint(g->columns->diagnostics, error,
              "a person is in one state of a group; for one that changes, such as the rater, give "
              "each task a group of its own, with a column or with a row as for an item");
}

static bool mean_the_same(Gatherer *g, const Vocabulary *vocabulary, const char *a, const char *b) {
  Reading one = coding_read(g->columns->coding, vocabulary, a, (uint32_t)strlen(a), g->memo);
  Reading other = coding_read(g->columns->coding, vocabulary, b, (uint32_t)strlen(b), g->memo);
  if (reading_has_state(one) && reading_has_state(other))
    return one.state == other.state;
  return one.kind == READ_MISSING && other.kind == READ_MISSING;
}

// A group's column is both carried and evidence, and is judged as evidence.
static void compare_own_cells(Gatherer *g, const Respondent *who, const SheetRow *row,
                              double weight) {
  const Columns *columns = g->columns;
  if (weight != who->weight)
    report_varying(g, who, row, columns->weight);
  for (int i = 0; i < (int)g->own_columns->len; i++) {
    int column = g_array_index(g->own_columns, int, i);
    if (g->varies[i] || column == columns->long_columns[LONG_PERSON] ||
        text_equal(who->cells[i], row->cells[column]))
      continue;
    bool is_evidence = i >= columns->n_carried;
    if (is_evidence)
      g->varies[i] = !mean_the_same(g, columns->evidence[i - columns->n_carried].vocabulary,
                                    who->cells[i], row->cells[column]);
    else
      g->varies[i] = !columns_is_group(columns, column);
    if (g->varies[i] &&
        (is_evidence || option_carries(columns->options, columns->sheet->header.cells[column])))
      report_varying(g, who, row, column);
  }
}

static void report_unknown_item(const Gatherer *g, const SheetRow *row, const char *name) {
  const Model *model = g->columns->model;
  const Node *skill = node_index_find(&g->columns->nodes, name);
  Diagnostic *error = ROW_ERROR(g, row->line, "'%s' is no item of the model", name);
  Suggestion suggestion = suggest_for(name);
  for (int i = 0; i < model->n_nodes; i++)
    suggest_consider(&suggestion, model->nodes[i].column);
  const char *carry = option_text(g->columns->coding, "carry", name);
  if (skill)
    diag_hint(g->columns->diagnostics, error, "a skill's rows count with %s; %s leaves them out",
              option_text(g->columns->coding, "observe", skill->name), carry);
  else if (suggestion.best)
    diag_hint(g->columns->diagnostics, error, "did you mean '%s'? If not, %s leaves its rows out",
              suggestion.best, carry);
  else
    diag_hint(g->columns->diagnostics, error,
              "give an item column = \"%s\", or leave its rows out with %s", name, carry);
}

// A row with neither item nor response only says that the person is there. R writes NA for both.
static void read_item(Gatherer *g, Respondent *who, const SheetRow *row) {
  const Columns *columns = g->columns;
  const char *name = long_cell(g, row, LONG_ITEM);
  bool left_out = option_carries(columns->options, name);
  const Node *node =
      left_out ? NULL : columns_find_evidence(columns, row, columns->long_columns[LONG_ITEM]);
  if (node) {
    add_response(g, who, node, row, columns->long_columns[LONG_RESPONSE]);
  } else if (!*name || (!left_out && is_no_value(name))) {
    const char *response = long_cell(g, row, LONG_RESPONSE);
    if (*response && !text_equal(response, name))
      ROW_ERROR(g, row->line, "this row has a response, but names no item");
  } else if (g_hash_table_add(g->passed_over, g_strdup(name)) && !left_out) {
    report_unknown_item(g, row, name);
  }
}

static void report_no_person(const Gatherer *g, const SheetRow *row, const char *id) {
  Diagnostic *error = ROW_ERROR(g, row->line, "this row names no person in column '%s'",
                                long_cell(g, &g->columns->sheet->header, LONG_PERSON));
  if (*id)
    diag_hint(g->columns->diagnostics, error,
              "'%s' stands for a missing value, so fill in the id or remove the row; if it is "
              "someone's id, %s takes ids exactly as they are written",
              id, g->exact_ids_option);
}

static void read_row(Gatherer *g, const SheetRow *row) {
  const Columns *columns = g->columns;
  const char *id = long_cell(g, row, LONG_PERSON);
  // An accent may be part of its letter or follow it, and the text is the same.
  g_autofree char *composed = g_str_is_ascii(id) ? NULL : g_utf8_normalize(id, -1, G_NORMALIZE_NFC);
  id = composed ? composed : id;
  Respondent *who = g_hash_table_lookup(g->by_id, id);
  double weight;
  if (text_equal(long_cell(g, row, LONG_ITEM),
                 long_cell(g, &g->columns->sheet->header, LONG_ITEM))) {
    ROW_ERROR(g, row->line, "this row is a second header; a file has only one");
  } else if (!*id || (!who && g->exact_ids_option && is_no_value(id))) {
    report_no_person(g, row, id);
  } else if (!columns_read_weight(columns, row, &weight)) {
    Fault fault = {row->line, columns->weight, .cell = row->cells[columns->weight]};
    fault_report(g->columns->coding, &fault);
  } else {
    if (who)
      compare_own_cells(g, who, row, weight);
    read_item(g, who ? who : add_respondent(g, row, id, weight), row);
  }
}

static int compare_nodes(const void *a, const void *b) {
  return ((const Response *)a)->node - ((const Response *)b)->node;
}

static void report_repeat(const Gatherer *g, const Respondent *who, const Response *pair) {
  if (g->columns->diagnostics->errors < MOST_ERRORS)
    diag_hint(g->columns->diagnostics,
              ROW_ERROR(g, pair[1].line,
                        "this is a second response by '%s' to '%s', after the one in line %zu",
                        who->id, g->columns->model->nodes[pair->node].name, pair->line),
              "say which counts, with %s or %s",
              option_text(g->columns->coding, "repeats", "first"),
              option_text(g->columns->coding, "repeats", "last"));
}

// Leaves one response to each node. The sort is stable, so a node's are in the order of the file.
static void settle_repeats(const Gatherer *g, const Respondent *who) {
  g_array_sort(who->responses, compare_nodes);
  Response *responses = ARRAY_ITEMS(who->responses, Response);
  guint kept = 0;
  for (guint i = 0; i < who->responses->len; i++) {
    if (kept == 0 || responses[kept - 1].node != responses[i].node)
      responses[kept++] = responses[i];
    else if (g->columns->options->repeats == REPEATS_LAST)
      responses[kept - 1] = responses[i];
    else if (g->columns->options->repeats == REPEATS_REFUSED)
      report_repeat(g, who, (Response[]){responses[kept - 1], responses[i]});
  }
  g_array_set_size(who->responses, kept);
}

static Person make_person(Arena *arena, const Respondent *who) {
  const Response *responses = ARRAY_ITEMS(who->responses, Response);
  size_t count = who->responses->len, uncertain = 0;
  for (size_t i = 0; i < count; i++)
    if (responses[i].weights)
      uncertain++;
  Person person = {ARENA_NEW(arena, Answer, count - uncertain), .weight = who->weight,
                   ARENA_NEW(arena, Likelihood, uncertain)};
  for (size_t i = 0; i < count; i++)
    person_add(&person, responses[i].node, responses[i].state, responses[i].weights);
  return person;
}

static int compare_lines(const void *a, const void *b) {
  size_t first = ((const Response *)a)->line, second = ((const Response *)b)->line;
  return (first > second) - (first < second);
}

static const int *list_in_order(Arena *arena, const Respondent *who) {
  g_array_sort(who->responses, compare_lines);
  int *nodes = ARENA_NEW(arena, int, who->responses->len + 1);
  for (guint i = 0; i < who->responses->len; i++)
    nodes[i] = g_array_index(who->responses, Response, i).node;
  nodes[who->responses->len] = -1;
  return nodes;
}

static Batch make_people(const Gatherer *g) {
  Arena *arena = &g->columns->arena;
  size_t count = g->respondents->len;
  Person *people = ARENA_NEW(arena, Person, count);
  size_t *lines = ARENA_NEW(arena, size_t, count),
         *carried_at = ARENA_NEW(arena, size_t, count + 1);
  const int **orders = ARENA_NEW(arena, const int *, count);
  GString *carried = arena_string(arena);
  for (size_t i = 0; i < count; i++) {
    const Respondent *who = g->respondents->pdata[i];
    settle_repeats(g, who);
    people[i] = make_person(arena, who);
    orders[i] = list_in_order(arena, who);
    lines[i] = who->line;
    for (int k = 0; k < g->columns->n_carried; k++)
      if (!g->varies[k])
        text_append(carried, who->cells[k], strlen(who->cells[k]) + 1);
    carried_at[i + 1] = carried->len;
  }
  return (Batch){count, people, lines, carried->str, carried_at, .orders = orders};
}

static void drop_varying_columns(Gatherer *g) {
  Columns *columns = g->columns;
  const char **names = ARENA_NEW(g->arena, const char *, columns->n_carried);
  int kept = 0, dropped = 0;
  for (int i = 0; i < columns->n_carried; i++)
    if (g->varies[i])
      names[dropped++] = column_label(g->arena, columns->sheet->header.cells, columns->carried[i]);
    else
      columns->carried[kept++] = columns->carried[i];
  columns->n_carried = kept;
  if (dropped > 0)
    diag_add_at(g->columns->diagnostics, SEVERITY_NOTE, g->columns->sheet->name, 0, CODE_COLUMN,
                "%d column%s between a person's rows, and %s left out: %s", dropped,
                dropped == 1 ? " differs" : "s differ", dropped == 1 ? "is" : "are",
                text_list(g->arena, names, dropped, "and"));
}

static void check_carried_names(const Gatherer *g) {
  const SheetRow *header = &g->columns->sheet->header;
  for (const char *const *name = g->columns->options->carry; name && *name; name++)
    if (text_find(header->cells, header->count, *name) < 0 &&
        !g_hash_table_contains(g->passed_over, *name))
      COLUMN_ERROR(g->columns, "%s names '%s', but there is no such column or item",
                   option_text(g->columns->coding, "carry", NULL), *name);
}

static Gatherer *gatherer_new(Arena *owner, Columns *columns) {
  Gatherer *g = ARENA_NEW(owner, Gatherer, 1);
  *g = (Gatherer){columns, .memo = memo_new(owner), .arena = owner};
  g->respondents = arena_list(owner);
  g->by_id = arena_by_name(owner);
  g->by_likeness = arena_by_name(owner);
  g->passed_over = ARENA_OWN(owner, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                             g_hash_table_unref);
  g->own_columns =
      g_array_append_vals(ARENA_ARRAY(owner, int), columns->carried, (guint)columns->n_carried);
  for (int i = 0; i < columns->n_evidence; i++)
    g_array_append_val(g->own_columns, columns->evidence[i].column);
  g->varies = ARENA_NEW(owner, bool, g->own_columns->len);
  const char *heading = long_cell(g, &columns->sheet->header, LONG_PERSON);
  if (!option_carries(columns->options, heading))
    g->exact_ids_option = option_text(columns->coding, "carry", heading);
  g->tallies = ARENA_NEW(owner, Tally, columns->model->n_nodes + 1);
  return g;
}

Batch long_file_read(const Run *run, Columns *columns) {
  g_auto(Arena) arena = {0};
  Gatherer *g = gatherer_new(&arena, columns);
  for (SheetRow row; columns->diagnostics->errors < MOST_ERRORS && !run_is_cancelled(run) &&
                     sheet_next(columns->sheet, &row);)
    if (!row.blank)
      read_row(g, &row);
  if (columns->sheet->failed || columns->diagnostics->errors || run_is_cancelled(run))
    return (Batch){0};
  check_carried_names(g);
  scores_check(columns->coding, g->tallies);
  Batch all = make_people(g);
  drop_varying_columns(g);
  return all;
}
