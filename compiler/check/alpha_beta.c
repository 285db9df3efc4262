// Alpha and beta against each step's rule: scalars and vectors, and where names are required.
#include "compiler/check/resolver.h"

#include <math.h>

typedef struct {
  Resolver *r;
  Setting setting;
  const Pick *picks;
} SteppedField;

static const char *noun(const SteppedField *p) {
  return p->setting == SETTING_ALPHA ? "slope" : "difficulty";
}

// The node's parents that need an entry in step s, in the step's order. Returns their number.
static int needed_by_step(const SteppedField *p, int s, int *parents) {
  const Step *step = &p->r->node->steps[s];
  int count = 0;
  for (int slot = 0; slot < step->n_parents; slot++)
    if (!step_is_gate(step, slot))
      parents[count++] = step->parents[slot];
  return count;
}

// The same for all steps that take one single value; -1 if a step's rule is unknown.
static int needed_by_all(const SteppedField *p, const Given *given, int *parents) {
  const Node *node = p->r->node;
  uint32_t needed = 0;
  for (int s = 0; s < node->n_steps; s++) {
    if (p->picks[s].given != given)
      continue;
    if (!node->steps[s].rule)
      return -1;
    for (int i = needed_by_step(p, s, parents); i-- > 0;)
      needed |= 1U << parents[i];
  }
  int count = 0;
  for (int k = 0; k < node->n_parents; k++)
    if (needed >> k & 1)
      parents[count++] = k;
  return count;
}

static void report_vector_for_scalar(const SteppedField *p, int s) {
  Resolver *r = p->r;
  const Pick *pick = &p->picks[s];
  const Value *value = pick->value;
  const Rule *rule = r->node->steps[s].rule;
  Diagnostic *d =
      fault(r, pick->given->stmt, value->expr, CODE_SHAPE,
            "%s a vector%s, but %s takes one %s per step", pick->in_list ? "has" : "is",
            pick->in_list ? arena_printf(&r->c->scratch, " for %s", describe_step(r, s)) : "",
            rule->name, noun(p));
  const Expr *label = is_named(value) ? value->entries[0].expr->label : NULL;
  bool by_parents =
      label && label->kind == EXPR_NAME &&
      text_find(parent_names(r, pick->given->stmt), r->node->n_parents, label->text) >= 0;
  if (is_single(pick) && value->count == r->node->n_steps && !by_parents &&
      !r->node->link->one_step && !r->open_states)
    offer_brackets(r->c, d, value, "[]", NULL,
                   arena_printf(&r->c->scratch,
                                "parentheses run over parents; for the step%s %s write",
                                plural((size_t)value->count), list_steps(r)));
  else if (!rule->formula)
    HINT(r->c, d, "for one %s a parent, use %s", noun(p),
         p->setting == SETTING_ALPHA ? "Compensatory, Conjunctive or Disjunctive"
                                     : "OffsetConjunctive or OffsetDisjunctive");
}

static void report_scalars_for_vectors(const SteppedField *p, int s, int count) {
  Resolver *r = p->r;
  const Given *given = p->picks[s].given;
  const Value *list = &given->value;
  Diagnostic *d = fault(r, given->stmt, list->expr, CODE_SHAPE,
                        "is a list with one number a step, but %s takes one %s per parent",
                        r->node->steps[s].rule->name, noun(p));
  bool all_numbers = true;
  for (int i = 0; i < list->count; i++)
    all_numbers &= list->entries[i].kind == VALUE_NUMBER;
  if (r->node->link->one_step) {
    HINT(r->c, d, "leave out the square brackets");
  } else if (d && list->count == count && all_numbers) {
    offer_brackets(r->c, d, list, "()", NULL, "for the parents write");
    HINT(r->c, d, "%s; if each step gives all its parents one value, write %s", d->hint,
         rebracket(r->c, list, "[]", r->node->states));
  } else {
    offer_brackets(r->c, d, list, "[]", r->node->states,
                   "if such a step gives all its parents that value, name the steps:");
  }
}

