// One node's settings, each in its shortest plain spelling.
#include "compiler/import/writer.h"

#include "grammar/syntax.h"

// Thetas that were written with ten digits are still the effective ones.
#define SAME_THETA 1e-11
// What a number of 15 digits, or its logarithm, can be off by.
#define ROUNDING 2e-14

typedef struct {
  Sketch *sketch;
  const SketchNode *node;
  GString *text; // the value that is being written
  BlockText block;
} BlockBuilder;

static double unchanged(double x) {
  return x;
}

static double square(double x) {
  return x * x;
}

// Slopes and scales were typed as 0.8, sqrt(0.8) or a logarithm, and stored with 15 digits.
static void append_as_typed(GString *out, double value) {
  static const struct {
    const char *open, *close;
    double (*inverse)(double), (*function)(double);
    int digits;
  } forms[] = {{"", "", unchanged, unchanged, 11},
               {"sqrt(", ")", square, sqrt, 4},
               {"exp(", ")", log, exp, 6}};
  for (size_t i = 0; value > 0 && i < G_N_ELEMENTS(forms) && isfinite(square(value)); i++) {
    NumberText inner = number_text(forms[i].inverse(value), forms[i].digits);
    if (fabs(forms[i].function(number_read(inner.text, NULL)) / value - 1) <= ROUNDING) {
      APPEND(out, forms[i].open, inner.text, forms[i].close);
      return;
    }
  }
  append_literal(out, value);
}

static const char *take(BlockBuilder *b) {
  const char *text = arena_strndup(&b->sketch->arena, b->text->str, b->text->len);
  g_string_truncate(b->text, 0);
  return text;
}

static void set(BlockBuilder *b, Setting setting, const char *value, bool is_default) {
  b->block.values[setting] = value;
  if (is_default)
    b->block.defaults |= 1U << setting;
}

static void set_number(BlockBuilder *b, Setting setting, double value, double by_default) {
  set(b, setting, ARENA_TEXT(&b->sketch->arena, append_literal, value), value == by_default);
}

static bool all_near(const double *values, int count, double wanted, double tolerance) {
  for (int i = 0; i < count; i++)
    if (values[i] != wanted && !(fabs(values[i] - wanted) <= tolerance))
      return false;
  return true;
}

// A step's alpha or beta.
typedef struct {
  double *values;
  int count;
} StepValue;

static StepValue parameter(const Step *step, Setting setting) {
  return setting == SETTING_ALPHA ? (StepValue){step->alpha, step_alpha_count(step)}
                                  : (StepValue){step->beta, step_beta_count(step)};
}

static double default_of(const SketchNode *node, int step, Setting setting) {
  return setting == SETTING_ALPHA ? 1 : effective_theta(step, node->n_steps);
}

static bool is_default(const SketchNode *node, int step, Setting setting) {
  StepValue p = parameter(&node->steps[step], setting);
  return all_near(p.values, p.count, default_of(node, step, setting), ROUNDING);
}

// A default may have to be written after all, to override a rubric or as a template's argument. It
// must then give the very table that it gives when it is left out.
static void make_default(const SketchNode *node, Setting setting) {
  for (int s = 0; s < node->n_steps; s++) {
    StepValue p = parameter(&node->steps[s], setting);
    for (int i = 0; i < p.count; i++)
      p.values[i] = default_of(node, s, setting);
  }
}

// With `may_spread`, one number stands for a vector of equal ones.
static void append_parameter(GString *out, const Step *step, Setting setting, bool may_spread) {
  AppendNumber *append = setting == SETTING_ALPHA ? append_as_typed : append_literal;
  StepValue p = parameter(step, setting);
  if (p.count == 1 || (may_spread && all_near(p.values, p.count, p.values[0], 0)))
    append(out, p.values[0]);
  else
    append_numbers_in(out, "()", p.values, p.count, append);
}

static bool same_for_all_steps(const SketchNode *node, Setting setting) {
  StepValue first = parameter(node->steps, setting);
  for (int s = 1; s < node->n_steps; s++)
    for (int i = 0; i < first.count; i++)
      if (parameter(&node->steps[s], setting).values[i] != first.values[i])
        return false;
  return true;
}

// The checker takes rising difficulties for a list in the wrong order, unless it is named.
static bool needs_step_names(const SketchNode *node, Setting setting) {
  double betas[MAX_STATES];
  for (int s = 0; s < node->n_steps; s++)
    betas[s] = step_beta_count(&node->steps[s]) == 1 ? node->steps[s].beta[0] : NAN;
  return setting == SETTING_BETA && link_hides_step_order(node->link, betas, node->n_steps);
}

