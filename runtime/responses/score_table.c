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

static void add_heading(Arena *arena, GPtrArray *headings, const Node *node, const char *part) {
  g_ptr_array_add(headings, arena_printf(arena, "%s.%s", node->name, part));
}

static void add_columns(Arena *arena, ScoreTable *table, const Node *node, GPtrArray *headings) {
  guint before = headings->len;
  for (int s = 0; has_probabilities(node) && s < node->n_states; s++)
    add_heading(arena, headings, node, node->states[s]);
  if (has_moments(node)) {
    add_heading(arena, headings, node, "eap");
    add_heading(arena, headings, node, "sd");
  }
  table->n_numbers += headings->len - before;
  if (has_probabilities(node))
    add_heading(arena, headings, node, "mode");
  if (has_probabilities(node) && has_moments(node))
    add_heading(arena, headings, node, "median");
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

static void add_joint_columns(Arena *arena, const ScoreRequest *request, GPtrArray *headings) {
  if (request->profile) {
    g_ptr_array_add(headings, "profile");
    g_ptr_array_add(headings, "profile.p");
  }
  for (int i = 0; i < request->n_nodes; i++)
    for (int k = 1; k <= request->n_draws; k++)
      g_ptr_array_add(headings, arena_printf(arena, "%s.draw%d", request->nodes[i]->name, k));
}

ScoreTable score_table_new(Arena *arena, const Scorer *scorer, int digits) {
  const ScoreRequest *request = &scorer->request;
  ScoreTable table = {scorer, digits, .labels = ARENA_NEW(arena, const Label *, request->n_nodes)};
  g_autoptr(GPtrArray) headings = g_ptr_array_new();
  for (int i = 0; i < request->n_nodes; i++) {
    add_columns(arena, &table, request->nodes[i], headings);
    table.labels[i] = label_states(arena, &table, request->nodes[i]);
  }
  table.n_cells = headings->len;
  g_ptr_array_add(headings, "answered");
  g_ptr_array_add(headings, "loglik");
  add_joint_columns(arena, request, headings);
  table.n_joint_cells = headings->len - table.n_cells - 2;
  table.n_headings = headings->len;
  table.headings = arena_copy(arena, headings->pdata, headings->len * sizeof(char *));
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

static void append_profile(const RowWriter *writer, const Scores *scores, size_t place,
                           GString *out) {
  const ScoreTable *table = writer->table;
  const ScoreRequest *request = &table->scorer->request;
  const int *states = scores->profiles + place * (size_t)request->n_nodes;
  g_string_truncate(writer->profile, 0);
  NumberText room;
  for (int i = 0; i < request->n_nodes; i++) {
    if (i > 0)
      g_string_append_c(writer->profile, '|');
    g_string_append(writer->profile,
                    state_text(request->nodes[i], states[i], table->digits, &room));
  }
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
