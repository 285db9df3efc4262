#include "runtime/plots/diagram.h"

#include "base/text.h"
#include "runtime/plots/boxes.h"
#include "runtime/plots/markup.h"

#include <math.h>

enum {
  FONT = 12,
  SKILL_FONT = 14,
  LINE = 15,
  INSET = 8,
  MARGIN = 16,
  KEY_HEIGHT = 34,
  GROUP_KEY_WIDTH = 90,
  WIDEST_NAME = 450, // unless two would then look the same
  BUNDLE_SLACK = 20, // what a bundle's text is wider than that
  MAX_LISTED = 24,
};

static const double SKILL_SIZE = SKILL_FONT * MARKUP_BOLD;

// A box is drawn about its own corner before it has a place, since that is what gives its size.
typedef struct {
  const Model *model;
  Boxes boxes;
  Layout layout;
  const char **drawings; // one for each box
  const Task **framed;   // one for each frame
  double name_room;
  Shade dark, light;
  bool alone;
  Arena *arena;
} Picture;

static double name_width(const Picture *p, const char *name, double size) {
  return fmin(markup_width(name, size), p->name_room);
}

static void open_link(const Picture *p, GString *out, const char *prefix, const char *name) {
  markup(out, p->alone ? "<g>" : "<a href=\"#%m%s\">", prefix, name);
}

static void close_link(const Picture *p, GString *out) {
  markup(out, p->alone ? "</g>" : "</a>");
}

static void draw_outline(GString *out, const Rectangle *place, int radius, const Shade *shade) {
  markup(out, "<rect width=\"%f\" height=\"%f\" rx=\"%d\" fill=\"%m\"/>", place->width,
         place->height, radius, shade->fill);
}

// A group is not measured, and so is left hollow.
static void draw_hollow(GString *out, double x, double width, double height) {
  markup(out,
         "<rect x=\"%f\" width=\"%f\" height=\"%f\" rx=\"3\" fill-opacity=\"0\" "
         "stroke=\"currentColor\" stroke-dasharray=\"4 2\"/>",
         x, width, height);
}

// What stands under a node's name, or NULL.
static const char *box_note(Picture *p, const Box *box) {
  if (box->n_items)
    return arena_printf(p->arena, "%d item%s", box->n_items, plural((size_t)box->n_items));
  return box->node->span > 0 ? "continuous" : NULL;
}

static void draw_node(Picture *p, GString *out, const Box *box, Rectangle *place) {
  const Node *node = box->node;
  bool is_skill = node->kind == NODE_SKILL;
  const Shade *shade = is_skill ? &p->dark : &p->light;
  const char *note = box_note(p, box);
  double size = is_skill ? SKILL_SIZE : FONT;
  double width = fmax(name_width(p, node->short_name, size), note ? name_width(p, note, FONT) : 0);
  place->width = width + (is_skill ? 28 : 2 * INSET);
  place->height = (is_skill ? 32 : 26) + (note ? LINE : 0);
  open_link(p, out, "", node->name);
  markup(out, "<title>%s</title>", node->title ?: node->name);
  if (node->kind == NODE_GROUP)
    draw_hollow(out, 0, place->width, place->height);
  else
    draw_outline(out, place, is_skill ? 16 : 3, shade);
  markup(out, "<g fill=\"%m\" text-anchor=\"middle\">",
         node->kind == NODE_GROUP ? "currentColor" : shade->ink);
  markup_text(out, place->width / 2, is_skill ? 21 : 17,
              is_skill ? " font-size=\"14\" font-weight=\"bold\"" : "", node->short_name, size,
              p->name_room);
  if (note)
    markup_text(out, place->width / 2, 21 + LINE, "", note, FONT, p->name_room);
  markup(out, "</g>");
  close_link(p, out);
}

// Running text of names, which grows a box.
typedef struct {
  const Picture *picture;
  GString *out;
  Rectangle *place;
  double x; // the width of the current line
} Flow;

static void flow_break(Flow *flow, const char *attributes) {
  markup(flow->out, "%m<text x=\"%d\" y=\"%f\"%m>", flow->place->height > INSET ? "</text>" : "",
         INSET, flow->place->height + 9, attributes);
  flow->place->height += LINE;
  flow->x = 0;
}

// Makes room for a name, after `separator` if it is not the first.
static void flow_make_room(Flow *flow, const char *separator, double width,
                           const char *attributes) {
  if (flow->x > 0) {
    markup(flow->out, "%m", separator);
    flow->x += markup_width(separator, FONT);
    if (flow->x + width > flow->picture->name_room + BUNDLE_SLACK)
      flow_break(flow, attributes);
  }
  flow->x += width;
}

static void flow_plain(Flow *flow, const char *separator, const char *text, bool bold) {
  double size = bold ? FONT * MARKUP_BOLD : FONT;
  flow_make_room(flow, separator, name_width(flow->picture, text, size),
                 bold ? " font-weight=\"bold\"" : "");
  markup_fitted(flow->out, text, size, flow->picture->name_room);
}

