// Long lists are cut, the worst first.
#include "runtime/plots/section_quality.h"

#include "base/text.h"
#include "runtime/plots/markup.h"
#include "runtime/plots/quality_charts.h"

#include <math.h>

enum {
  MOST_FINDINGS = 200,
  MOST_ITEMS = 240,
  MOST_STATES = 12, // of a matrix, of an item's charts, and of a group
  MOST_PAIRS = 10,
  MOST_DIFS = 30,
};

static const double FULL_BAR = 0.2; // the difference in score that fills half a cell

static void append_decimal(GString *out, double value, int decimals) {
  double unit = pow(10, decimals), rounded = fabs(round(value * unit) / unit);
  char text[G_ASCII_DTOSTR_BUF_SIZE], format[] = {'%', '.', (char)('0' + decimals), 'f', '\0'};
  if (isfinite(value))
    markup(out, "%m%m", value < 0 && rounded > 0 ? "−" : "",
           g_ascii_formatd(text, sizeof text, format, rounded));
  else
    markup(out, "–");
}

static void append_cell(GString *out, double value, int decimals) {
  append_decimal(g_string_append(out, "<td>"), value, decimals);
}

static void append_fact(GString *out, const char *name, double value, int decimals) {
  if (!isfinite(value))
    return;
  markup(out, "<div><dt>%m<dd>", name);
  append_decimal(out, value, decimals);
  markup(out, "</div>");
}

static void append_link(GString *out, const char *before, const Node *node) {
  markup(out, "%m<a href=\"#%s\">%s</a>", before, node->name, node->name);
}

static void note_cut(GString *out, size_t shown, size_t all, const char *what) {
  if (shown < all)
    markup(out, "<p class=\"faint\">These are %z of %z %m; <code>--json</code> has them all.</p>",
           shown, all, what);
}

// Findings

void section_finding(GString *out, const Finding *finding, const char *place) {
  markup(out, "<div class=\"message warning\"><p>%s<p class=\"hint\">%s", finding->message,
         finding->hint);
  if (place)
    markup(out, " <a href=\"#%s\">See %s</a> (%s)", finding->node->name, finding->node->name,
           place);
  markup(out, "</div>\n");
}

static void append_findings(GString *out, const ReportFindings *findings) {
  g_autofree char *description = assessment_describe(findings->assessment);
  markup(out, "<p>%s</p>", description);
  size_t count = MIN(findings->list->len, MOST_FINDINGS);
  if (count == 0)
    markup(out, "<p class=\"message note\">%s</p>", findings_none(findings->assessment));
  for (size_t i = 0; i < count; i++)
    section_finding(out, &g_array_index(findings->list, Finding, i), findings->places[i]);
  note_cut(out, count, findings->list->len, "findings");
}

// Scores

static void append_confusion(GString *out, const SkillQuality *skill) {
  const Node *node = skill->node;
  markup(out, "<div class=\"scroll\"><table class=\"numbers confusion\"><thead><tr><th>Truly");
  for (int s = 0; s < node->n_states; s++)
    markup(out, "<th>Called %s", node->states[s]);
  markup(out, "</thead>");
  for (int s = 0; s < node->n_states; s++) {
    markup(out, "<tr><th scope=\"row\">%s", node->states[s]);
    for (int mode = 0; mode < node->n_states; mode++) {
      double percent = 100 * skill->confusion[s * node->n_states + mode];
      markup(out, "<td%m style=\"--share:%f%%\">", s == mode ? " class=\"right\"" : "",
             MIN(percent, 55));
      append_decimal(out, percent, 1);
      markup(out, "%%");
    }
  }
  markup(out, "</table></div>");
}

static void append_forms(GString *out, const Assessment *a) {
  markup(out, "<h4>Reliability from the items of one label alone</h4><div class=\"scroll\">"
              "<table class=\"numbers\"><thead><tr><th>Skill");
  for (const Form *form = a->forms; form < a->forms + a->n_forms; form++)
    markup(out, "<th>%s<br><small>%d item%m</small>", form->label, form->n_items,
           plural((size_t)form->n_items));
  markup(out, "</thead>");
  for (int i = 0; i < a->n_skills; i++) {
    append_link(out, "<tr><th scope=\"row\">", a->skills[i].node);
    for (const Form *form = a->forms; form < a->forms + a->n_forms; form++)
      append_cell(out, form->reliability[i], 2);
  }
  markup(out, "</table></div>");
}

