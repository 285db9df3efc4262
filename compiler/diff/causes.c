// Where a difference was made. If a setting is worded the same on both sides, a `let` or rule in it
// has changed; otherwise it is the node's doing, or its rubric's if neither side has it in the
// node. What a generated node does is the doing of whatever it is made from.
#include "compiler/diff/comparison.h"

// Wording

static bool is_reworded(const Wording *w) {
  if (!w->stmts[OLD] || !w->stmts[NEW])
    return w->stmts[OLD] != w->stmts[NEW];
  if (!w->values[OLD] || !w->values[NEW])
    return !stmt_equal(w->stmts[OLD], w->stmts[NEW], false);
  return !expr_equal(w->stmts[OLD]->name, w->stmts[NEW]->name, false) ||
         !expr_equal(w->values[OLD], w->values[NEW], false);
}

static bool has_changed_rubric(Comparison *c, const Pair *pair) {
  const Stmt *old = pair->origins[OLD]->rubric, *now = pair->origins[NEW]->rubric;
  if (!old || !now || !text_equal(old->name->text, now->name->text))
    return false;
  void *changed;
  if (!g_hash_table_lookup_extended(c->rubrics, now->name->text, NULL, &changed))
    g_hash_table_insert(c->rubrics, (char *)now->name->text,
                        changed = GINT_TO_POINTER(!stmt_equal(old, now, false)));
  return changed;
}

// Under an unchanged rubric it is the node's doing: its new link, say, has dropped a setting.
static bool is_inherited(Comparison *c, const Pair *pair, const Wording *w) {
  return (!w->stmts[OLD] || stmt_rubric(w->stmts[OLD])) &&
         (!w->stmts[NEW] || stmt_rubric(w->stmts[NEW])) && has_changed_rubric(c, pair);
}

Wording field_wording(const Pair *pair, Setting setting) {
  return (Wording){
      .stmts = {pair->origins[OLD]->fields[setting], pair->origins[NEW]->fields[setting]}};
}

Wording step_wording(const StepPair *p, Setting setting) {
  Wording wording = {0};
  for (Side side = OLD; side < SIDES; side++) {
    const StepOrigins *origins = p->origins[side];
    if (!origins)
      continue;
    wording.stmts[side] =
        setting == SETTING_Q ? origins->parents : origins->settings[setting].field;
    wording.values[side] = setting == SETTING_Q ? NULL : origins->settings[setting].value;
  }
  return wording;
}

Wording own_wording(const Pair *pair) {
  return (Wording){.stmts = {pair->origins[OLD]->declaration, NULL}};
}

// Lets and rules

static const Stmt *definition_of(const Comparison *c, Side side, const char *name) {
  const Definition *definition = g_hash_table_lookup(c->sides[side]->definitions, name);
  return definition ? definition->stmt : NULL;
}

static Cause *changed_in(Comparison *c, const Expr *expr, Cause *found, int depth);

// Such a let's numbers are told one by one, under their own names.
static bool shares_alike(const Expr *old, const Expr *now) {
  return expr_is_shared_call(old) && expr_is_shared_call(now) &&
         old->first->next->count == now->first->next->count;
}

// The changed definitions that a name stands for or depends on.
static const Cause *changed_under(Comparison *c, const char *name, int depth) {
  const Stmt *old = definition_of(c, OLD, name), *now = definition_of(c, NEW, name);
  void *known = NULL;
  if ((!old && !now) || depth > MAX_NESTING * 2 ||
      g_hash_table_lookup_extended(c->changed_under, name, NULL, &known))
    return known;
  g_hash_table_insert(c->changed_under, (char *)name, NULL); // a state may have its let's name
  if (old && now && shares_alike(old->value, now->value))
    return NULL;
  Cause *found = !old || !now || !stmt_equal(old, now, false)
                     ? with_cause(c, NULL, (now ? now : old)->name->text)
                     : changed_in(c, now->value, NULL, depth + 1);
  g_hash_table_insert(c->changed_under, (char *)name, found);
  return found;
}

