#include "runtime/plots/chart_parts.h"

enum { MARGIN = 20 };

void chart_append(GString *out, const Excerpt *excerpt, Colour colour, bool alone) {
  const Node *node = excerpt->node;
  g_autoptr(GString) body = g_string_sized_new(excerpt->count < 32 ? 8 << 10 : 64 << 10);
  double margin = alone ? MARGIN : 0;
  Chart c = {body, excerpt, colour, alone, .left = margin, .y = margin};
  if (node->kind == NODE_GROUP)
    chart_draw_shares(&c);
  else if (excerpt_has_curves(excerpt))
    chart_draw_curves(&c);
  else
    chart_draw_bars(&c);
  markup_open_svg(out, "chart", c.right + margin, c.y + margin / 2, alone);
  markup(out, "<title>%m of %s</title>\n%m</svg>\n", chart_subject(node), node->name, body->str);
}
