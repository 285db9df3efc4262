// Makes the model's table of parameters. A shared one stands before the first node that it reaches.
#include "compiler/check/checker.h"

#include <math.h>

typedef struct {
  Checker *c;
  Model *model;
  Node *node;
  const NodeOrigins *origins;
  const Derivation **derivations; // by parameter
  GHashTable *shared;             // from a Derivation to its parameter's index + 1
  GHashTable *names;              // of shared ones: how often each has been given
  int *parameter_of;

  Parameter number; // what the parameters of the current number have in common
  int picks;        // that it has had so far
} Lister;

static guint hash_place(const void *key) {
  const SharedPlace *place = &((const Derivation *)key)->shared;
  return g_direct_hash(place->call->first) + (guint)place->ordinal;
}

static gboolean same_place(const void *first, const void *second) {
  const SharedPlace *a = &((const Derivation *)first)->shared,
                    *b = &((const Derivation *)second)->shared;
  return a->call->first == b->call->first && a->ordinal == b->ordinal;
}

static int add(Lister *l, Parameter parameter, double value, const Derivation *from) {
  parameter.value = parameter.source = value;
  parameter.se = NAN;
  parameter.node = l->node->index;
  if (from) {
    l->derivations[l->model->n_parameters] = from;
    parameter.written = from->expr ? expr_origin(from->expr) : parameter.written;
  }
  l->model->parameters[l->model->n_parameters] = parameter;
  return (int)l->model->n_parameters++;
}

// The names of shared numbers

// "Easy", "OnePL.alpha", "Form.Q1.Full.beta": a template stands in place of each task.
static void append_owner(GString *out, const Stmt *stmt, bool in_template) {
  const Instance *instance = instance_of(stmt);
  if (stmt->owner) {
    append_owner(out, stmt->owner, in_template);
    g_string_append_c(out, '.');
  }
  if (instance && instance->template && in_template)
    stmt = instance->template;
  if (stmt->name->kind == EXPR_NUMBER)
    g_string_append_printf(out, "%.0f", stmt->name->number);
  else
    g_string_append(out, stmt->name->text);
}

// For one in an argument or default: "Ramp.Difficulty", "Simulation.Difficulty".
static void append_argument(GString *out, const SharedPlace *place) {
  const Stmt *task = stmt_task(place->site);
  const Binding *binding = instance_of(place->site)->scope;
  while (binding->outer && !(binding->kind == BINDING_PLACEHOLDER &&
                             span_contains(binding->value->span, place->call->first->span)))
    binding = binding->outer;
  append_owner(out, task,
               span_contains(instance_of(task)->template->span, place->call->first->span));
  g_string_append_printf(out, ".%s", binding->name ? binding->name->text : "");
}

static const char *shared_name(Lister *l, const SharedPlace *place) {
  g_autoptr(GString) name = g_string_new(NULL);
  if (span_contains(place->site->span, place->call->first->span))
    append_owner(name, place->site, true);
  else
    append_argument(name, place);
  g_string_append(name, place->path);
  char *key = arena_strdup(l->c->arena, name->str);
  int earlier = GPOINTER_TO_INT(g_hash_table_lookup(l->names, key));
  g_hash_table_insert(l->names, key, GINT_TO_POINTER(earlier + 1));
  return earlier ? arena_printf(l->c->arena, "%s #%d", key, earlier + 1) : key;
}

// Terms

static void list_shared(Lister *l, Term *leaf, const Derivation *from, const char *group) {
  int index = GPOINTER_TO_INT(g_hash_table_lookup(l->shared, from)) - 1;
  if (index == NO_PARAMETER) {
    Parameter parameter = {l->number.kind,
                           l->number.spelling,
                           ALL_STEPS,
                           NO_PARENT,
                           .shared = shared_name(l, &from->shared),
                           .group = group,
                           .written = from->shared.call->first->next->span};
    index = add(l, parameter, from->number, from);
    g_hash_table_insert(l->shared, (Derivation *)from, GINT_TO_POINTER(index + 1));
  }
  leaf->parameter = index;
  l->model->parameters[index].held |=
      l->node->fixed >> l->number.kind & 1 || !isfinite(from->number);
}

