// Writes the link, the steps' parents, and the settings that are one number.
#include "compiler/rewrite/editor.h"

#include "base/number.h"

enum { DERIVED_DIGITS = 12 }; // of a scale that takes the place of r2

static void remove_own(Target *t, Setting setting) {
  const Given *own = t->blocks[OWN]->given[setting];
  if (own)
    remove_member(t, own->stmt);
}

// `fallback` is the default, or OPEN if there is none.
static void write_number(Target *t, const char *name, double number, double fallback) {
  if (isnan(number))
    return;
  const Field *field = field_find(name);
  const Given *given = given_in(t->blocks, field->setting);
  const Value *old = given && given->field == field ? &given->value : NULL;
  Form form = leaf_form(t, field, number, field, old, 0);
  if (given ? !form.stays : number != fallback)
    write_field(t, EVERY, field, &form);
}

// The link

static void remove_level_parts(Target *t) {
  const Block *block = t->blocks[OWN];
  for (const Level *level = block->levels; level < block->levels + block->n_levels; level++) {
    if (level->stmt->parents)
      replace_text(t, level->stmt,
                   (Span){level->stmt->span.source, level->stmt->name->span.end,
                          level->stmt->parents->span.end},
                   "");
    for (Setting setting = 0; setting < STEP_SETTING_COUNT; setting++)
      if (level->given[setting])
        remove_member(t, level->given[setting]->stmt);
  }
}

// What a rubric has of these is dropped by the checker.
static void remove_step_parts(Target *t) {
  remove_own(t, SETTING_Q);
  remove_own(t, SETTING_GUESS);
  remove_own(t, SETTING_SLIP);
  remove_level_parts(t);
}

static void write_link(Target *t) {
  const Link *link = t->values.link;
  const Given *given = given_in(t->blocks, SETTING_LINK);
  if (link->one_step != t->link->one_step && link->one_step)
    remove_step_parts(t);
  else if (link->one_step != t->link->one_step)
    remove_own(t, SETTING_SCALE);
  if (link == (given ? given->value.link : t->link))
    return;
  if (is_defined(t->editor, link->name))
    refuse(t, "cannot be given the link %s, because the model has a value of that name",
           link->name);
  else if (given && given == t->blocks[OWN]->given[SETTING_LINK])
    replace_text(t, given->stmt, given->value.expr->span, link->name);
  else
    add_member(t, EVERY, arena_printf(&t->editor->scratch, "link = %s", link->name));
}

// The variance that the parents explain, or 0 where r2 cannot be used.
static double explained_variance(const Target *t) {
  const StepValues *step = t->values.steps;
  double sum = 0;
  FOR_BITS (k, step_rule(t, step) == &builtin_rules[RULE_COMPENSATORY] ? step->parents : 0)
    sum += isnan(step->numbers[SETTING_ALPHA][k]) ? 1 : pow(step->numbers[SETTING_ALPHA][k], 2);
  return sum > 0 ? sum / __builtin_popcount(step->parents) : 0;
}

// A fitted scale is written as r2 where the author did, as long as r2 can say it.
static void write_scale(Target *t) {
  const Values *v = &t->values;
  const Given *given = given_in(t->blocks, SETTING_SCALE);
  bool as_r2 = given && given->field->spelling == SPELLING_R2 && v->link->one_step;
  double variance = explained_variance(t), scale = v->scale;
  double r2 = isnan(scale) ? v->r2 : variance / (variance + scale * scale);
  if (isnan(scale) ? !isnan(r2) : t->fitted && as_r2 && scale > 0 && r2 > 0 && r2 < 1) {
    write_number(t, "r2", r2, OPEN);
    return;
  }
  bool is_lacking = as_r2 ? variance == 0 : !given && all_parents_of(t->node);
  if (isnan(scale) && v->link->one_step && is_lacking)
    scale = as_r2 && t->node->scale > 0 ? number_round(t->node->scale, DERIVED_DIGITS) : 1;
  write_number(t, "scale", scale, !all_parents_of(t->node) && v->link->one_step ? 1 : OPEN);
}

// The steps' parents

static Form q_row_form(Target *t, const Value *old, uint32_t parents) {
  Listing all = listing_of(all_parents_of(t->node));
  const Value *marks[MAX_PARENTS] = {0};
  if (old)
    find_leaves(t, OWN, old, &all, marks);
  Form row = bracket_form(t, '(', all.count, old);
  if (!row.old && (all.count == 1 || (old && (parents == 0 || parents == listing_bits(&all)))))
    return leaf_form(t, NULL, parents != 0, NULL, old, 0);
  for (int k = 0; k < all.count; k++) {
    row.entries[k] = leaf_form(t, NULL, parents >> k & 1, NULL, marks[k], k);
    row.entries[k].label = parent_label(t, k);
    row.entries[k].place = marks[k];
  }
  form_finish(&row);
  return row;
}

