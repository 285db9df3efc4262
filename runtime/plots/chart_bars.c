// Each row of the table is a bar. The parents' states are nested labels to the left of the bars,
// the last parent outermost. A group, or in a tall table any one parent, runs across instead, as
// panels.
#include "runtime/plots/chart_parts.h"

#include <math.h>

enum {
  VALUE_FONT = 11,
  GROUP_GAP = 6,
  WIDEST_LABEL = 220,  // a state's
  WIDEST_HEADING = 96, // a parent's name, if it is to stand right above its states
  TALL_ROWS = 36,
  MAX_PANELS = 5,
};

typedef struct {
  int parent;
  size_t run; // the lines that one of its labels spans
  double x, width;
} LabelColumn;

typedef struct {
  Chart *chart;
  GString *out;
  const Excerpt *excerpt;
  const Node *node;
  Shade *shades;

  LabelColumn columns[MAX_PARENTS]; // outermost first
  int n_columns;
  bool stairs; // the columns' headings are too wide to share a line
  int across, n_panels;
  size_t n_lines; // of bars
  double bars_left, bar_width, bar_height;
} Bars;

static int kept_count(const Bars *c, int parent) {
  return c->excerpt->kept[parent].count;
}

static const char *kept_state(const Bars *c, int parent, int place) {
  return c->node->parents[parent]->states[c->excerpt->kept[parent].states[place]];
}

static double states_room(const Bars *c, int parent, double room) {
  const Node *node = c->node->parents[parent];
  return markup_telling_room(node->states, node->n_states, FONT, room);
}

static int parent_across(const Bars *c) {
  size_t rows = c->excerpt->count;
  for (int k = c->node->n_parents - 1; k >= 0; k--) {
    bool compares = c->node->parents[k]->kind == NODE_GROUP && rows > (size_t)kept_count(c, k);
    if ((compares || rows > TALL_ROWS) && kept_count(c, k) > 1 && kept_count(c, k) <= MAX_PANELS)
      return k;
  }
  return NO_AXIS;
}

static void choose_columns(Bars *c) {
  c->across = parent_across(c);
  c->n_panels = c->across == NO_AXIS ? 1 : kept_count(c, c->across);
  size_t run = c->n_lines = c->excerpt->count / (size_t)c->n_panels;
  for (int k = c->node->n_parents - 1; k >= 0; k--) {
    if (k == c->across || kept_count(c, k) == 1)
      continue;
    LabelColumn *column = &c->columns[c->n_columns++];
    *column = (LabelColumn){.parent = k, .run = run /= (size_t)kept_count(c, k)};
    for (int place = 0; place < kept_count(c, k); place++)
      column->width = fmax(column->width, markup_width(kept_state(c, k, place), FONT));
    column->width = fmin(column->width, states_room(c, k, WIDEST_LABEL));
    c->stairs |= markup_width(node_parent_name(c->node, k), FONT * MARKUP_BOLD) >
                 fmax(column->width, WIDEST_HEADING);
  }
}

static void lay_out(Bars *c) {
  choose_columns(c);
  double x = c->chart->left;
  for (LabelColumn *column = c->columns; column < c->columns + c->n_columns; column++) {
    if (!c->stairs)
      column->width = fmax(column->width, markup_width(node_parent_name(c->node, column->parent),
                                                       FONT * MARKUP_BOLD));
    column->x = x;
    x += ceil(column->width) + PADDING;
  }
  c->bars_left = x;
  if (c->n_panels > 1)
    c->bar_width = states_room(c, c->across, c->n_panels == 2 ? 300 : 240);
  else
    c->bar_width = c->n_columns ? 380 : 440;
  c->bar_height = c->n_lines <= 12 ? 20 : 16;
  if (c->n_lines == 1)
    c->bar_height = 30;
  c->chart->right = x + c->n_panels * (c->bar_width + PANEL_GAP) - PANEL_GAP;
}

static double panel_left(const Bars *c, int panel) {
  return c->bars_left + panel * (c->bar_width + PANEL_GAP);
}

// From the first line's top. Each group that ends above a line adds a gap.
static double line_top(const Bars *c, size_t line) {
  double top = (double)line * (c->bar_height + 2);
  for (int i = 0; i < c->n_columns - 1; i++) {
    size_t groups = line / c->columns[i].run;
    top += (double)groups * GROUP_GAP;
  }
  return top;
}

// The panels' parent is named once, above the states that head its panels.
static void draw_panel_headings(Bars *c, double bottom) {
  markup_text(c->out, c->bars_left, bottom - LINE - 6, " font-weight=\"bold\"",
              node_parent_name(c->node, c->across), FONT * MARKUP_BOLD,
              c->chart->right - c->bars_left);
  for (int panel = 0; panel < c->n_panels; panel++)
    markup_text(c->out, panel_left(c, panel), bottom - 6, "", kept_state(c, c->across, panel), FONT,
                c->bar_width);
}