// A number that is picked twice tells the later picks apart.
static const char *group_label(Lister *l, const Term *pick, int number, int state,
                               const char *outer) {
  const Node *group = node_group(l->node, pick->group);
  if (number == 1 && !outer)
    return group->states[state];
  if (outer)
    return arena_printf(l->c->arena, "%s, %s", outer, group->states[state]);
  return arena_printf(l->c->arena, number == 2 ? "%s: %s" : "%s: %s #%d", group->short_name,
                      group->states[state], number);
}

typedef enum { LIST_SHARED, LIST_OWN } Round;

// An entry of a pick is the node's own parameter, unless it takes part in arithmetic with a shared
// number. Any other number that is not shared is a constant.
static void list_term(Lister *l, Round round, Term *term, const char *group, bool may_own) {
  const Derivation *from = ((const DerivedTerm *)term)->from;
  bool is_shared = from->kind == DERIVED_SHARED;
  if (is_shared && round == LIST_SHARED) {
    list_shared(l, term, from, group);
  } else if (term->kind == TERM_NUMBER && round == LIST_OWN) {
    if (!is_shared && group && may_own && term->parameter == NO_PARAMETER) {
      Parameter parameter = l->number;
      parameter.group = group;
      parameter.held |= !isfinite(from->number) || (parameter.kind == PARAMETER_ALPHA &&
                                                    !parameter.spelling && from->number == 0);
      term->parameter = add(l, parameter, from->number, from);
    }
    if (term->parameter != NO_PARAMETER)
      l->model->parameters[term->parameter].n_numbers++;
  }
  int number = term->kind == TERM_PICK && !group ? ++l->picks : 0;
  for (int i = 0; i < term->count; i++) {
    Term *operand = (Term *)term->operands[i];
    if (term->kind == TERM_PICK)
      list_term(l, round, operand, group_label(l, term, number, i, group), may_own);
    else
      list_term(l, round, operand, operand->kind == TERM_NUMBER && from->size ? NULL : group,
                may_own && !from->has_shared);
  }
}

// Numbers

static bool has_term(const Lister *l, int at) {
  return l->node->terms && l->node->terms[at];
}

static void begin_number(Lister *l, int at, Parameter parameter) {
  const WrittenNumber *written = &l->origins->numbers[at];
  unsigned fixed = l->node->fixed;
  parameter.spelling = written_spelling(written);
  parameter.held |= fixed >> parameter.kind & 1 ||
                    (parameter.kind == PARAMETER_SHIFT && fixed >> PARAMETER_BETA & 1);
  if (written->given) {
    const Stmt *stmt = written->given->stmt;
    const Expr *expr = written->value->expr;
    bool is_there = !written->value->computed && span_contains(stmt->span, expr->span);
    parameter.written = expr_origin(is_there ? expr : stmt->value);
  }
  l->number = parameter;
  l->picks = 0;
}

// `known` is the parameter that serves all steps, if there is one yet.
static void list_number(Lister *l, Round round, int at, int *known) {
  if (has_term(l, at)) {
    list_term(l, round, (Term *)l->node->terms[at], NULL, true);
  } else if (round == LIST_OWN) {
    if (*known == NO_PARAMETER)
      *known = add(l, l->number, l->origins->numbers[at].number, NULL);
    l->model->parameters[*known].n_numbers++;
    l->parameter_of[at] = *known - l->node->first_parameter;
  }
}

