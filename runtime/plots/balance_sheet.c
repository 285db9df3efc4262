#include "runtime/plots/balance_sheet.h"

#include "runtime/plots/markup.h"

#include <math.h>

enum {
  MARGIN = 16,
  GAP = 14,
  TEXT = 12,
  ROW = 18,
  BAR = 12, // in height
  HEAD = 96,
  LONGEST_NAME = 260,
  LONGEST_RESPONSE = 130,
  POSTERIOR = 190, // the widths of the bars' columns,
  WEIGHT = 160,
  FIGURE = 52,    // and of the numbers after them
  MOST_PARTS = 6, // of more states, only the hypothesis and its opposite are drawn
};

#define FAINT " fill=\"#5b6775\""
#define AGAINST "#c2571a"

static const char BEFORE[] = "before any response";

typedef struct {
  GString *out;
  const Balance *balance;
  Colour colour;
  const char *claim; // "High", or "Medium or better"
  int n_parts;
  double response_x, posterior_x, weight_x, width;
  double most_woe;
} BalanceSheet;

static char *name_claim(Hypothesis hypothesis) {
  const Node *skill = hypothesis.skill;
  if (skill->span)
    return g_strdup_printf("%s or more", skill->states[hypothesis.state] + strlen("t"));
  return g_strconcat(skill->states[hypothesis.state], hypothesis.state ? " or better" : "", NULL);
}

static void measure(BalanceSheet *sheet) {
  const Balance *balance = sheet->balance;
  double name = markup_width(BEFORE, TEXT), response = markup_width("Response", TEXT);
  for (const BalanceRow *row = balance->rows + 1; row < balance->rows + balance->n_rows; row++) {
    name = fmax(name, markup_width(row->node->name, TEXT));
    response = fmax(response, markup_width(row->response, TEXT));
    sheet->most_woe = fmax(sheet->most_woe, isfinite(row->woe) ? fabs(row->woe) : 0);
  }
  const Node *skill = balance->hypothesis.skill;
  sheet->n_parts = skill->span || skill->n_states > MOST_PARTS ? 0 : skill->n_states;
  sheet->response_x = MARGIN + fmin(name, LONGEST_NAME) + GAP;
  sheet->posterior_x = sheet->response_x + fmin(response, LONGEST_RESPONSE) + GAP;
  sheet->weight_x = sheet->posterior_x + POSTERIOR + FIGURE + 2 * GAP;
  sheet->width = sheet->weight_x + WEIGHT + FIGURE + MARGIN;
}

static Shade part_shade(const BalanceSheet *sheet, int part) {
  return colour_shade(sheet->colour, part, sheet->n_parts ?: 2);
}

static void draw_legend(const BalanceSheet *sheet, double y) {
  int count = sheet->n_parts ?: 2;
  double x = MARGIN, room = (sheet->width - 2 * MARGIN) / count - BAR - 5 - GAP;
  for (int part = 0; part < count; part++) {
    const char *side = part ? "less" : sheet->claim;
    const char *name = sheet->n_parts ? sheet->balance->hypothesis.skill->states[part] : side;
    markup(sheet->out, "<rect x=\"%f\" y=\"%f\" width=\"%d\" height=\"%d\" fill=\"%m\"/>", x,
           y - 10, BAR, BAR, part_shade(sheet, part).fill);
    markup_text(sheet->out, x + BAR + 5, y, "", name, TEXT, room);
    x += BAR + 5 + fmin(markup_width(name, TEXT), room) + GAP;
  }
}

static void draw_head(const BalanceSheet *sheet) {
  const Balance *balance = sheet->balance;
  GString *out = sheet->out;
  g_autofree char *person = g_utf8_make_valid(balance->person ?: "", -1);
  g_autofree char *title = g_strdup_printf("Is %s %s%s%s?", balance->hypothesis.skill->name,
                                           sheet->claim, *person ? " for person " : "", person);
  markup_text(out, MARGIN, 28, " font-size=\"16\" font-weight=\"bold\"", title, 17,
              sheet->width - 2 * MARGIN);
  draw_legend(sheet, 52);
  double y = HEAD - 10;
  g_autofree char *chance = g_strconcat("Chance of ", sheet->claim, NULL);
  markup_text(out, MARGIN, y, FAINT, "Item", TEXT, LONGEST_NAME);
  markup_text(out, sheet->response_x, y, FAINT, "Response", TEXT, LONGEST_RESPONSE);
  markup_text(out, sheet->posterior_x, y, FAINT, chance, TEXT, POSTERIOR + FIGURE);
  markup(out,
         "<text x=\"%f\" y=\"%f\"" FAINT ">Weight of evidence, in centibans</text>"
         "<text x=\"%f\" y=\"%f\" text-anchor=\"end\"" FAINT ">against</text>"
         "<text x=\"%f\" y=\"%f\"" FAINT ">for</text>\n",
         sheet->weight_x, y - 15, sheet->weight_x + WEIGHT / 2.0 - 6, y,
         sheet->weight_x + WEIGHT / 2.0 + 6, y);
}

