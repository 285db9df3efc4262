// What a change means for a target's values, with all that depends on it. Whether the result is
// valid is for the checker to say.
#include "compiler/rewrite/editor.h"

#include <stdlib.h>

// Numbers that nobody asked for are kept short.
static double tidy(double x) {
  double thousandths = round(x * 1000) / 1000;
  return isfinite(thousandths) && (thousandths != 0 || fabs(x) < 1e-12) ? thousandths : x;
}

// The mean of the finite ones, or OPEN without any.
static double typical(const double *numbers, int count) {
  double sum = 0, last = OPEN;
  int finite = 0;
  bool differ = false;
  for (int i = 0; i < count; i++)
    if (isfinite(numbers[i])) {
      differ |= finite++ > 0 && numbers[i] != last;
      sum += last = numbers[i];
    }
  return differ ? tidy(sum / finite) : last;
}

double likely_number(const Target *t, Setting setting, const StepValues *step) {
  double beta = typical(step->numbers[SETTING_BETA], MAX(t->node->n_parents, 1));
  if (setting == SETTING_ALPHA)
    return 1;
  return isnan(beta) ? 0 : beta;
}

// Leaves open the numbers that the step does not read.
static void forget_unneeded(const Target *t, StepValues *step) {
  for (int k = 0; k < MAX_PARENTS; k++)
    if (!step_rule(t, step)->gated || !(step->parents >> k & 1))
      step->numbers[SETTING_THRESHOLD][k] = NO_THRESHOLD;
  for (Setting setting = SETTING_ALPHA; setting <= SETTING_BETA; setting++)
    FOR_BITS (k, ((1U << MAX_PARENTS) - 1) & ~needed_places(t, setting, step))
      step->numbers[setting][k] = OPEN;
}

// An Inhibitor step needs a gate, and a parent that is none.
static bool fix_gates(const Target *t, StepValues *step) {
  forget_unneeded(t, step);
  if (!step_rule(t, step)->gated)
    return true;
  if (__builtin_popcount(step->parents) < 2)
    return refuse(t, "cannot have Inhibitor on a step with fewer than two parents");
  int first = __builtin_ctz(step->parents), last = 31 - __builtin_clz(step->parents);
  if (gates_of(step) == 0)
    step->numbers[SETTING_THRESHOLD][first] = floor((t->node->parents[first]->n_states - 1) / 2.0);
  else if (gates_of(step) == step->parents)
    step->numbers[SETTING_THRESHOLD][last] = NO_THRESHOLD;
  forget_unneeded(t, step);
  return true;
}

static bool set_rule(const Target *t, StepValues *step, int rule) {
  double absent = rule_absent_beta(t->editor->compilation->rules->pdata[rule]);
  StepValues old = *step;
  step->numbers[SETTING_RULE][0] = rule;
  for (Setting setting = SETTING_ALPHA; setting <= SETTING_BETA; setting++) {
    double *numbers = step->numbers[setting], all = typical(numbers, MAX_PARENTS);
    bool reshapes = takes_vector(t, setting, step) != takes_vector(t, setting, &old);
    for (int k = 0; k < MAX_PARENTS; k++)
      if (reshapes || (isinf(numbers[k]) && numbers[k] != absent))
        numbers[k] = all;
  }
  return fix_gates(t, step);
}

static int compare_falling(const void *a, const void *b) {
  double x = *(const double *)a, y = *(const double *)b;
  return (x < y) - (x > y);
}

// Betas around `centre` that fall from step to step, as the default ones do.
static double spread_beta(double centre, int step, int n_steps) {
  double theta = effective_theta(step, n_steps);
  if (n_steps == 1)
    return centre;
  return centre == 0 ? theta : tidy(centre + theta);
}

// Curves must not cross: each parent's betas are sorted, or spread out if some are equal.
static void order_betas(Target *t) {
  Values *v = &t->values;
  double *betas = ARENA_NEW(&t->editor->scratch, double, v->n_steps);
  FOR_BITS (k, needed_places(t, SETTING_BETA, v->steps)) {
    int absent = 0;
    for (int s = 0; s < v->n_steps; s++) {
      double beta = v->steps[s].numbers[SETTING_BETA][k];
      absent += isinf(beta) != 0;
      betas[s] = isfinite(beta) ? beta : likely_number(t, SETTING_BETA, &v->steps[s]);
    }
    qsort(betas, (size_t)v->n_steps, sizeof *betas, compare_falling);
    bool tied = false;
    for (int s = 1; s < v->n_steps; s++)
      tied |= betas[s] == betas[s - 1];
    double centre = typical(betas, v->n_steps);
    for (int s = 0; s < v->n_steps && absent < v->n_steps; s++)
      v->steps[s].numbers[SETTING_BETA][k] = tied ? spread_beta(centre, s, v->n_steps) : betas[s];
  }
}

// Links

