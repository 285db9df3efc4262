#include "runtime/plots/chart_parts.h"

#include "base/text.h"
#include "runtime/model/describe.h"

#include <math.h>

enum { TITLE_FONT = 17, SWATCH = 12 };

const char *chart_subject(const Node *node) {
  return node->span > 0 ? "Density" : "Probability of each state";
}

const char *chart_state(Arena *arena, const Node *node, int state) {
  if (node->span == 0)
    return markup_isolated(arena, node->states[state]);
  return ARENA_TEXT(arena, markup, "%g", node->values[state]);
}

static void draw_paragraph(Chart *c, const char *attributes, const char *text, int size,
                           double stretch) {
  while (*text) {
    size_t length = markup_line_length(text, size * stretch, c->right - c->left);
    g_autofree char *line = g_strndup(text, length);
    markup(c->out, "<text x=\"%f\" y=\"%f\" font-size=\"%d\"%m>%s</text>\n", c->left, c->y + size,
           size, attributes, line);
    c->y += size + 6;
    text += length;
  }
}

static void draw_note(Chart *c, const char *text) {
  draw_paragraph(c, " opacity=\".75\"", text, FONT, 1);
}

void chart_draw_title(Chart *c, const char *title) {
  draw_paragraph(c, " font-weight=\"bold\"", title, TITLE_FONT, MARKUP_BOLD);
}

// Says which parents the slice holds to one state, since they get no labels.
static void draw_held_parents(Chart *c, Arena *arena) {
  const Node *node = c->excerpt->node;
  g_autoptr(GString) text = g_string_new(NULL);
  for (int k = 0; k < node->n_parents; k++)
    if (c->excerpt->kept[k].count == 1)
      g_string_append_printf(text, "%s%s is %s", text->len ? ", " : "Where ",
                             markup_isolated(arena, node_parent_name(node, k)),
                             chart_state(arena, node->parents[k], c->excerpt->kept[k].states[0]));
  draw_note(c, text->str);
}

static void draw_sampled_groups(Chart *c, Arena *arena) {
  const Node *node = c->excerpt->node;
  for (int k = 0; k < node->n_parents; k++)
    if (c->excerpt->kept[k].sampled && node->parents[k]->kind == NODE_GROUP)
      draw_note(c, arena_printf(
                       arena, "%s: %d of %d, evenly spread from the highest results to the lowest",
                       markup_isolated(arena, node_parent_name(node, k)), c->excerpt->kept[k].count,
                       node->parents[k]->n_states));
}

void chart_draw_top(Chart *c) {
  const Node *node = c->excerpt->node;
  g_auto(Arena) arena = {0};
  if (c->alone) {
    chart_draw_title(c, node->title ?: node->name);
    draw_note(c, arena_printf(&arena, "%s of %s %s", chart_subject(node),
                              node_kind_name(node->kind), node->name));
    size_t unlearnt = count_rows(node).unlearnt;
    if (unlearnt)
      draw_note(c, arena_printf(&arena, "With %zu row%s still to be learnt, and so uniform",
                                unlearnt, plural(unlearnt)));
  }
  draw_held_parents(c, &arena);
  draw_sampled_groups(c, &arena);
  c->y += c->y > 0 ? 8 : 0;
}

void chart_draw_legend(Chart *c, const char *const *names, const Shade *shades, int count) {
  double x = c->left,
         room = markup_telling_room(names, count, FONT, c->right - c->left - SWATCH - 5);
  markup(c->out, "<g class=\"legend\">");
  for (int s = 0; s < count; s++) {
    double width = fmin(markup_width(names[s], FONT), room) + SWATCH + 5;
    c->right = fmax(c->right, c->left + width);
    if (x > c->left && x + width > c->right) {
      x = c->left;
      c->y += LINE;
    }
    markup(c->out, "<rect x=\"%f\" y=\"%f\" width=\"%d\" height=\"%d\" rx=\"2\" fill=\"%m\"/>", x,
           c->y + 2, SWATCH, SWATCH, shades[s].fill);
    markup_text(c->out, x + SWATCH + 5, c->y + FONT, "", names[s], FONT, room);
    x += ceil(width) + PADDING;
  }
  markup(c->out, "</g>\n");
  c->y += LINE + 8;
}