static void append_scores(GString *out, const ReportFindings *findings) {
  const Assessment *a = findings->assessment;
  markup(out, "<p>Reliability is the share of the differences between people that their scores "
              "capture. Accuracy is how often the most probable state is the true one. Kappa and "
              "lambda say how much of the way to perfect that is, from chance and from calling "
              "everyone the same. All take the model to be right.</p><div class=\"cards\">");
  for (const SkillQuality *skill = a->skills; skill < a->skills + a->n_skills; skill++) {
    append_link(out, "<div class=\"card\"><h3>", skill->node);
    markup(out, "</h3><dl class=\"facts\">");
    append_fact(out, "Reliability", skill->reliability, 2);
    append_fact(out, "Accuracy", skill->accuracy, 2);
    append_fact(out, "Kappa", skill->kappa, 2);
    append_fact(out, "Lambda", skill->lambda, 2);
    append_fact(out, "Own items", skill->n_items, 0);
    markup(out, "</dl>");
    if (skill->precision)
      precision_chart_append(out, skill);
    else if (skill->node->n_states <= MOST_STATES)
      append_confusion(out, skill);
    markup(out, "</div>\n");
  }
  markup(out, "</div>");
  if (a->n_forms)
    append_forms(out, a);
}

// Items

static double urgency(const ItemFit *item) {
  return item->reversed * 2 + (item->flagged ? item->misfit : 0);
}

static int compare_urgency(const void *first, const void *second) {
  double a = urgency(*(const ItemFit *const *)first), b = urgency(*(const ItemFit *const *)second);
  return (a < b) - (a > b);
}

static void append_item(GString *out, const Assessment *a, const ItemFit *item) {
  int n_charts = item->node->n_states == 2 ? 1 : MIN(item->node->n_states, MOST_STATES);
  markup(out, "<div class=\"card%m%m\">", n_charts > 1 ? " wide" : "",
         urgency(item) > 0 ? " flagged" : "");
  append_link(out, "<h3>", item->node);
  if (urgency(item) > 0)
    markup(out, " <span class=\"label\">%m</span>", item->reversed ? "reversed" : "misfit");
  markup(out, "</h3><dl class=\"facts\">");
  append_fact(out, "People", item->n, 0);
  append_fact(out, "Misfit", item->misfit, 2);
  int skill = best_informed_skill(a, item);
  append_fact(out, "Bits", skill < 0 ? NAN : item->information[skill], 2);
  markup(out, "</dl><div class=\"charts\">");
  for (int s = 0; s < n_charts && item->n_points; s++)
    curve_chart_append(out, item, s);
  markup(out, "</div></div>\n");
}

static void append_fit(GString *out, const ReportFindings *findings) {
  const Assessment *a = findings->assessment;
  markup(out,
         "<p>People are placed by their <em>other</em> responses, the weakest on the left. A "
         "dot is the share of them who reached the state, with its 95%% interval, and the line "
         "is what the model expects of the same people. Bits are what the item tells about the "
         "skill that it measures best.</p><div class=\"cards\">");
  g_autoptr(GPtrArray) items = g_ptr_array_new();
  for (ItemFit *item = a->items; item < a->items + a->n_items; item++)
    if (item->n > 0)
      g_ptr_array_add(items, item);
  g_ptr_array_sort(items, compare_urgency);
  for (guint i = 0; i < MIN(items->len, MOST_ITEMS); i++)
    append_item(out, a, items->pdata[i]);
  markup(out, "</div>");
  note_cut(out, MOST_ITEMS, items->len, "items");
}

