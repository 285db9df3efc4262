// Where each step's rule, threshold, alpha and beta come from: the first of the node's level, the
// node's field, the rubric's level, the rubric's field, and the default.
#include "compiler/check/resolver.h"

static const Given *level_given(const Resolver *r, Layer layer, int s, Setting setting) {
  const Level *level = r->levels[layer] && !r->node->link->one_step ? r->levels[layer][s] : NULL;
  return level ? level->given[setting] : NULL;
}

// The lowest level has no step, and under normalLink no level has one.
static void check_stepless_levels(Resolver *r, Layer layer) {
  const Node *node = r->node;
  bool one_step = node->link->one_step;
  for (int s = one_step ? 0 : node->n_steps; r->levels[layer] && s < node->n_states; s++) {
    const Level *level = r->levels[layer][s];
    const Stmt *stmt = level && level->stmt->parents ? level->stmt : NULL;
    for (Setting setting = 0; level && !stmt && setting < STEP_SETTING_COUNT; setting++)
      stmt = level->given[setting] && !is_unknown(level->given[setting])
                 ? level->given[setting]->stmt
                 : NULL;
    if (stmt && one_step)
      HINT(r->c,
           reject(r, stmt, in_force(r, SETTING_LINK),
                  "under normalLink, levels take no parameters and no parents"),
           "normalLink has one step for the whole node; for one a level, set link = partialCredit");
    else if (stmt)
      HINT(r->c,
           fault(r, stmt, NULL, CODE_NOT_APPLICABLE,
                 "%s, because '%s' is the lowest state and has no step",
                 stmt == level->stmt ? "takes no parents" : "does not apply", node->states[s]),
           "levels stand highest first, and a step leads into a level from the one below");
  }
}

static bool split_list(Resolver *r, const Given *given, const Value **entries) {
  const Value *list = &given->value;
  if (!r->node->link->one_step)
    return match_list(r, given->stmt, list, r->node->n_steps, entries);
  if (list->count == 1 && !is_named(list))
    return (entries[0] = list->entries);
  Diagnostic *d = fault(r, given->stmt, list->expr, CODE_SHAPE,
                        "is a list over steps, but normalLink has one unnamed step");
  if (given->field->setting == SETTING_ALPHA && list->count == r->node->n_parents &&
      list->count > 1)
    offer_brackets(r->c, d, list, "()", NULL, "for one entry a parent write");
  else
    HINT(r->c, d, "give one value; or, for one a step, set link = gradedResponse or partialCredit");
  return false;
}

// Fills the picks that are still empty from one block.
static void pick_from(Resolver *r, Layer layer, Setting setting, Pick *picks) {
  const Given *field = r->blocks[layer] ? r->blocks[layer]->given[setting] : NULL;
  if (!field && !r->levels[layer])
    return;
  bool is_list = field && field->value.kind == VALUE_LIST, split = false,
       known = !is_unknown(field);
  const Value *entries[MAX_STATES];
  for (int s = 0; s < r->node->n_steps; s++) {
    const Given *level = level_given(r, layer, s, setting);
    if (level && is_list)
      HINT(r->c,
           fault(r, level->stmt, NULL, CODE_DUPLICATE, "conflicts with the list '%s' on %s",
                 field->field->name, line_of(r->c, field->stmt->span, level->stmt->span)),
           "a list sets every step; put this value in the list, or give each level its own");
    if (picks[s].given || (!level && !field))
      continue;
    if (level) {
      picks[s] = (Pick){level, is_unknown(level) || is_list ? NULL : &level->value, false};
      continue;
    }
    if (is_list && !split)
      known = split_list(r, field, entries);
    split = is_list;
    picks[s] = (Pick){field, NULL, is_list};
    if (known)
      picks[s].value = is_list ? entries[s] : &field->value;
  }
}

static Pick *pick(Resolver *r, Setting setting) {
  Pick *picks = ARENA_NEW(&r->c->node_scratch, Pick, r->node->n_steps);
  pick_from(r, OWN, setting, picks);
  pick_from(r, INHERITED, setting, picks);
  for (int s = 0; s < r->node->n_steps; s++) {
    const Given *given = picks[s].given;
    r->decl->failed |= given && !picks[s].value;
    if (!given || !picks[s].value)
      continue;
    if (!r->trial)
      mark_reached(&given->reached);
    const Expr *expr = picks[s].value->expr;
    bool is_there = span_contains(given->stmt->span, expr->span) && !given->value.computed;
    r->decl->origins->steps[s].settings[setting] =
        (Origin){given->stmt, is_there ? expr : given->stmt->value, is_single(&picks[s])};
  }
  return picks;
}

