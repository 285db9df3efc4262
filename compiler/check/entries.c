// Matches a list's entries to states, and a vector's to parents.
#include "compiler/check/resolver.h"

const int all_parents[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12,
                           13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24};

static bool speaks_of_placeholders(const Resolver *r, const Stmt *stmt) {
  return r->decl->rubric && r->decl->rubric->placeholders && layer_of(stmt) == INHERITED;
}

const char *const *parent_names(const Resolver *r, const Stmt *stmt) {
  return speaks_of_placeholders(r, stmt) ? r->decl->rubric->placeholders : r->decl->parent_names;
}

bool parent_has_states(const Resolver *r, int k) {
  return r->node->parents[k] && r->node->parents[k]->n_states > 0;
}

bool parents_have_values(const Resolver *r) {
  for (int k = 0; k < r->node->n_parents; k++)
    if (!parent_has_states(r, k) || !r->c->decls[r->node->parents[k]->index].has_values)
      return false;
  return !r->trial && !r->decl->open_parents;
}

const char *list_parents(Resolver *r, const Stmt *stmt, const int *parents, int count) {
  const char *names[MAX_PARENTS];
  for (int i = 0; i < count; i++)
    names[i] = parent_names(r, stmt)[parents[i]];
  return count ? text_list(&r->c->scratch, names, count, "and") : "none";
}

const char *list_steps(Resolver *r) {
  return text_list(&r->c->scratch, r->node->states, r->node->n_states - 1, "and");
}

const char *describe_step(Resolver *r, int step) {
  const char *name = step < 0 || r->node->n_steps < 2 ? NULL : node_step_name(r->node, step);
  return name ? arena_printf(&r->c->scratch, "the step '%s'", name) : "the node";
}

static const char *spelling(Resolver *r, const Expr *name) {
  return name->kind == EXPR_NAME || name->kind == EXPR_STRING
             ? name->text
             : arena_strndup(&r->c->scratch, span_text(name->span),
                             (size_t)span_length(name->span));
}

static int find_parent(Resolver *r, const Stmt *stmt, const Expr *name) {
  const Node *node = r->node;
  if (name->kind != EXPR_NAME)
    return -1;
  int k = text_find(parent_names(r, stmt), node->n_parents, name->text);
  if (k >= 0 || speaks_of_placeholders(r, stmt))
    return k;
  for (k = 0; k < node->n_parents; k++)
    if (node->parents[k] && (text_equal(node->parents[k]->name, name->text) ||
                             text_equal(node_parent_name(node, k), name->text)))
      return k;
  return -1;
}

// A name that matches no parent may be the right spelling of one that was not found.
static bool has_lost_parent(const Resolver *r) {
  for (int k = 0; k < r->node->n_parents; k++)
    if (!r->node->parents[k])
      return !r->trial;
  return r->decl->open_parents;
}

int match_parent(Resolver *r, const Stmt *stmt, const Expr *name) {
  Checker *c = r->c;
  const Rubric *rubric = r->decl->rubric;
  int k = find_parent(r, stmt, name);
  if (k >= 0 && speaks_of_placeholders(r, stmt))
    note_use(c, name, expr_child(rubric->stmt->parents, k));
  else if (k >= 0)
    note_node_use(c, name, r->node->parents[k]);
  r->decl->failed |= k < 0;
  if (k >= 0 || has_lost_parent(r))
    return k;
  const char *text = spelling(r, name);
  Diagnostic *d =
      fault(r, stmt, name, CODE_UNKNOWN_NAME, "names '%s', which is not among its parents", text);
  int role = rubric && layer_of(stmt) == OWN
                 ? text_find(rubric->placeholders, rubric->n_placeholders, text)
                 : -1;
  if (role >= 0 && offer(c, d, r->decl->parent_names[role]))
    HINT(c, d,
         "'%s' is the rubric's placeholder; a node's own block names the node bound to it, '%s'",
         text, r->decl->parent_names[role]);
  else
    offer_among(c, d, text, parent_names(r, stmt), r->node->n_parents, "its parents are");
  return -1;
}

static const Node *group_with_state(Resolver *r, const Expr *name) {
  const Model *model = r->c->model;
  for (int i = 0; i < model->n_nodes && model->order[i]->kind == NODE_GROUP; i++)
    if (node_find_state(&r->c->scratch, model->order[i], name) >= 0)
      return model->order[i];
  return NULL;
}