// `for_all` has the parameters for all steps so far, by whether they can move and by parent + 1.
static void list_step(Lister *l, Round round, ParameterKind kind, int s,
                      int for_all[2][MAX_PARENTS + 1]) {
  const Node *node = l->node;
  const Step *step = &node->steps[s];
  bool is_alpha = kind == PARAMETER_ALPHA;
  bool once = is_for_all_steps(node, &l->origins->steps[s], kind);
  for (int slot = 0; slot < step_number_count(step, kind); slot++) {
    if (is_alpha && step->rule->alpha == SHAPE_VECTOR && step_is_gate(step, slot))
      continue;
    int at = step_first_number(step, kind) + slot, parent = step_number_parent(step, kind, slot);
    bool moves = step_number_moves(node, step, kind, slot);
    begin_number(l, at, (Parameter){kind, .step = once ? ALL_STEPS : s, parent, .held = !moves});
    // Under one parent, a scalar and a vector are the same.
    int *known = &for_all[moves][node->n_parents - node->n_groups == 1 ? 0 : parent + 1];
    list_number(l, round, at, once ? known : &(int){NO_PARAMETER});
  }
}

static void list_numbers(Lister *l, Round round) {
  const Node *node = l->node;
  for (ParameterKind kind = PARAMETER_ALPHA; kind <= PARAMETER_BETA; kind++) {
    int for_all[2][MAX_PARENTS + 1];
    for (int k = 0; k <= MAX_PARENTS; k++)
      for_all[0][k] = for_all[1][k] = NO_PARAMETER;
    for (int s = 0; s < node->n_steps; s++)
      list_step(l, round, kind, s, for_all);
  }
  for (ParameterKind kind = PARAMETER_SCALE; kind <= PARAMETER_SHIFT; kind++) {
    int at = node_whole_number(node, kind);
    if (!l->origins->numbers[at].given && !(kind == PARAMETER_SCALE && node->link->one_step))
      continue;
    begin_number(l, at,
                 (Parameter){kind, .step = ALL_STEPS, NO_PARENT,
                             .held = kind == PARAMETER_SHIFT && !node->link->derive});
    list_number(l, round, at, &(int){NO_PARAMETER});
  }
}

static void list_node(Lister *l) {
  Node *node = l->node;
  if (node->terms)
    list_numbers(l, LIST_SHARED);
  node->first_parameter = (int)l->model->n_parameters;
  node->parameters = l->model->parameters + node->first_parameter;
  if (node->link) {
    size_t size = sizeof(int) * (size_t)node_number_count(node);
    node->parameter_of = l->parameter_of = memset(arena_take_bytes(l->c->arena, size), 0xFF, size);
    list_numbers(l, LIST_OWN);
  } else {
    const Stmt *table = l->origins->table;
    add(l,
        (Parameter){PARAMETER_TABLE, .step = ALL_STEPS, NO_PARENT, 1,
                    node->fixed >> PARAMETER_TABLE & 1, .written = table ? table->span : (Span){0}},
        0, NULL);
  }
  node->n_parameters = (int)l->model->n_parameters - node->first_parameter;
}

static void count_leaf(void *count, G_GNUC_UNUSED const Term *leaf, G_GNUC_UNUSED int number) {
  ++*(size_t *)count;
}

void list_parameters(Checker *c) {
  Model *model = c->model;
  size_t most = 0;
  bool has_terms = false;
  for (const Node *node = model->nodes; node < model->nodes + model->n_nodes; node++) {
    most += node->link ? (size_t)node_number_count(node) : 1;
    node_visit_leaves(node, EVERY_VARIANT, count_leaf, &most);
    has_terms |= node->terms != NULL;
  }
  model->parameters =
      arena_take_bytes(c->arena, most * sizeof(Parameter)); // untouched pages are free
  g_autoptr(GHashTable) shared = g_hash_table_new(hash_place, same_place);
  g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
  Lister l = {c, model, .shared = shared, .names = names,
              .derivations = has_terms ? ARENA_NEW(c->arena, const Derivation *, most) : NULL};
  c->compilation->derivations = l.derivations;
  for (int i = 0; i < model->n_nodes; i++) {
    l.node = &model->nodes[i];
    l.origins = &c->compilation->origins[i];
    list_node(&l);
  }
}
