#include "runtime/plots/quality_charts.h"

#include "runtime/plots/markup.h"

#include <math.h>

enum { SMALL = 10 }; // the size of labels

#define LABEL " class=\"tick\" text-anchor="

// The rectangle that holds the data.
typedef struct {
  double left, top, width, height;
} PlotArea;

static double area_y(PlotArea area, double share) {
  return area.top + (1 - share) * area.height;
}

static void draw_level(GString *out, PlotArea area, double share, const char *label) {
  double y = area_y(area, share);
  markup(out, "<path class=\"rule\" d=\"M%f %fh%f\"/>", area.left, y, area.width);
  markup_text(out, area.left - 5, y + 3.5, LABEL "\"end\"", label, SMALL, area.left);
}

// Curves

static const PlotArea CURVE = {34, 20, 216, 110};

static double point_x(const ItemFit *item, int point) {
  return CURVE.left + (point + 0.5) / item->n_points * CURVE.width;
}

// A state's first letter; or where two share one, its rank from the lowest.
static void append_initial(GString *out, const Node *parent, int state) {
  gunichar initial = g_utf8_get_char(parent->states[state]);
  bool is_clear = initial != 0;
  for (int s = 1; s < parent->n_states; s++)
    for (int other = 0; other < s; other++)
      is_clear &= g_utf8_get_char(parent->states[s]) != g_utf8_get_char(parent->states[other]);
  if (is_clear)
    g_string_append_unichar(out, initial);
  else
    g_string_append_printf(out, "%d", parent->n_states - 1 - state);
}

// With `briefly`, each of several parents' states is cut to its initial.
static char *name_point(const Node *node, const CurvePoint *point, bool briefly) {
  GString *name = g_string_new(NULL);
  if (!point->states)
    markup(name, briefly ? "%g" : "θ near %g", point->theta);
  int count = 0;
  for (int k = 0; point->states && k < node->n_parents; k++)
    count += point->states[k] >= 0;
  for (int k = 0; point->states && k < node->n_parents; k++) {
    if (point->states[k] < 0)
      continue;
    const char *state = node->parents[k]->states[point->states[k]];
    if (!briefly)
      g_string_append_printf(name, "%s%s %s", name->len ? ", " : "", node->parents[k]->name, state);
    else if (count > 1)
      append_initial(name, node->parents[k], point->states[k]);
    else
      g_string_append(name, state);
  }
  return g_string_free(g_string_append(name, name->len ? "" : "everyone"), FALSE);
}

static void draw_point(GString *out, const ItemFit *item, int index, int state) {
  const CurvePoint *point = &item->curve[index];
  g_autofree char *name = name_point(item->node, point, false);
  double x = point_x(item, index), expected = point->expected[state];
  bool is_off = expected < point->low[state] || expected > point->high[state];
  markup(out,
         "<g class=\"seen%m\"><title>%s: %p observed, %p expected, of %f people</title>"
         "<path d=\"M%f %fV%f\"/><circle cx=\"%f\" cy=\"%f\" r=\"%f\"/></g>",
         is_off && (item->flagged || item->reversed) ? " off" : "", name, point->observed[state],
         expected, point->n, x, area_y(CURVE, point->low[state]), area_y(CURVE, point->high[state]),
         x, area_y(CURVE, point->observed[state]), item->n_points > 12 ? 2.2 : 3.2);
}

// Points that are too close to be named, or to be told apart by their names, have only their ends.
static void label_points(GString *out, const ItemFit *item) {
  const Node *node = item->node;
  double y = CURVE.top + CURVE.height + 14, room = CURVE.width / item->n_points;
  g_auto(GStrv) names = g_new0(char *, item->n_points + 1);
  for (int k = 0; k < item->n_points && room >= 20; k++)
    names[k] = name_point(node, &item->curve[k], true);
  bool named = room >= 20 &&
               markup_telling_room((const char *const *)names, item->n_points, SMALL, room) == room;
  for (int k = 0; k < item->n_points && named; k++)
    markup_text(out, point_x(item, k), y, LABEL "\"middle\"", names[k], SMALL, room);
  if (!named)
    markup(out,
           "<text x=\"%f\" y=\"%f\"" LABEL "\"start\">lowest</text>"
           "<text x=\"%f\" y=\"%f\"" LABEL "\"end\">highest</text>",
           CURVE.left, y, CURVE.left + CURVE.width, y);
  g_autoptr(GString) parents = g_string_new(NULL);
  for (int k = 0; k < node->n_parents; k++)
    if (node->parents[k]->kind != NODE_GROUP)
      g_string_append_printf(parents, "%s%s", parents->len ? ", " : "", node_parent_name(node, k));
  markup_text(out, CURVE.left + CURVE.width / 2, y + 14, LABEL "\"middle\"", parents->str, SMALL,
              CURVE.width);
}

