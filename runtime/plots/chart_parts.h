// What the kinds of chart share.
#pragma once

#include "runtime/plots/chart.h"
#include "runtime/plots/markup.h"

enum { FONT = 12, LINE = 18, PADDING = 14, PANEL_GAP = 22 };

typedef struct {
  GString *out;
  const Excerpt *excerpt;
  Colour colour;
  bool alone;
  double left, right; // each kind sets the latter before it draws
  double y;           // how far down the drawing has come
} Chart;

// chart_parts.c

// "Probability of each state" or "Density".
const char *chart_subject(const Node *node);

// On as many lines as it takes.
void chart_draw_title(Chart *c, const char *title);

// The title of a chart that stands alone, and what the excerpt leaves out.
void chart_draw_top(Chart *c);

void chart_draw_legend(Chart *c, const char *const *names, const Shade *shades, int count);

// A state as a reader knows it: a grid's by its value.
const char *chart_state(Arena *arena, const Node *node, int state);

// chart_bars.c
void chart_draw_bars(Chart *chart);

// chart_curves.c
void chart_draw_curves(Chart *chart);

// chart_shares.c
void chart_draw_shares(Chart *c);
