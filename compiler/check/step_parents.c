// Which parents each step uses: all of them, its row of `q`, or those that its level lists.
#include "compiler/check/resolver.h"

// Returns false if something else than `stmt` has given the step its parents already.
static bool set_parents(Resolver *r, int s, const int *parents, int count, const Stmt *stmt) {
  const Stmt *first = r->decl->origins->steps[s].parents;
  if (first && layer_of(first) != layer_of(stmt)) {
    HINT(r->c,
         fault(r, stmt, NULL, CODE_RUBRIC, "cannot choose the parents of %s, because %s does",
               describe_step(r, s), subject(r->c, first)),
         "a node with another inner Q-matrix needs a rubric of its own");
  } else if (first) {
    HINT(r->c,
         fault(r, stmt, NULL, CODE_DUPLICATE, "gives the steps their parents, and so does %s",
               subject(r->c, first)),
         "a block uses 'q' or parents on levels, not both");
  } else {
    r->node->steps[s].n_parents = count;
    r->node->steps[s].parents = arena_copy(r->c->arena, parents, sizeof *parents * (size_t)count);
    r->decl->origins->steps[s].parents = stmt;
  }
  return !first;
}

static bool read_level(Resolver *r, int s, const Stmt *level) {
  int parents[MAX_PARENTS], count = 0;
  uint32_t seen = 0;
  FOR_CHILDREN (name, level->parents) {
    int k = match_parent(r, level, name);
    if (k >= 0 && seen >> k & 1)
      fault(r, level, name, CODE_DUPLICATE, "names the parent '%s' twice", name->text);
    if (k < 0 || seen >> k & 1)
      return false;
    seen |= 1U << k;
    parents[count++] = k;
  }
  return set_parents(r, s, parents, count, level);
}

static bool read_q(Resolver *r, const Given *given) {
  const Node *node = r->node;
  const Value *q = &given->value, *rows[MAX_STATES], *marks[MAX_PARENTS];
  if (is_unknown(given) || r->open_states)
    return false;
  if (q->kind != VALUE_LIST || !is_named(q)) {
    Diagnostic *d = fault(r, given->stmt, q->expr, CODE_SHAPE,
                          "must be a list with a named row for each step (%s)", list_steps(r));
    if (q->kind == VALUE_LIST && q->count == node->n_steps)
      offer_brackets(
          r->c, d, q, "[]", node->states,
          "programs differ in the order of the rows; if the highest step is first, write");
    else if (q->kind == VALUE_VECTOR && is_named(q))
      offer_brackets(r->c, d, q, "[]", NULL, "square brackets run over steps: write");
    else
      HINT(r->c, d, "write q = [%s: (1, 0), ...], with a 0 or 1 for each parent", node->states[0]);
    return false;
  }
  if (!match_list(r, given->stmt, q, node->n_steps, rows))
    return false;
  for (int s = 0; s < node->n_steps; s++) {
    int parents[MAX_PARENTS], count = 0;
    if (!match_vector(r, given->stmt, rows[s], all_parents, node->n_parents, -1, marks))
      return false;
    for (int k = 0; k < node->n_parents; k++)
      if (marks[k]->number != 0)
        parents[count++] = k;
    if (!set_parents(r, s, parents, count, given->stmt))
      return false;
  }
  r->decl->origins->fields[SETTING_Q] = given->stmt;
  return true;
}

static bool read_layer(Resolver *r, Layer layer) {
  const Given *q = r->blocks[layer] ? r->blocks[layer]->given[SETTING_Q] : NULL;
  if (r->node->link->one_step) {
    if (q && !is_unknown(q))
      reject(r, q->stmt, in_force(r, SETTING_LINK),
             "normalLink has one step, which uses all parents");
    return true;
  }
  bool known = true;
  for (int s = 0; r->levels[layer] && s < r->node->n_steps; s++) {
    const Level *level = r->levels[layer][s];
    if (level && level->stmt->parents)
      known &= read_level(r, s, level->stmt);
  }
  return (!q || read_q(r, q)) && known;
}

bool resolve_step_parents(Resolver *r) {
  for (int s = 0; s < r->node->n_steps; s++)
    r->node->steps[s] = (Step){.n_parents = r->node->n_parents, .parents = all_parents};
  return read_layer(r, INHERITED) && read_layer(r, OWN);
}