static void append_information(GString *out, const ReportFindings *findings) {
  const Assessment *a = findings->assessment;
  markup(out, "<p>What each item alone tells about the skill that it measures best. One bit would "
              "settle an even chance.</p><div class=\"scroll\"><table class=\"numbers\"><thead><tr>"
              "<th>Item<th class=\"text\">Skill<th>Bits<th></thead>");
  int count = MIN(a->n_items, MOST_ITEMS);
  double most = LEAST_INFORMATION;
  for (const ItemFit *item = a->items; item < a->items + count; item++)
    most = fmax(most, item->information[best_informed_skill(a, item)]);
  for (const ItemFit *item = a->items; item < a->items + count; item++) {
    int skill = best_informed_skill(a, item);
    append_link(out, "<tr><th scope=\"row\">", item->node);
    markup(out, "<td class=\"text\">%s", a->skills[skill].node->name);
    append_cell(out, item->information[skill], 3);
    markup(out, "<td><span class=\"bar\"><i style=\"width:%f%%\"></i></span>",
           100 * fmax(item->information[skill], 0) / most);
  }
  markup(out, "</table></div>");
  note_cut(out, MOST_ITEMS, (size_t)a->n_items, "items");
}

// Pairs

static void append_pairs(GString *out, const ReportFindings *findings) {
  const Assessment *a = findings->assessment;
  markup(out, "<p>A square marks two items that go together more than the model says, and a circle "
              "two that do so less. The larger the mark, the larger the difference in their "
              "correlation, up to 0.3. A frame means that it is beyond chance, and is not just one "
              "item's misfit.</p><div class=\"figures\"><div class=\"card scroll\">");
  int mapped = pair_map_append(out, a);
  markup(out, "</div><div class=\"card scroll\"><table class=\"numbers\"><thead><tr><th>Pair"
              "<th>Observed<th>Implied<th>People</thead>");
  for (const ItemPair *pair = a->pairs; pair < a->pairs + MIN(a->n_pairs, MOST_PAIRS); pair++) {
    markup(out, "<tr%m>", pair->flagged ? " class=\"flagged\"" : "");
    append_link(out, "<th scope=\"row\">", a->items[pair->a].node);
    append_link(out, ", ", a->items[pair->b].node);
    append_cell(out, pair->observed, 2);
    append_cell(out, pair->implied, 2);
    append_cell(out, pair->n, 0);
  }
  markup(out, "</table></div></div>");
  if (mapped < a->n_items)
    markup(out, "<p class=\"faint\">The map has the %d items of the largest pairs.</p>", mapped);
}

// Groups

static void append_means(GString *out, const Assessment *a, const GroupSummary *group) {
  markup(out,
         "<div class=\"card scroll\"><table class=\"numbers\"><thead><tr><th>Mean score<th>People");
  int n_skills = MIN(a->n_skills, MOST_STATES);
  for (int i = 0; i < n_skills; i++)
    markup(out, "<th>%s", a->skills[i].node->name);
  markup(out, "</thead>");
  for (int s = 0; s < group->node->n_states; s++) {
    markup(out, "<tr><th scope=\"row\">%s", group->node->states[s]);
    append_cell(out, group->states[s].n, 0);
    for (int i = 0; i < n_skills; i++)
      append_cell(out, group->states[s].means[i], 2);
  }
  markup(out, "</table></div>");
}

static int compare_difs(const void *first, const void *second) {
  const Dif *a = *(const Dif *const *)first, *b = *(const Dif *const *)second;
  return a->flagged != b->flagged ? b->flagged - a->flagged
                                  : (a->size < b->size) - (a->size > b->size);
}

static void append_difference(GString *out, GroupScore score) {
  double gap = score.observed - score.expected, width = 50 * fmin(fabs(gap) / FULL_BAR, 1);
  append_cell(out, 100 * gap, 0);
  markup(out, "<span class=\"bar both\">");
  if (isfinite(gap))
    markup(out, "<i style=\"width:%f%%;margin-left:%f%%\"></i>", width, gap < 0 ? 50 - width : 50);
  markup(out, "</span>");
}

