// The edits that give a model its fitted numbers, and whether they did.
#include "compiler/rewrite/editor.h"

#include "runtime/model/numbers.h"

// Far more than rounding to the fewest digits moves a number. Where it is passed, more are written.
static const double SAME_FITTED = 1e-4;

static void match_step(Target *t, StepValues *values, const Step *step, double shift,
                       const double *formulas) {
  for (ParameterKind kind = PARAMETER_ALPHA; kind <= PARAMETER_BETA; kind++) {
    Setting setting = setting_of_parameter(kind);
    bool is_vector = takes_vector(t, setting, values);
    FOR_BITS (k, needed_places(t, setting, values)) {
      int slot = is_vector ? step_slot(step, (int)k) : 0, at = step_first_number(step, kind) + slot;
      double number = kind == PARAMETER_ALPHA ? step->alpha[slot] : step->beta[slot] - shift;
      values->numbers[setting][k] = formulas && !isnan(formulas[at]) ? formulas[at] : number;
    }
  }
}

// Writes one of scale, guess, slip and shift if it is a formula, and returns whether it is.
static bool match_whole_formula(Target *t, ParameterKind kind, const double *formulas) {
  int at = node_whole_number(t->node, kind);
  if (!formulas || isnan(formulas[at]))
    return false;
  const WrittenNumber *old = &target_origins(t)->numbers[at];
  if (formulas[at] != stand_in(t, old->value->derivation))
    write_field(t, EVERY, old->given->field, &(Form){.number = formulas[at]});
  return true;
}

static void match_link(Target *t, const Node *fitted) {
  Values *v = &t->values;
  const double *formulas = t->node->terms ? match_formulas(t) : NULL;
  if (!match_whole_formula(t, PARAMETER_SHIFT, formulas))
    v->shift = fitted->shift;
  for (int s = 0; s < v->n_steps; s++)
    match_step(t, &v->steps[s], &fitted->steps[s], fitted->shift, formulas);
  if (!match_whole_formula(t, PARAMETER_SCALE, formulas) && v->link->one_step) {
    const Parameter *scale = node_parameter(t->node, PARAMETER_SCALE);
    if (formulas && scale->spelling == SPELLING_R2) // its scale may differ from group to group
      v->r2 = fitted->r2;
    else
      v->scale = fitted->scale;
  }
  if (!match_whole_formula(t, PARAMETER_GUESS, formulas) && fitted->guess != t->node->guess)
    v->guess = fitted->guess;
  if (!match_whole_formula(t, PARAMETER_SLIP, formulas) && fitted->slip != t->node->slip)
    v->slip = fitted->slip;
}

static void match_table(Target *t, const Node *fitted) {
  t->values.rows = ARENA_NEW(&t->editor->scratch, const double *, fitted->n_rows);
  for (size_t row = 0; row < fitted->n_rows; row++)
    if (!table_is_unlearnt(&fitted->table, row))
      t->values.rows[row] = node_written_row(fitted, row);
}

// To the edits, what is not a number would mean "leave it".
static bool has_numbers(const Node *node) {
  double sum = fabs(node->scale) + fabs(node->guess) + fabs(node->slip);
  for (const Step *step = node->steps; step < node->steps + node->n_steps; step++) {
    for (int i = 0; i < step_alpha_count(step); i++)
      sum += step->alpha[i] < 0 ? OPEN : step->alpha[i];
    for (int i = 0; i < step_beta_count(step); i++)
      sum += fabs(step->beta[i]);
  }
  for (size_t row = 0; !node->link && row < node->n_rows; row++)
    for (int s = 0; s < node->n_states; s++)
      sum += fabs(node_written_row(node, row)[s]);
  return !isnan(sum);
}

// By the first child of each call of `shared`: its new parameters that differ from the old.
static GHashTable *changed_calls(const Editor *editor) {
  const Compilation *compilation = editor->compilation;
  GHashTable *calls = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
  for (size_t i = 0; i < compilation->model.n_parameters; i++) {
    const Parameter *old = &compilation->model.parameters[i];
    if (!old->shared || editor->parameters[i].value == old->source)
      continue;
    Expr *call = compilation->derivations[i]->shared.call->first;
    if (!g_hash_table_contains(calls, call))
      g_hash_table_insert(calls, call, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(calls, call), (Parameter *)&editor->parameters[i]);
  }
  return calls;
}

