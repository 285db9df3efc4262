// The report's tables of a node's numbers: by level, and by the states of its groups.
#include "base/number.h"
#include "base/text.h"
#include "runtime/model/describe.h"
#include "runtime/model/resolved.h"
#include "runtime/plots/markup.h"
#include "runtime/plots/sections.h"
#include "runtime/tables/links.h"

enum { SHOWN_SE_DIGITS = 2, BAND_NUMBERS = 6 /* with their errors, as many as paper holds */ };

// Numbers

static void append_estimate(GString *out, double value, double se) {
  markup(out, isnan(se) ? "%g" : "%g <small>± %g</small>", value,
         number_round(se, SHOWN_SE_DIGITS));
}

// Stands in for a number that the table of groups has.
static void append_by_groups(GString *out, const Node *node, unsigned groups) {
  for (int g = 0, count = 0; g < node->n_groups; g++)
    if (groups >> g & 1)
      markup(out, "%m%s", count++ ? " and " : "<i>by ",
             node_parent_name(node, node->n_parents - node->n_groups + g));
  markup(out, "</i>");
}

static const char *link_heading(LinkNumber number) {
  static const char *const names[] = {[PARAMETER_SCALE] = "Scale", "Guess", "Slip"};
  return text_equal(number.name, "r2") ? "R²" : names[number.kind];
}

static void append_link_number(GString *out, const Node *node, int variant, LinkNumber number) {
  append_estimate(out, link_number_value(node, variant, number),
                  link_number_se(node, variant, number));
}

void section_link_facts(GString *out, const Node *node) {
  LinkNumber numbers[4];
  for (int i = 0, count = describe_link(node, numbers); i < count; i++) {
    unsigned groups = link_number_groups(node, numbers[i]);
    markup(out, "<div><dt>%m<dd>", link_heading(numbers[i]));
    if (groups)
      append_by_groups(out, node, groups);
    else
      append_link_number(out, node, 0, numbers[i]);
    markup(out, "</div>");
  }
}

// Levels

// A rubric's table has its placeholders for parents, and leaves the numbers out.

static void append_skills(GString *out, const Node *node, const ReportRubric *rubric,
                          const Step *step) {
  const char *const *placeholders = rubric ? rubric->placeholders : NULL;
  if (rubric && !placeholders)
    markup(out, "any");
  else if (step->n_parents == 0)
    markup(out, "none");
  for (int slot = 0; (placeholders || !rubric) && slot < step->n_parents; slot++) {
    int k = step->parents[slot];
    markup(out, "%m%s", slot ? "<br>" : "",
           placeholders ? placeholders[k] : node_parent_name(node, k));
    if (step_is_gate(step, slot))
      markup(out, " <small>at least %s</small>", node->parents[k]->states[step->threshold[slot]]);
  }
}

static void append_step_numbers(GString *out, const Node *node, int variant, int s, StepPart part) {
  const Step *step = &node_variant(node, variant)->steps[s];
  bool is_alpha = part == PART_ALPHA;
  NumberRun run = step_numbers(step, is_alpha ? PARAMETER_ALPHA : PARAMETER_BETA);
  for (int slot = 0; slot < run.count; slot++) {
    markup(out, slot ? "<br>" : "");
    if (is_alpha && step_is_gate(step, slot))
      markup(out, "–");
    else
      append_estimate(out, (is_alpha ? step->alpha : step->beta)[slot],
                      variant_number_se(node, variant, run.first + slot));
  }
}

static void append_part(GString *out, const Node *node, const ReportRubric *rubric, int s,
                        StepPart part) {
  const Step *step = &node->steps[s];
  unsigned groups = step_part_groups(node, s, part);
  if (part == PART_PARENTS)
    append_skills(out, node, rubric, step);
  else if (part == PART_RULE)
    markup(out, "%s", step->n_parents ? step->rule->name : "");
  else if (groups)
    append_by_groups(out, node, groups);
  else
    append_step_numbers(out, node, 0, s, part);
}

// A threshold is shown with its skill.
static const struct {
  const char *heading, *class;
} columns[PART_COUNT] = {[PART_PARENTS] = {"Skills", "lines"},
                         [PART_RULE] = {"Rule", "lines"},
                         [PART_ALPHA] = {"Slope", "number"},
                         [PART_BETA] = {"Difficulty", "number"}};

static bool has_column(const Node *node, const ReportRubric *rubric, StepPart part) {
  return node->link && columns[part].heading && (!rubric || part < PART_ALPHA) &&
         (node->n_parents > node->n_groups || part == PART_BETA);
}

// A grid is one line.
static int level_count(const Node *node) {
  return node->span > 0 ? 1 : node->n_states;
}

// The one step of normalLink spans all levels.
static void append_step(GString *out, const Node *node, const ReportRubric *rubric, int s) {
  int empty = 0;
  for (StepPart part = 0; part < PART_COUNT; part++) {
    if (has_column(node, rubric, part) && s < node->n_steps) {
      markup(out, node->link->one_step ? "<td class=\"%m\" rowspan=\"%d\">" : "<td class=\"%m\">",
             columns[part].class, level_count(node));
      append_part(out, node, rubric, s, part);
    } else {
      empty += has_column(node, rubric, part) && !node->link->one_step;
    }
  }
  if (empty)
    markup(out, "<td colspan=\"%d\">", empty);
}