void curve_chart_append(GString *out, const ItemFit *item, int state) {
  const char *const *states = item->node->states;
  double room = markup_telling_room(states, item->node->n_states, 12, CURVE.width);
  double width = fmax(CURVE.width, fmin(markup_width(states[state], 12), room));
  markup_open_svg(out, "quality", CURVE.left + width + 4, CURVE.top + CURVE.height + 33, false);
  markup_text(out, CURVE.left, 11, "", states[state], 12, room);
  draw_level(out, CURVE, 0, "0");
  draw_level(out, CURVE, 0.5, "50%");
  draw_level(out, CURVE, 1, "100%");
  markup(out, "<path class=\"due\" d=\"");
  for (int k = 0; k < item->n_points; k++)
    markup(out, "%m%f %f", k ? "L" : "M", point_x(item, k) - (item->n_points == 1 ? 20 : 0),
           area_y(CURVE, item->curve[k].expected[state]));
  markup(out, "%m\"/>", item->n_points == 1 ? "h40" : "");
  for (int k = 0; k < item->n_points; k++)
    draw_point(out, item, k, state);
  label_points(out, item);
  markup(out, "</svg>");
}

// Precision

static const PlotArea PRECISION = {34, 20, 270, 130};
static const double FEWEST_SHOWN = 0.0005; // of the people, at either end

// The grid's states from `first` to `last` lie across the chart, the highest on the right.
typedef struct {
  const SkillQuality *skill;
  int first, last;
  double step, most_sd, most_share;
} PrecisionScale;

static PrecisionScale scale_precision(const SkillQuality *skill) {
  PrecisionScale scale = {skill, .last = skill->node->n_states - 1};
  while (scale.first < scale.last && skill->precision[scale.first].share < FEWEST_SHOWN)
    scale.first++;
  while (scale.first < scale.last && skill->precision[scale.last].share < FEWEST_SHOWN)
    scale.last--;
  for (int s = scale.first; s <= scale.last; s++) {
    scale.most_sd = fmax(scale.most_sd, skill->precision[s].sd);
    scale.most_share = fmax(scale.most_share, skill->precision[s].share);
  }
  scale.most_sd = (floor(scale.most_sd * 5) + 1) / 5;
  scale.step = PRECISION.width / (scale.last - scale.first + 1);
  return scale;
}

static double precision_x(const PrecisionScale *scale, double state) {
  return PRECISION.left + (scale->last - state + 0.5) * scale->step;
}

static void label_precision(GString *out, const PrecisionScale *scale) {
  const Node *node = scale->skill->node;
  double spacing = 2 * node->span / (node->n_states - 1), y = PRECISION.top + PRECISION.height + 14;
  double low = node->values[scale->last] - spacing / 2,
         high = node->values[scale->first] + spacing / 2;
  double tick = exp2(ceil(log2((high - low) / 8)));
  for (int k = (int)ceil(low / tick); k * tick <= high; k++)
    markup(out, "<text x=\"%f\" y=\"%f\"" LABEL "\"middle\">%g</text>",
           precision_x(scale, (node->span - k * tick) / spacing), y, k * tick);
  markup(out,
         "<text x=\"%f\" y=\"%f\"" LABEL "\"middle\">score (EAP); the bars are the people</text>",
         PRECISION.left + PRECISION.width / 2, y + 14);
  for (int k = 0; k <= 2; k++) {
    g_autoptr(GString) label = g_string_new(NULL);
    markup(label, "%g", scale->most_sd * k / 2);
    draw_level(out, PRECISION, k / 2.0, label->str);
  }
}

