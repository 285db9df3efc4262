// The rows of a table that a reader is shown, with their numbers.
#pragma once

#include "runtime/tables/slice.h"

// The most that a chart or a page's table holds: six parents of three states, or ten of two.
enum { MAX_SHOWN_ROWS = 1024, MAX_SHOWN_CELLS = 8192 };
enum { MAX_CURVE_PANELS = 36, MAX_CURVE_POINTS = 201, NO_AXIS = -1 };

// Some of one parent's states.
typedef struct {
  int count;
  int *states;
  size_t stride; // rows of the excerpt from one of them to the next
  bool sampled;  // they stand for all: a grid's by their values, a group's from highest to lowest
  bool held;     // to one state, to make the excerpt fit
} KeptStates;

// The first parent varies fastest among its kept states.
typedef struct {
  const Node *node;
  int n_held;
  size_t count, n_wanted; // the second is how many rows the slice has
  size_t *rows;           // their numbers in the frame
  double *p;              // state s in the i-th row is p[s * count + i]
  KeptStates kept[MAX_PARENTS];

  // The parent that varies within a panel of curves, or NO_AXIS. Of a node with a grid, it gives a
  // curve for each kept state. Of any other, it has a grid and is drawn at all of `points`.
  int along;
  KeptStates points;
  Arena arena;
} Excerpt;

// NULL stands for all rows. Grids and large groups that the slice leaves whole are sampled, and
// then the last parents are held until it fits.
Excerpt excerpt_of(const Node *node, const Slice *slice);
void excerpt_clear(Excerpt *excerpt);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Excerpt, excerpt_clear)

static inline bool excerpt_has_curves(const Excerpt *excerpt) {
  return excerpt->node->span > 0 || excerpt->along != NO_AXIS;
}

// The state of a parent in the i-th row.
static inline int excerpt_state(const Excerpt *excerpt, size_t i, int parent) {
  size_t place = i / excerpt->kept[parent].stride % (size_t)excerpt->kept[parent].count;
  return excerpt->kept[parent].states[place];
}

// The row with a parent's kept state number `place`, and combination number `rest` of the others'.
// The parent may be NO_AXIS.
size_t excerpt_row(const Excerpt *excerpt, int parent, int place, size_t rest);

// How many such combinations there are.
size_t excerpt_combinations(const Excerpt *excerpt, int parent);

// The probabilities at `points`, where the other parents are as in the i-th row; laid out as `p`.
// The caller frees them.
double *excerpt_curves(const Excerpt *excerpt, size_t i);

// Of a node with a grid, in the i-th row.
typedef struct {
  double mean, sd;
} RowMoments;

RowMoments excerpt_moments(const Excerpt *excerpt, size_t i);

// By keys[state], largest first. Equal ones keep their order.
void sort_states(int *states, int count, const double *keys);

// Appends the rows as an HTML table. `on_paper`, it becomes several if the states are too many for
// a sheet's width; else it has each step's Z too.
void excerpt_append_table(GString *out, const Excerpt *excerpt, bool on_paper);