// On stairs, each heading has a line to itself and a stroke down to its column.
static void draw_headings(Bars *c) {
  int below = c->across == NO_AXIS ? 0 : 2;
  int lines = c->stairs ? c->n_columns + below : MAX(below, c->n_columns > 0);
  double bottom = c->chart->y + lines * LINE;
  for (int i = 0; i < c->n_columns; i++) {
    const LabelColumn *column = &c->columns[i];
    double baseline = (c->stairs ? c->chart->y + (i + 1) * LINE : bottom) - 6;
    markup_text(c->out, column->x, baseline, " font-weight=\"bold\"",
                node_parent_name(c->node, column->parent), FONT * MARKUP_BOLD,
                c->chart->right - column->x);
    if (bottom - baseline > LINE)
      markup(c->out, "<path d=\"M%f %fV%f\" stroke=\"currentColor\" opacity=\".35\"/>",
             column->x + 4.5, baseline + 5, bottom - 1);
  }
  if (c->across != NO_AXIS)
    draw_panel_headings(c, bottom);
  c->chart->y = bottom + 2;
}

// A rule above each group's label shows how far the group reaches.
static void draw_labels(Bars *c, const LabelColumn *column, bool innermost) {
  int count = kept_count(c, column->parent);
  for (size_t line = 0, n = 0; line < c->n_lines; line += column->run, n++) {
    double top = c->chart->y + line_top(c, line);
    markup_text(c->out, column->x, top + c->bar_height / 2 + 4, "",
                kept_state(c, column->parent, (int)(n % (size_t)count)), FONT, column->width);
    if (!innermost && n % (size_t)count)
      markup(c->out, "<path d=\"M%f %fH%f\" stroke=\"currentColor\" opacity=\".2\"/>", column->x,
             top - (line_top(c, line) - line_top(c, line - 1) - c->bar_height) / 2,
             c->bars_left - 6);
  }
  markup(c->out, "\n");
}

// A segment with no room for a percent sign goes without one, and a narrower one without a value.
static void draw_value(Bars *c, double middle, double top, double p, const char *ink) {
  int percent = (int)lround(100 * p);
  double width = p * c->bar_width, needed = percent < 10 ? 9 : 15;
  if (width >= needed)
    markup(c->out, "<text x=\"%f\" y=\"%f\" fill=\"%m\">%m%d%m</text>", middle,
           top + c->bar_height / 2 + 4, ink, percent == 100 && p < 1 ? "&gt;" : "",
           p < 1 ? MIN(percent, 99) : 100, width >= needed + 11 ? "%" : "");
}

static void draw_bar(Bars *c, size_t row, double left, double top) {
  const Excerpt *e = c->excerpt;
  markup(c->out, "<g><title>");
  for (int s = 0; s < c->node->n_states; s++)
    markup(c->out, "%m%s %p", s ? ", " : "", c->node->states[s], e->p[(size_t)s * e->count + row]);
  markup(c->out, "</title>");
  double sum = 0;
  for (int s = 0; s < c->node->n_states; s++) {
    double p = e->p[(size_t)s * e->count + row];
    // Both ends are rounded alike, so that neighbours meet exactly.
    double from = round(10 * sum * c->bar_width) / 10,
           to = round(10 * (sum + p) * c->bar_width) / 10;
    sum += p;
    if (to == from)
      continue;
    markup(c->out, "<rect x=\"%f\" y=\"%f\" width=\"%f\" height=\"%f\" fill=\"%m\"/>", left + from,
           top, to - from, c->bar_height, c->shades[s].fill);
    draw_value(c, left + (from + to) / 2, top, p, c->shades[s].ink);
  }
  markup(c->out, "</g>\n");
}

static void draw_axis(Bars *c, double left) {
  static const double inwards[] = {0.5, 0, 0, 0, -0.5};
  static const char *const anchors[] = {" text-anchor=\"start\"", "", "", "",
                                        " text-anchor=\"end\""};
  for (int quarter = 0; quarter <= 4; quarter++) {
    double x = left + c->bar_width * quarter / 4 + inwards[quarter];
    markup(c->out,
           "<path d=\"M%f %fv4\" stroke=\"currentColor\"/><text x=\"%f\" y=\"%f\"%m>%d%%</text>", x,
           c->chart->y + 2, x, c->chart->y + 17, anchors[quarter], 25 * quarter);
  }
}

static void draw_bars(Bars *c) {
  for (int i = 0; i < c->n_columns; i++)
    draw_labels(c, &c->columns[i], i == c->n_columns - 1);
  markup(c->out, "<g class=\"bars\" font-size=\"%d\" text-anchor=\"middle\">\n", VALUE_FONT);
  for (int panel = 0; panel < c->n_panels; panel++)
    for (size_t line = 0; line < c->n_lines; line++)
      draw_bar(c, excerpt_row(c->excerpt, c->across, panel, line), panel_left(c, panel),
               c->chart->y + line_top(c, line));
  c->chart->y += line_top(c, c->n_lines - 1) + c->bar_height;
  markup(c->out, "</g><g font-size=\"10\" text-anchor=\"middle\" opacity=\".7\">");
  for (int panel = 0; panel < c->n_panels; panel++)
    draw_axis(c, panel_left(c, panel));
  markup(c->out, "</g>");
  c->chart->y += LINE + 2;
}

void chart_draw_bars(Chart *chart) {
  const Node *node = chart->excerpt->node;
  g_autofree Shade *shades = g_new(Shade, (size_t)node->n_states);
  for (int s = 0; s < node->n_states; s++)
    shades[s] = colour_shade(colour_of_state(chart->colour, s, node->n_states), s, node->n_states);
  Bars c = {chart, chart->out, chart->excerpt, node, .shades = shades};
  lay_out(&c);
  chart_draw_top(chart);
  chart_draw_legend(chart, node->states, shades, node->n_states);
  draw_headings(&c);
  draw_bars(&c);
}
