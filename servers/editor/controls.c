#include "servers/editor/controls.h"

#include "base/text.h"
#include "compiler/rewrite/edit.h"
#include "runtime/model/numbers.h"
#include "runtime/tables/links.h"
#include "runtime/tables/rules.h"
#include "servers/editor/sources.h"

#include <math.h>

typedef struct {
  const char *field, *label, *symbol;
  double low, high, step; // of the slider; the number box takes whatever the checker does
} Slider;

static const Slider ALPHA = {"alpha", "Slope", "α", 0, 3, 0.05};
static const Slider BETA = {"beta", "Difficulty", "β", -3, 3, 0.05};
static const Slider SHIFT = {"shift", "Shift all difficulties", NULL, -3, 3, 0.05};
static const Slider SCALE = {"scale", "Scale", "σ", 0.05, 3, 0.05};
static const Slider R2 = {"r2", "Explained", "R²", 0.01, 0.99, 0.01};
static const Slider GUESS = {"guess", "Guess", NULL, 0, 0.6, 0.01};
static const Slider SLIP = {"slip", "Slip", NULL, 0, 0.6, 0.01};
static const Slider LN_ALPHA = {"ln_alpha", "Log of slope", "ln α", -2, 1.5, 0.05};
static const Slider INTERCEPT = {"intercept", "Intercept", "−β", -3, 3, 0.05};

typedef struct {
  const Compilation *compilation;
  const Node *node;
  const NodeOrigins *origins;
  bool in_rubric; // as the request asks
  json_t *groups;
  json_t *controls; // of the last group
  int step;         // of the last group, or EVERY
  bool keeps_shape;
  SiteList sites;
} Panel;

static void open_group(Panel *p, const char *title, const char *note, int step) {
  p->controls = json_array();
  p->step = step;
  json_array_append_new(
      p->groups, json_pack("{ss ss? so}", "title", title, "note", note, "controls", p->controls));
}

// A rubric without a list of parents takes any, so what is about one of them stays on the node.
static bool goes_to_rubric(const Panel *p, bool own, bool about_a_parent) {
  const Stmt *rubric = p->origins->rubric;
  return p->in_rubric && rubric && !own && (rubric->parents || !about_a_parent);
}

// The field that gives a setting in the last group; for all steps, the node's own if any has one.
static const Stmt *origin_of(const Panel *p, Setting setting) {
  if ((int)setting >= STEP_SETTING_COUNT)
    return p->origins->fields[setting];
  const Stmt *found = NULL;
  for (int s = 0; s < p->node->n_steps; s++)
    if ((p->step == EVERY || p->step == s) && (!found || stmt_rubric(found)))
      found = p->origins->steps[s].settings[setting].field ?: found;
  return found;
}

static json_t *add_control(Panel *p, const char *field_name, const char *label, int parent,
                           json_t *value) {
  const Field *field = field_find(field_name);
  const Stmt *origin = origin_of(p, field->setting);
  bool own = origin && !stmt_rubric(origin);
  const char *inherited = origin ? "rubric" : "default";
  json_t *control = json_pack("{ss ss? ss ss so s{ss si si sb}}", "label", label, "parent",
                              parent == EVERY ? NULL : node_parent_name(p->node, parent), "help",
                              field->meaning, "origin", own ? "own" : inherited, "value", value,
                              "change", "setting", field_name, "step", p->step, "parent", parent,
                              "in_rubric", goes_to_rubric(p, own, parent != EVERY));
  json_array_append_new(p->controls, control);
  return control;
}

// JSON has no infinity, so such a value goes as its text.
static json_t *describe_number(double value) {
  return isinf(value) ? json_string(value < 0 ? "−∞" : "∞") : json_real(value);
}

static json_t *add_slider(Panel *p, const Slider *slider, int parent, double value) {
  json_t *control = add_control(p, slider->field, slider->label, parent, describe_number(value));
  json_object_set_new(control, "symbol", json_pack("s?", slider->symbol));
  json_object_set_new(control, "range",
                      json_pack("[fff]", slider->low, slider->high, slider->step));
  return control;
}