static void draw_bar(GString *out, double x, double top, double width, const char *fill) {
  markup(out, "<rect x=\"%f\" y=\"%f\" width=\"%f\" height=\"%d\" fill=\"%m\"/>", x,
         top + (ROW - BAR) / 2.0, width, BAR, fill);
}

static void draw_posterior(const BalanceSheet *sheet, const double *posterior, double top) {
  double claim = 0, x = sheet->posterior_x;
  for (int s = 0; s <= sheet->balance->hypothesis.state; s++)
    claim += posterior[s];
  claim = fmin(claim, 1);
  const double sides[] = {claim, 1 - claim}, *parts = sheet->n_parts ? posterior : sides;
  for (int part = 0; part < (sheet->n_parts ?: 2); x += parts[part++] * POSTERIOR)
    draw_bar(sheet->out, x, top, parts[part] * POSTERIOR, part_shade(sheet, part).fill);
  markup(sheet->out, "<text x=\"%f\" y=\"%f\" text-anchor=\"end\">%p</text>",
         sheet->posterior_x + POSTERIOR + FIGURE, top + 13, claim);
}

static void draw_weight(const BalanceSheet *sheet, double woe, double top) {
  double middle = sheet->weight_x + WEIGHT / 2.0;
  double length = WEIGHT / 2.0 * fmin(fabs(woe) / sheet->most_woe, 1);
  double shown = round(woe * 10) / 10;
  Shade own = part_shade(sheet, 0);
  draw_bar(sheet->out, woe < 0 ? middle - length : middle, top, length,
           woe < 0 ? AGAINST : own.fill);
  markup(sheet->out, "<text x=\"%f\" y=\"%f\" text-anchor=\"end\">%m%g%m</text>",
         sheet->width - MARGIN, top + 13, shown > 0 ? "+" : "", shown,
         fabs(shown) < 1000 && shown == round(shown) ? ".0" : "");
}

static void draw_row(const BalanceSheet *sheet, size_t index) {
  const BalanceRow *row = &sheet->balance->rows[index];
  double top = HEAD + (double)index * ROW;
  if (index % 2 == 0)
    markup(sheet->out, "<rect x=\"%f\" y=\"%f\" width=\"%f\" height=\"%d\" fill=\"#f5f6f8\"/>",
           MARGIN / 2.0, top, sheet->width - MARGIN, ROW);
  markup_text(sheet->out, MARGIN, top + 13, row->node ? "" : FAINT,
              row->node ? row->node->name : BEFORE, TEXT, LONGEST_NAME);
  if (row->node)
    markup_text(sheet->out, sheet->response_x, top + 13, "", row->response, TEXT, LONGEST_RESPONSE);
  draw_posterior(sheet, row->posterior, top);
  if (!isnan(row->woe))
    draw_weight(sheet, row->woe, top);
  markup(sheet->out, "\n");
}

void balance_sheet_append(GString *out, const Balance *balance, Colour colour) {
  g_autofree char *claim = name_claim(balance->hypothesis);
  BalanceSheet sheet = {out, balance, colour, claim, .most_woe = 1};
  measure(&sheet);
  double bottom = HEAD + (double)balance->n_rows * ROW;
  markup_open_svg(out, "balance", sheet.width, bottom + MARGIN, true);
  draw_head(&sheet);
  for (size_t k = 0; k < balance->n_rows; k++)
    draw_row(&sheet, k);
  markup(out, "<path d=\"M%f %dV%f\" stroke=\"#5b6775\"/></svg>\n", sheet.weight_x + WEIGHT / 2.0,
         HEAD, bottom);
}
