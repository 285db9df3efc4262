// A group's shares, with a bar for each state, largest first. Its states have no order, and may be
// too many to tell apart by shade.
#include "runtime/plots/chart_parts.h"

#include <math.h>

enum { MAX_BARS = 24, WIDEST_LABEL = 220, BAR_WIDTH = 340, BAR_HEIGHT = 14, VALUE_WIDTH = 60 };

static void draw_share(Chart *c, const char *state, double share, double left, double width) {
  markup_text(c->out, c->left, c->y + FONT, "", state, FONT, left - c->left);
  markup(c->out,
         "<rect x=\"%f\" y=\"%f\" width=\"%f\" height=\"%d\" fill=\"%m\"/>"
         "<text x=\"%f\" y=\"%f\">%f%%</text>\n",
         left, c->y + 1, width, BAR_HEIGHT, colour_shade(c->colour, 0, 2).fill, left + width + 6,
         c->y + FONT, 100 * share);
  c->y += LINE;
}

void chart_draw_shares(Chart *c) {
  const Node *group = c->excerpt->node;
  double *shares = c->excerpt->p, label_width = 0, rest = 1;
  int order[MAX_STATES] = {0}, count = MIN(group->n_states, MAX_BARS);
  for (int s = 0; s < group->n_states; s++)
    order[s] = s;
  sort_states(order, group->n_states, shares);
  for (int i = 0; i < count; i++)
    label_width = fmax(label_width, markup_width(group->states[order[i]], FONT));
  double room = markup_telling_room(group->states, group->n_states, FONT, WIDEST_LABEL);
  double left = c->left + fmin(label_width, room) + PADDING;
  c->right = left + BAR_WIDTH + VALUE_WIDTH;
  chart_draw_top(c);
  for (int i = 0; i < count; i++) {
    double share = shares[order[i]];
    draw_share(c, group->states[order[i]], share, left, BAR_WIDTH * share / shares[order[0]]);
    rest -= share;
  }
  if (count == group->n_states)
    return;
  markup(c->out, "<text x=\"%f\" y=\"%f\" opacity=\".75\">and %d more, with %f%% together</text>",
         c->left, c->y + FONT + 4, group->n_states - count, 100 * rest);
  c->y += LINE + 4;
}