static void append_step_list(GString *out, const SketchNode *node, Setting setting) {
  bool named = needs_step_names(node, setting);
  for (int s = 0; s < node->n_steps; s++) {
    g_string_append(out, s ? ", " : "[");
    if (named) {
      syntax_append_state(out, node->states[s].name);
      g_string_append(out, ": ");
    }
    append_parameter(out, &node->steps[s], setting, false);
  }
  g_string_append_c(out, ']');
}

static void set_parameter(BlockBuilder *b, Setting setting) {
  bool by_default = true;
  for (int s = 0; s < b->node->n_steps; s++)
    by_default &= is_default(b->node, s, setting);
  if (by_default)
    make_default(b->node, setting);
  if (same_for_all_steps(b->node, setting))
    append_parameter(b->text, b->node->steps, setting, true);
  else
    append_step_list(b->text, b->node, setting);
  set(b, setting, take(b), by_default);
}

static bool has_own_parents(const SketchNode *node, int step) {
  return node->steps[step].n_parents < node->n_parents;
}

// Steps that differ in more than their numbers are clearest as one level each.
static bool steps_differ_in_form(const SketchNode *node) {
  for (int s = 0; node->link && s < node->n_steps; s++)
    if (node->steps[s].rule != node->steps[0].rule || has_own_parents(node, s))
      return true;
  return false;
}

static const char *parent_name(Sketch *sketch, const SketchNode *node, int parent) {
  const SketchNode *other = node->parents[parent];
  return other->task == node->task ? other->name : sketch_full_name(sketch, other);
}

const char *placeholder_name(Arena *arena, int parent) {
  return arena_printf(arena, "Skill%d", parent + 1);
}

static void append_step_parents(BlockBuilder *b, const Step *step, bool placeholders) {
  g_string_append_c(b->text, '(');
  for (int slot = 0; slot < step->n_parents; slot++) {
    int k = step->parents[slot];
    APPEND(b->text, slot ? ", " : "",
           placeholders ? placeholder_name(&b->sketch->arena, k)
                        : parent_name(b->sketch, b->node, k));
  }
  g_string_append_c(b->text, ')');
}

static void start_level_field(GString *out, int *count, Setting setting) {
  g_string_append_printf(out, "%s%s = ", (*count)++ ? "; " : " { ", setting_name(setting));
}

static void append_level_fields(const BlockBuilder *b, int state, bool with_step) {
  const SketchNode *node = b->node;
  GString *out = b->text;
  int count = 0;
  if (node->states[state].description) {
    start_level_field(out, &count, SETTING_DESCRIPTION);
    syntax_append_string(out, node->states[state].description);
  }
  if (with_step && node->steps[state].rule != usual_node(b->sketch, node->kind)->steps->rule) {
    start_level_field(out, &count, SETTING_RULE);
    g_string_append(out, node->steps[state].rule->name);
  }
  for (Setting setting = SETTING_ALPHA; with_step && setting <= SETTING_BETA; setting++)
    if (!is_default(node, state, setting)) {
      start_level_field(out, &count, setting);
      append_parameter(out, &node->steps[state], setting, true);
    }
  g_string_append(out, count ? " }\n" : "\n");
}

static const char *levels_text(BlockBuilder *b, bool with_steps, bool placeholders) {
  const SketchNode *node = b->node;
  for (int s = 0; s < node->n_states; s++) {
    bool with_step = with_steps && s < node->n_steps;
    syntax_append_state(g_string_append(b->text, "level "), node->states[s].name);
    if (with_step && has_own_parents(node, s))
      append_step_parents(b, &node->steps[s], placeholders);
    if (node->states[s].title)
      syntax_append_string(g_string_append_c(b->text, ' '), node->states[s].title);
    append_level_fields(b, s, with_step);
  }
  return take(b);
}

static void set_states(BlockBuilder *b, bool steps_in_levels) {
  const SketchNode *node = b->node;
  bool described = false;
  for (int s = 0; s < node->n_states; s++)
    described |= node->states[s].title || node->states[s].description;
  if (described || steps_in_levels) {
    b->block.levels = levels_text(b, steps_in_levels, false);
    for (int s = 0; steps_in_levels && s < node->n_steps && !b->block.placeholder_levels; s++)
      if (has_own_parents(node, s))
        b->block.placeholder_levels = levels_text(b, true, true);
    return;
  }
  for (int s = 0; s < node->n_states; s++)
    syntax_append_state(g_string_append(b->text, s ? ", " : "["), node->states[s].name);
  g_string_append_c(b->text, ']');
  set(b, SETTING_STATES, take(b), has_usual_states(b->sketch, node, node->kind));
}