int match_state(Resolver *r, const Stmt *stmt, const Expr *name, const NodeDecl *of) {
  const Node *node = of->node;
  int s = node_find_state(&r->c->scratch, node, name);
  if (s >= 0) {
    note_use(r->c, unwrap(name), of->states.exprs ? of->states.exprs[s] : NULL);
    return s;
  }
  const char *text = spelling(r, unwrap(name));
  Diagnostic *d = of == r->decl
                      ? fault(r, stmt, name, CODE_UNKNOWN_NAME,
                              "names '%s', which is not among its states", text)
                      : fault(r, stmt, name, CODE_UNKNOWN_NAME,
                              "names '%s', which is not a state of '%s'", text, node->name);
  const Node *group =
      d && of == r->decl && stmt->kind == STMT_FIELD ? group_with_state(r, name) : NULL;
  if (group)
    HINT(r->c, d,
         "'%s' is a state of a group, which picks from the list if it follows it: [...][%s]", text,
         group->short_name);
  else
    offer_among(r->c, d, text, node->states, node->n_states, "the states are");
  if (d && d->fix)
    diag_fix(r->c->diagnostics, d, d->fix_span,
             ARENA_TEXT(&r->c->scratch, syntax_append_state, d->fix));
  return -1;
}

// A vector named by states or a list named by parents is one mistake: the wrong brackets.
static bool has_wrong_brackets(Resolver *r, const Stmt *stmt, const Value *value) {
  bool is_list = value->kind == VALUE_LIST;
  for (int i = 0; i < value->count; i++) {
    const Expr *label = value->entries[i].expr->label;
    if ((node_find_state(&r->c->scratch, r->node, label) >= 0) == is_list ||
        (find_parent(r, stmt, label) >= 0) != is_list)
      return false;
  }
  Diagnostic *d = fault(r, stmt, value->expr, CODE_SHAPE,
                        is_list ? "is a list, but its entries are named by parents"
                                : "is a vector, but its entries are named by steps");
  offer_brackets(r->c, d, value, is_list ? "()" : "[]", NULL,
                 is_list ? "parentheses run over parents: write"
                         : "square brackets run over steps: write");
  return true;
}

static bool place(Resolver *r, const Stmt *stmt, const Value *entry, const Value **slot) {
  if (*slot)
    fault(r, stmt, entry->expr->label, CODE_DUPLICATE, "names '%s' twice",
          spelling(r, entry->expr->label));
  return !*slot && (*slot = entry);
}

static bool match_named_list(Resolver *r, const Stmt *stmt, const Value *list, int count,
                             const Value **entries) {
  const Node *node = r->node;
  if (has_wrong_brackets(r, stmt, list))
    return false;
  memset(entries, 0, sizeof *entries * (size_t)count);
  for (const Value *entry = list->entries; entry < list->entries + list->count; entry++) {
    int s = match_state(r, stmt, entry->expr->label, r->decl);
    if (s == count)
      HINT(r->c,
           fault(r, stmt, entry->expr->label, CODE_SHAPE,
                 "has an entry for '%s', but the lowest state has no step", node->states[s]),
           "a step leads into a state from the one below; the steps are %s", list_steps(r));
    if (s < 0 || s == count || !place(r, stmt, entry, &entries[s]))
      return false;
  }
  for (int s = 0; s < count; s++)
    if (!entries[s]) {
      HINT(r->c, fault(r, stmt, list->expr, CODE_SHAPE, "has no entry for '%s'", node->states[s]),
           "a list has one entry for each of %s",
           text_list(&r->c->scratch, node->states, count, "and"));
      return false;
    }
  return true;
}

static bool has_lost_cells(const Stmt *stmt) {
  const Expr *written = stmt_written(stmt)->value;
  return written && written->kind == EXPR_LIST && stmt->value->count < written->count;
}