static void note_joining_parents(const Target *t, uint32_t parents) {
  for (int s = 0; s < t->values.n_steps; s++)
    FOR_BITS (k, parents & ~t->values.steps[s].parents)
      diag_add_at(t->editor->refusal, SEVERITY_NOTE, NULL, 0, CODE_EDIT,
                  "the step to '%s' now uses '%s' too, since %s has one set of parents",
                  t->node->states[s], parent_label(t, (int)k), t->values.link->name);
}

// Gives every step the first one's rule, slopes and gates, and these parents.
static bool align_steps(Target *t, uint32_t parents) {
  Values *v = &t->values;
  StepValues *first = v->steps;
  note_joining_parents(t, parents);
  first->parents = parents;
  if (!fix_gates(t, first))
    return false;
  FOR_BITS (k, needed_places(t, SETTING_ALPHA, first))
    for (int s = 1; s < v->n_steps && isnan(first->numbers[SETTING_ALPHA][k]); s++)
      if (takes_vector(t, SETTING_ALPHA, &v->steps[s]))
        first->numbers[SETTING_ALPHA][k] = v->steps[s].numbers[SETTING_ALPHA][k];
  FOR_BITS (k, needed_places(t, SETTING_ALPHA, first))
    if (isnan(first->numbers[SETTING_ALPHA][k]) && v->n_steps > 1)
      first->numbers[SETTING_ALPHA][k] = likely_number(t, SETTING_ALPHA, first);
  for (StepValues *step = first + 1; step < first + v->n_steps; step++) {
    step->parents = parents;
    set_rule(t, step, (int)first->numbers[SETTING_RULE][0]);
    memcpy(step->numbers[SETTING_ALPHA], first->numbers[SETTING_ALPHA], sizeof *step->numbers);
    memcpy(step->numbers[SETTING_THRESHOLD], first->numbers[SETTING_THRESHOLD],
           sizeof *step->numbers);
    forget_unneeded(t, step);
  }
  return true;
}

static bool join_steps(Target *t) {
  Values *v = &t->values;
  if (!align_steps(t, all_parents_of(t->node)))
    return false;
  double *betas = ARENA_NEW(&t->editor->scratch, double, v->n_steps);
  FOR_BITS (k, v->n_steps > 1 ? needed_places(t, SETTING_BETA, v->steps) : 0) {
    for (int s = 0; s < v->n_steps; s++)
      betas[s] = v->steps[s].numbers[SETTING_BETA][k];
    v->steps[0].numbers[SETTING_BETA][k] = typical(betas, v->n_steps);
  }
  v->n_steps = 1;
  v->guess = v->slip = OPEN;
  return true;
}

// The rubric may give the new steps their parents.
static bool split_step(Target *t) {
  Values *v = &t->values;
  StepValues one = v->steps[0];
  v->n_steps = t->node->n_states - 1;
  v->scale = v->r2 = OPEN;
  for (int s = 0; s < v->n_steps; s++) {
    StepValues *step = &v->steps[s];
    *step = one;
    step->parents = listing_bits(&t->listings[INHERITED][s]);
    FOR_BITS (k, needed_places(t, SETTING_BETA, step))
      step->numbers[SETTING_BETA][k] = spread_beta(one.numbers[SETTING_BETA][k], s, v->n_steps);
    if (!fix_gates(t, step))
      return false;
  }
  return true;
}

static bool change_link(Target *t, const char *name) {
  Values *v = &t->values;
  const Link *old = v->link, *link = link_find(name);
  if (!link)
    return refuse(t, "cannot have the link '%s': there is none of that name", name);
  if (link == old)
    return true;
  v->link = link;
  if (link->one_step)
    return join_steps(t);
  if (old->one_step && !split_step(t))
    return false;
  if (!link->parallel)
    return true;
  uint32_t parents = 0;
  for (int s = 0; s < v->n_steps; s++)
    parents |= v->steps[s].parents;
  if (!align_steps(t, parents))
    return false;
  order_betas(t);
  return true;
}

// Steps

static bool refuse_formula(const Target *t, Setting setting) {
  return refuse(
      t, "has a '%s' that is shared or picked by a group, and is changed where it is written",
      setting_name(setting));
}

static bool change_parameter(Target *t, const Change *change, StepValues *step) {
  uint32_t places = needed_places(t, change->setting, step);
  if (change->parent != EVERY)
    places &= takes_vector(t, change->setting, step) ? 1U << change->parent : 0;
  double shift = change->setting == SETTING_BETA ? t->values.shift + t->unwritten_shift : 0;
  FOR_BITS (k, places) {
    if (is_stand_in(t, step->numbers[change->setting][k]))
      return refuse_formula(t, change->setting);
    step->numbers[change->setting][k] = change->number - shift;
  }
  return places != 0;
}

