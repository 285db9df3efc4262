// Writes one of rule, alpha, beta and threshold. What the target has written is changed where it
// stands; what it inherits is overridden, for as few steps as the language allows.
#include "compiler/rewrite/editor.h"

typedef struct {
  Target *t;
  Setting setting;
  int n_steps;
  Written *written;
  bool *wrong; // the text does not give the step its values
  bool *free;  // the step has no such field in a level of the target's own
} StepWriter;

// What one value must give to the steps that take it.
typedef struct {
  double numbers[MAX_PARENTS];
  uint32_t places;
  bool takes_scalar, takes_vector, gated;
  bool several; // some step needs more than one entry
  bool conflict;
  int step; // the first of them
} Demand;

static const StepValues *step_of(const StepWriter *w, int s) {
  return &w->t->values.steps[s];
}

static bool merge(const StepWriter *w, double *into, double number) {
  bool agree = isnan(*into) || isnan(number) || is_close(w->t, w->setting, *into, number);
  *into = isnan(*into) ? number : *into;
  return agree;
}

// Whether all its entries can be one number; that is then `number`.
static bool is_uniform(const StepWriter *w, const Demand *d, double *number) {
  bool agree = true;
  *number = OPEN;
  FOR_BITS (k, d->places)
    agree &= merge(w, number, d->numbers[k]);
  return agree;
}

// Of the steps that `chosen` marks, or of step `only` if that is NULL.
static Demand demand_of(const StepWriter *w, const bool *chosen, int only) {
  Demand d = {.step = -1};
  for (int k = 0; k < MAX_PARENTS; k++)
    d.numbers[k] = OPEN;
  for (int s = chosen ? 0 : only; s < (chosen ? w->n_steps : only + 1); s++) {
    const StepValues *step = step_of(w, s);
    bool gated = step_rule(w->t, step)->gated, is_threshold = w->setting == SETTING_THRESHOLD;
    if (chosen && (!chosen[s] || (is_threshold && !gated)))
      continue;
    uint32_t places = needed_places(w->t, w->setting, step);
    FOR_BITS (k, is_threshold ? step->parents : places)
      d.conflict |= !merge(w, &d.numbers[k], step->numbers[w->setting][k]);
    d.places |= places;
    d.gated |= gated;
    d.several |= __builtin_popcount(places) > 1;
    *(takes_vector(w->t, w->setting, step) ? &d.takes_vector : &d.takes_scalar) = true;
    d.step = d.step < 0 ? s : d.step;
  }
  d.conflict |= d.takes_scalar && !is_uniform(w, &d, &(double){0});
  return d;
}

// Forms

static const Field *field_for(const StepWriter *w, const Written *old, bool takes_vector) {
  bool keeps = old->given && !(takes_vector && old->given->field->spelling == SPELLING_NEGATED);
  return keeps ? old->given->field : field_find(setting_name(w->setting));
}

static Form entry_form(const StepWriter *w, const Field *field, const Demand *d, const Value *leaf,
                       double number, int k) {
  const Written *old = &w->written[d->step];
  if (!old->given && w->setting != SETTING_THRESHOLD) {
    double fallback = default_number(w->t, w->setting, d->step);
    bool is_default = isnan(number) || is_close(w->t, w->setting, number, fallback);
    return (Form){.number = is_default ? fallback : number, .is_old = is_default};
  }
  const Field *old_field = old->given ? old->given->field : NULL;
  Form form = leaf_form(w->t, field, number, old_field, leaf, k);
  if (isnan(form.number) && leaf && !(d->places >> k & 1))
    form = leaf_form(w->t, field, leaf_number(w->t, old_field, leaf, k), old_field, leaf, k);
  else if (isnan(form.number))
    form.number = likely_number(w->t, w->setting, step_of(w, d->step));
  return form;
}

static Form scalar_form(const StepWriter *w, const Field *field, const Demand *d, double number) {
  const Written *old = &w->written[d->step];
  const Value *leaf = old->value && old->value->kind != VALUE_VECTOR ? old->value : NULL;
  Form form = entry_form(w, field, d, leaf, number, 0);
  form.keeps_parens = !d->several;
  form.stays &= !(leaf && leaf->expr->kind == EXPR_VECTOR && d->several);
  return form;
}