static const Slider *spelt_slider(const Slider *slider, Spelling spelling) {
  static const Slider *const spelt[] = {
      [SPELLING_LOGARITHM] = &LN_ALPHA, [SPELLING_NEGATED] = &INTERCEPT, [SPELLING_R2] = &R2};
  return spelling == SPELLING_PLAIN ? slider : spelt[spelling];
}

static double respelt(double number, Spelling from, Spelling to) {
  return from == to ? number : spelling_from_setting(to, spelling_to_setting(from, number));
}

// It shows the number as it is spelt there, and a beta without the shift. An operand of a
// calibrated number has no calibrated value of its own.
static json_t *add_site(Panel *p, const Slider *plain, int parent, const Site *site) {
  Slider slider = *spelt_slider(plain, site->spelling);
  if (site->is_operand)
    slider = (Slider){slider.field, slider.label, "from", BETA.low, BETA.high, BETA.step};
  const Parameter *parameter = site->parameter;
  bool is_calibrated = parameter && parameter->calibrated;
  double value = site->number;
  if (is_calibrated && !site->part)
    value = parameter->shared || parameter->group
                ? parameter->value
                : respelt(parameter->value, parameter->spelling, site->spelling);
  json_t *control = add_slider(p, &slider, parent, value);
  g_autofree char *name = site_name(site);
  json_object_set_new(control, "name", json_text(name));
  json_object_set_new(control, "origin",
                      json_string(parameter && parameter->shared ? "shared" : "default"));
  if (is_calibrated)
    json_object_set_new(control, "written", describe_number(site->number));
  if (site->kind == SITE_NONE)
    json_object_set_new(control, "read_only", json_true());
  else
    json_object_set_new(control, "source", site_list_add(&p->sites, site));
  return control;
}

// Adds the controls of the node's number `at`, whose value in a Change is `value`.
static void add_number(Panel *p, const Slider *slider, int at, int parent, double value) {
  if (!number_has_sites(p->compilation, p->node, at)) {
    json_t *control = add_slider(p, slider, parent, value);
    int index = node_number_parameter(p->node, at);
    const Parameter *own = index == NO_PARAMETER ? NULL : &p->compilation->model.parameters[index];
    double shift = slider == &BETA ? change_shift(p->node) : 0;
    Spelling shown = slider == &R2 ? SPELLING_R2 : SPELLING_PLAIN;
    if (own && own->calibrated)
      json_object_set_new(control, "written",
                          describe_number(respelt(own->source, own->spelling, shown) + shift));
    return;
  }
  g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(Site));
  number_sites(p->compilation, p->node, at, sites);
  for (guint i = 0; i < sites->len; i++)
    json_object_set_new(add_site(p, slider, parent, &g_array_index(sites, Site, i)), "change",
                        json_pack("{ss si si}", "setting", "site", "at", at, "site", (int)i));
}

static void add_whole(Panel *p, const Slider *slider, ParameterKind kind, double value) {
  add_number(p, slider, node_whole_number(p->node, kind), EVERY, value);
}

static json_t *add_choice(Panel *p, const char *field, const char *label, int parent,
                          json_t *value) {
  json_t *options = json_array();
  json_t *control = add_control(p, field, label, parent, value);
  json_object_set_new(control, "options", options);
  json_object_set_new(control, "read_only", json_boolean(p->keeps_shape));
  return options;
}

static void add_option(json_t *options, const char *name, const char *summary) {
  json_array_append_new(options,
                        json_pack("{ss ss ss?}", "value", name, "label", name, "summary", summary));
}

