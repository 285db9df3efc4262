#include "runtime/responses/score_table.h"

#include "base/number.h"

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

static void add_column(GArray *columns, const char *heading, ScoreKind kind, size_t at) {
  g_array_append_val(columns, ((ScoreColumn){heading, kind, .at = at}));
}

// `labels` are NULL for a number.
static void add_node_column(Arena *arena, GArray *columns, const Node *node, const char *part,
                            const Label *labels, size_t at) {
  ScoreColumn column = {arena_printf(arena, "%s.%s", node->name, part),
                        labels ? SCORE_STATE : SCORE_NUMBER, node, at, labels};
  g_array_append_val(columns, column);
}

// The node's numbers and states begin at those places among a person's.
static void add_posterior_columns(Arena *arena, GArray *columns, const Node *node,
                                  const Label *labels, size_t numbers, size_t states) {
  size_t n_states = (size_t)node->n_states;
  for (size_t s = 0; has_probabilities(node) && s < n_states; s++)
    add_node_column(arena, columns, node, node->states[s], NULL, numbers + s);
  if (has_moments(node)) {
    add_node_column(arena, columns, node, "eap", NULL, numbers + n_states);
    g_array_index(columns, ScoreColumn, columns->len - 1).kind = SCORE_MEAN;
    add_node_column(arena, columns, node, "sd", NULL, numbers + n_states + 1);
  }
  if (has_probabilities(node))
    add_node_column(arena, columns, node, "mode", labels, states + STATE_MODE);
  if (has_probabilities(node) && has_moments(node))
    add_node_column(arena, columns, node, "median", labels, states + STATE_MEDIAN);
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

ScoreTable score_table_new(Arena *arena, const Scorer *scorer, int digits) {
  const ScoreRequest *request = &scorer->request;
  ScoreTable table = {scorer, digits, .longest_row = NUMBER_ROOM};
  g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(ScoreColumn));
  g_autoptr(GArray) draws = g_array_new(FALSE, FALSE, sizeof(ScoreColumn));
  for (size_t i = 0, numbers = 0, states = 0; i < (size_t)request->n_nodes; i++) {
    const Node *node = request->nodes[i];
    const Label *labels = label_states(arena, &table, node);
    add_posterior_columns(arena, columns, node, labels, numbers, states);
    numbers += (size_t)node->n_states + SUMMARY_NUMBERS;
    states += FIRST_DRAW;
    for (int k = 1; k <= request->n_draws; k++)
      add_node_column(arena, draws, node, arena_printf(arena, "draw%d", k), labels, states++);
  }
  add_column(columns, "answered", SCORE_ANSWERED, 0);
  add_column(columns, "loglik", SCORE_LOGLIK, 0);
  if (request->profile) {
    add_column(columns, "profile", SCORE_PROFILE, 0);
    add_column(columns, "profile.p", SCORE_NUMBER, scorer->n_numbers - 1);
  }
  table.longest_row += columns->len * (size_t)(NUMBER_LONGEST + 1);
  table.n_columns = g_array_append_vals(columns, draws->data, draws->len)->len;
  table.columns = arena_copy(arena, columns->data, columns->len * sizeof(ScoreColumn));
  table.number_places = ARENA_NEW(arena, size_t, table.n_columns);
  for (const ScoreColumn *c = table.columns; c < table.columns + table.n_columns; c++)
    if (c->kind <= SCORE_MEAN)
      table.number_places[table.n_numbers++] = c->at;
  return table;
}

void score_table_append_profile(const ScoreTable *table, const Scores *scores, size_t place,
                                GString *out) {
  const ScoreRequest *request = &table->scorer->request;
  NumberText room;
  for (int i = 0; i < request->n_nodes; i++) {
    if (i > 0)
      g_string_append_c(out, '|');
    g_string_append(out,
                    state_text(request->nodes[i], scores_states(scores, place, i)[STATE_PROFILE],
                               table->digits, &room));
  }
}
