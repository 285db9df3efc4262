#include "runtime/responses/score_table.h"

#include "base/number.h"
#include "base/text.h"

#include <math.h>

// Which columns a reported node has. A grid stands for a continuous skill, whose points are of no
// interest one by one, and a group's states have neither values nor an order.
static bool has_probabilities(const Node *node) {
  return node->span == 0;
}

static bool has_moments(const Node *node) {
  return node->kind != NODE_GROUP;
}

// What a draw or profile calls a state.
static const char *state_text(const Node *node, int state, int digits, NumberText *room) {
  if (has_probabilities(node))
    return node->states[state];
  *room = number_text(node->values[state], MIN(digits, NUMBER_DEFAULT_DIGITS));
  return room->text;
}

static void add_column(GArray *columns, const char *heading, ScoreKind kind) {
  g_array_append_val(columns, ((ScoreColumn){heading, .kind = kind}));
}

static void add_node_column(Arena *arena, GArray *columns, const Node *node, const char *part,
                            ScoreKind kind, size_t at) {
  ScoreColumn column = {arena_printf(arena, "%s.%s", node->name, part), kind, node, at};
  g_array_append_val(columns, column);
}

// For the reported node number `index`, whose numbers begin at `first`.
static void add_columns(Arena *arena, ScoreTable *table, size_t index, size_t first,
                        GArray *columns) {
  const Node *node = table->scorer->request.nodes[index];
  size_t before = columns->len, n_states = (size_t)node->n_states;
  for (size_t s = 0; has_probabilities(node) && s < n_states; s++)
    add_node_column(arena, columns, node, node->states[s], SCORE_NUMBER, first + s);
  if (has_moments(node)) {
    add_node_column(arena, columns, node, "eap", SCORE_NUMBER, first + n_states);
    add_node_column(arena, columns, node, "sd", SCORE_NUMBER, first + n_states + 1);
  }
  table->n_numbers += columns->len - before;
  if (has_probabilities(node))
    add_node_column(arena, columns, node, "mode", SCORE_MODE, index);
  if (has_probabilities(node) && has_moments(node))
    add_node_column(arena, columns, node, "median", SCORE_MEDIAN, index);
}

static const Label *label_states(Arena *arena, ScoreTable *table, const Node *node) {
  const char **texts = ARENA_NEW(arena, const char *, node->n_states);
  NumberText room;
  for (int s = 0; s < node->n_states; s++)
    texts[s] = arena_strdup(arena, state_text(node, s, table->digits, &room));
  size_t longest = 0;
  const Label *labels = labels_new(arena, texts, node->n_states, &longest);
  table->longest_row += (2 + (size_t)table->scorer->request.n_draws) * longest;
  return labels;
}

static void add_joint_columns(Arena *arena, const ScoreRequest *request, GArray *columns) {
  if (request->profile) {
    add_column(columns, "profile", SCORE_PROFILE);
    add_column(columns, "profile.p", SCORE_PROFILE_CHANCE);
  }
  size_t n_nodes = (size_t)request->n_nodes;
  for (size_t i = 0; i < n_nodes; i++)
    for (size_t k = 0; k < (size_t)request->n_draws; k++)
      add_node_column(arena, columns, request->nodes[i], arena_printf(arena, "draw%zu", k + 1),
                      SCORE_DRAW, k * n_nodes + i);
}

ScoreTable score_table_new(Arena *arena, const Scorer *scorer, int digits) {
  const ScoreRequest *request = &scorer->request;
  ScoreTable table = {scorer, digits, .labels = ARENA_NEW(arena, const Label *, request->n_nodes)};
  g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(ScoreColumn));
  for (size_t i = 0, first = 0; i < (size_t)request->n_nodes; i++) {
    add_columns(arena, &table, i, first, columns);
    table.labels[i] = label_states(arena, &table, request->nodes[i]);
    first += (size_t)request->nodes[i]->n_states + SUMMARY_NUMBERS;
  }
  table.n_cells = columns->len;
  add_column(columns, "answered", SCORE_ANSWERED);
  add_column(columns, "loglik", SCORE_LOGLIK);
  add_joint_columns(arena, request, columns);
  table.n_joint_cells = columns->len - table.n_cells - 2;
  table.n_columns = columns->len;
  table.columns = arena_copy(arena, columns->data, columns->len * sizeof(ScoreColumn));
  table.longest_row += (table.n_numbers + 2) * (NUMBER_LONGEST + 1) + NUMBER_ROOM;
  return table;
}

struct RowWriter {
  const ScoreTable *table;
  double *numbers;   // of one row
  NumberCell *cells; // the same as text
  bool *is_negative; // for each of that row's means
  GString *profile;
};

RowWriter *row_writer_new(const ScoreTable *table) {
  RowWriter writer = {table, g_new(double, table->n_numbers), g_new(NumberCell, table->n_numbers),
                      g_new(bool, (size_t)table->scorer->request.n_nodes), g_string_new(NULL)};
  return g_memdup2(&writer, sizeof writer);
}