static bool change_threshold(Target *t, const Change *change, StepValues *step) {
  if (!step_rule(t, step)->gated || change->parent == EVERY ||
      !(step->parents >> change->parent & 1))
    return false;
  const Node *parent = t->node->parents[change->parent];
  if (change->state >= parent->n_states)
    return refuse(t, "cannot ask '%s' for a state that it does not have", parent->name);
  step->numbers[SETTING_THRESHOLD][change->parent] = change->state;
  uint32_t others = step->parents & ~(1U << change->parent);
  if (others && gates_of(step) == step->parents)
    step->numbers[SETTING_THRESHOLD][31 - __builtin_clz(others)] = NO_THRESHOLD;
  forget_unneeded(t, step);
  return true;
}

// Returns false after a refusal, and also where the step has nothing that the change applies to.
static bool change_step(Target *t, const Change *change, StepValues *step) {
  switch (change->setting) {
  case SETTING_RULE:
    return set_rule(t, step, find_rule(t, change->name));
  case SETTING_Q:
    step->parents = change->parents;
    return fix_gates(t, step);
  case SETTING_THRESHOLD:
    return change_threshold(t, change, step);
  default:
    return change_parameter(t, change, step);
  }
}

static bool check_step_change(const Target *t, const Change *change) {
  Setting setting = change->setting;
  if (change->step >= t->values.n_steps) // a rubric may have fewer than the node
    return refuse(t, "has no step number %d", change->step + 1);
  if (setting == SETTING_RULE && find_rule(t, change->name) < 0)
    return refuse(t, "cannot have the rule '%s': there is none of that name", change->name);
  if (setting == SETTING_Q && t->values.link->one_step &&
      change->parents != all_parents_of(t->node))
    return refuse(t, "has normalLink, whose one step uses all parents");
  return true;
}

static bool change_steps(Target *t, const Change *change) {
  if (!check_step_change(t, change))
    return false;
  Values *v = &t->values;
  const Rule *old_rule = step_rule(t, v->steps);
  uint32_t old_parents = v->steps->parents;
  bool every = change->step == EVERY || (v->link->parallel && change->setting != SETTING_BETA);
  bool applied = false;
  for (int s = every ? 0 : change->step; s < (every ? v->n_steps : change->step + 1); s++) {
    applied |= change_step(t, change, &v->steps[s]);
    if (t->editor->refusal->errors)
      return false;
  }
  if (v->link->parallel && (step_rule(t, v->steps) != old_rule || v->steps->parents != old_parents))
    order_betas(t);
  if (applied || change->parent == EVERY)
    return applied || refuse(t, "has no '%s' in that step", setting_name(change->setting));
  return refuse(t, "has no '%s' for '%s' in that step", setting_name(change->setting),
                parent_label(t, change->parent));
}

// Tables

static bool change_row(Target *t, const Change *change) {
  const Node *node = t->node;
  const Stmt *table = target_origins(t)->table;
  if (t->values.link ||
      (target_stmt(t)->kind == STMT_RUBRIC && (!table || table->owner != target_stmt(t))))
    return refuse(t, "has no table that gives the rows of '%s'", node->name);
  if (!change->probabilities)
    return refuse(t, "has no numbers for row %zu", change->row + 1);
  for (int s = 0; s < node->n_states; s++)
    if (!isfinite(change->probabilities[s]))
      return refuse(t, "cannot have a probability that is not a finite number");
  if (!t->values.rows)
    t->values.rows = ARENA_NEW(&t->editor->scratch, const double *, node->n_rows);
  t->values.rows[change->row] = change->probabilities;
  return true;
}

bool change_values(Target *t, const Change *change) {
  Setting setting = change->setting;
  if (setting == SETTING_TABLE_ROW)
    return change_row(t, change);
  if (!t->values.link)
    return refuse(t, "has a table, so it has no '%s'", setting_name(setting));
  if (setting == SETTING_ALPHA && (change->number < 0 || t->node->n_parents == 0))
    return refuse(t, change->number < 0 ? "cannot have a slope below 0"
                                        : "has no parents, so it has no slope");
  bool is_shape = setting == SETTING_LINK || setting == SETTING_RULE || setting == SETTING_Q ||
                  setting == SETTING_THRESHOLD;
  if (is_shape && (t->node->terms || t->stand_ins->len > 0))
    return refuse(
        t,
        "has numbers that are shared or picked by a group, so its '%s' is changed in a text editor",
        setting_name(setting));
  if (setting == SETTING_LINK)
    return change_link(t, change->name);
  if (setting < STEP_SETTING_COUNT || setting == SETTING_Q)
    return change_steps(t, change);
  const Given *old = given_in(t->blocks, setting);
  if (old && old->value.derivation)
    return refuse_formula(t, setting);
  Values *v = &t->values;
  if (setting == SETTING_SCALE) {
    v->scale = change->is_r2 ? OPEN : change->number;
    v->r2 = change->is_r2 ? change->number : OPEN;
  } else if (setting == SETTING_SHIFT) {
    v->shift = change->number;
    t->unwritten_shift = 0;
  } else if (setting == SETTING_GUESS) {
    v->guess = change->number;
  } else {
    v->slip = change->number;
  }
  return true;
}
