#include "runtime/model/cells.h"

#include "base/number.h"
#include "base/text.h"

#include <math.h>

double cell_number(const char *text) {
  const char *end;
  if (text[strspn(text, "0123456789+-.eE")])
    return NAN;
  double number = number_read(text, &end);
  return end > text && !*end ? number : NAN;
}

const char *cell_key(Arena *arena, const char *text) {
  double number = cell_number(text);
  if (!isfinite(number))
    return text_fold(arena, text);
  return arena_strdup(arena, number_text(number == 0 ? 0 : number, NUMBER_EXACT).text);
}

int cell_find(Arena *arena, CellTexts list, const char *text) {
  const char *key = cell_key(arena, text);
  for (int i = 0; i < list.count; i++)
    if (text_equal(cell_key(arena, list.texts[i]), key))
      return i;
  return -1;
}

int node_measured_state(const Node *node, double value) {
  const double *bounds = node->bounds;
  int last = node->n_states, state = 0;
  bool rising = bounds[0] < bounds[last];
  if (!(value >= MIN(bounds[0], bounds[last]) && value <= MAX(bounds[0], bounds[last])))
    return -1;
  for (int s = 0; s < last; s++) {
    if (value == bounds[s] && value == bounds[s + 1])
      return s;
    if (rising ? value >= bounds[s] : value < bounds[s])
      state = s;
  }
  return state;
}

bool node_takes_values(const Node *node) {
  return node->span > 0 && !node->bounds && !node->codes.count && !node->options.count;
}

int node_nearest_state(const Node *node, double value) {
  double state = round((node->span - value) / (2 * node->span) * (node->n_states - 1));
  return state >= 0 && state < node->n_states ? (int)state : -1;
}

bool node_takes_scores(const Node *node) {
  if (node->unranked || node->span > 0 || node->bounds || node->codes.count || node->options.count)
    return false;
  for (int s = 0; s < node->n_states; s++)
    if (!isnan(cell_number(node->states[s])))
      return false;
  return true;
}

const char *node_cell_meaning(Arena *arena, const Node *node, const char *text, int lowest) {
  double number = cell_number(text), score = number - lowest;
  if (cell_find(arena, node->codes, text) >= 0)
    return "a code";
  if (cell_find(arena, node->options, text) >= 0)
    return "an option";
  // Codes and options take the place of states that are numbers.
  bool replaced = !isnan(number) && (node->codes.count || node->options.count);
  if (!replaced && cell_find(arena, (CellTexts){node->n_states, node->states}, text) >= 0)
    return "a state";
  if (node->bounds && node_measured_state(node, number) >= 0)
    return "a measurement";
  if (node_takes_values(node) && node_nearest_state(node, number) >= 0)
    return "a value";
  if (score >= 0 && score < node->n_states && score == floor(score) && node_takes_scores(node))
    return "a score";
  return NULL;
}