// What a response file holds for a state.
static void append_responses(GString *out, const Node *node, int state) {
  markup(out, "<td>%s", node->codes.count ? node->codes.texts[state] : "");
  for (int i = 0, shown = 0; i < node->options.count; i++) {
    const char *option = node->options.texts[i];
    if ((text_find(node->key.texts, node->key.count, option) >= 0) == (state == 0))
      markup(out, "%m%s", shown++ ? ", " : "", *option ? option : "(empty)");
  }
}

void section_levels(GString *out, const Node *node, const ReportRubric *rubric) {
  bool in_detail = !rubric && node->span == 0;
  bool bounds = node->bounds && in_detail, values = node->has_values && in_detail;
  bool coded = (node->codes.count || node->options.count) && in_detail;
  markup(out, "<div class=\"scroll\"><table class=\"levels\"><thead><tr><th>Level%m%m%m%m",
         node->level_descriptions ? "<th>Description" : "", coded ? "<th>Responses" : "",
         bounds ? "<th>Measurement" : "", values ? "<th class=\"number\">Value θ" : "");
  for (StepPart part = 0; part < PART_COUNT; part++)
    if (has_column(node, rubric, part))
      markup(out, "<th class=\"%m\">%m", columns[part].class, columns[part].heading);
  markup(out, "</thead>");
  for (int s = 0; s < level_count(node); s++) {
    if (node->span > 0)
      markup(out, "<tr><th scope=\"row\">Continuous <small>at %d points from %g to %g</small>",
             node->n_states, -node->span, node->span);
    else
      markup(out, "<tr><th scope=\"row\">%s", node->states[s]);
    if (node->level_descriptions)
      markup(out, "<td class=\"description\">%s", node->level_descriptions[s] ?: "");
    if (coded)
      append_responses(out, node, s);
    if (bounds)
      markup(out, "<td class=\"lines\">%G to %G", node->bounds[s], node->bounds[s + 1]);
    if (values)
      markup(out, "<td class=\"number\">%g", node->values[s]);
    append_step(out, node, rubric, s);
  }
  markup(out, "</table></div>\n");
}

// Groups

// A column of the table of groups: one step's slopes or difficulties, or else a number of the link.
typedef struct {
  StepPart part;
  int step;
  LinkNumber link; // it has a name only in the latter case
} Varying;

static GArray *find_varying(const Node *node) {
  GArray *found = g_array_new(FALSE, FALSE, sizeof(Varying));
  for (StepPart part = PART_ALPHA; part <= PART_BETA; part++)
    for (int s = 0; s < node->n_steps; s++)
      if (step_part_groups(node, s, part))
        g_array_append_vals(found, &(Varying){part, .step = s}, 1);
  LinkNumber numbers[4];
  for (int i = 0, count = describe_link(node, numbers); i < count; i++)
    if (link_number_groups(node, numbers[i]))
      g_array_append_vals(found, &(Varying){.link = numbers[i]}, 1);
  return found;
}

static void append_varying_heading(GString *out, const Node *node, const Varying *v) {
  markup(out, "<th class=\"number\">%m",
         v->link.name ? link_heading(v->link) : columns[v->part].heading);
  if (!v->link.name && node->n_steps > 1)
    markup(out, " <small>%s</small>", node->states[v->step]);
}

static void append_varying(GString *out, const Node *node, int variant, const Varying *v) {
  markup(out, "<td class=\"number\">");
  if (v->link.name)
    append_link_number(out, node, variant, v->link);
  else
    append_step_numbers(out, node, variant, v->step, v->part);
}

static void append_band(GString *out, const Excerpt *excerpt, const Varying *start,
                        const Varying *end) {
  const Node *node = excerpt->node;
  int first = node->n_parents - node->n_groups;
  markup(out, "<table class=\"levels\"><thead><tr>");
  for (int k = first; k < node->n_parents; k++)
    markup(out, "<th>%s", node_parent_name(node, k));
  for (const Varying *v = start; v < end; v++)
    append_varying_heading(out, node, v);
  markup(out, "</thead>");
  for (size_t i = 0; i < excerpt->count; i += excerpt->kept[first].stride) {
    markup(out, "<tr>");
    for (int k = first; k < node->n_parents; k++)
      markup(out, "<th scope=\"row\">%s", node->parents[k]->states[excerpt_state(excerpt, i, k)]);
    for (const Varying *v = start; v < end; v++)
      append_varying(out, node, (int)(excerpt->rows[i] / node->variants->n_rows), v);
  }
  markup(out, "</table>");
}

void section_variants(GString *out, const Excerpt *excerpt) {
  g_autoptr(GArray) found = find_varying(excerpt->node);
  const Varying *all = ARRAY_ITEMS(found, Varying);
  guint bands = (found->len + BAND_NUMBERS - 1) / BAND_NUMBERS;
  markup(out, "<div class=\"scroll tall\">");
  for (guint b = 0; b < bands; b++)
    append_band(out, excerpt, all + b * found->len / bands, all + (b + 1) * found->len / bands);
  markup(out, "</div>\n");
}

void section_shares(GString *out, const Node *group) {
  markup(out,
         "<div class=\"scroll tall\"><table class=\"levels\"><thead><tr><th>State%m"
         "<th class=\"number\">Share</thead>",
         group->codes.count ? "<th>Code" : "");
  for (int s = 0; s < group->n_states; s++) {
    markup(out, "<tr><th scope=\"row\">%s", group->states[s]);
    if (group->codes.count)
      append_responses(out, group, s);
    markup(out, "<td class=\"number\">%p", node_written_row(group, 0)[s]);
  }
  markup(out, "</table></div>\n");
}