// A call is written with the first node that it reaches, since it may stand in that node's text.
static void match_shared(Target *t, GHashTable *calls) {
  const Compilation *compilation = t->editor->compilation;
  const Parameter *all = compilation->model.parameters;
  for (int i = t->node->first_parameter - 1; i >= 0 && all[i].node == t->node->index; i--) {
    const Expr *call = compilation->derivations[i]->shared.call->first;
    if (g_hash_table_contains(calls, call))
      write_shared(t, g_hash_table_lookup(calls, call));
    g_hash_table_remove(calls, call);
  }
}

bool plan_match(Editor *editor, const Model *fitted, const int *digits) {
  const Model *model = &editor->compilation->model;
  editor->parameters = fitted->parameters;
  for (int i = 0; i < model->n_nodes; i++)
    editor->shared_digits = MAX(editor->shared_digits, digits[i]);
  g_autoptr(GHashTable) calls = changed_calls(editor);
  bool well = true;
  for (int i = 0; well && i < model->n_nodes; i++) {
    const Node *node = &model->nodes[i], *wanted = &fitted->nodes[i];
    if (!node->terms && !node->table.unlearnt && node_same_numbers(node, wanted))
      continue;
    Target t = target_open(editor, node, false);
    t.digits = digits[i];
    t.fitted = wanted;
    match_shared(&t, calls);
    (node->link ? match_link : match_table)(&t, wanted);
    well = has_numbers(wanted)
               ? write_target(&t)
               : refuse(&t, "cannot have a negative slope, or a value that is not a number");
  }
  return well;
}

// Proof

static bool are_near(const double *a, const double *b, int count) {
  for (int i = 0; i < count; i++)
    if (a[i] != b[i] && !(fabs(a[i] - b[i]) <= SAME_FITTED * (1 + fabs(a[i]))))
      return false;
  return true;
}

static bool is_near_variant(const Node *a, const Node *b) {
  bool near = are_near(a->link_numbers, b->link_numbers, G_N_ELEMENTS(a->link_numbers));
  for (int s = 0; near && s < a->n_steps; s++) {
    Step step = a->steps[s];
    step.alpha = b->steps[s].alpha;
    step.beta = b->steps[s].beta;
    near = step_equal(&step, &b->steps[s]) &&
           are_near(a->steps[s].alpha, step.alpha, step_alpha_count(&step)) &&
           are_near(a->steps[s].beta, step.beta, step_beta_count(&step));
  }
  return near;
}

bool node_matches(const Node *fitted, const Node *node) {
  bool near = text_equal(fitted->name, node->name) && text_equal(fitted->column, node->column) &&
              fitted->link == node->link && fitted->n_states == node->n_states &&
              fitted->n_parents == node->n_parents && fitted->n_rows == node->n_rows &&
              fitted->n_variants == node->n_variants &&
              ARRAYS_EQUAL(fitted->values, node->values, node->n_states);
  for (int k = 0; near && k < node->n_parents; k++)
    near = fitted->parents[k]->index == node->parents[k]->index;
  for (int v = 0; near && node->link && v < node_variant_count(node); v++)
    near = is_near_variant(node_variant(fitted, v), node_variant(node, v));
  for (size_t row = 0; near && !node->link && row < node->n_rows; row++)
    near = are_near(node_written_row(fitted, row), node_written_row(node, row), node->n_states);
  return near;
}

static size_t count_shared(const Model *model) {
  size_t count = 0;
  for (size_t i = 0; i < model->n_parameters; i++)
    count += model->parameters[i].shared != NULL;
  return count;
}

static bool refuse_ties(Diagnostics *refusal) {
  diag_add_at(refusal, SEVERITY_ERROR, NULL, 0, CODE_EDIT,
              "the model's parameters cannot be written so that they stay tied as they are");
  return false;
}

bool check_outline(const Compilation *compilation, const Model *fitted, Diagnostics *refusal) {
  const Model *model = &compilation->model;
  return (model->n_nodes == fitted->n_nodes && model->n_parameters == fitted->n_parameters) ||
         refuse_ties(refusal);
}

bool check_match(const Compilation *compilation, const Model *fitted, Diagnostics *refusal) {
  const Model *model = &compilation->model;
  if (model->n_nodes != fitted->n_nodes || count_shared(model) != count_shared(fitted))
    return refuse_ties(refusal);
  for (int i = 0; i < model->n_nodes; i++)
    if (!node_matches(&fitted->nodes[i], &model->nodes[i])) {
      diag_error(refusal, compilation->origins[i].declaration->name->span, CODE_EDIT,
                 "'%s' cannot be written so that it has its fitted numbers", model->nodes[i].name);
      return false;
    }
  return true;
}
