// Curves over a grid: each state's probability along a parent's, or the node's own density. There
// is a panel for each combination of the other parents' states.
#include "runtime/plots/chart_parts.h"

#include "base/number.h"

#include <math.h>

enum {
  AXIS_FONT = 10,
  AXIS_WIDTH = 34, // of the percentages
  HEADING_LINE = 15,
  TICK_ROOM = 33,
  MAX_COLUMNS = 4,
};

typedef struct {
  Chart *chart;
  const Excerpt *excerpt;
  bool is_density;

  const Node *axis; // the grid that runs across
  int n_points;
  double thetas[MAX_STATES]; // falling
  double tallest;            // the probability at a panel's top

  int n_curves;
  const char **names;
  Shade *shades;

  int headed[MAX_PARENTS], n_headed; // the parents that differ from panel to panel
  int n_panels, n_columns;
  double width, height; // of a panel
  Arena arena;
} Curves;

typedef struct {
  double x, y; // the corner of the area that is plotted in
  size_t number;
} Panel;

static void choose_axis(Curves *c) {
  const Excerpt *e = c->excerpt;
  c->axis = c->is_density ? e->node : e->node->parents[e->along];
  c->n_points = c->is_density ? e->node->n_states : e->points.count;
  for (int i = 0; i < c->n_points; i++)
    c->thetas[i] = c->axis->values[c->is_density ? i : e->points.states[i]];
  c->tallest = c->is_density ? 0 : 1;
  for (size_t i = 0; c->is_density && i < e->count * (size_t)c->n_points; i++)
    c->tallest = fmax(c->tallest, 1.05 * e->p[i]);
}

static const char *given_text(Curves *c, int parent, int state) {
  const Node *node = c->excerpt->node;
  return arena_printf(&c->arena, "%s: %s",
                      markup_isolated(&c->arena, node_parent_name(node, parent)),
                      chart_state(&c->arena, node->parents[parent], state));
}

// Of two states, the lower one's curve says nothing new.
static void choose_curves(Curves *c) {
  const Excerpt *e = c->excerpt;
  if (c->is_density)
    c->n_curves = e->along == NO_AXIS ? 1 : e->kept[e->along].count;
  else
    c->n_curves = e->node->n_states == 2 ? 1 : e->node->n_states;
  c->names = ARENA_NEW(&c->arena, const char *, c->n_curves);
  c->shades = ARENA_NEW(&c->arena, Shade, c->n_curves);
  for (int i = 0; i < c->n_curves; i++) {
    if (!c->is_density)
      c->names[i] = e->node->states[i];
    else
      c->names[i] = e->along == NO_AXIS ? e->node->name
                                        : given_text(c, e->along, e->kept[e->along].states[i]);
    // A line in the lightest shade of a bar would be too faint.
    c->shades[i] = colour_shade(colour_of_state(c->chart->colour, i, c->n_curves), 5 * i,
                                6 * MAX(c->n_curves - 1, 1) + 1);
  }
}

// Where it can, a column of panels keeps one state of the first parent that has several.
static int column_count(const Curves *c) {
  int first = c->n_headed ? c->excerpt->kept[c->headed[0]].count : 1;
  if (c->n_panels <= MAX_COLUMNS && c->n_headed < 2)
    return c->n_panels;
  if (first == 2 && c->n_panels > 6)
    return MAX_COLUMNS;
  if (first <= MAX_COLUMNS)
    return first;
  return c->n_panels > 6 && c->n_panels != 9 ? MAX_COLUMNS : 3;
}

static double column_left(const Curves *c, int column) {
  return c->chart->left + (c->is_density ? 0 : AXIS_WIDTH) + column * (c->width + PANEL_GAP);
}