// `order` has the parents that an unnamed vector would run over.
static Form value_form(const StepWriter *w, const Field *field, const Demand *d,
                       const Listing *order, bool needs_names) {
  const Written *old = &w->written[d->step];
  Form form = bracket_form(w->t, '(', order->count, old->value);
  form.named |= needs_names || d->gated || w->setting == SETTING_THRESHOLD;
  double number;
  bool uniform = is_uniform(w, d, &number), is_empty = form.old && form.old->count == 0;
  bool too_short = form.named ? d->places == 0 : order->count < 2;
  if (w->setting != SETTING_THRESHOLD && !(is_empty && d->places == 0) &&
      (d->takes_scalar || too_short || (uniform && !form.old)))
    return scalar_form(w, field, d, number);
  form.count = 0;
  for (const int *k = order->parents; k < order->parents + order->count; k++) {
    if ((form.named || is_empty) && !(d->places >> *k & 1))
      continue;
    Form *entry = &form.entries[form.count++];
    *entry = entry_form(w, field, d, old->leaves[*k], d->numbers[*k], *k);
    entry->label = parent_label(w->t, *k);
    entry->place = old->leaves[*k];
    entry->parent = *k;
  }
  form_finish(&form);
  return form;
}

// For a list, or for a level in one of the texts.
static Form step_form(const StepWriter *w, const Field *field, int s, bool in_level, Layer text) {
  const Listing *listing = &w->t->new_listings[s];
  Demand d = demand_of(w, NULL, s);
  bool is_own_line = in_level && listing->text == text;
  return value_form(w, field, &d, listing, listing->by_level && !is_own_line);
}

static Form single_form(const StepWriter *w, const Field *field, const Demand *d) {
  Listing all = listing_of(all_parents_of(w->t->node));
  return value_form(w, field, d, &all, false);
}

static bool looks_like_a_vector(const StepWriter *w, const Form *entry, int s) {
  return !entry->bracket && __builtin_popcount(needed_places(w->t, w->setting, step_of(w, s))) > 1;
}

static bool looks_lowest_first(const StepWriter *w, const Form *list) {
  double betas[MAX_STATES];
  const Node *node = w->t->fitted ?: w->t->node;
  for (int s = 0; s < list->count; s++) {
    betas[s] = list->entries[s].bracket ? NAN : list->entries[s].number;
    if (is_stand_in(w->t, betas[s]))
      betas[s] = s < node->n_steps ? node->steps[s].beta[0] - node->shift : NAN;
  }
  return w->setting == SETTING_BETA && link_hides_step_order(w->t->values.link, betas, list->count);
}

static Form list_form(const StepWriter *w, const Field *field) {
  const Written *first = w->written;
  Form list = bracket_form(w->t, '[', w->n_steps,
                           first->in_list && !first->misfit ? &first->given->value : NULL);
  for (int s = 0; s < w->n_steps; s++) {
    Form *entry = &list.entries[s];
    *entry = step_form(w, field, s, false, OWN);
    entry->label = state_text(w->t, w->t->node->states[s]);
    entry->place = w->written[s].value;
    list.named |= looks_like_a_vector(w, entry, s);
  }
  list.named |= looks_lowest_first(w, &list);
  form_finish(&list);
  bool is_unsayable = list.named && w->t->values.link->one_step; // its step has no name
  if (is_unsayable)
    list.entries->keeps_parens = false;
  return is_unsayable ? list.entries[0] : list;
}

// Whether the text gives a step its values.

// A vector for all steps may have entries that this one does not need, but no gates.
static bool single_serves(const StepWriter *w, int s) {
  const Written *old = &w->written[s];
  Demand d = demand_of(w, NULL, s);
  if (old->value->kind == VALUE_VECTOR && d.takes_vector && d.places == 0)
    return true;
  Form form = single_form(w, field_for(w, old, d.takes_vector), &d);
  if (!form.bracket || !form.old || !is_named(form.old))
    return form.stays;
  bool serves = true;
  for (int i = 0; i < form.count; i++)
    serves &= form.entries[i].stays;
  FOR_BITS (k, w->setting == SETTING_THRESHOLD ? step_of(w, s)->parents & ~d.places : 0)
    serves &= !old->leaves[k];
  return serves;
}

