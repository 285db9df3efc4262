#include "runtime/plots/balance_sheet.h"

#include "runtime/plots/chart_parts.h"
#include "runtime/plots/markup.h"

#include <math.h>

enum {
  MARGIN = 16,
  GAP = 14,
  BAR = 12,           // in height
  HEADINGS = 30,      // the height of those of the columns
  LONGEST_NAME = 285, // these two, unless two would then look the same
  LONGEST_RESPONSE = 145,
  POSTERIOR = 190, // the widths of the bars' columns,
  WEIGHT = 160,
  FIGURE = 52,    // and of the numbers after them
  MOST_PARTS = 6, // of more states, only the hypothesis and its opposite are drawn
};

#define FAINT " fill=\"#5b6775\""
#define AGAINST "#c2571a"

static const double PAGE_SHAPE = 1.6; // height over width; A4 and Letter are less

static const char BEFORE[] = "before any response";

typedef struct {
  GString *out;
  const Balance *balance;
  Colour colour;
  const char *claim; // "High", or "Medium or better"
  int n_parts;
  double name_room, response_room;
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
  double name = markup_width(BEFORE, FONT), response = markup_width("Response", FONT);
  g_autofree const char **names = g_new(const char *, balance->n_rows);
  int count = 0;
  for (const BalanceRow *row = balance->rows + 1; row < balance->rows + balance->n_rows; row++) {
    const Node *node = row->node;
    name = fmax(name, markup_width(names[count++] = node->name, FONT));
    response = fmax(response, markup_width(row->response, FONT));
    sheet->response_room =
        markup_telling_room(node->states, node->n_states, FONT, sheet->response_room);
    sheet->most_woe = fmax(sheet->most_woe, isfinite(row->woe) ? fabs(row->woe) : 0);
  }
  const Node *skill = balance->hypothesis.skill;
  sheet->n_parts = skill->span || skill->n_states > MOST_PARTS ? 0 : skill->n_states;
  sheet->name_room = markup_telling_room(names, count, FONT, LONGEST_NAME);
  sheet->response_x = MARGIN + fmin(name, sheet->name_room) + GAP;
  sheet->posterior_x = sheet->response_x + fmin(response, sheet->response_room) + GAP;
  sheet->weight_x = sheet->posterior_x + POSTERIOR + FIGURE + 2 * GAP;
  sheet->width = sheet->weight_x + WEIGHT + FIGURE + MARGIN;
}

static Shade part_shade(const BalanceSheet *sheet, int part) {
  return colour_shade(sheet->colour, part, sheet->n_parts ?: 2);
}

// The question and the legend. Returns how far down they reach.
static double draw_top(const BalanceSheet *sheet) {
  const Node *skill = sheet->balance->hypothesis.skill;
  g_autofree char *person = g_utf8_make_valid(sheet->balance->person ?: "", -1);
  g_autofree char *title = g_strdup_printf("Is %s %s%s%s?", skill->name, sheet->claim,
                                           *person ? " for person " : "", person);
  Chart chart = {sheet->out, .left = MARGIN, .right = sheet->width - MARGIN, .y = 11};
  chart_draw_title(&chart, title);
  chart.y += 6;
  Shade shades[MOST_PARTS];
  for (int part = 0; part < (sheet->n_parts ?: 2); part++)
    shades[part] = part_shade(sheet, part);
  const char *const sides[] = {sheet->claim, "less"};
  chart_draw_legend(&chart, sheet->n_parts ? skill->states : sides, shades, sheet->n_parts ?: 2);
  return chart.y;
}

static void draw_headings(const BalanceSheet *sheet, double y) {
  GString *out = sheet->out;
  g_autofree char *chance = g_strconcat("Chance of ", sheet->claim, NULL);
  markup_text(out, MARGIN, y, FAINT, "Item", FONT, LONGEST_NAME);
  markup_text(out, sheet->response_x, y, FAINT, "Response", FONT, LONGEST_RESPONSE);
  markup_text(out, sheet->posterior_x, y, FAINT, chance, FONT, POSTERIOR + FIGURE);
  markup(out,
         "<text x=\"%f\" y=\"%f\"" FAINT ">Weight of evidence, in centibans</text>"
         "<text x=\"%f\" y=\"%f\" text-anchor=\"end\"" FAINT ">against</text>"
         "<text x=\"%f\" y=\"%f\"" FAINT ">for</text>\n",
         sheet->weight_x, y - 15, sheet->weight_x + WEIGHT / 2.0 - 6, y,
         sheet->weight_x + WEIGHT / 2.0 + 6, y);
}

static void draw_bar(GString *out, double x, double top, double width, const char *fill) {
  markup(out, "<rect x=\"%f\" y=\"%f\" width=\"%f\" height=\"%d\" fill=\"%m\"/>", x,
         top + (LINE - BAR) / 2.0, width, BAR, fill);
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

static void draw_row(const BalanceSheet *sheet, size_t index, double top) {
  const BalanceRow *row = &sheet->balance->rows[index];
  if (index % 2 == 0)
    markup(sheet->out, "<rect x=\"%f\" y=\"%f\" width=\"%f\" height=\"%d\" fill=\"#f5f6f8\"/>",
           MARGIN / 2.0, top, sheet->width - MARGIN, LINE);
  markup_text(sheet->out, MARGIN, top + 13, row->node ? "" : FAINT,
              row->node ? row->node->name : BEFORE, FONT, sheet->name_room);
  if (row->node)
    markup_text(sheet->out, sheet->response_x, top + 13, "", row->response, FONT,
                sheet->response_room);
  draw_posterior(sheet, row->posterior, top);
  if (!isnan(row->woe))
    draw_weight(sheet, row->woe, top);
  markup(sheet->out, "\n");
}

// Draws the headings at `y`, and the rows from `next` on that fit above `end`. Moves both on.
static void draw_page(const BalanceSheet *sheet, size_t *next, double *y, double end) {
  double top = *y + HEADINGS;
  draw_headings(sheet, top - 10);
  for (*y = top; *next < sheet->balance->n_rows && *y + LINE <= end; *y += LINE)
    draw_row(sheet, (*next)++, *y);
  markup(sheet->out, "<path d=\"M%f %fV%f\" stroke=\"#5b6775\"/>\n", sheet->weight_x + WEIGHT / 2.0,
         top, *y);
}

// A browser cuts a picture wherever the paper ends. So a long sheet is drawn as pages, and in print
// is scaled so that each is as high as the paper, whatever that is.
void balance_sheet_append(GString *out, const Balance *balance, Colour colour) {
  g_autofree char *claim = name_claim(balance->hypothesis);
  g_autoptr(GString) body = g_string_new(NULL);
  BalanceSheet sheet = {body,         balance, colour, claim, .response_room = LONGEST_RESPONSE,
                        .most_woe = 1};
  measure(&sheet);
  double page = PAGE_SHAPE * sheet.width, y = draw_top(&sheet);
  for (size_t next = 0, pages = 0; next < balance->n_rows; pages++) {
    y = fmax(y, (double)pages * page + MARGIN);
    draw_page(&sheet, &next, &y, (double)(pages + 1) * page - MARGIN);
  }
  double height = floor(y + MARGIN);
  markup_open_svg(out, "balance", sheet.width, height, true);
  if (height > sheet.width)
    markup(out, "<style>@media print { .balance:root { width: auto; height: %Gvh } }</style>\n",
           100 * height / page);
  markup(out, "%m</svg>\n", body->str);
}
