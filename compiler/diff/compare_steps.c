// The rules and parameters of one pair of nodes, step by step.
#include "compiler/diff/comparison.h"

#include "runtime/tables/formula.h"

static bool is_scalar(const Step *step, Setting setting) {
  return (setting == SETTING_ALPHA ? step->rule->alpha : step->rule->beta) == SHAPE_SCALAR;
}

static int slot_of(const Step *step, const int *parents, Side side) {
  return step && parents && parents[side] != UNMATCHED ? step_slot(step, parents[side]) : UNMATCHED;
}

// Which of a step's alphas or betas is for the parents numbered `parents` on each side, or for no
// parent if that is NULL. A scalar stands for all parents where the other side has a vector.
static int number_slot(const StepPair *p, Side side, Setting setting, const int *parents) {
  const Step *step = p->steps[side], *other = p->steps[!side];
  if (!step)
    return UNMATCHED;
  if (is_scalar(step, setting) && (!other || is_scalar(other, setting) || other->n_parents == 0))
    return parents ? UNMATCHED : 0;
  int slot = slot_of(step, parents, side);
  if (slot < 0 || step_is_gate(step, slot))
    return UNMATCHED;
  return is_scalar(step, setting) ? 0 : slot;
}

static Datum parameter_datum(const Pair *pair, const StepPair *p, Side side, Setting setting,
                             const int *parents) {
  const Step *step = p->steps[side];
  if (setting != SETTING_THRESHOLD) {
    int slot = number_slot(p, side, setting, parents);
    if (slot < 0)
      return (Datum){0};
    return number_datum((setting == SETTING_ALPHA ? step->alpha : step->beta)[slot]);
  }
  int slot = slot_of(step, parents, side);
  if (slot < 0 || !step_is_gate(step, slot))
    return (Datum){0};
  return text_datum(DATUM_NAME,
                    pair->nodes[side]->parents[parents[side]]->states[step->threshold[slot]]);
}

static bool uses_all_parents(const Pair *pair, const StepPair *p, Side side) {
  return !p->steps[side] || p->steps[side]->n_parents == listed_parents(pair->nodes[side]);
}

static bool has_same_step_parents(const Pair *pair, const StepPair *p) {
  const Step *old = p->steps[OLD], *now = p->steps[NEW];
  bool same = old && old->n_parents == now->n_parents;
  for (int i = 0; same && i < now->n_parents; i++)
    same = step_slot(old, pair->old_parents[now->parents[i]]) >= 0;
  return same;
}

// Whether a threshold is the old one, under its state's new name.
static bool is_renamed_gate(const Comparison *c, const Pair *pair, const Difference *d,
                            const int *parents) {
  if (d->values[OLD].kind == DATUM_NONE || d->values[NEW].kind == DATUM_NONE)
    return false;
  const Pair *parent = c->pairs[pair->nodes[NEW]->parents[parents[NEW]]->index];
  const Node *old = parent->nodes[OLD], *now = parent->nodes[NEW];
  return old_state(parent, text_find(now->states, now->n_states, d->values[NEW].text)) ==
         text_find(old->states, old->n_states, d->values[OLD].text);
}

// Sets the difference's values, and returns whether there is one.
static bool compare_step(Comparison *c, const Pair *pair, const StepPair *p, Setting setting,
                         const int *parents, Difference *d) {
  const Step *old = p->steps[OLD], *now = p->steps[NEW];
  if (setting == SETTING_RULE) {
    d->values[OLD] = text_datum(DATUM_NAME, old ? old->rule->name : NULL);
    d->values[NEW] = text_datum(DATUM_NAME, now->rule->name);
    return differs(d) && !(old && rule_equal(old->rule, now->rule));
  }
  if (setting == SETTING_Q) {
    if (has_same_step_parents(pair, p) ||
        (uses_all_parents(pair, p, OLD) && uses_all_parents(pair, p, NEW)))
      return false;
    d->values[OLD] = old ? parents_datum(c, pair->nodes[OLD], old) : (Datum){0};
    d->values[NEW] = parents_datum(c, pair->nodes[NEW], now);
    return true;
  }
  d->values[OLD] = parameter_datum(pair, p, OLD, setting, parents);
  d->values[NEW] = parameter_datum(pair, p, NEW, setting, parents);
  return differs(d) && !(setting == SETTING_THRESHOLD && is_renamed_gate(c, pair, d, parents));
}

// Whether every step has the first one's difference, from the same statements.
static bool is_in_all_steps(Comparison *c, const Pair *pair, const StepPair *steps, Setting setting,
                            const int *parents, const Difference *first) {
  Wording wording = step_wording(steps, setting);
  int n_steps = pair->nodes[NEW]->n_steps;
  for (int s = 1; s < n_steps; s++) {
    Difference d;
    Wording other = step_wording(&steps[s], setting);
    if (!compare_step(c, pair, &steps[s], setting, parents, &d) ||
        !same_datum(&d.values[OLD], &first->values[OLD]) ||
        !same_datum(&d.values[NEW], &first->values[NEW]) ||
        memcmp(&wording, &other, sizeof other) != 0)
      return false;
  }
  return n_steps > 1;
}