static bool serves(const StepWriter *w, int s) {
  const Written *old = &w->written[s];
  const StepValues *step = step_of(w, s);
  if (w->setting == SETTING_THRESHOLD && !step_rule(w->t, step)->gated &&
      (old->text == INHERITED || !(old->in_level || old->in_list)))
    return true; // it is dropped, or serves other steps
  if (!old->given) {
    Demand d = demand_of(w, NULL, s);
    double number;
    return w->setting != SETTING_THRESHOLD && is_uniform(w, &d, &number) &&
           scalar_form(w, NULL, &d, number).is_old;
  }
  if (old->misfit || !old->value)
    return false;
  if (!old->in_level && !old->in_list)
    return single_serves(w, s);
  const Field *field = field_for(w, old, takes_vector(w->t, w->setting, step));
  Form form = step_form(w, field, s, old->in_level, old->text);
  return form.stays &&
         !(old->in_list && !is_named(&old->given->value) && looks_like_a_vector(w, &form, s));
}

// Writing

static void write_level(const StepWriter *w, int s) {
  const Written *old = &w->written[s];
  const StepValues *step = step_of(w, s);
  if (w->setting == SETTING_THRESHOLD && !step_rule(w->t, step)->gated) {
    if (!w->free[s])
      remove_member(w->t, old->given->stmt);
    return;
  }
  const Field *field = field_for(w, old, takes_vector(w->t, w->setting, step));
  Form form = step_form(w, field, s, true, OWN);
  write_field(w->t, s, field, &form);
}

// One value for the `chosen` steps, and a level for each of the other free ones.
static void write_single(const StepWriter *w, const bool *chosen) {
  Demand d = demand_of(w, chosen, 0);
  const Given *own = w->t->blocks[OWN]->given[w->setting];
  if (d.step >= 0) {
    const Field *field = field_for(w, &w->written[d.step], d.takes_vector);
    Form form = single_form(w, field, &d);
    write_field(w->t, EVERY, field, &form);
  } else if (own) {
    remove_member(w->t, own->stmt);
  }
  for (int s = 0; s < w->n_steps; s++)
    if (w->free[s] && !chosen[s])
      write_level(w, s);
}

static void write_list(const StepWriter *w) {
  int first = 0;
  while (first + 1 < w->n_steps && !w->written[first].given)
    first++;
  const Field *field = field_for(w, &w->written[first], demand_of(w, w->free, 0).takes_vector);
  Form form = list_form(w, field);
  write_field(w->t, EVERY, field, &form);
}

// Where to write

static int count_steps(const StepWriter *w, const bool *a, const bool *b) {
  int count = 0;
  for (int s = 0; s < w->n_steps; s++)
    count += a[s] && b[s];
  return count;
}

// A single beta may not replace different ones of a rubric.
static bool would_flatten(const StepWriter *w, const bool *chosen) {
  const Value *last = NULL;
  for (int s = 0, seen = 0; w->setting == SETTING_BETA && s < w->n_steps; s++) {
    if (!chosen[s])
      continue;
    const Value *inherited = find_written(w->t, INHERITED, SETTING_BETA, s).value;
    if (seen++ && inherited != last)
      return true;
    last = inherited;
  }
  return false;
}

static bool may_be_single(const StepWriter *w, const bool *chosen) {
  return !demand_of(w, chosen, 0).conflict && !would_flatten(w, chosen);
}

// A list cannot stand beside levels with the same setting. Otherwise levels are chosen where their
// lines are there already, and where they let the other steps go on following a rubric or default.
static bool prefers_levels(const StepWriter *w) {
  bool has_lines = true, others_inherit = false;
  for (int s = 0; s < w->n_steps; s++) {
    const Written *old = &w->written[s];
    if (!w->free[s])
      return true;
    has_lines &= !w->wrong[s] || w->t->levels[OWN][s];
    others_inherit |= !w->wrong[s] && old->text == INHERITED &&
                      (w->t->blocks[INHERITED] || w->setting == SETTING_BETA);
    if (old->misfit)
      return false;
  }
  // A threshold for all steps that levels had left without use would be an error.
  return w->setting != SETTING_THRESHOLD && can_add_levels(w->t) && (has_lines || others_inherit);
}

