#include "runtime/inference/slopes.h"

#include <math.h>

enum { WORD_BITS = 64 };

// A cell is left out where its posterior, also times its largest slope squared, is below this.
static const double NEGLIGIBLE = 1e-14;

static void index_cell(NetworkScores *scores, int node, size_t number, CellScore cell) {
  double largest = 1;
  for (const CellSlope *one = cell.first; one < cell.end; one++) {
    largest = MAX(largest, fabs(one->slope));
    scores->lowest[node] = MIN(scores->lowest[node], one->parameter);
    scores->highest[node] = MAX(scores->highest[node], one->parameter);
  }
  scores->cells[number] = cell;
  scores->thresholds[number] = NEGLIGIBLE / largest / largest;
  scores->least_threshold = MIN(scores->least_threshold, scores->thresholds[number]);
  scores->most_slopes[node] = MAX(scores->most_slopes[node], (size_t)(cell.end - cell.first));
  scores->n_entries += (size_t)(cell.end - cell.first);
}

NetworkScores *network_scores_new(const Network *network, const CellScores *by_node,
                                  size_t n_parameters, Arena *arena) {
  const Model *model = network->model;
  NetworkScores scores = {network,
                          n_parameters,
                          .lowest = ARENA_NEW(arena, int, model->n_nodes),
                          .highest = ARENA_NEW(arena, int, model->n_nodes),
                          .most_slopes = ARENA_NEW(arena, size_t, model->n_nodes),
                          .cells = ARENA_NEW(arena, CellScore, network->n_numbers),
                          .thresholds = ARENA_NEW(arena, double, network->n_numbers),
                          .least_threshold = NEGLIGIBLE};
  for (int i = 0; i < model->n_nodes; i++) {
    scores.lowest[i] = INT_MAX;
    scores.highest[i] = -1;
    const Placement *place = &network->placements[i];
    const CellScore *cell = by_node[i];
    if (place->used && cell && model->nodes[i].kind != NODE_GROUP)
      CELL_MAP_EACH(place->frame, offset, index_cell(&scores, i, place->first + offset, *cell++))
  }
  return arena_copy(arena, &scores, sizeof scores);
}

size_t slopes_bytes(const NetworkScores *scores) {
  return 2 * scores->n_entries * sizeof(Slope) + 3 * scores->n_parameters * sizeof(size_t);
}

Slopes *slopes_new(const NetworkScores *scores, Arena *arena) {
  size_t n_parameters = scores->n_parameters;
  Slopes slopes = {.touched = ARENA_NEW(arena, int, n_parameters),
                   .starts = ARENA_NEW(arena, size_t, n_parameters + 1),
                   .slopes = arena_take_bytes(arena, scores->n_entries * sizeof(Slope)),
                   .inputs =
                       ARENA_NEW(arena, InputTable, 2 * (size_t)scores->network->model->n_nodes),
                   .scores = scores,
                   .found = arena_take_bytes(arena, scores->n_entries * sizeof(Slope)),
                   .is_touched = ARENA_NEW(arena, uint64_t, n_parameters / WORD_BITS + 1),
                   .places = ARENA_NEW(arena, size_t, n_parameters)};
  return arena_copy(arena, &slopes, sizeof slopes);
}

static inline Slope *add_slopes(CellScore score, uint32_t cell, Slope *next) {
  for (const CellSlope *one = score.first; one < score.end; one++)
    *next++ = (Slope){cell, one->parameter, one->slope};
  return next;
}

static void list_inputs(Slopes *s, const Plan *plan, const Person *person) {
  const uint32_t *tables = plan->schedule.tables;
  s->n_inputs = 0;
  // Tables take their cells in the order in which they first occur.
  for (size_t i = 0; i < plan->n_factors + person->n_likelihoods; i++)
    if (tables[i] != NO_CELL && (s->n_inputs == 0 || tables[i] > s->inputs[s->n_inputs - 1].first))
      s->inputs[s->n_inputs++] = (InputTable){tables[i], .lowest = INT_MAX, .highest = -1};
  uint32_t end = (uint32_t)plan->schedule.input_cells;
  for (size_t i = s->n_inputs; i-- > 0; end = s->inputs[i].first)
    s->inputs[i].cells = end - s->inputs[i].first;
}

static InputTable *find_input(const Slopes *s, uint32_t first) {
  InputTable *table = s->inputs;
  for (size_t count = s->n_inputs; count > 1; count -= count / 2)
    table += table[count / 2].first <= first ? count / 2 : 0;
  return table;
}

// A factor without a variable has the same score whatever the truth, and so is left out.
static size_t find_slopes(Slopes *s, const Posterior *posterior) {
  const NetworkScores *scores = s->scores;
  const Plan *plan = posterior->plan;
  const double *cells = posterior->cells;
  Slope *next = s->found;
  for (size_t f = 0; f < plan->n_factors; f++) {
    const double *thresholds = scores->thresholds + posterior->bases[f];
    const CellScore *own = scores->cells + posterior->bases[f];
    uint32_t cell = plan->schedule.tables[f];
    if (cell == NO_CELL || scores->most_slopes[plan->factors[f].node] == 0)
      continue;
    FACTOR_EACH(&plan->factors[f], offset, {
      if (cells[cell] > thresholds[offset])
        next = add_slopes(own[offset], cell, next);
      cell++;
    })
    InputTable *table = find_input(s, plan->schedule.tables[f]);
    table->lowest = MIN(table->lowest, scores->lowest[plan->factors[f].node]);
    table->highest = MAX(table->highest, scores->highest[plan->factors[f].node]);
  }
  return (size_t)(next - s->found);
}

static void sort_slopes(Slopes *s, size_t count) {
  for (const Slope *slope = s->found; slope < s->found + count; slope++)
    if (s->places[slope->parameter]++ == 0)
      s->is_touched[slope->parameter / WORD_BITS] |= UINT64_C(1) << slope->parameter % WORD_BITS;
  s->n_touched = s->starts[0] = 0;
  for (size_t word = 0; word <= s->scores->n_parameters / WORD_BITS; word++)
    for (uint64_t *bits = &s->is_touched[word]; *bits; *bits &= *bits - 1) {
      int parameter = s->touched[s->n_touched] = (int)word * WORD_BITS + __builtin_ctzll(*bits);
      size_t start = s->starts[s->n_touched++];
      s->starts[s->n_touched] = start + s->places[parameter];
      s->places[parameter] = start;
    }
  for (const Slope *slope = s->found; slope < s->found + count; slope++)
    s->slopes[s->places[slope->parameter]++] = *slope;
  for (size_t i = 0; i < s->n_touched; i++)
    s->places[s->touched[i]] = 0;
}

void slopes_find(Slopes *s, const Posterior *posterior, const Person *person) {
  list_inputs(s, posterior->plan, person);
  sort_slopes(s, find_slopes(s, posterior));
}
