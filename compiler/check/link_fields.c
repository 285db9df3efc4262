// The link, and what depends on it: scale, guess, slip, and the rules for parallel curves.
#include "compiler/check/resolver.h"

#include "base/number.h"
#include "runtime/tables/analysis.h"
#include "runtime/tables/table.h"

#include <math.h>

bool resolve_link(Resolver *r) {
  Node *node = r->node;
  const Given *given = in_force(r, SETTING_LINK);
  if (is_unknown(given))
    return false;
  node->link = link_in(r->blocks, node->kind);
  if (given && node->link->two_states && node->n_states > 2) {
    HINT(r->c,
         fault(r, given->stmt, given->value.expr, CODE_NOT_APPLICABLE,
               "is %s, which takes two states, but there are %d", node->link->name, node->n_states),
         "for more states use partialCredit or gradedResponse");
    return false;
  }
  r->decl->origins->fields[SETTING_LINK] = given ? given->stmt : NULL;
  node->n_steps = node->link->one_step ? 1 : node->n_states - 1;
  return true;
}

static void resolve_r2(Resolver *r, const Given *given) {
  Node *node = r->node;
  const Step *step = &node->steps[0];
  const char *lack = NULL;
  if (node->n_parents == 0)
    lack = "a parent";
  else if (step->rule && step->rule != &builtin_rules[RULE_COMPENSATORY])
    lack = "the Compensatory rule";
  if (!lack && (r->decl->failed || !step->alpha))
    return;
  node->r2 = given->value.number;
  node->scale = lack ? 0 : scale_from_r2(step, node->r2);
  const char *slopes =
      node->scale > 0 ? "slopes that give a finite scale" : "a parent with a slope above 0";
  if (!(node->scale > 0 && isfinite(node->scale)))
    HINT(
        r->c, fault(r, given->stmt, NULL, CODE_NOT_APPLICABLE, "needs %s", lack ? lack : slopes),
        "r2 is the share of variance that a weighted sum of parents explains; write scale instead");
}

static void resolve_scale(Resolver *r) {
  Node *node = r->node;
  const Given *given = in_force(r, SETTING_SCALE);
  if (is_unknown(given))
    return;
  if (!node->link->one_step) {
    if (given)
      HINT(r->c,
           reject(r, given->stmt, in_force(r, SETTING_LINK),
                  arena_printf(&r->c->scratch, "the link is %s", node->link->name)),
           "only normalLink has a residual; under the others, alpha sets how sharp the steps are");
    return;
  }
  r->decl->origins->fields[SETTING_SCALE] = given ? given->stmt : NULL;
  if (given && given->field->spelling == SPELLING_R2)
    resolve_r2(r, given);
  else if (given || node->n_parents == 0)
    node->scale = given_number(given, 1);
  else
    HINT(r->c,
         fault(r, NULL, NULL, CODE_MISSING, "has parents, so normalLink needs its 'scale' or 'r2'"),
         "add { r2 = 0.6 } for the share of variance that the parents explain, or { scale = 0.8 } "
         "for the residual standard deviation");
}

// Returns the field if it is in force.
static const Given *resolve_chance(Resolver *r, Setting setting) {
  const Given *given = in_force(r, setting);
  if (!given || is_unknown(given))
    return NULL;
  if (r->node->link->one_step)
    reject(r, given->stmt, in_force(r, SETTING_LINK), "the link is normalLink");
  else if (r->node->n_states > 2)
    reject(r, given->stmt, in_force(r, SETTING_STATES), "it is for nodes with two states");
  else
    r->decl->origins->fields[setting] = given->stmt;
  return r->decl->origins->fields[setting] ? given : NULL;
}

static void note_whole_numbers(Resolver *r) {
  for (ParameterKind kind = PARAMETER_SCALE; r->decl->origins->numbers && kind <= PARAMETER_SHIFT;
       kind++) {
    Setting setting = setting_of_parameter(kind);
    const Given *given = r->decl->origins->fields[setting] ? in_force(r, setting) : NULL;
    note_number(r, node_whole_number(r->node, kind), given, given ? &given->value : NULL,
                kind == PARAMETER_SCALE ? r->node->scale : 0);
  }
}

void resolve_link_fields(Resolver *r) {
  Node *node = r->node;
  resolve_scale(r);
  const Given *guess = resolve_chance(r, SETTING_GUESS), *slip = resolve_chance(r, SETTING_SLIP);
  node->guess = given_number(guess, 0);
  node->slip = given_number(slip, 0);
  note_whole_numbers(r);
  if (guess && slip && node->guess + node->slip >= 1) {
    const Given *last = layer_of(guess->stmt) < layer_of(slip->stmt) ? guess : slip;
    HINT(r->c,
         fault(r, last->stmt, last->value.expr, CODE_RANGE,
               "brings guess + slip to %s, but their sum must be below 1",
               number_text(node->guess + node->slip, 6).text),
         "otherwise more skill would not do better");
  }
}

