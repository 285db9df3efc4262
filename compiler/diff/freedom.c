// What changes no table but does change a fit: which parameters there are, which of them are one,
// and what a rule would make of other values.
#include "compiler/diff/comparison.h"

// A guess or slip is a parameter if it is written, even as 0.
static void compare_presence(Comparison *c, Pair *pair, ParameterKind kind) {
  Difference d = {.field = parameter_names[kind]};
  for (Side side = OLD; side < SIDES && !is_varied(pair, kind); side++) {
    const Parameter *parameter = node_parameter(pair->nodes[side], kind);
    if (parameter && !same_number(parameter->source, 0))
      return; // it has been compared as a number
    if (parameter)
      d.values[side] = number_datum(0);
  }
  if (differs(&d))
    tell(c, pair, field_wording(pair, setting_of_parameter(kind)), d);
}

// Ties

// The first of the node's own parameters in a term, which are those that its groups pick; or NULL.
static const Parameter *picked_parameter(const Node *node, const Term *term) {
  if (term->kind == TERM_NUMBER)
    return term->parameter < node->first_parameter
               ? NULL
               : &node->parameters[term->parameter - node->first_parameter];
  const Parameter *found = NULL;
  for (int i = 0; !found && i < term->count; i++)
    found = picked_parameter(node, term->operands[i]);
  return found;
}

static const Parameter *own_parameter(const Node *node, const Step *step, ParameterKind kind,
                                      int slot) {
  const Term *term = step_operand(node, step, kind, slot).term;
  return term ? picked_parameter(node, term) : step_parameter(node, step, kind, slot);
}

static bool is_written_once(const Node *node, const Step *step, ParameterKind kind) {
  for (int slot = 0; slot < step_number_count(step, kind); slot++) {
    const Parameter *parameter = own_parameter(node, step, kind, slot);
    if (parameter)
      return parameter->step == ALL_STEPS;
  }
  return true;
}

// Whether the step has a parameter of that kind together with another step.
static bool is_tied(const Node *node, const Step *step, ParameterKind kind) {
  for (int slot = 0; slot < step_number_count(step, kind); slot++) {
    const Parameter *parameter = own_parameter(node, step, kind, slot);
    if (parameter && parameter->n_numbers > 1)
      return true;
  }
  return false;
}

static Datum tied_steps(Comparison *c, const Node *node, ParameterKind kind) {
  const char **names = ARENA_NEW(c->arena, const char *, node->n_steps);
  int count = 0;
  for (int s = 0; s < node->n_steps; s++)
    if (is_tied(node, &node->steps[s], kind))
      names[count++] = node_step_name(node, s);
  return names_datum(names, count);
}

// A step that comes, goes or takes other parents is told as that, so only a step that is now
// written in the other way counts here.
static void compare_ties(Comparison *c, Pair *pair, ParameterKind kind) {
  const Node *const *nodes = pair->nodes;
  for (int s = 0; nodes[OLD]->n_steps > 1 && nodes[NEW]->n_steps > 1 && s < nodes[NEW]->n_steps;
       s++) {
    StepPair p = step_pair(pair, s);
    if (!p.steps[OLD])
      continue;
    bool was_shared = is_written_once(nodes[OLD], p.steps[OLD], kind);
    Side shared = was_shared ? OLD : NEW;
    if (was_shared == is_written_once(nodes[NEW], p.steps[NEW], kind) ||
        !is_tied(nodes[shared], p.steps[shared], kind))
      continue;
    Wording wording = step_wording(&p, setting_of_parameter(kind));
    wording.values[OLD] = wording.values[NEW] = NULL; // the step's own entry may well be the same
    tell(
        c, pair, wording,
        (Difference){kind == PARAMETER_ALPHA ? "tied_alpha" : "tied_beta",
                     .values = {tied_steps(c, nodes[OLD], kind), tied_steps(c, nodes[NEW], kind)}});
    return;
  }
}

void compare_freedom(Comparison *c, Pair *pair) {
  unsigned held = pair->nodes[OLD]->fixed & pair->nodes[NEW]->fixed;
  for (ParameterKind kind = PARAMETER_ALPHA; kind <= PARAMETER_SLIP; kind++)
    if (kind != PARAMETER_SCALE && !(held >> kind & 1))
      (kind <= PARAMETER_BETA ? compare_ties : compare_presence)(c, pair, kind);
}

// Other values

// Each number moves by an amount that depends on its parent's name, and so is the same on both
// sides; and the same in all steps, which keeps them in order.
static void nudge(const Node *node, const Step *step, ParameterKind kind) {
  static const double sizes[] = {[PARAMETER_ALPHA] = 0.13, [PARAMETER_BETA] = 0.07};
  double *numbers = kind == PARAMETER_ALPHA ? step->alpha : step->beta;
  for (int i = 0; !(node->fixed >> kind & 1) && i < step_number_count(step, kind); i++) {
    int parent = step_number_parent(step, kind, i);
    const char *name = parent == NO_PARENT ? "" : node->parents[parent]->name;
    numbers[i] += sizes[kind] * (2 + sin(g_str_hash(name)));
  }
}

static const Node *with_other_parameters(Arena *arena, const Node *node) {
  Node *copy = arena_copy(arena, node, sizeof *node);
  node_own_numbers(copy, arena);
  for (int v = 0; v < node_variant_count(copy); v++)
    for (int s = 0; s < copy->n_steps; s++) {
      nudge(copy, &node_variant(copy, v)->steps[s], PARAMETER_ALPHA);
      nudge(copy, &node_variant(copy, v)->steps[s], PARAMETER_BETA);
    }
  return copy;
}

bool parts_when_fitted(Comparison *c, const Pair *pair) {
  return tables_differ(c, pair, with_other_parameters(c->arena, pair->nodes[OLD]),
                       with_other_parameters(c->arena, pair->nodes[NEW]));
}