// The slope of a parent that comes or goes is the doing of whatever brought that about.
static Wording cause_of(const Pair *pair, const StepPair *p, Setting setting, const int *parents,
                        bool on_both_sides) {
  if (!parents || on_both_sides)
    return step_wording(p, setting);
  bool is_listed = pair->origins[NEW]->declaration->parents;
  if (is_listed && (parents[OLD] == UNMATCHED || parents[NEW] == UNMATCHED))
    return own_wording(pair);
  return step_wording(p, p->steps[OLD] && !has_same_step_parents(pair, p) ? SETTING_Q : setting);
}

static const char *parent_name(const Pair *pair, const int *parents) {
  Side side = parents && parents[NEW] != UNMATCHED ? NEW : OLD;
  return parents ? pair->nodes[side]->parents[parents[side]]->name : NULL;
}

// Returns whether the number is there on both sides.
static bool find_operands(const Pair *pair, const StepPair *p, ParameterKind kind,
                          const int *parents, Operand operands[SIDES]) {
  bool on_both_sides = true;
  for (Side side = OLD; side < SIDES; side++) {
    int slot = number_slot(p, side, setting_of_parameter(kind), parents);
    operands[side] =
        slot < 0 ? (Operand){0} : step_operand(pair->nodes[side], p->steps[side], kind, slot);
    on_both_sides &= slot >= 0;
  }
  return on_both_sides;
}

static bool is_one_for_all_steps(const Pair *pair, const StepPair *steps, ParameterKind kind,
                                 const int *parents, const Operand first[SIDES]) {
  int n_steps = pair->nodes[NEW]->n_steps;
  bool same = n_steps > 1;
  for (int s = 1; same && s < n_steps; s++) {
    Operand other[SIDES];
    find_operands(pair, &steps[s], kind, parents, other);
    for (Side side = OLD; side < SIDES; side++)
      same &= other[side].term == first[side].term &&
              same_datum(&other[side].plain, &first[side].plain);
  }
  return same;
}

static void compare_varied(Comparison *c, Pair *pair, const StepPair *steps, ParameterKind kind,
                           const int *parents) {
  bool in_all = false;
  for (int s = 0; !in_all && s < pair->nodes[NEW]->n_steps; s++) {
    Operand operands[SIDES];
    bool on_both_sides = find_operands(pair, &steps[s], kind, parents, operands);
    in_all = s == 0 && is_one_for_all_steps(pair, steps, kind, parents, operands);
    Difference where = {parameter_names[kind], in_all ? NULL : node_step_name(pair->nodes[NEW], s),
                        .parent = parent_name(pair, parents)};
    compare_operands(c, pair,
                     cause_of(pair, &steps[s], setting_of_parameter(kind), parents, on_both_sides),
                     where, operands);
  }
}

static void compare_setting(Comparison *c, Pair *pair, const StepPair *steps, Setting setting,
                            const int *parents) {
  const Node *now = pair->nodes[NEW];
  for (ParameterKind kind = PARAMETER_ALPHA; pair->varied && kind <= PARAMETER_BETA; kind++)
    if (setting == setting_of_parameter(kind) && is_varied(pair, kind)) {
      compare_varied(c, pair, steps, kind, parents);
      return;
    }
  for (int s = 0; s < now->n_steps; s++) {
    Difference d = {0};
    if (!compare_step(c, pair, &steps[s], setting, parents, &d))
      continue;
    bool in_all = s == 0 && is_in_all_steps(c, pair, steps, setting, parents, &d);
    d.field = setting == SETTING_Q ? "parents" : setting_name(setting);
    d.step = in_all ? NULL : node_step_name(now, s);
    d.parent = parent_name(pair, parents);
    bool on_both_sides = d.values[OLD].kind != DATUM_NONE && d.values[NEW].kind != DATUM_NONE;
    pair->has_new_parameters = true;
    (setting == SETTING_BETA ? tell_beta : tell)(
        c, pair, cause_of(pair, &steps[s], setting, parents, on_both_sides), d);
    if (in_all)
      return;
  }
}

static bool has_other_order(const Pair *pair, const StepPair *p) {
  for (int i = 0; i < p->steps[NEW]->n_parents; i++)
    if (p->steps[OLD]->parents[i] != pair->old_parents[p->steps[NEW]->parents[i]])
      return true;
  return false;
}