// The first of rule, alpha and threshold in which two steps differ, SETTING_Q for their parents, or
// SETTING_COUNT.
static Setting first_difference(const Step *a, const Step *b) {
  if (a->rule != b->rule)
    return SETTING_RULE;
  if (a->n_parents != b->n_parents)
    return SETTING_Q;
  for (int slot = 0; slot < a->n_parents; slot++)
    if (step_slot(b, a->parents[slot]) < 0)
      return SETTING_Q;
  for (int slot = 0; slot < a->n_parents; slot++) {
    int other = step_slot(b, a->parents[slot]), by_parent = a->rule->alpha == SHAPE_VECTOR;
    if (a->threshold && a->threshold[slot] != b->threshold[other])
      return SETTING_THRESHOLD;
    if (a->alpha[by_parent * slot] != b->alpha[by_parent * other])
      return SETTING_ALPHA;
  }
  return SETTING_COUNT;
}

// Of what sets two neighbouring steps, the node's rather than the rubric's, and a level's rather
// than what serves all.
static const Stmt *culprit(const Stmt *upper, const Stmt *lower) {
  if (!upper || !lower)
    return upper ? upper : lower;
  if (layer_of(upper) != layer_of(lower))
    return layer_of(upper) == OWN ? upper : lower;
  return upper->owner->kind == STMT_LEVEL && lower->owner->kind != STMT_LEVEL ? upper : lower;
}

static bool check_parallel(Resolver *r) {
  const Node *node = r->node;
  const StepOrigins *origins = r->decl->origins->steps;
  for (int s = 0; s + 1 < node->n_steps; s++) {
    Setting setting = first_difference(&node->steps[s], &node->steps[s + 1]);
    if (setting == SETTING_COUNT)
      continue;
    const Stmt *stmt = setting == SETTING_Q ? culprit(origins[s].parents, origins[s + 1].parents)
                                            : culprit(origins[s].settings[setting].field,
                                                      origins[s + 1].settings[setting].field);
    HINT(
        r->c,
        fault(r, stmt, stmt ? stmt->value : NULL, CODE_CROSSING,
              "makes the steps '%s' and '%s' differ in %s, but under %s steps differ in beta alone",
              node->states[s], node->states[s + 1],
              setting == SETTING_Q ? "their parents" : setting_name(setting), node->link->name),
        "otherwise their curves could cross; use link = partialCredit, where each step can have "
        "its own");
    return false;
  }
  return true;
}

static const char *describe_row(Resolver *r, size_t row) {
  GString *text = g_string_new(r->node->n_parents ? " in the row " : "");
  if (r->node->n_parents)
    node_append_row(text, r->node, row);
  return arena_take(&r->c->scratch, text);
}

static void report_crossing(Resolver *r, StepRow at) {
  const Node *node = r->node;
  const StepOrigins *origins = r->decl->origins->steps + at.step;
  const Stmt *stmt =
      culprit(origins[0].settings[SETTING_BETA].field, origins[1].settings[SETTING_BETA].field);
  const char *higher = node->states[at.step], *lower = node->states[at.step + 1];
  bool everywhere = node->steps[0].rule->allows_no_parents || node->steps[0].rule->gated;
  HINT(r->c,
       fault(r, stmt, stmt ? stmt->value : NULL, CODE_CROSSING,
             "makes the curves of '%s' and '%s' cross or touch%s, which leaves '%s' no probability",
             higher, lower, everywhere ? "" : describe_row(r, at.row), lower),
       "under %s each higher step needs a strictly higher beta, and lists run highest first: [%s: "
       "0.5, %s: -0.5]",
       node->link->name, higher, lower);
}

void check_curves(Resolver *r) {
  const Node *node = r->node;
  StepRow at;
  if (parents_have_values(r) && analysis_find_infinite_z(r->c->run, node, &at)) {
    const Stmt *stmt = r->decl->origins->steps[at.step].settings[SETTING_RULE].field;
    stmt = layer_of(stmt) == OWN ? stmt : NULL;
    HINT(r->c,
         fault(r, stmt, stmt ? stmt->value : NULL, CODE_OWN_RULE,
               "gets a Z that is not finite from the rule '%s'%s", node->steps[at.step].rule->name,
               describe_row(r, at.row)),
         "look for a division by zero, or the log or sqrt of a theta below 0; ifelse can guard "
         "against them");
  } else if (parents_have_values(r) && analysis_find_improper_z(r->c->run, node, &at)) {
    double z;
    table_z(FRAME_ROWS(node, at.row, 1), &z, 1);
    HINT(r->c,
         fault(r, NULL, NULL, CODE_RANGE,
               "gets the Z %s%s, but under directLink Z is a probability", number_text(z, 6).text,
               describe_row(r, at.row)),
         "give it a rule whose result lies from 0 to 1, or use a link that takes any Z");
  } else if (node->link->parallel && check_parallel(r) &&
             (parents_have_values(r) || betas_decide_crossing(node)) &&
             analysis_find_crossing(r->c->run, node, &at)) {
    report_crossing(r, at);
  }
}
