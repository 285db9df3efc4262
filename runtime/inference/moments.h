// How a node's score goes with something else, over weighted cases.
#pragma once

#include "runtime/model/model.h"

#include <math.h>

// A state's rank as a share of the highest, from 0 to 1.
static inline double state_score(const Node *node, int state) {
  return (double)(node->n_states - 1 - state) / (node->n_states - 1);
}

// Sums over the cases.
typedef struct {
  double n, x, y, xx, xy, yy;
} Moments;

static inline void moments_add(Moments *m, double n, double x, double y) {
  *m = (Moments){m->n + n,          m->x + n * x,      m->y + n * y,
                 m->xx + n * x * x, m->xy + n * y * x, m->yy + n * y * y};
}

// NAN where one of them does not vary.
static inline double moments_correlation(Moments m) {
  double xs = m.xx - m.x / m.n * m.x, ys = m.yy - m.y / m.n * m.y;
  return MIN(xs, ys) < 1e-9 * m.n ? NAN : (m.xy - m.y / m.n * m.x) / sqrt(ys) / sqrt(xs);
}