void row_writer_free(RowWriter *writer) {
  g_free(writer->numbers);
  g_free(writer->cells);
  g_free(writer->is_negative);
  g_string_free(writer->profile, TRUE);
  g_free(writer);
}

// The means go without their signs, since positive numbers are the quick ones to format.
static void format_numbers(const RowWriter *writer, const double *numbers) {
  const ScoreRequest *request = &writer->table->scorer->request;
  double *out = writer->numbers;
  for (int i = 0; i < request->n_nodes; i++) {
    const Node *node = request->nodes[i];
    for (int s = 0, end = has_probabilities(node) ? node->n_states : 0; s < end; s++)
      *out++ = numbers[s];
    numbers += node->n_states + SUMMARY_NUMBERS;
    if (has_moments(node)) {
      writer->is_negative[i] = numbers[-2] < 0;
      *out++ = fabs(numbers[-2]);
      *out++ = numbers[-1];
    }
  }
  number_format_block(writer->numbers, writer->table->n_numbers, writer->table->digits,
                      writer->cells);
}

static inline char *put_cell(char *at, const NumberCell *cell) {
  at = number_put(at, cell);
  *at = ',';
  return at + 1;
}

// Each cell is followed by a comma. A label brings its own in front, which replaces the last.
static char *put_posteriors(const RowWriter *writer, const Scores *scores, size_t place, char *at) {
  const Scorer *scorer = writer->table->scorer;
  format_numbers(writer, scores->numbers + place * scorer->n_numbers);
  const CentralStates *central = scores->central + place * (size_t)scorer->request.n_nodes;
  const NumberCell *cell = writer->cells;
  for (int i = 0; i < scorer->request.n_nodes; i++) {
    const Node *node = scorer->request.nodes[i];
    const Label *labels = writer->table->labels[i];
    int n_probabilities = has_probabilities(node) ? node->n_states : 0;
    bool with_moments = has_moments(node);
    for (int s = 0; s < n_probabilities; s++)
      at = put_cell(at, cell++);
    if (with_moments) {
      *at = '-';
      at = put_cell(put_cell(at + writer->is_negative[i], &cell[0]), &cell[1]);
      cell += SUMMARY_NUMBERS;
    }
    if (n_probabilities == 0)
      continue;
    at = label_put(at - 1, labels[central[i].mode]);
    if (with_moments)
      at = label_put(at, labels[central[i].median]);
    *at++ = ',';
  }
  return at;
}

void score_table_append_profile(const ScoreTable *table, const Scores *scores, size_t place,
                                GString *out) {
  const ScoreRequest *request = &table->scorer->request;
  const int *states = scores->profiles + place * (size_t)request->n_nodes;
  NumberText room;
  for (int i = 0; i < request->n_nodes; i++) {
    if (i > 0)
      g_string_append_c(out, '|');
    g_string_append(out, state_text(request->nodes[i], states[i], table->digits, &room));
  }
}

static void append_profile(const RowWriter *writer, const Scores *scores, size_t place,
                           GString *out) {
  const ScoreTable *table = writer->table;
  score_table_append_profile(table, scores, place, g_string_truncate(writer->profile, 0));
  text_append_inert_csv(g_string_append_c(out, ','), writer->profile->str);
  number_append(g_string_append_c(out, ','), scores->profile_chances[place], table->digits);
}

static void append_draws(const ScoreTable *table, const Scores *scores, size_t place,
                         GString *out) {
  size_t n_nodes = (size_t)table->scorer->request.n_nodes;
  size_t n_draws = (size_t)table->scorer->request.n_draws;
  const int *states = scores->draws + place * n_draws * n_nodes;
  char *at = text_reserve(out, table->longest_row);
  for (size_t i = 0; i < n_nodes; i++)
    for (size_t k = 0; k < n_draws; k++)
      at = label_put(at, table->labels[i][states[k * n_nodes + i]]);
  text_commit(out, at);
}

static char *put_commas(char *at, size_t count) {
  return (char *)memset(at, ',', count) + count;
}

void row_writer_append(const RowWriter *writer, const Scores *scores, size_t place, size_t answered,
                       GString *out) {
  const ScoreTable *table = writer->table;
  double loglik = scores->loglik[place];
  bool is_scored = isfinite(loglik);
  char *at = text_reserve(out, table->longest_row);
  at = is_scored ? put_posteriors(writer, scores, place, at) : put_commas(at, table->n_cells);
  at = number_write(at, (double)answered, NUMBER_DEFAULT_DIGITS);
  *at++ = ',';
  at = is_scored ? number_write(at, loglik, table->digits) : put_commas(at, table->n_joint_cells);
  text_commit(out, at);
  if (is_scored && table->scorer->request.profile)
    append_profile(writer, scores, place, out);
  if (is_scored && table->scorer->request.n_draws > 0)
    append_draws(table, scores, place, out);
}