// A panel is wide enough for its heading to differ from the others'.
static void widen_for_headings(Curves *c, int parent) {
  const KeptStates *kept = &c->excerpt->kept[parent];
  const char **texts = ARENA_NEW(&c->arena, const char *, kept->count);
  for (int i = 0; i < kept->count; i++)
    texts[i] = given_text(c, parent, kept->states[i]);
  c->width = markup_telling_room(texts, kept->count, FONT * MARKUP_BOLD, c->width);
}

static void lay_out(Curves *c) {
  static const double widths[MAX_COLUMNS + 1] = {0, 410, 280, 230, 200};
  const Excerpt *e = c->excerpt;
  for (int k = 0; k < e->node->n_parents; k++)
    if (k != e->along && e->kept[k].count > 1)
      c->headed[c->n_headed++] = k;
  c->n_panels = (int)excerpt_combinations(e, e->along);
  c->n_columns = column_count(c);
  c->width = widths[c->n_columns];
  c->height = round(c->width * (c->is_density ? 0.42 : 0.54));
  for (int i = 0; i < c->n_headed; i++)
    widen_for_headings(c, c->headed[i]);
  c->chart->right = column_left(c, c->n_columns) - PANEL_GAP + 1;
}

static double x_of(const Curves *c, Panel panel, double theta) {
  double lowest = c->thetas[c->n_points - 1];
  return panel.x + c->width * (theta - lowest) / (c->thetas[0] - lowest);
}

static double y_of(const Curves *c, Panel panel, double p) {
  return panel.y + c->height * (1 - p / c->tallest);
}

// The least of 1, 2 or 5 times a power of ten that leaves the labels room.
static double tick_step(const Curves *c) {
  // The labels at the ends lean inwards, so they need half as much again.
  double widest = markup_width(number_text(-c->axis->span, 4).text, AXIS_FONT);
  double room = fmax(TICK_ROOM, 1.5 * widest + AXIS_FONT);
  double least = (c->thetas[0] - c->thetas[c->n_points - 1]) * room / c->width;
  double power = pow(10, floor(log10(least)));
  static const double multiples[] = {1, 2, 5};
  for (size_t i = 0; i < G_N_ELEMENTS(multiples); i++)
    if (multiples[i] * power >= least)
      return multiples[i] * power;
  return 10 * power;
}

static void draw_ticks(const Curves *c, Panel panel) {
  double step = tick_step(c), bottom = panel.y + c->height;
  double first = ceil(c->thetas[c->n_points - 1] / step - 1e-9);
  for (int i = 0; i * TICK_ROOM <= 2 * c->width && first + i <= c->thetas[0] / step + 1e-9; i++) {
    double theta = (first + i) * step, x = x_of(c, panel, theta);
    const char *anchor = x < panel.x + 4 ? "start" : "middle";
    markup(c->chart->out,
           "<path d=\"M%f %fv4\" stroke=\"currentColor\"/>"
           "<text x=\"%f\" y=\"%f\" text-anchor=\"%m\">%g</text>",
           x, bottom, x, bottom + 15, x > panel.x + c->width - 4 ? "end" : anchor, theta);
  }
}

static void draw_axes(const Curves *c, Panel panel) {
  GString *out = c->chart->out;
  markup(out, "<g font-size=\"%d\" opacity=\".7\">", AXIS_FONT);
  for (int quarter = 0; quarter <= (c->is_density ? 0 : 4); quarter++) {
    double y = y_of(c, panel, quarter / 4.0);
    markup(out, "<path d=\"M%f %fh%f\" stroke=\"currentColor\"%m/>", panel.x, y, c->width,
           quarter ? " opacity=\".2\"" : "");
    if (!c->is_density && panel.number % (size_t)c->n_columns == 0)
      markup(out, "<text x=\"%f\" y=\"%f\" text-anchor=\"end\">%d%%</text>", panel.x - 5, y + 3.5,
             25 * quarter);
  }
  draw_ticks(c, panel);
  markup(out, "</g>\n");
}

