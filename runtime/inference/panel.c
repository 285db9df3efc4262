#include "runtime/inference/panel.h"

#include "base/vmath.h"

#include <math.h>

enum { PANEL_ROWS = 64, TILE_ROWS = 2, WIDTH = DIRECTIONS / LANES };

// Each row is the score in one state, less its mean, times the root of its share of the weight.
struct Panel {
  const NetworkScores *scores;
  size_t width; // the parameters, padded with zeros to whole passes
  size_t count;
  double *rows, *mean;
};

static size_t panel_width(const NetworkScores *scores) {
  return (scores->n_parameters + DIRECTIONS - 1) / DIRECTIONS * DIRECTIONS;
}

size_t panel_bytes(const NetworkScores *scores) {
  return (PANEL_ROWS + 1) * panel_width(scores) * sizeof(double);
}

Panel *panel_new(const NetworkScores *scores, Arena *arena) {
  size_t width = panel_width(scores);
  Panel panel = {scores, width, 0, lanes_new(arena, PANEL_ROWS * width), lanes_new(arena, width)};
  return arena_copy(arena, &panel, sizeof panel);
}

bool panel_suits(const Panel *panel, const Plan *plan) {
  size_t touched = 0;
  for (size_t f = 0; plan->n_variables == 1 && f < plan->n_factors; f++)
    touched += panel->scores->most_slopes[plan->factors[f].node];
  return 2 * touched >= panel->scores->n_parameters;
}

VECTORIZED static void add_products(const Panel *panel, size_t column, double *matrix) {
  size_t size = panel->scores->n_parameters, width = panel->width;
  size_t columns = MIN(DIRECTIONS, size - column);
  const double *end = panel->rows + panel->count * width;
  for (size_t first = 0; first < column + columns; first += TILE_ROWS) {
    Lanes sums[TILE_ROWS][WIDTH] = {0};
    for (const double *row = panel->rows; row < end; row += width)
      for (size_t k = 0; k < WIDTH; k++)
        for (size_t i = 0; i < TILE_ROWS; i++)
          sums[i][k] += row[first + i] * ((const Lanes *)(row + column))[k];
    double tile[TILE_ROWS][DIRECTIONS];
    for (size_t i = 0; i < TILE_ROWS; i++)
      for (size_t k = 0; k < WIDTH; k++) {
        Lanes sum = sums[i][k];
        memcpy(&tile[i][k * LANES], &sum, sizeof sum);
      }
    for (size_t i = 0; i < TILE_ROWS && first + i < size; i++)
      for (size_t j = 0; j < columns; j++)
        matrix[(first + i) * size + column + j] += tile[i][j];
  }
}

void panel_flush(Panel *panel, Stripe stripe, double *matrix) {
  for (size_t column = stripe.index * DIRECTIONS; panel->count > 0 && column < panel->width;
       column += stripe.count * DIRECTIONS)
    add_products(panel, column, matrix);
  panel->count = 0;
}

// Fills a row for each of `count` states with the score in it.
static void find_scores(const Panel *panel, const Posterior *posterior, const int *states,
                        size_t count, double *rows) {
  const Plan *plan = posterior->plan;
  memset(rows, 0, count * panel->width * sizeof *rows);
  for (size_t f = 0; f < plan->n_factors; f++) {
    const Factor *factor = &plan->factors[f];
    const CellScore *own = panel->scores->cells + posterior->bases[f];
    if (plan->schedule.tables[f] == NO_CELL || panel->scores->most_slopes[factor->node] == 0)
      continue;
    double *row = rows;
    for (size_t i = 0; i < count; i++, row += panel->width) {
      size_t state = (size_t)states[i];
      CellScore cell = own[factor->map.offsets ? cell_map_offset(factor->map, state) : state];
      for (const CellSlope *one = cell.first; one < cell.end; one++)
        row[one->parameter] += one->slope;
    }
  }
}

VECTORIZED static void centre_row(const Panel *panel, double *restrict row, double share) {
  const double *restrict mean = panel->mean;
  double root = sqrt(share);
  for (size_t j = 0, end = panel->width; j < end; j++)
    row[j] = root * (row[j] - mean[j]);
}

void panel_add(Panel *panel, const Posterior *posterior, double weight, Stripe stripe,
               double *matrix) {
  const Schedule *schedule = &posterior->plan->schedule;
  const Message *sum = &schedule->messages[schedule->n_messages - 1];
  const double *chances = posterior->cells + sum->large;
  int states[MAX_STATES];
  size_t count = 0;
  for (int s = 0; s < (int)sum->run; s++)
    if (chances[s] > panel->scores->least_threshold)
      states[count++] = s;
  if (panel->count + count > PANEL_ROWS)
    panel_flush(panel, stripe, matrix);

  // Where the states are more than the rows, their scores are found twice.
  double *rows = panel->rows + panel->count * panel->width;
  memset(panel->mean, 0, panel->width * sizeof *panel->mean);
  for (size_t i = 0; i < count; i++) {
    if (i % PANEL_ROWS == 0)
      find_scores(panel, posterior, states + i, MIN(PANEL_ROWS, count - i), rows);
    vmath_add_multiple(panel->mean, rows + i % PANEL_ROWS * panel->width, panel->width,
                       chances[states[i]]);
  }
  for (size_t i = 0; i < count; i++) {
    if (count > PANEL_ROWS && i % PANEL_ROWS == 0) {
      panel_flush(panel, stripe, matrix);
      find_scores(panel, posterior, states + i, MIN(PANEL_ROWS, count - i), rows);
    }
    centre_row(panel, panel->rows + panel->count++ * panel->width, weight * chances[states[i]]);
  }
}