bool match_list(Resolver *r, const Stmt *stmt, const Value *list, int count,
                const Value **entries) {
  if (r->open_states)
    return false;
  if (is_named(list))
    return match_named_list(r, stmt, list, count, entries);
  if (list->count == count) {
    for (int s = 0; s < count; s++)
      entries[s] = &list->entries[s];
    return true;
  }
  bool by_step = count < r->node->n_states;
  Diagnostic *d =
      fault(r, stmt, list->expr, CODE_SHAPE, "is a list of %d, but there %s %d %s%s (%s)",
            list->count, count == 1 ? "is" : "are", count, by_step ? "step" : "state",
            plural((size_t)count), text_list(&r->c->scratch, r->node->states, count, "and"));
  const Field *field = stmt->kind == STMT_FIELD ? field_find(stmt->name->text) : NULL;
  if (has_lost_cells(stmt))
    HINT(r->c, d, "empty cells drop out of a list, and the row must fill one for each %s",
         by_step ? "step" : "state");
  else if (by_step && field && field->takes == TAKES_NUMBERS && list->count == r->node->n_parents &&
           list->count > 1 && list->entries[0].kind == VALUE_NUMBER &&
           (field->setting == SETTING_ALPHA || list->count != r->node->n_states))
    offer_brackets(r->c, d, list, "()", NULL,
                   "square brackets run over steps; for one entry a parent write");
  else if (by_step && list->count == 1)
    HINT(r->c, d, "to give every step the same value, leave out the square brackets");
  else if (by_step)
    HINT(r->c, d, "each state but the lowest, '%s', has a step that leads into it",
         r->node->states[count]);
  return false;
}

bool match_named_vector(Resolver *r, const Stmt *stmt, const Value *vector, const Value **entries) {
  memset(entries, 0, sizeof *entries * MAX_PARENTS);
  if (r->decl->open_parents || (vector->count > 0 && has_wrong_brackets(r, stmt, vector)))
    return false;
  for (const Value *entry = vector->entries; entry < vector->entries + vector->count; entry++) {
    int k = match_parent(r, stmt, entry->expr->label);
    if (k < 0 || !place(r, stmt, entry, &entries[k]))
      return false;
  }
  return true;
}

static bool check_named_parents(Resolver *r, const Stmt *stmt, const Value *vector,
                                const int *parents, int count, int step, const Value **entries) {
  const char *const *names = parent_names(r, stmt);
  // The node's overrides can leave some of a rubric's entries without use.
  bool may_drop =
      layer_of(stmt) == INHERITED && step < 0 && r->blocks[OWN]->stmt->brace && !r->trial;
  uint32_t wanted = 0;
  for (int i = 0; i < count; i++)
    wanted |= 1U << parents[i];
  for (int k = 0; k < r->node->n_parents; k++) {
    bool is_wanted = wanted >> k & 1;
    if (is_wanted == (entries[k] != NULL) || (!is_wanted && may_drop))
      continue;
    Diagnostic *d =
        is_wanted
            ? fault(r, stmt, vector->expr, CODE_SHAPE, "has no entry for the parent '%s'", names[k])
            : fault(r, stmt, entries[k]->expr->label, CODE_SHAPE, "has an entry for '%s', which %s",
                    names[k],
                    step < 0
                        ? "no step needs"
                        : arena_printf(&r->c->scratch, "%s does not need", describe_step(r, step)));
    HINT(r->c, d, "it takes one entry for each of: %s", list_parents(r, stmt, parents, count));
    return false;
  }
  return true;
}

bool match_vector(Resolver *r, const Stmt *stmt, const Value *value, const int *parents, int count,
                  int step, const Value **entries) {
  if (r->decl->open_parents)
    return false;
  if (is_named(value))
    return match_named_vector(r, stmt, value, entries) &&
           check_named_parents(r, stmt, value, parents, count, step, entries);
  bool is_vector = value->kind == VALUE_VECTOR,
       looks_short = !is_vector && value->expr->kind == EXPR_VECTOR && count > 1;
  if (!looks_short && (!is_vector || value->count == count)) {
    for (int i = 0; i < count; i++)
      entries[parents[i]] = is_vector ? &value->entries[i] : value;
    return true;
  }
  Diagnostic *d =
      fault(r, stmt, value->expr, CODE_SHAPE, "is a vector of %d, but %s has %d parent%s (%s)",
            looks_short ? 1 : value->count, describe_step(r, step), count, plural((size_t)count),
            list_parents(r, stmt, parents, count));
  if (looks_short)
    HINT(r->c, d, "to give every parent the same value, leave out the parentheses");
  else if (step < 0 && value->count == r->node->n_steps && value->count > 1)
    offer_brackets(r->c, d, value, "[]", r->node->states,
                   "parentheses run over parents; for one entry a step write");
  else if (step >= 0 && count < r->node->n_parents)
    HINT(r->c, d, "a step's vector has entries only for the parents that the step uses");
  return false;
}