// Point i has the probability p[i * stride].
static void draw_curve(const Curves *c, Panel panel, int curve, const double *p, size_t stride) {
  GString *out = c->chart->out;
  int count = MIN(c->n_points, MAX_CURVE_POINTS);
  markup(out, "<polyline stroke=\"%m\" points=\"", c->shades[curve].fill);
  for (int n = 0; n < count; n++) {
    int i = n * (c->n_points - 1) / (count - 1);
    markup(out, "%m%f,%f", n ? " " : "", x_of(c, panel, c->thetas[i]),
           y_of(c, panel, p[(size_t)i * stride]));
  }
  markup(out, "\"><title>%s</title></polyline>\n", c->names[curve]);
}

// The darkest is drawn last, and so lies on top.
static void draw_curves(const Curves *c, Panel panel) {
  const Excerpt *e = c->excerpt;
  g_autofree double *p =
      c->is_density ? NULL : excerpt_curves(e, excerpt_row(e, e->along, 0, panel.number));
  markup(c->chart->out,
         "<g class=\"curves\" fill=\"none\" stroke-width=\"2.4\" stroke-linejoin=\"round\">\n");
  for (int curve = c->n_curves - 1; curve >= 0; curve--)
    if (p)
      draw_curve(c, panel, curve, p + (size_t)curve * (size_t)c->n_points, 1);
    else
      draw_curve(c, panel, curve, e->p + excerpt_row(e, e->along, curve, panel.number), e->count);
  markup(c->chart->out, "</g>");
}

static bool shows_moments(const Curves *c) {
  return c->is_density && c->n_curves == 1;
}

static double heading_height(const Curves *c) {
  return (c->n_headed + (shows_moments(c) ? 1 : 0)) * HEADING_LINE + 6;
}

static void draw_heading(Curves *c, Panel panel) {
  size_t row = excerpt_row(c->excerpt, c->excerpt->along, 0, panel.number);
  double y = panel.y - heading_height(c) + FONT;
  for (int i = 0; i < c->n_headed; i++, y += HEADING_LINE)
    markup_text(c->chart->out, panel.x, y, " font-weight=\"bold\"",
                given_text(c, c->headed[i], excerpt_state(c->excerpt, row, c->headed[i])),
                FONT * MARKUP_BOLD, c->width);
  if (!shows_moments(c))
    return;
  RowMoments moments = excerpt_moments(c->excerpt, row);
  markup(c->chart->out, "<text x=\"%f\" y=\"%f\" opacity=\".75\">Mean %t, SD %t</text>", panel.x, y,
         moments.mean, moments.sd);
}

static void draw_panels(Curves *c) {
  Chart *chart = c->chart;
  for (int first = 0; first < c->n_panels; first += c->n_columns) {
    chart->y += heading_height(c) + (first ? 10 : 0);
    for (int n = first; n < MIN(first + c->n_columns, c->n_panels); n++) {
      Panel panel = {column_left(c, n - first), chart->y, (size_t)n};
      draw_heading(c, panel);
      draw_axes(c, panel);
      draw_curves(c, panel);
    }
    chart->y += c->height + LINE;
  }
  const Excerpt *e = c->excerpt;
  double left = column_left(c, 0);
  markup_text(chart->out, (left + chart->right) / 2, chart->y + FONT + 2,
              " font-weight=\"bold\" text-anchor=\"middle\"",
              c->is_density ? c->axis->short_name : node_parent_name(e->node, e->along),
              FONT * MARKUP_BOLD, chart->right - left);
  chart->y += LINE + 2;
}

void chart_draw_curves(Chart *chart) {
  Curves c = {chart, chart->excerpt, .is_density = chart->excerpt->node->span > 0};
  choose_axis(&c);
  choose_curves(&c);
  lay_out(&c);
  chart_draw_top(chart);
  if (!shows_moments(&c))
    chart_draw_legend(chart, c.names, c.shades, c.n_curves);
  draw_panels(&c);
  arena_free(&c.arena);
}
