#include "runtime/inference/history.h"

#include "base/number.h"
#include "base/text.h"
#include "runtime/model/cells.h"

#include <math.h>

// A value is at a point of a grid if it is within this much of it.
static const double ROUNDING = 1e-9;

History *history_new(const Model *model, Arena *arena) {
  size_t room = (size_t)model->n_nodes + 1;
  History history = {.responses = ARENA_NEW(arena, HistoryEntry, room),
                     .people = ARENA_NEW(arena, Person, room),
                     .model = model,
                     .by_node = ARENA_NEW(arena, HistoryEntry, room),
                     .answers = ARENA_NEW(arena, Answer, room),
                     .likelihoods = ARENA_NEW(arena, Likelihood, room)};
  return arena_copy(arena, &history, sizeof history);
}

void history_set(History *history, const Person *person, const int *order) {
  const Node *nodes = history->model->nodes;
  for (size_t k = 0; k < person->count; k++) {
    Answer answer = person->answers[k];
    history->by_node[answer.node] = (HistoryEntry){&nodes[answer.node], .state = answer.state};
  }
  for (size_t k = 0; k < person->n_likelihoods; k++) {
    Likelihood seen = person->likelihoods[k];
    history->by_node[seen.node] = (HistoryEntry){&nodes[seen.node], .weights = seen.weights};
  }
  // All people of a history share its arrays, and each has a longer part of them.
  Person so_far = {history->answers, .weight = person->weight, history->likelihoods};
  history->count = 0;
  for (; *order >= 0; order++) {
    HistoryEntry entry = history->by_node[*order];
    history->by_node[*order].node = NULL;
    if (entry.node && entry.node->kind == NODE_GROUP)
      person_add(&so_far, *order, entry.state, entry.weights);
    else if (entry.node)
      history->responses[history->count++] = entry;
  }
  history->people[0] = so_far;
  for (size_t k = 0; k < history->count; k++) {
    HistoryEntry entry = history->responses[k];
    person_add(&so_far, entry.node->index, entry.state, entry.weights);
    history->people[k + 1] = so_far;
  }
}

void history_append_response(GString *out, const HistoryEntry *response) {
  const Node *node = response->node;
  if (!response->weights) {
    g_string_append(out, node->states[response->state]);
    return;
  }
  for (int s = 0; s < node->n_states; s++)
    g_string_append_printf(out, "%s%s %s", s ? ", " : "{", node->states[s],
                           number_text(response->weights[s], NUMBER_EXACT).text);
  g_string_append_c(out, '}');
}

// The lowest point of a grid that is at least the value, or -1.
static int state_from_value(const Node *grid, double value) {
  int state = -1;
  while (state + 1 < grid->n_states && grid->values[state + 1] >= value - ROUNDING)
    state++;
  return state;
}

const char *hypothesis_read(Arena *arena, const Node *skill, const char *state, Hypothesis *out) {
  if (skill->kind == NODE_GROUP)
    return arena_printf(arena, "'%s' is a group, and none of its states is better than another",
                        skill->name);
  *out = (Hypothesis){skill, text_find(skill->states, skill->n_states, state)};
  if (out->state < 0 && g_utf8_validate(state, -1, NULL))
    out->state = cell_find(arena, (CellTexts){skill->n_states, skill->states}, state);
  if (out->state < 0 && skill->span > 0)
    out->state = state_from_value(skill, cell_number(state));
  if (out->state < 0 && skill->span > 0)
    return arena_printf(arena, "'%s' is no value of '%s', whose grid runs from -%g to %g", state,
                        skill->name, skill->span, skill->span);
  if (out->state < 0)
    return arena_printf(arena, "'%s' is no state of '%s', which has %s", state, skill->name,
                        text_list(arena, skill->states, skill->n_states, "and"));
  if (out->state == skill->n_states - 1)
    return arena_printf(arena, "'%s' is always %s or better, so nothing is evidence for that",
                        skill->name, state);
  return NULL;
}

double hypothesis_log_odds(Hypothesis hypothesis, const double *probabilities) {
  double sums[2] = {0};
  for (int s = 0; s < hypothesis.skill->n_states; s++)
    sums[s > hypothesis.state] += probabilities[s];
  return 100 * (log10(sums[0]) - log10(sums[1]));
}