static void find_names(const Expr *expr, GPtrArray *names) {
  if (expr->kind == EXPR_NAME)
    g_ptr_array_add(names, (char *)expr->text);
  FOR_CHILDREN (child, expr)
    find_names(child, names);
}

// The names are gathered first, so that the depths of lets and of expressions do not multiply.
static Cause *changed_in(Comparison *c, const Expr *expr, Cause *found, int depth) {
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  find_names(expr, names);
  for (guint i = 0; i < names->len; i++)
    for (const Cause *cause = changed_under(c, names->pdata[i], depth); cause; cause = cause->next)
      found = with_cause(c, found, cause->item);
  return found;
}

static Cause *changed_in_block(Comparison *c, const Stmt *block, Cause *found) {
  FOR_STATEMENTS (member, block)
    found =
        changed_in_block(c, member, member->value ? changed_in(c, member->value, found, 0) : found);
  return found;
}

static const Cause *changed_definitions(Comparison *c, const Wording *w) {
  const Stmt *stmt = w->stmts[NEW];
  const Cause *in_rule = w->rule ? changed_under(c, w->rule, 0) : NULL;
  if (in_rule || !stmt || is_reworded(w))
    return in_rule;
  const Expr *value = w->values[NEW] ? w->values[NEW] : stmt->value;
  Cause *found = value ? changed_in(c, value, NULL, 0) : NULL;
  return stmt->kind == STMT_TABLE ? changed_in_block(c, stmt, found) : found;
}

static Finding *definition_finding(Comparison *c, const char *name) {
  const Stmt *old = definition_of(c, OLD, name), *now = definition_of(c, NEW, name);
  Finding *finding = shared_finding(c, stmt_keyword((now ? now : old)->kind), name);
  if (!finding->differences)
    add_difference(c, finding,
                   &(Difference){"value", .values = {source_datum(c, old ? old->value : NULL),
                                                     source_datum(c, now ? now->value : NULL)}});
  return finding;
}

// Rubrics

// What the rubric calls one of the node's parents. One for any parents knows them by number.
static const char *role_of(Comparison *c, const Pair *pair, Side side, const char *name) {
  const Node *node = pair->nodes[side];
  const Expr *placeholders = pair->origins[side]->rubric->parents;
  for (int k = 0; k < listed_parents(node); k++)
    if (text_equal(node->parents[k]->name, name))
      return placeholders ? expr_child(placeholders, k)->text
                          : arena_printf(c->arena, "parent %d", k + 1);
  return side == NEW ? role_of(c, pair, OLD, name) : name;
}

static Finding *tell_rubric(Comparison *c, const Pair *pair, Difference d) {
  Finding *finding = shared_finding(c, "rubric", pair->nodes[NEW]->rubric);
  d.parent = d.parent ? role_of(c, pair, NEW, d.parent) : NULL;
  for (Side side = OLD; text_equal(d.field, "parents") && side < SIDES; side++) {
    const char **roles = ARENA_NEW(c->arena, const char *, d.values[side].count);
    for (int i = 0; i < d.values[side].count; i++)
      roles[i] = role_of(c, pair, side, d.values[side].names[i]);
    d.values[side].names = roles;
  }
  add_difference_once(c, finding, &d);
  return finding;
}

// Telling

static void reach(Comparison *c, Pair *pair, Finding *finding, const char *field) {
  add_reached(finding, pair);
  static const char *const seen_by_children[] = {"values", "states", "grid", "span"};
  if (text_find(seen_by_children, G_N_ELEMENTS(seen_by_children), field) >= 0)
    pair->new_thetas = with_cause(c, pair->new_thetas, finding);
}

// A changed cell must not hide a changed let beside it.
static const Cause *sources_of(Comparison *c, Pair *pair) {
  if (pair->has_sources)
    return pair->sources;
  pair->has_sources = true;
  pair->sources = changed_sources(c, pair);
  if (pair->sources)
    for (const Cause *let = changed_in_block(c, pair->origins[NEW]->declaration, NULL); let;
         let = let->next)
      pair->sources = with_cause(c, pair->sources, definition_finding(c, let->item));
  return pair->sources;
}