// Of many states, it takes those in which the listed items differ most.
static void choose_states(const Node *group, const Dif *const *difs, size_t count, bool *shown) {
  int n_shown = 0;
  for (size_t k = 0; k < count && n_shown < MOST_STATES; k++) {
    n_shown += !shown[difs[k]->state];
    shown[difs[k]->state] = true;
  }
  for (int s = 0; s < group->n_states && group->n_states <= MOST_STATES; s++)
    shown[s] = true;
}

static void append_difs(GString *out, const Node *group, GPtrArray *list) {
  g_ptr_array_sort(list, compare_difs);
  const Dif *const *difs = (const Dif *const *)list->pdata;
  size_t count = MIN(list->len, MOST_DIFS);
  bool shown[MAX_STATES] = {0};
  choose_states(group, difs, count, shown);
  markup(out, "<div class=\"card scroll\"><table class=\"numbers\"><thead><tr><th>Item");
  for (int s = 0; s < group->n_states; s++)
    if (shown[s])
      markup(out, "<th class=\"over\">%s", group->states[s]);
  markup(out, "</thead>");
  for (size_t k = 0; k < count; k++) {
    markup(out, "<tr%m>", difs[k]->flagged ? " class=\"flagged\"" : "");
    append_link(out, "<th scope=\"row\">", difs[k]->item->node);
    if (difs[k]->flagged && difs[k]->in_slope)
      markup(out, " <span class=\"label\">slope</span>");
    for (int s = 0; s < group->n_states; s++)
      if (shown[s])
        append_difference(out, difs[k]->scores[s]);
  }
  markup(out, "</table>");
  note_cut(out, count, list->len, "items");
  markup(out, "</div>");
}

static void append_groups(GString *out, const ReportFindings *findings) {
  const Assessment *a = findings->assessment;
  markup(out, "<p>A bar shows how much more or less a group scores on an item than the model "
              "expects from the same people's other responses, in points out of 100. The rows in "
              "bold differ beyond chance.</p>");
  for (const GroupSummary *group = a->groups; group < a->groups + a->n_groups; group++) {
    g_autoptr(GPtrArray) difs = g_ptr_array_new();
    for (Dif *dif = a->difs; dif < a->difs + a->n_difs; dif++)
      if (dif->group == group->node)
        g_ptr_array_add(difs, dif);
    append_link(out, "<h3>", group->node);
    markup(out, "</h3><div class=\"figures\">");
    append_means(out, a, group);
    if (difs->len)
      append_difs(out, group->node, difs);
    markup(out, "</div>\n");
  }
}

typedef struct {
  const char *id, *heading;
  void (*append)(GString *out, const ReportFindings *findings);
  bool is_shown;
} QualityPart;

// Writes the parts, or the links to them.
static void append_parts(GString *out, const ReportFindings *findings, bool as_links) {
  const Assessment *a = findings->assessment;
  const QualityPart parts[] = {
      {"findings", "Findings", append_findings, true},
      {"scores", "Scores", append_scores, a->n_skills > 0},
      {"information", "Information", append_information, a->simulated && a->n_skills > 0},
      {"fit", "Item fit", append_fit, !a->simulated},
      {"pairs", "Pairs", append_pairs, a->n_pairs > 0},
      {"comparison", "Groups compared", append_groups, !a->simulated && a->n_groups > 0},
  };
  for (const QualityPart *part = parts; part < parts + G_N_ELEMENTS(parts); part++)
    if (part->is_shown && as_links) {
      markup(out, "<a href=\"#part-%m\">%m</a>", part->id, part->heading);
    } else if (part->is_shown) {
      markup(out, "<section id=\"part-%m\" class=\"overview\"><h2>%m</h2>\n", part->id,
             part->heading);
      part->append(out, findings);
      markup(out, "</section>\n");
    }
}

void section_quality_links(GString *out, const ReportFindings *findings) {
  append_parts(out, findings, true);
}

void section_quality(GString *out, const ReportFindings *findings, Colour colour) {
  markup(out, "<div class=\"assessment\" style=\"--colour:%m\">", colour_shade(colour, 0, 2).fill);
  append_parts(out, findings, false);
  markup(out, "</div>\n");
}