static void change_own_field(const StepWriter *w) {
  const Written *first = w->written;
  Demand d = demand_of(w, w->free, 0);
  bool is_unchecked = w->t->has_new_rubric || w->t->link->one_step; // against the rubric's steps
  bool flattens = is_unchecked && would_flatten(w, w->free);
  bool *right = ARENA_NEW(&w->t->editor->scratch, bool, w->n_steps);
  for (int s = 0; s < w->n_steps; s++)
    right[s] = w->free[s] && !w->wrong[s] && !flattens;
  bool stays_list = first->in_list && !first->misfit && d.step >= 0;
  bool has_levels = count_steps(w, w->free, w->free) < w->n_steps;
  if (!stays_list && !d.conflict && !flattens)
    write_single(w, w->free);
  else if (!stays_list && (flattens ? has_levels : prefers_levels(w)))
    write_single(w, right);
  else
    write_list(w);
}

static void override(const StepWriter *w) {
  bool *shared = ARENA_NEW(&w->t->editor->scratch, bool, w->n_steps);
  for (int s = 0; s < w->n_steps; s++) {
    const Written *old = &w->written[s];
    shared[s] = !old->in_level && !old->in_list && (old->given || w->setting != SETTING_BETA);
  }
  int n_wrong = count_steps(w, w->free, w->wrong), n_free = count_steps(w, w->free, w->free),
      n_shared = count_steps(w, shared, shared);
  bool is_shared = count_steps(w, shared, w->wrong) > 0;
  if ((n_wrong == n_free || (is_shared && n_shared == n_free)) && may_be_single(w, w->free) &&
      (n_free > 1 || w->n_steps == 1))
    write_single(w, w->free);
  else if (is_shared && n_shared > 1 && may_be_single(w, shared))
    write_single(w, shared);
  else if (!prefers_levels(w))
    write_list(w);
  else
    for (int s = 0; s < w->n_steps; s++)
      if (w->free[s] && w->wrong[s])
        write_level(w, s);
}

// Parallel curves need slopes that agree to the last bit, which only one value makes sure of.
static bool joins_slopes(const StepWriter *w) {
  bool apart = false;
  for (int s = 1; s < w->n_steps; s++)
    apart |= w->written[s].value != w->written[0].value;
  const Link *link = w->t->values.link;
  return apart && w->setting == SETTING_ALPHA && link->parallel &&
         (link != w->t->link || count_steps(w, w->wrong, w->wrong) > 0);
}

static void write_once(const StepWriter *w) {
  for (int s = 0; s < w->n_steps; s++) {
    if (!w->free[s])
      remove_member(w->t, w->written[s].given->stmt);
    w->free[s] = true;
  }
  write_single(w, w->free);
}

void write_step_setting(Target *t, Setting setting) {
  Arena *scratch = &t->editor->scratch;
  int n = t->values.n_steps;
  StepWriter w = {t,
                  setting,
                  n,
                  ARENA_NEW(scratch, Written, n),
                  ARENA_NEW(scratch, bool, n),
                  ARENA_NEW(scratch, bool, n)};
  for (int s = 0; s < n; s++) {
    w.written[s] = find_written(t, OWN, setting, s);
    w.free[s] = !(w.written[s].in_level && w.written[s].text == OWN);
    w.wrong[s] = !serves(&w, s);
  }
  if (joins_slopes(&w)) {
    write_once(&w);
    return;
  }
  for (int s = 0; s < n; s++)
    if (!w.free[s] && w.wrong[s])
      write_level(&w, s);
  if (t->blocks[OWN]->given[setting] && count_steps(&w, w.free, w.free) > 0)
    change_own_field(&w);
  else if (count_steps(&w, w.free, w.wrong) > 0)
    override(&w);
}