static void add_link(Panel *p) {
  json_t *options = add_choice(p, "link", "Link", EVERY,
                               json_string(p->node->link ? p->node->link->name : TABLE_AS_LINK));
  for (const Link *link = builtin_links; link < builtin_links + LINK_COUNT; link++)
    if (!link->two_states || p->node->n_states == 2)
      add_option(options, link->name, link->summary);
  if (node_can_switch(p->compilation, p->node))
    add_option(options, TABLE_AS_LINK, "Probabilities that are written out, row by row");
}

// The model's own rules hide built-in ones of their names.
static void add_rule(Panel *p, const Step *step) {
  json_t *options = add_choice(p, "rule", "Rule", EVERY, json_string(step->rule->name));
  const GPtrArray *rules = p->compilation->rules;
  for (guint i = RULE_COUNT; i < rules->len; i++)
    add_option(options, ((const Rule *)rules->pdata[i])->name, "A rule of this model's own");
  for (const Rule *rule = builtin_rules; rule < builtin_rules + RULE_COUNT; rule++)
    if ((!rule->gated || step->n_parents > 1) &&
        !g_hash_table_contains(p->compilation->definitions, rule->name))
      add_option(options, rule->name, rule->summary);
}

static void add_threshold(Panel *p, const Step *step, int slot) {
  const Node *parent = p->node->parents[step->parents[slot]];
  json_t *options = add_choice(p, "threshold", "Threshold", step->parents[slot],
                               json_integer(step->threshold[slot]));
  json_array_append_new(options, json_pack("{si ss}", "value", NO_THRESHOLD, "label", "none"));
  for (int s = 0; s < parent->n_states - 1; s++)
    json_array_append_new(
        options, json_pack("{si ss+}", "value", s, "label", "at least ", parent->states[s]));
}

// All of a step but its difficulties.
static void add_shape(Panel *p, const Step *step) {
  if (step->n_parents == 0)
    return;
  add_rule(p, step);
  for (int slot = 0; step->rule->gated && slot < step->n_parents; slot++)
    add_threshold(p, step, slot);
  for (int slot = 0; slot < step_alpha_count(step); slot++)
    if (!step_is_gate(step, slot))
      add_number(p, &ALPHA, step_first_number(step, PARAMETER_ALPHA) + slot,
                 step_number_parent(step, PARAMETER_ALPHA, slot), step->alpha[slot]);
}

static void add_difficulties(Panel *p, const Step *step) {
  for (int slot = 0; slot < step_beta_count(step); slot++)
    add_number(p, &BETA, step_first_number(step, PARAMETER_BETA) + slot,
               step_number_parent(step, PARAMETER_BETA, slot),
               step->beta[slot] - (p->node->shift - change_shift(p->node)));
}

// Whether there are several, which differ in beta alone.
static bool steps_agree(const Panel *p) {
  const Node *node = p->node;
  const WrittenNumber *numbers = p->origins->numbers;
  bool agree = node->n_steps > 1 && node->steps[0].n_parents > 0;
  for (int s = 1; agree && s < node->n_steps; s++) {
    Step step = node->steps[s];
    step.beta = node->steps->beta;
    agree = step.rule == node->steps->rule && step_equal(&step, node->steps);
    for (int slot = 0; agree && p->keeps_shape && slot < step_alpha_count(&step); slot++)
      agree = numbers[step.first_number + slot].value == numbers[slot].value;
  }
  return agree;
}

static void add_steps(Panel *p, bool tied) {
  const Node *node = p->node;
  if (tied) {
    open_group(p, "All steps", NULL, EVERY);
    add_shape(p, &node->steps[0]);
  }
  for (int s = 0; s < node->n_steps; s++) {
    const char *state = node_step_name(node, s);
    g_autofree char *title = state ? g_strconcat("Step to ", state, NULL) : g_strdup("Mean");
    open_group(p, title, state && node->level_descriptions ? node->level_descriptions[s] : NULL, s);
    if (!tied)
      add_shape(p, &node->steps[s]);
    add_difficulties(p, &node->steps[s]);
  }
}