// Where position would mislead, names are required.
static bool check_names_required(const SteppedField *p, int s, const int *parents, int count) {
  Resolver *r = p->r;
  const Pick *pick = &p->picks[s];
  const Value *value = pick->value;
  const Stmt *stmt = pick->given->stmt, *lister = r->decl->origins->steps[s].parents;
  if (value->kind == VALUE_NUMBER && pick->in_list && !is_named(&pick->given->value) && count > 1 &&
      value->expr->kind != EXPR_VECTOR) {
    report_scalars_for_vectors(p, s, count);
    return false;
  }
  if (value->kind != VALUE_VECTOR || is_named(value) || value->count == 0)
    return true;
  bool gated = r->node->steps[s].threshold;
  if (!gated && (is_single(pick) || !lister || lister->kind != STMT_LEVEL || stmt->owner == lister))
    return true;
  Diagnostic *d =
      gated ? fault(r, stmt, value->expr, CODE_SHAPE,
                    "needs names under Inhibitor, where the parents in 'threshold' have no slope")
            : fault(r, stmt, value->expr, CODE_SHAPE,
                    "needs names, because its order could be the node's or that of %s",
                    subject(r->c, lister));
  const char *names[MAX_PARENTS];
  for (int i = 0; i < count; i++)
    names[i] = parent_names(r, stmt)[parents[i]];
  if (value->count == count)
    offer_brackets(r->c, d, value, "()", names, gated ? "write" : "in the level's order, that is");
  else
    HINT(r->c, d, "name one entry for each of: %s", list_parents(r, stmt, parents, count));
  return false;
}

// Sets one of the step's numbers from `value`, or keeps its default without one.
static void take(const SteppedField *p, int s, int slot, const Value *value, double *numbers) {
  const Given *given = p->picks[s].given;
  ParameterKind kind = p->setting == SETTING_ALPHA ? PARAMETER_ALPHA : PARAMETER_BETA;
  if (value)
    numbers[slot] = spelling_to_setting(given->field->spelling, value->number);
  note_number(p->r, step_first_number(&p->r->node->steps[s], kind) + slot, given, value,
              numbers[slot]);
}

static bool read_vector(const SteppedField *p, int s, double *numbers) {
  Resolver *r = p->r;
  const Pick *pick = &p->picks[s];
  const Step *step = &r->node->steps[s];
  const Stmt *stmt = pick->given->stmt;
  if (pick->given->field->spelling == SPELLING_NEGATED) {
    HINT(r->c,
         fault(r, stmt, NULL, CODE_NOT_APPLICABLE,
               "serves only where beta is a scalar, but %s takes one difficulty per parent",
               step->rule->name),
         "write beta, with the signs turned");
    return false;
  }
  int parents[MAX_PARENTS], count = needed_by_step(p, s, parents);
  if (!check_names_required(p, s, parents, count))
    return false;
  bool for_all = is_single(pick) && pick->value->kind == VALUE_VECTOR;
  if (for_all && is_named(pick->value)) {
    count = needed_by_all(p, pick->given, parents);
  } else if (for_all) {
    memcpy(parents, all_parents, sizeof parents);
    count = r->node->n_parents;
  }
  const Value *entries[MAX_PARENTS];
  if (count < 0 || !match_vector(r, stmt, pick->value, parents, count, for_all ? -1 : s, entries))
    return false;
  for (int slot = 0; slot < step->n_parents; slot++)
    if (!step_is_gate(step, slot))
      take(p, s, slot, entries[step->parents[slot]], numbers);
  return true;
}

static const char *allowed_infinity(double absent) {
  if (absent == 0)
    return "must be finite";
  return absent < 0 ? "may be -inf, which takes a parent out, but not inf"
                    : "may be inf, which takes a parent out, but not -inf";
}