// "3 tasks, 12 items:" and the parents, so that no arrow needs to be traced.
static void flow_heading(Picture *p, Flow *flow, const Box *box) {
  guint tasks = ((const Node *)box->members->pdata[0])->task ? box->members->len : 0;
  const char *items =
      arena_printf(p->arena, "%d item%s", box->n_items, plural((size_t)box->n_items));
  flow_break(flow, " font-weight=\"bold\"");
  flow_plain(flow, "",
             tasks ? arena_printf(p->arena, "%u task%s (%s)", tasks, plural(tasks), items) : items,
             true);
  for (guint i = 0; i < MIN(box->parents->len, MAX_LISTED); i++)
    flow_plain(flow, i ? " + " : " on ", ((const Node *)box->parents->pdata[i])->name, true);
  if (box->parents->len > MAX_LISTED)
    flow_plain(flow, " + ", "…", true);
}

static const char *member_name(const Node *member) {
  return member->task ? member->task->name : member->name;
}

static void draw_bundle(Picture *p, GString *out, const Box *box, Rectangle *place) {
  g_autoptr(GString) text = g_string_new(NULL);
  Flow flow = {p, text, .place = place};
  *place = (Rectangle){.width = p->name_room + BUNDLE_SLACK + 2 * INSET, .height = INSET};
  flow_heading(p, &flow, box);
  flow_break(&flow, "");
  for (guint i = 0; i < MIN(box->members->len, MAX_LISTED); i++) {
    const Node *member = box->members->pdata[i];
    const char *name = member_name(member);
    flow_make_room(&flow, ", ", name_width(p, name, FONT), "");
    markup(text, p->alone ? "<tspan>" : "<a href=\"#%m%s\">", member->task ? "task-" : "", name);
    markup_fitted(text, name, FONT, p->name_room);
    markup(text, p->alone ? "</tspan>" : "</a>");
  }
  if (box->members->len > MAX_LISTED)
    flow_plain(&flow, " ", arena_printf(p->arena, "and %u more", box->members->len - MAX_LISTED),
               false);
  place->height += 2;
  draw_outline(out, place, 3, &p->light);
  markup(out, "<g fill=\"%m\">%m</text></g>", p->light.ink, text->str);
}

static int frame_for(Picture *p, const Node *node) {
  Layout *layout = &p->layout;
  if (!node || !node->task)
    return NO_FRAME;
  if (!layout->n_frames || p->framed[layout->n_frames - 1] != node->task) {
    p->framed[layout->n_frames] = node->task;
    layout->frames[layout->n_frames++] =
        (Rectangle){.width = name_width(p, node->task->name, FONT * MARKUP_BOLD) + 4, .height = 10};
  }
  return layout->n_frames - 1;
}

// Names that differ in the largest letters also do in smaller ones, of which more fit.
static double find_name_room(const Boxes *boxes) {
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (guint b = 0; b < boxes->boxes->len; b++) {
    const Box *box = &g_array_index(boxes->boxes, Box, b);
    if (box->node) {
      g_ptr_array_add(names, (char *)box->node->short_name);
      g_ptr_array_add(names, (char *)member_name(box->node));
      continue;
    }
    for (guint i = 0; i < MIN(box->members->len, MAX_LISTED); i++)
      g_ptr_array_add(names, (char *)member_name(box->members->pdata[i]));
    for (guint i = 0; i < MIN(box->parents->len, MAX_LISTED); i++)
      g_ptr_array_add(names, (char *)((const Node *)box->parents->pdata[i])->name);
  }
  return markup_telling_room((const char *const *)names->pdata, (int)names->len, SKILL_SIZE,
                             WIDEST_NAME);
}

static void measure(Picture *p) {
  p->name_room = find_name_room(&p->boxes);
  int count = (int)p->boxes.boxes->len;
  p->drawings = ARENA_NEW(p->arena, const char *, count);
  p->framed = ARENA_NEW(p->arena, const Task *, count);
  p->layout = (Layout){.boxes = ARENA_NEW(p->arena, LayoutBox, count),
                       .frames = ARENA_NEW(p->arena, Rectangle, count),
                       .arrows = ARRAY_ITEMS(p->boxes.arrows, LayoutArrow),
                       .n_boxes = count,
                       .n_arrows = (int)p->boxes.arrows->len};
  for (int b = 0; b < count; b++) {
    const Box *box = &g_array_index(p->boxes.boxes, Box, (guint)b);
    GString *drawing = g_string_new(NULL);
    (box->node ? draw_node : draw_bundle)(p, drawing, box, &p->layout.boxes[b].place);
    p->drawings[b] = arena_take(p->arena, drawing);
    p->layout.boxes[b].frame = frame_for(p, box->node);
    p->layout.boxes[b].last = !box->node;
  }
  for (int a = 0; a < p->layout.n_arrows; a++)
    p->layout.boxes[p->layout.arrows[a].from].last = false;
}