static void write_q(Target *t) {
  const Given *own = t->blocks[OWN]->given[SETTING_Q];
  Form q = bracket_form(t, '[', t->values.n_steps, own ? &own->value : NULL);
  q.named = true;
  for (int s = 0; s < q.count; s++) {
    const Value *old = own ? find_entry(t, &own->value, s) : NULL;
    q.entries[s] = q_row_form(t, old, t->values.steps[s].parents);
    q.entries[s].label = state_text(t, t->node->states[s]);
    q.entries[s].place = old;
    t->new_listings[s] = listing_of(t->values.steps[s].parents);
  }
  form_finish(&q);
  write_field(t, EVERY, field_find("q"), &q);
}

// The parents that stay keep their order, which a rule of the user's own may depend on.
static void write_level_parents(Target *t, int s) {
  Listing old = t->new_listings[s], *now = &t->new_listings[s];
  uint32_t parents = t->values.steps[s].parents;
  *now = (Listing){.by_level = true};
  for (int i = 0; i < old.count; i++)
    if (parents >> old.parents[i] & 1)
      now->parents[now->count++] = old.parents[i];
  FOR_BITS (k, parents & ~listing_bits(&old))
    now->parents[now->count++] = (int)k;
  GString *names = g_string_new("(");
  for (int i = 0; i < now->count; i++)
    g_string_append_printf(names, "%s%s", i ? ", " : "", parent_label(t, now->parents[i]));
  const char *text = arena_take(&t->editor->scratch, g_string_append_c(names, ')'));
  const Stmt *level = t->levels[OWN][s] ? t->levels[OWN][s]->stmt : NULL;
  if (!level)
    t->added_parents[s] = text;
  else if (level->parents)
    replace_text(t, level, level->parents->span, text);
  else
    insert_text(t, level->span.source, level->name->span.end, text);
}

static bool has_new_parents(const Target *t, int s) {
  return listing_bits(&t->new_listings[s]) != t->values.steps[s].parents;
}

static bool write_step_parents(Target *t) {
  int n = t->values.n_steps;
  t->new_listings = arena_copy(&t->editor->scratch, t->listings[INHERITED],
                               sizeof(Listing) * (size_t)t->node->n_states);
  if (t->values.link->one_step) {
    t->new_listings[0] = listing_of(all_parents_of(t->node));
    return true;
  }
  bool changed = false, uses_levels = false, has_lines = true;
  for (int s = 0; s < n; s++) {
    const Listing *listing = &t->new_listings[s];
    if (has_new_parents(t, s) && listing->text == INHERITED)
      return refuse(t, "cannot choose the parents of the step '%s', because rubric '%s' does",
                    t->node->states[s], t->node->rubric);
    changed |= has_new_parents(t, s);
    uses_levels |= listing->by_level;
    has_lines &= !has_new_parents(t, s) || t->levels[OWN][s];
  }
  if (changed && (t->blocks[OWN]->given[SETTING_Q] || !(uses_levels || has_lines)))
    write_q(t);
  for (int s = 0; s < n; s++)
    if (has_new_parents(t, s))
      write_level_parents(t, s);
  return true;
}

static bool write_parameters(Target *t) {
  for (const StepValues *step = t->values.steps; step < t->values.steps + t->values.n_steps; step++)
    if (step_rule(t, step)->gated && !needed_places(t, SETTING_THRESHOLD, step))
      return refuse(t, "cannot lose the last gate of an Inhibitor step; change the rule instead");
  write_link(t);
  if (!write_step_parents(t))
    return false;
  static const Setting order[] = {SETTING_RULE, SETTING_THRESHOLD, SETTING_ALPHA, SETTING_BETA};
  for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
    write_step_setting(t, order[i]);
  write_number(t, "shift", t->values.shift, 0);
  write_scale(t);
  write_number(t, "guess", t->values.guess, 0);
  write_number(t, "slip", t->values.slip, 0);
  return true;
}

// Between a link and a table

static void replace_link(Target *t) {
  for (Setting setting = 0; setting < (Setting)PARAMETER_SETTING_COUNT; setting++)
    remove_own(t, setting);
  remove_level_parts(t);
  t->new_listings = ARENA_NEW(&t->editor->scratch, Listing, t->node->n_states);
  add_member(t, EVERY, table_of_link(t));
}

static void replace_table(Target *t, const Link *link) {
  remove_member(t, t->blocks[OWN]->table);
  add_member(t, EVERY, arena_printf(&t->editor->scratch, "link = %s", link->name));
  if (link->one_step && t->node->n_parents > 0)
    add_member(t, EVERY, "scale = 1");
  diag_add_at(t->editor->refusal, SEVERITY_NOTE, NULL, 0, CODE_EDIT,
              "the link begins with its default numbers, which are not fitted to the table");
}

bool write_switch(Target *t, const char *link_name) {
  const Link *link = link_find(link_name);
  if (!node_can_switch(t->editor->compilation, t->node))
    return refuse(t, "is switched between a link and a table in a text editor");
  if (t->link)
    replace_link(t);
  else if (link)
    replace_table(t, link);
  else
    return refuse(t, "cannot have the link '%s': there is none of that name", link_name);
  finish_edits(t);
  return t->editor->refusal->errors == 0;
}

bool write_target(Target *t) {
  if (t->values.link && !write_parameters(t))
    return false;
  if (t->values.rows)
    write_table(t);
  finish_edits(t);
  return t->editor->refusal->errors == 0;
}
