#include "runtime/model/resolved.h"

#include "runtime/tables/links.h"

// Standard errors

// A calibration keeps no covariances, so a number has a standard error only where it follows from
// one estimate.
typedef struct {
  const Parameter *table, *estimate;
  double slope;
  bool has_several;
} ErrorSource;

static void add_slope(void *context, int index, double slope) {
  ErrorSource *source = context;
  const Parameter *parameter = &source->table[index];
  bool was_held =
      isnan(parameter->se) && (parameter->held || parameter->value == parameter->source);
  if (slope == 0 || !parameter->calibrated || was_held)
    return;
  source->has_several |= source->estimate && source->estimate != parameter;
  source->estimate = parameter;
  source->slope += slope;
}

// The derivative of something by one of the node's numbers.
typedef struct {
  int number;
  double slope;
} NumberSlope;

static double delta_method(const Node *node, int variant, NumberSlope first, NumberSlope second) {
  ErrorSource source = {.table = node_parameter_table(node)};
  if (!source.table)
    return NAN;
  g_autofree double *slopes = g_new0(double, node_number_count(node));
  slopes[first.number] += first.slope;
  slopes[second.number] += second.slope;
  variant_pass_back(node, variant, source.table, slopes, add_slope, &source);
  return source.estimate && !source.has_several ? fabs(source.slope) * source.estimate->se : NAN;
}

double variant_number_se(const Node *node, int variant, int number) {
  return delta_method(node, variant, (NumberSlope){number, 1}, (NumberSlope){0});
}

// The steps have neither r2 nor the shift as a number of their own, so no derivative leads to them.
double variant_whole_se(const Node *node, int variant, ParameterKind kind, bool as_r2) {
  int number = node_whole_number(node, kind);
  const Parameter *table = node_parameter_table(node);
  if (!table || (kind != PARAMETER_SHIFT && !as_r2))
    return variant_number_se(node, variant, number);
  int index = variant_plain_parameter(node, variant, number, table);
  return index == NO_PARAMETER ? NAN : table[index].se;
}

// The numbers

typedef struct {
  const Node *node;
  int variant;
  const char *group;
  NumberVisitor visit;
  void *context;
} Walk;

static void emit(const Walk *w, const char *name, int step, int parent, double value, double se) {
  const Node *node = w->node;
  w->visit(w->context,
           &(ResolvedNumber){step == ALL_STEPS ? NULL : node_step_name(node, step),
                             parent == NO_PARENT ? NULL : node_parent_name(node, parent), w->group,
                             name, value, se});
}

static void visit_step_numbers(const Walk *w, int s, ParameterKind kind) {
  const Step *step = &node_variant(w->node, w->variant)->steps[s];
  bool is_alpha = kind == PARAMETER_ALPHA;
  for (int slot = 0; slot < step_number_count(step, kind); slot++) {
    if (is_alpha && (step->n_parents == 0 || step_is_gate(step, slot)))
      continue;
    emit(w, parameter_names[kind], s, step_number_parent(step, kind, slot),
         (is_alpha ? step->alpha : step->beta)[slot],
         variant_number_se(w->node, w->variant, step_first_number(step, kind) + slot));
  }
}

static bool has_irt_form(const Node *node, const Step *step) {
  return step->n_parents == 1 && step->rule == &builtin_rules[RULE_COMPENSATORY] &&
         (node->link == &builtin_links[LINK_PARTIAL_CREDIT] ||
          node->link == &builtin_links[LINK_GRADED_RESPONSE]);
}

static void visit_irt_form(const Walk *w, int s) {
  const Step *step = &node_variant(w->node, w->variant)->steps[s];
  int alpha_at = step_first_number(step, PARAMETER_ALPHA);
  double alpha = step->alpha[0], b = step->beta[0] / alpha;
  emit(w, "a", s, step->parents[0], LOGISTIC_D * alpha,
       LOGISTIC_D * variant_number_se(w->node, w->variant, alpha_at));
  if (!isfinite(b))
    return;
  NumberSlope by_beta = {step_first_number(step, PARAMETER_BETA), 1 / alpha};
  emit(w, "b", s, NO_PARENT, b,
       delta_method(w->node, w->variant, by_beta, (NumberSlope){alpha_at, -b / alpha}));
}

