// What changes no table but does change a fit: which parameters there are, which of them are one,
// and what a rule would make of other values.
#include "compiler/diff/comparison.h"

// A guess or slip is a parameter if it is written, even as 0.
static void compare_presence(Comparison *c, Pair *pair, ParameterKind kind) {
  Difference d = {.field = parameter_names[kind]};
  for (Side side = OLD; side < SIDES && !is_varied(pair, kind); side++) {
    if (!same_number(pair->nodes[side]->link_numbers[kind - PARAMETER_SCALE], 0))
      return; // it has been compared as a number
    if (pair->origins[side]->fields[setting_of_parameter(kind)])
      d.values[side] = number_datum(0);
  }
  if (differs(&d))
    tell(c, pair, field_wording(pair, setting_of_parameter(kind)), d);
}

// Ties

// Whether a term has any of the node's own parameters, which are those that its groups pick.
static bool has_own_parameter(const Node *node, const Term *term) {
  bool has = term->kind == TERM_NUMBER && term->parameter >= node->first_parameter;
  for (int i = 0; !has && i < term->count; i++)
    has = has_own_parameter(node, term->operands[i]);
  return has;
}

// A bit for each parent that the step has a parameter of its own for, after one for a scalar. Plain
// numbers that cannot move are other parameters, and have the upper half.
static uint64_t own_numbers(const Node *node, const Step *step, ParameterKind kind) {
  uint64_t parents = 0;
  for (int slot = 0; slot < step_number_count(step, kind); slot++) {
    const Term *term = step_operand(node, step, kind, slot).term;
    bool is_gate =
        kind == PARAMETER_ALPHA && step->rule->alpha == SHAPE_VECTOR && step_is_gate(step, slot);
    if (is_gate || (term && !has_own_parameter(node, term)))
      continue;
    int bit = listed_parents(node) == 1 ? 0 : step_number_parent(step, kind, slot) + 1;
    parents |= UINT64_C(1) << (term || step_number_moves(node, step, kind, slot) ? bit : bit + 32);
  }
  return parents;
}

static bool is_written_once(const Pair *pair, const StepPair *p, Side side, ParameterKind kind) {
  return is_for_all_steps(pair->nodes[side], p->origins[side], kind) ||
         !own_numbers(pair->nodes[side], p->steps[side], kind);
}

// Whether the step has a parameter of that kind together with another step. The origins tell, since
// a large model's table of parameters would take a quarter of the memory.
static bool is_tied(const Pair *pair, Side side, const Step *step, ParameterKind kind) {
  const Node *node = pair->nodes[side];
  uint64_t own = 0, others = 0;
  for (int s = 0; s < node->n_steps; s++)
    if (is_for_all_steps(node, &pair->origins[side]->steps[s], kind))
      *(&node->steps[s] == step ? &own : &others) |= own_numbers(node, &node->steps[s], kind);
  return own & others;
}

static Datum tied_steps(Comparison *c, const Pair *pair, Side side, ParameterKind kind) {
  const Node *node = pair->nodes[side];
  const char **names = ARENA_NEW(c->arena, const char *, node->n_steps);
  int count = 0;
  for (int s = 0; s < node->n_steps; s++)
    if (is_tied(pair, side, &node->steps[s], kind))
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
    bool was_shared = is_written_once(pair, &p, OLD, kind);
    Side shared = was_shared ? OLD : NEW;
    if (was_shared == is_written_once(pair, &p, NEW, kind) ||
        !is_tied(pair, shared, p.steps[shared], kind))
      continue;
    Wording wording = step_wording(&p, setting_of_parameter(kind));
    wording.values[OLD] = wording.values[NEW] = NULL; // the step's own entry may well be the same
    tell(c, pair, wording,
         (Difference){kind == PARAMETER_ALPHA ? "tied_alpha" : "tied_beta",
                      .values = {tied_steps(c, pair, OLD, kind), tied_steps(c, pair, NEW, kind)}});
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