// The usual case, which is worth finding quickly.
static bool is_identical(const Pair *pair, const StepPair *p) {
  const Step *old = p->steps[OLD];
  return old && !old->threshold && step_equal(old, p->steps[NEW]) && !has_other_order(pair, p);
}

void compare_steps(Comparison *c, Pair *pair) {
  const Node *old = pair->nodes[OLD], *now = pair->nodes[NEW];
  StepPair steps[MAX_STATES];
  bool identical = !pair->varied;
  for (int s = 0; s < now->n_steps; s++) {
    steps[s] = step_pair(pair, s);
    identical &= is_identical(pair, &steps[s]);
  }
  if (identical)
    return;
  compare_setting(c, pair, steps, SETTING_RULE, NULL);
  compare_setting(c, pair, steps, SETTING_Q, NULL);
  for (Setting setting = SETTING_ALPHA; setting <= SETTING_THRESHOLD; setting++) {
    uint32_t kept = 0;
    compare_setting(c, pair, steps, setting, NULL);
    for (int k = 0; k < now->n_parents; k++) {
      compare_setting(c, pair, steps, setting, (int[]){pair->old_parents[k], k});
      kept |= pair->old_parents[k] == UNMATCHED ? 0 : 1U << pair->old_parents[k];
    }
    for (int k = 0; k < old->n_parents; k++)
      if (!(kept >> k & 1))
        compare_setting(c, pair, steps, setting, (int[]){k, UNMATCHED});
  }
}

// What only the probabilities show

static const Cause *new_thetas_of(const Comparison *c, const Pair *pair, int parent) {
  const Pair *other = c->pairs[pair->nodes[NEW]->parents[parent]->index];
  return other && pair->old_parents[parent] != UNMATCHED ? other->new_thetas : NULL;
}

bool may_have_moved(const Comparison *c, const Pair *pair) {
  const Node *now = pair->nodes[NEW];
  bool may = pair->has_new_parameters || !now->link;
  for (int k = 0; !may && k < now->n_parents; k++)
    may = new_thetas_of(c, pair, k);
  for (int s = 0; !may && s < now->n_steps; s++)
    may = now->steps[s].rule->formula;
  return may;
}

// A body that was only reworded is no change, and the order of a step's parents is one only under
// a rule that picks them by number.
static void compare_own_rule(Comparison *c, Pair *pair, int s) {
  StepPair p = step_pair(pair, s);
  if (!p.steps[OLD])
    return;
  const Node *const *nodes = pair->nodes;
  const Rule *old = p.steps[OLD]->rule, *now = p.steps[NEW]->rule;
  const char *step = node_step_name(nodes[NEW], s);
  Datum name = text_datum(DATUM_NAME, now->name);
  Wording body = step_wording(&p, SETTING_RULE);
  body.rule = now->name;
  if ((old->formula || now->formula) && text_equal(old->name, now->name) && !rule_equal(old, now))
    tell(c, pair, body, (Difference){"rule", step, .values = {name, name}});
  if (now->formula && now->formula->parents_needed > 0 && has_same_step_parents(pair, &p) &&
      has_other_order(pair, &p))
    tell(c, pair, p.origins[NEW]->parents ? step_wording(&p, SETTING_Q) : own_wording(pair),
         (Difference){"parents", step,
                      .values = {parents_datum(c, nodes[OLD], p.steps[OLD]),
                                 parents_datum(c, nodes[NEW], p.steps[NEW])}});
}

// Whether, with all else the same, a rule of the user's own has another body or order of parents.
static bool has_other_formula(const Pair *pair) {
  bool other = false;
  for (int s = 0; !pair->has_new_parameters && s < pair->nodes[NEW]->n_steps; s++) {
    StepPair p = step_pair(pair, s);
    if (p.steps[OLD] && p.steps[NEW]->rule->formula && has_same_step_parents(pair, &p))
      other |= !rule_equal(p.steps[OLD]->rule, p.steps[NEW]->rule) || has_other_order(pair, &p);
  }
  return other;
}

// Rows for a parent's new state have nothing to be compared with, and come from that parent.
void compare_outcome(Comparison *c, Pair *pair) {
  const Node *old = pair->nodes[OLD], *now = pair->nodes[NEW];
  bool moved = pair->move.size > 0;
  for (int k = 0; k < now->n_parents; k++)
    for (const Cause *cause = new_thetas_of(c, pair, k); cause; cause = cause->next)
      if ((moved && now->link) || c->pairs[now->parents[k]->index]->old_states)
        add_reached((Finding *)cause->item, pair);
  if (!old->link && !now->link)
    compare_tables(c, pair);
  bool acts_otherwise = moved || (has_other_formula(pair) && parts_when_fitted(c, pair));
  for (int s = 0; acts_otherwise && s < now->n_steps; s++)
    compare_own_rule(c, pair, s);
}