void precision_chart_append(GString *out, const SkillQuality *skill) {
  PrecisionScale scale = scale_precision(skill);
  markup_open_svg(out, "quality", PRECISION.left + PRECISION.width + 10,
                  PRECISION.top + PRECISION.height + 33, false);
  markup(out, "<text x=\"%f\" y=\"11\">Standard error of a score</text>", PRECISION.left);
  label_precision(out, &scale);
  g_autoptr(GString) line = g_string_new(NULL);
  for (int s = scale.first; s <= scale.last; s++) {
    Precision p = skill->precision[s];
    if (p.share == 0)
      continue;
    double x = precision_x(&scale, s), height = 0.4 * p.share / scale.most_share;
    markup(out, "<rect class=\"people\" x=\"%f\" y=\"%f\" width=\"%f\" height=\"%f\"/>",
           x - 0.45 * scale.step, area_y(PRECISION, height), 0.9 * scale.step,
           height * PRECISION.height);
    markup(line, "%m%f %fh0", line->len ? "L" : "M", x, area_y(PRECISION, p.sd / scale.most_sd));
  }
  markup(out, "<path class=\"error\" d=\"%m\"/></svg>", line->str);
}

// The map of pairs

enum { MOST_MAPPED = 64, NOT_MAPPED = -1, LONGEST_NAME = 185 };

static const double FULL_MARK = 0.3; // the residual whose mark fills a cell

typedef struct {
  int *places; // by item
  int count;
  double cell, left, name_room;
} PairMap;

static void choose_mapped(const Assessment *a, PairMap *map) {
  for (int i = 0; i < a->n_items; i++)
    map->places[i] = NOT_MAPPED;
  for (const ItemPair *pair = a->pairs; pair < a->pairs + a->n_pairs; pair++) {
    int more = (map->places[pair->a] == NOT_MAPPED) + (map->places[pair->b] == NOT_MAPPED);
    if (map->count + more > MOST_MAPPED)
      break;
    map->count += more;
    map->places[pair->a] = map->places[pair->b] = 0;
  }
  const char *names[MOST_MAPPED];
  for (int i = 0, place = 0; i < a->n_items; i++)
    if (map->places[i] != NOT_MAPPED) {
      names[place] = a->items[i].node->name;
      map->left = fmax(map->left, markup_width(names[place], SMALL));
      map->places[i] = place++;
    }
  map->name_room = markup_telling_room(names, map->count, SMALL, LONGEST_NAME);
  map->left = fmin(map->left, map->name_room) + 8;
  map->cell = map->count > 24 ? 13 : 20;
}

// The shape tells the sign too, for paper without colour.
static void draw_pair(GString *out, const Assessment *a, const PairMap *map, const ItemPair *pair) {
  double residual = pair_residual(pair), cell = map->cell;
  double x = map->left + (map->places[pair->a] + 0.5) * cell;
  double y = (map->places[pair->b] + 0.5) * cell;
  double half = (cell / 2 - 1.5) * sqrt(fmin(fabs(residual) / FULL_MARK, 1));
  if (pair->flagged)
    markup(out, "<rect class=\"flag\" x=\"%f\" y=\"%f\" width=\"%f\" height=\"%f\"/>", x - cell / 2,
           y - cell / 2, cell, cell);
  if (residual > 0)
    markup(out, "<rect class=\"more\" x=\"%f\" y=\"%f\" width=\"%f\" height=\"%f\">", x - half,
           y - half, 2 * half, 2 * half);
  else
    markup(out, "<circle class=\"less\" cx=\"%f\" cy=\"%f\" r=\"%f\">", x, y, half);
  markup(out, "<title>%s and %s: %g</title></%m>", a->items[pair->a].node->name,
         a->items[pair->b].node->name, round(residual * 100) / 100,
         residual > 0 ? "rect" : "circle");
}

int pair_map_append(GString *out, const Assessment *a) {
  g_autofree int *places = g_new(int, (size_t)a->n_items);
  PairMap map = {.places = places};
  choose_mapped(a, &map);
  double side = map.count * map.cell;
  markup_open_svg(out, "quality map", map.left + side, side + map.left, false);
  for (int i = 0; i < a->n_items; i++) {
    if (places[i] == NOT_MAPPED)
      continue;
    const char *name = a->items[i].node->name;
    double middle = (places[i] + 0.5) * map.cell;
    markup(out, "<path class=\"rule\" d=\"M%f %fh%fV%f\"/>", map.left, middle, middle, side);
    markup_text(out, map.left - 4, middle + 3.5, LABEL "\"end\"", name, SMALL, map.name_room);
    markup_text(out, -side - 4, map.left + middle + 3.5, LABEL "\"end\" transform=\"rotate(-90)\"",
                name, SMALL, map.name_room);
  }
  for (const ItemPair *pair = a->pairs; pair < a->pairs + a->n_pairs; pair++)
    if (places[pair->a] != NOT_MAPPED && places[pair->b] != NOT_MAPPED)
      draw_pair(out, a, &map, pair);
  markup(out, "</svg>");
  return map.count;
}