static void set_rule(Resolver *r, int s, const Pick *pick) {
  Step *step = &r->node->steps[s];
  if (pick->given && !pick->value)
    return;
  const Rule *rule = pick->given ? pick->value->rule : &builtin_rules[RULE_COMPENSATORY];
  int needed = rule->formula ? MAX(rule->formula->parents_needed, 1) : 1;
  if (rule->allows_no_parents)
    needed = 0;
  if (!pick->given || step->n_parents >= needed || r->decl->open_parents) {
    step->rule = rule;
    return;
  }
  const Stmt *stmt = pick->given->stmt;
  const Expr *at = pick->value->expr;
  if (step->n_parents == 0)
    HINT(r->c,
         fault(r, stmt, at, CODE_MISSING, "is %s, which needs a parent, but %s has none",
               rule->name, describe_step(r, s)),
         "without parents, only Compensatory, Conjunctive and Disjunctive give a Z: -beta");
  else if (layer_of(stmt) == OWN || !r->decl->rubric->used)
    fault(r, stmt, at, CODE_OWN_RULE, "is '%s', which uses entry %d, but %s has %d parent%s",
          rule->name, needed, describe_step(r, s), step->n_parents,
          plural((size_t)step->n_parents));
  else
    fault(r, NULL, NULL, CODE_OWN_RULE,
          "has the rule '%s', which uses entry %d, but %s has %d parent%s", rule->name, needed,
          describe_step(r, s), step->n_parents, plural((size_t)step->n_parents));
}

static bool same_betas(const Pick *a, const Pick *b) {
  const Value *x = a->value, *y = b->value;
  if (!a->given || !b->given || x->kind != y->kind || x->count != y->count)
    return false;
  if (x->kind == VALUE_NUMBER)
    return spelling_to_setting(a->given->field->spelling, x->number) ==
           spelling_to_setting(b->given->field->spelling, y->number);
  for (int i = 0; i < x->count; i++) {
    const Expr *label = x->entries[i].expr->label, *other = y->entries[i].expr->label;
    if (x->entries[i].number != y->entries[i].number || !label != !other ||
        (label && label->kind == EXPR_NAME && other->kind == EXPR_NAME &&
         !text_equal(label->text, other->text)))
      return false;
  }
  return true;
}

// A node's single beta must not wipe out the differences between its rubric's steps.
static void check_flattening(Resolver *r, Pick *betas) {
  const Given *own = r->blocks[OWN]->given[SETTING_BETA];
  int n_steps = r->node->n_steps;
  if (!own || !r->blocks[INHERITED] || own->value.kind == VALUE_LIST || is_unknown(own) ||
      n_steps < 2)
    return;
  Pick *inherited = ARENA_NEW(&r->c->node_scratch, Pick, n_steps), *first = NULL;
  pick_from(r, INHERITED, SETTING_BETA, inherited);
  bool differ = false;
  for (int s = 0; s < n_steps; s++) {
    if (betas[s].given != own || (inherited[s].given && !inherited[s].value))
      continue;
    differ |= first && (first->given || inherited[s].given) && !same_betas(first, &inherited[s]);
    first = first ? first : &inherited[s];
  }
  if (!differ)
    return;
  Diagnostic *d = fault(r, own->stmt, NULL, CODE_RUBRIC,
                        "would give one value to steps that have different ones in %s",
                        subject(r->c, r->blocks[INHERITED]->stmt));
  HINT(r->c, d,
       "to move all steps by the same amount write shift; to replace them, give a list for %s",
       list_steps(r));
  if (own->value.kind == VALUE_NUMBER && own->field->spelling == SPELLING_PLAIN &&
      !r->blocks[OWN]->given[SETTING_SHIFT])
    diag_fix(r->c->diagnostics, d, own->stmt->name->span, "shift");
  for (int s = 0; s < n_steps; s++)
    betas[s].value = betas[s].given == own ? NULL : betas[s].value;
}

static void make_numbers(Resolver *r) {
  Node *node = r->node;
  for (int s = 0, first = 0; s < node->n_steps; s++) {
    Step *step = &node->steps[s];
    if (!step->rule)
      return;
    step->first_number = first;
    first += step_alpha_count(step) + step_beta_count(step);
  }
  r->decl->origins->numbers = ARENA_NEW(r->c->written, WrittenNumber, node_number_count(node));
}

void resolve_steps(Resolver *r) {
  Node *node = r->node;
  NodeOrigins *origins = r->decl->origins;
  node->steps = ARENA_NEW(r->c->arena, Step, node->n_steps);
  origins->steps = ARENA_NEW(r->c->written, StepOrigins, node->n_steps);
  const Given *shift = in_force(r, SETTING_SHIFT);
  origins->shift = node->shift = given_number(shift, 0);
  origins->fields[SETTING_SHIFT] = shift ? shift->stmt : NULL;
  check_stepless_levels(r, INHERITED);
  check_stepless_levels(r, OWN);
  if (!resolve_step_parents(r)) {
    r->decl->failed = true;
    return;
  }
  const Pick *rules = pick(r, SETTING_RULE);
  for (int s = 0; s < node->n_steps; s++)
    set_rule(r, s, &rules[s]);
  resolve_thresholds(r, pick(r, SETTING_THRESHOLD), rules);
  make_numbers(r);
  resolve_parameter(r, SETTING_ALPHA, pick(r, SETTING_ALPHA));
  Pick *betas = pick(r, SETTING_BETA);
  check_flattening(r, betas);
  resolve_parameter(r, SETTING_BETA, betas);
}