static void set_parameters(BlockBuilder *b, bool steps_in_levels) {
  const SketchNode *node = b->node;
  const Node *usual = usual_node(b->sketch, node->kind);
  set(b, SETTING_LINK, node->link->name, node->link == usual->link);
  if (!steps_in_levels) {
    const Rule *rule = node->steps[0].rule;
    set(b, SETTING_RULE, rule->name, rule == usual->steps->rule);
    if (node->n_parents > 0)
      set_parameter(b, SETTING_ALPHA);
    set_parameter(b, SETTING_BETA);
  }
  if (node->link->one_step) {
    append_as_typed(b->text, node->scale);
    set(b, SETTING_SCALE, take(b), node->scale == 1 && node->n_parents == 0);
  }
  if (node->guess > 0 || node->slip > 0) {
    set_number(b, SETTING_GUESS, node->guess, 0);
    set_number(b, SETTING_SLIP, node->slip, 0);
  }
}

static bool has_own_values(const SketchNode *node) {
  for (int s = 0; node->values && s < node->n_states; s++)
    if (!all_near(&node->values[s], 1, effective_theta(s, node->n_states), SAME_THETA))
      return true;
  return false;
}

// What can be fixed in it. A node may have lost its parameters on the way through a file.
static unsigned parameters_of(const SketchNode *node) {
  if (!node->link)
    return 1U << PARAMETER_TABLE;
  unsigned kinds = 1U << PARAMETER_BETA;
  if (node->n_parents > 0)
    kinds |= 1U << PARAMETER_ALPHA;
  if (node->link->one_step)
    kinds |= 1U << PARAMETER_SCALE;
  return kinds;
}

static void set_fixed(BlockBuilder *b) {
  unsigned fixed = b->node->fixed;
  if (fixed != FIXED_ALL && fixed & ~parameters_of(b->node)) {
    sketch_drop(b->sketch, "names in 'fixed' of parameters that their nodes lack");
    fixed &= parameters_of(b->node);
  }
  const char *words[PARAMETER_KINDS];
  text_append_joined(b->text, words, fixed_words(fixed, words), ", ");
  if (fixed)
    set(b, SETTING_FIXED, take(b), false);
}

static void set_names(BlockBuilder *b) {
  const SketchNode *node = b->node;
  for (guint i = 0; node->labels && i < node->labels->len; i++)
    APPEND(b->text, i ? ", " : "", node->labels->pdata[i]);
  if (node->labels)
    set(b, SETTING_LABELS, take(b), false);
  for (Code check = 0; check < CHECK_COUNT; check++)
    if (node->allowed >> check & 1)
      APPEND(b->text, b->text->len ? ", " : "", explanations[check].name);
  if (node->allowed)
    set(b, SETTING_ALLOW, take(b), false);
}

BlockText block_of(Sketch *sketch, const SketchNode *node) {
  g_autoptr(GString) text = g_string_new(NULL);
  BlockBuilder b = {sketch, node, text, .block.node = node};
  bool steps_in_levels = steps_differ_in_form(node);
  if (node->is_grid)
    set_number(&b, SETTING_GRID, node->n_states, 0);
  else
    set_states(&b, steps_in_levels);
  if (node->link)
    set_parameters(&b, steps_in_levels);
  else
    b.block.table = table_text(sketch, node);
  Arena *arena = &sketch->arena;
  if (has_own_values(node))
    set(&b, SETTING_VALUES, list_text(arena, node->values, node->n_states), false);
  if (node->bounds)
    set(&b, SETTING_BOUNDS, list_text(arena, node->bounds, node->n_states + 1), false);
  set(&b, SETTING_CODES, node->codes, false);
  set(&b, SETTING_OPTIONS, node->options, false);
  set(&b, SETTING_KEY, node->key, false);
  set(&b, SETTING_MISSING, node->missing, g_strcmp0(node->missing, sketch->missing) == 0);
  set_number(&b, SETTING_PRIOR_WEIGHT,
             isnan(node->prior_weight) ? sketch->prior_weight : node->prior_weight,
             sketch->prior_weight);
  set(&b, SETTING_DESCRIPTION, string_text(arena, node->description), false);
  set(&b, SETTING_COLUMN, string_text(arena, node->column), false);
  set_fixed(&b);
  set_names(&b);
  return b.block;
}

NodeText *node_text_new(Sketch *sketch, SketchNode *node) {
  NodeText text = {node, ARENA_NEW(&sketch->arena, const char *, node->n_parents),
                   string_text(&sketch->arena, node->title), .block = block_of(sketch, node)};
  for (int k = 0; k < node->n_parents; k++)
    text.parents[k] = parent_name(sketch, node, k);
  return arena_copy(&sketch->arena, &text, sizeof text);
}