// Shifts a step's betas, and checks those that are infinite.
static bool finish_betas(const SteppedField *p, int s, double *betas, int count) {
  Resolver *r = p->r;
  const Step *step = &r->node->steps[s];
  const Pick *pick = &p->picks[s];
  double absent = rule_absent_beta(step->rule);
  int present = 0;
  const char *wrong = NULL;
  for (int i = 0; i < count; i++) {
    bool is_absent = isinf(betas[i]) && betas[i] == absent;
    betas[i] += r->decl->origins->shift;
    present += !is_absent;
    if (isinf(betas[i]) && !is_absent)
      wrong = allowed_infinity(absent);
  }
  if (!wrong && present < count && present == 0)
    wrong = "takes every parent out, but one must remain";
  if (!wrong && present < count && step->alpha && step->alpha[0] == 0)
    wrong = "takes a parent out, so alpha must be above 0";
  if (wrong && pick->given) // a default is always finite
    fault(r, pick->given->stmt, pick->value->expr, CODE_RANGE, "under %s %s", step->rule->name,
          wrong);
  return !wrong;
}

static bool read_step(const SteppedField *p, int s) {
  Resolver *r = p->r;
  Step *step = &r->node->steps[s];
  const Pick *pick = &p->picks[s];
  bool is_alpha = p->setting == SETTING_ALPHA;
  bool is_vector = (is_alpha ? step->rule->alpha : step->rule->beta) == SHAPE_VECTOR;
  int count = is_vector ? step->n_parents : 1;
  double *numbers = ARENA_NEW(r->c->arena, double, count);
  if (!pick->given) {
    for (int i = 0; i < count; i++) {
      numbers[i] = is_alpha ? !step_is_gate(step, i) : effective_thetas(r->c, r->node->n_steps)[s];
      take(p, s, i, NULL, numbers);
    }
  } else if (is_vector) {
    if (!read_vector(p, s, numbers))
      return false;
  } else if (pick->value->kind == VALUE_VECTOR) {
    report_vector_for_scalar(p, s);
    return false;
  } else {
    take(p, s, 0, pick->value, numbers);
  }
  if (is_alpha) {
    step->alpha = numbers;
    return true;
  }
  step->beta = numbers;
  return finish_betas(p, s, numbers, count);
}

static void check_step_order(Resolver *r, const Given *given) {
  const Value *list = &given->value;
  double betas[MAX_STATES];
  for (int i = 0; i < list->count; i++)
    betas[i] = list->entries[i].kind == VALUE_NUMBER
                   ? spelling_to_setting(given->field->spelling, list->entries[i].number)
                   : NAN;
  if (is_named(list) || !link_hides_step_order(r->node->link, betas, list->count))
    return;
  const char **reversed = ARENA_NEW(&r->c->node_scratch, const char *, list->count);
  for (int i = 0; i < list->count; i++)
    reversed[i] = r->node->states[list->count - 1 - i];
  Diagnostic *d = fault(
      r, given->stmt, list->expr, CODE_STEP_ORDER,
      "makes each lower step harder than the one above, as if it listed the lowest step first");
  offer_brackets(r->c, d, list, "[]", reversed,
                 "lists run highest first; if yours is lowest first, write");
  if (d)
    HINT(r->c, d, "%s; if it is as meant, write %s", d->hint,
         rebracket(r->c, list, "[]", r->node->states));
}

void resolve_parameter(Resolver *r, Setting setting, const Pick *picks) {
  SteppedField p = {r, setting, picks};
  const Given *list = NULL;
  for (int s = 0; s < r->node->n_steps; s++) {
    const Pick *pick = &picks[s];
    if (setting == SETTING_ALPHA && pick->value && r->node->n_parents == 0)
      HINT(r->c,
           fault(r, pick->given->stmt, NULL, CODE_NOT_APPLICABLE,
                 "does not apply: there are no parents"),
           "a slope weighs a parent; without any, Z is -beta");
    else if (!r->node->steps[s].rule || (pick->given && !pick->value) || !read_step(&p, s))
      r->decl->failed = true;
    else if (pick->in_list)
      list = pick->given;
  }
  if (list && setting == SETTING_BETA)
    check_step_order(r, list);
}