static unsigned kinds_in_use(const Node *node) {
  unsigned kinds = 0;
  for (int v = 0; v < node_variant_count(node); v++)
    for (ParameterKind kind = PARAMETER_SCALE; kind <= PARAMETER_SHIFT; kind++)
      kinds |= (unsigned)(variant_whole_value(node_variant(node, v), kind) != 0) << kind;
  return kinds;
}

static void visit_variant(const Walk *w, bool irt_form, unsigned kinds) {
  const Node *node = w->node, *own = node_variant(node, w->variant);
  for (int s = 0; s < node->n_steps; s++) {
    visit_step_numbers(w, s, PARAMETER_ALPHA);
    visit_step_numbers(w, s, PARAMETER_BETA);
    if (irt_form && has_irt_form(node, &own->steps[s]))
      visit_irt_form(w, s);
  }
  if (own->r2 > 0)
    emit(w, "r2", ALL_STEPS, NO_PARENT, own->r2,
         variant_whole_se(node, w->variant, PARAMETER_SCALE, true));
  for (ParameterKind kind = PARAMETER_SCALE; kind <= PARAMETER_SHIFT; kind++)
    if (kinds >> kind & 1)
      emit(w, parameter_names[kind], ALL_STEPS, NO_PARENT, variant_whole_value(own, kind),
           variant_whole_se(node, w->variant, kind, false));
}

void variants_visit_numbers(const Node *node, int first, int end, bool irt_form,
                            NumberVisitor visit, void *context) {
  unsigned kinds = first < end ? kinds_in_use(node) : 0;
  g_autoptr(GString) group = node->n_groups ? g_string_new(NULL) : NULL;
  for (int v = first; v < end; v++) {
    if (group)
      variant_append_states(g_string_truncate(group, 0), node, v, ALL_GROUPS);
    visit_variant(&(Walk){node, v, group ? group->str : NULL, visit, context}, irt_form, kinds);
  }
}

// What stands behind them

static void add_parameter(const Node *node, int index, GPtrArray *found) {
  const Parameter *parameter = index == NO_PARAMETER ? NULL : &node_parameter_table(node)[index];
  if (parameter && !g_ptr_array_find(found, parameter, NULL))
    g_ptr_array_add(found, (Parameter *)parameter);
}

typedef struct {
  const Node *node;
  NumberRun run;
  GPtrArray *found;
} ParameterSearch;

static void add_leaf(void *context, const Term *leaf, int number) {
  const ParameterSearch *search = context;
  if (number >= search->run.first && number < search->run.first + search->run.count)
    add_parameter(search->node, leaf->parameter, search->found);
}

void run_find_parameters(const Node *node, int variant, NumberRun run, GPtrArray *found) {
  for (int number = run.first; number < run.first + run.count; number++)
    add_parameter(node, node_number_parameter(node, number), found);
  node_visit_leaves(node, variant, add_leaf, &(ParameterSearch){node, run, found});
}

unsigned run_groups(const Node *node, NumberRun run) {
  unsigned groups = 0;
  for (int number = run.first; node->terms && number < run.first + run.count; number++)
    groups |= term_groups(node->terms[number]);
  return groups;
}

bool variant_leads(const Node *node, int variant, unsigned groups) {
  int states[MAX_PARENTS];
  variant_states(node, variant, states);
  for (int g = 0; g < node->n_groups; g++)
    if (states[g] > 0 && !(groups >> g & 1))
      return false;
  return true;
}

void variant_append_states(GString *out, const Node *node, int variant, unsigned groups) {
  int states[MAX_PARENTS];
  variant_states(node, variant, states);
  for (int g = 0, count = 0; g < node->n_groups; g++)
    if (groups >> g & 1)
      g_string_append(g_string_append(out, count++ ? ", " : ""),
                      node_group(node, g)->states[states[g]]);
}

void table_visit_cells(const Node *node, size_t first, size_t end, NumberVisitor visit,
                       void *context) {
  g_autoptr(GString) pattern = g_string_new(NULL);
  for (size_t row = first; row < end; row++) {
    node_append_row(g_string_truncate(pattern, 0), node, row);
    const double *se = node->table.se ? node->table.se + row * (size_t)node->n_states : NULL;
    for (int s = 0; s < node->n_states; s++)
      visit(context, &(ResolvedNumber){node->states[s], node->n_parents ? pattern->str : NULL, NULL,
                                       parameter_names[PARAMETER_TABLE],
                                       node_written_row(node, row)[s], se ? se[s] : NAN});
  }
}