static void tell_node(Comparison *c, Pair *pair, const Difference *d) {
  for (const Cause *source = sources_of(c, pair); source; source = source->next)
    reach(c, pair, (Finding *)source->item, d->field);
  if (pair->sources)
    return;
  const Node *node = pair->nodes[NEW];
  if (!pair->finding)
    pair->finding = new_finding(c, FINDING_CHANGED, node_kind_name(node->kind), node->name);
  add_difference(c, pair->finding, d);
  reach(c, pair, pair->finding, d->field);
}

void tell(Comparison *c, Pair *pair, Wording wording, Difference difference) {
  const Cause *definitions = changed_definitions(c, &wording);
  for (const Cause *cause = definitions; cause; cause = cause->next)
    reach(c, pair, definition_finding(c, cause->item), difference.field);
  if (!definitions && is_inherited(c, pair, &wording))
    reach(c, pair, tell_rubric(c, pair, difference), difference.field);
  else if (!definitions)
    tell_node(c, pair, &difference);
}

void tell_shared(Comparison *c, Pair *pair, Wording wording, Difference difference) {
  const Instance *site = instance_of(wording.stmts[NEW]);
  if (changed_definitions(c, &wording) || (site && site->scope && sources_of(c, pair))) {
    tell(c, pair, wording, difference);
    return;
  }
  Finding *finding = shared_finding(c, "shared", difference.name);
  if (!finding->differences)
    add_difference(
        c, finding,
        &(Difference){"value", .values = {difference.values[OLD], difference.values[NEW]}});
  add_reached(finding, pair);
}

static bool is_own_doing(Comparison *c, const Pair *pair, const Wording *w) {
  return !is_inherited(c, pair, w) && !changed_definitions(c, w);
}

// The node's own betas are told as they act, with the shift. A rubric's are told without it, since
// each of its nodes may have another.
void tell_beta(Comparison *c, Pair *pair, Wording wording, Difference difference) {
  Wording shift_wording = field_wording(pair, SETTING_SHIFT);
  Difference beta = difference, shift = {.field = "shift"};
  for (Side side = OLD; side < SIDES; side++) {
    shift.values[side] = number_datum(pair->origins[side]->shift);
    beta.values[side].number -= pair->origins[side]->shift;
    if (fabs(beta.values[side].number) < DIFF_TOLERANCE)
      beta.values[side].number = 0;
  }
  bool beta_moved = differs(&beta), shift_moved = differs(&shift);
  bool own_beta = beta_moved && is_own_doing(c, pair, &wording);
  bool own_shift = shift_moved && is_own_doing(c, pair, &shift_wording);
  if (own_shift && !pair->shift_is_told)
    tell_node(c, pair, &shift);
  pair->shift_is_told |= own_shift;
  if (own_beta || own_shift || (!beta_moved && !shift_moved))
    tell_node(c, pair, &difference);
  if (beta_moved && !own_beta)
    tell(c, pair, wording, beta);
  if (shift_moved && !own_shift)
    tell(c, pair, shift_wording, shift);
}

StepPair step_pair(const Pair *pair, int s) {
  const Node *old = pair->nodes[OLD], *now = pair->nodes[NEW];
  StepPair p = {{NULL, &now->steps[s]}, {NULL, &pair->origins[NEW]->steps[s]}};
  int match = UNMATCHED;
  if (old->n_steps == 1 && now->n_steps == 1)
    match = 0;
  else if (old->link && !old->link->one_step && !now->link->one_step)
    match = old_state(pair, s);
  if (match != UNMATCHED && match < old->n_steps) {
    p.steps[OLD] = &old->steps[match];
    p.origins[OLD] = &pair->origins[OLD]->steps[match];
  }
  return p;
}