// Scale and R² are two views of one setting: the one that is moved is written. A site and a row
// of a calibration have one spelling, and groups may part the two.
static void add_spread(Panel *p) {
  const Node *node = p->node;
  const Step *step = &node->steps[0];
  open_group(p, "Spread", NULL, EVERY);
  bool keeps_spelling = p->keeps_shape || p->compilation->calibration;
  if (keeps_spelling && node->r2 > 0)
    add_whole(p, &R2, PARAMETER_SCALE, node->r2);
  else
    add_whole(p, &SCALE, PARAMETER_SCALE, node->scale);
  if (keeps_spelling || step->rule != &builtin_rules[RULE_COMPENSATORY] || step->n_parents == 0)
    return;
  add_slider(p, &R2, EVERY, node->r2 > 0 ? node->r2 : r2_from_scale(step, node->scale));
}

static json_t *describe_grid(const Panel *p) {
  const Node *node = p->node;
  bool in_rubric = false, own = false, one_row = node->link->parallel && node->n_steps > 1;
  for (int s = 0; s < node->n_steps; s++) {
    in_rubric |= stmt_rubric(p->origins->steps[s].parents) != NULL;
    own |= p->origins->steps[s].parents != NULL;
  }
  json_t *rows = json_array();
  for (int s = 0; s < (one_row ? 1 : node->n_steps); s++) {
    json_t *parents = json_array();
    for (int slot = 0; slot < node->steps[s].n_parents; slot++)
      json_array_append_new(parents, json_integer(node->steps[s].parents[slot]));
    json_array_append_new(rows,
                          json_pack("{ss si so}", "label", one_row ? "All steps" : node->states[s],
                                    "step", one_row ? EVERY : s, "marks", parents));
  }
  return json_pack("{sb so}", "in_rubric", in_rubric || goes_to_rubric(p, own, true), "rows", rows);
}

// All that follows the link.
static void add_settings(Panel *p, json_t *out, bool apart) {
  const Node *node = p->node;
  bool agree = steps_agree(p), can_tie = agree && !node->link->parallel && !p->keeps_shape;
  if (step_beta_count(&node->steps[0]) > 1 || node->n_steps > 1 ||
      p->origins->fields[SETTING_SHIFT])
    add_whole(p, &SHIFT, PARAMETER_SHIFT, node->shift);
  add_steps(p, agree && !(can_tie && apart));
  if (node->link->one_step) {
    add_spread(p);
  } else if (node->n_states == 2) {
    open_group(p, "Luck", NULL, EVERY);
    add_whole(p, &GUESS, PARAMETER_GUESS, node->guess);
    add_whole(p, &SLIP, PARAMETER_SLIP, node->slip);
  }
  json_object_set_new(out, "keeps_shape", json_boolean(p->keeps_shape));
  json_object_set_new(out, "steps_differ", json_boolean(node->n_steps > 1 && !agree));
  json_object_set_new(out, "can_tie", json_boolean(can_tie));
  if (!p->keeps_shape && !node->link->one_step && node->n_parents > 0 &&
      (node->n_parents > 1 || node->n_steps > 1 || !node->steps[0].n_parents))
    json_object_set_new(out, "grid", describe_grid(p));
}

void controls_describe(json_t *out, const Compilation *compilation, const Node *node,
                       const json_t *request) {
  if (!node->link && !node_can_switch(compilation, node))
    return;
  Panel p = {compilation,
             node,
             &compilation->origins[node->index],
             json_is_true(json_object_get(request, "in_rubric")),
             .groups = json_array(),
             .sites = site_list_new(compilation)};
  p.keeps_shape = node->terms || p.origins->declaration->is_instance;
  json_object_set_new(out, "groups", p.groups);
  open_group(&p, "", NULL, EVERY);
  add_link(&p);
  if (node->link)
    add_settings(&p, out, json_is_true(json_object_get(request, "apart")));
  site_list_finish(&p.sites);
}