static void draw_frame(const Picture *p, GString *out, int index) {
  const Rectangle *frame = &p->layout.frames[index];
  markup(out,
         "<rect x=\"%f\" y=\"%f\" width=\"%f\" height=\"%f\" rx=\"6\" fill-opacity=\".04\" "
         "stroke=\"currentColor\" stroke-opacity=\".3\"/>",
         frame->corner.x, frame->corner.y, frame->width, frame->height);
  open_link(p, out, "task-", p->framed[index]->name);
  markup_text(out, frame->corner.x + 10, frame->corner.y + 17, " font-weight=\"bold\"",
              p->framed[index]->name, FONT * MARKUP_BOLD, p->name_room);
  close_link(p, out);
}

// Arrows between skills are stronger than those into items.
static void draw_arrow(const Picture *p, GString *out, const LayoutArrow *arrow) {
  if (arrow->n_points == 0)
    return;
  const Node *head = g_array_index(p->boxes.boxes, Box, (guint)arrow->to).node;
  bool strong = head && head->kind == NODE_SKILL;
  markup(out, "<g class=\"arrow\" data-from=\"%d\" data-to=\"%d\" opacity=\"%m\"><path d=\"",
         arrow->from, arrow->to, strong ? ".85" : ".4");
  for (int i = 0; i < arrow->n_points; i++)
    markup(out, "%m%f,%f", (const char *[]){"M", "C", " "}[MIN(i, 2)], arrow->points[i].x,
           arrow->points[i].y);
  Point base = arrow->points[arrow->n_points - 1];
  Point side = {(arrow->tip.y - base.y) * 0.45, (base.x - arrow->tip.x) * 0.45};
  markup(out, "\" fill=\"none\" stroke=\"currentColor\"%m/><path d=\"M%f,%f %f,%f %f,%fz\"/></g>\n",
         strong ? " stroke-width=\"1.6\"" : "", arrow->tip.x, arrow->tip.y, base.x + side.x,
         base.y + side.y, base.x - side.x, base.y - side.y);
}

static const char *const item_keys[DETAIL_COUNT] = {
    [DETAIL_NODES] = "Item",
    [DETAIL_BUNDLES] = "Items or tasks that depend on the same skills",
    [DETAIL_SKILLS] = "The items are too many to draw, and are counted",
};

static bool shows_groups(const Picture *p) {
  for (guint b = 0; b < p->boxes.boxes->len; b++) {
    const Node *node = g_array_index(p->boxes.boxes, Box, b).node;
    if (node && node->kind == NODE_GROUP)
      return true;
  }
  return false;
}

static double items_key_end(const Picture *p) {
  return 108 + markup_width(item_keys[p->boxes.detail], FONT);
}

static void draw_key(const Picture *p, GString *out) {
  markup(
      out,
      "<rect width=\"26\" height=\"14\" rx=\"7\" fill=\"%m\"/><text x=\"32\" y=\"11\">Skill</text>",
      p->dark.fill);
  if (p->boxes.detail != DETAIL_SKILLS)
    markup(out, "<rect x=\"76\" width=\"26\" height=\"14\" rx=\"2\" fill=\"%m\"/>", p->light.fill);
  markup(out, "<text x=\"108\" y=\"11\">%m</text>\n", item_keys[p->boxes.detail]);
  if (!shows_groups(p))
    return;
  draw_hollow(out, items_key_end(p) + 18, 26, 14);
  markup(out, "<text x=\"%f\" y=\"11\">Group</text>\n", items_key_end(p) + 50);
}

static void draw(const Picture *p, GString *out) {
  const Layout *layout = &p->layout;
  int margin = p->alone ? MARGIN : 1;
  double width = fmax(layout->width, items_key_end(p) + (shows_groups(p) ? GROUP_KEY_WIDTH : 0));
  markup_open_svg(out, "network", width + 2 * margin, layout->height + KEY_HEIGHT + 2 * margin,
                  p->alone);
  markup(out, "<title>The network of %s</title><g transform=\"translate(%d %d)\">", p->model->name,
         margin, margin);
  draw_key(p, out);
  markup(out, "<g transform=\"translate(0 %d)\">\n", KEY_HEIGHT);
  for (int f = 0; f < layout->n_frames; f++)
    draw_frame(p, out, f);
  for (int a = 0; a < layout->n_arrows; a++)
    draw_arrow(p, out, &layout->arrows[a]);
  for (int b = 0; b < layout->n_boxes; b++)
    markup(out, "<g class=\"box\" data-box=\"%d\" transform=\"translate(%f %f)\">%m</g>\n", b,
           layout->boxes[b].place.corner.x, layout->boxes[b].place.corner.y, p->drawings[b]);
  markup(out, "</g></g></svg>\n");
}

bool network_append(GString *out, const Model *model, Colour colour, bool alone, GError **error) {
  g_auto(Arena) arena = {0};
  Picture p = {model, .dark = colour_shade(colour, 0, 2), colour_shade(colour, 1, 2), alone,
               &arena};
  if (!boxes_choose(&p.boxes, &arena, model)) {
    g_set_error(
        error, G_FILE_ERROR, G_FILE_ERROR_NOMEM,
        "the network is too large to draw: the limit is %d skills and %d arrows between them",
        MAX_BOXES, MAX_ARROWS);
    return false;
  }
  measure(&p);
  if (!layout_run(&p.layout, &arena, error))
    return false;
  draw(&p, out);
  return true;
}
