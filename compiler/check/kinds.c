// What is particular to a grid and to a group.
#include "compiler/check/resolver.h"

#include "base/number.h"

enum { USUAL_SPAN = 6, GRID_DIGITS = 4 };

static bool refuse_beside_grid(Resolver *r, const Stmt *stmt) {
  if (stmt)
    HINT(r->c, fault(r, stmt, NULL, CODE_NOT_APPLICABLE, "cannot stand beside 'grid'"),
         "a grid gives the states and their values, and normalLink their probabilities");
  return stmt;
}

static bool suits_grid(Resolver *r, const Given *grid) {
  if (r->node->kind != NODE_SKILL && !r->trial) {
    HINT(r->c, fault(r, grid->stmt, NULL, CODE_NOT_APPLICABLE, "does not apply: it is for skills"),
         "to turn a measurement into states, give the item bounds");
    return false;
  }
  for (Layer layer = OWN; layer < LAYERS && r->blocks[layer]; layer++) {
    const Block *block = r->blocks[layer];
    const Given *states = block->given[SETTING_STATES], *values = block->given[SETTING_VALUES];
    if (refuse_beside_grid(r, states ? states->stmt : NULL) ||
        refuse_beside_grid(r, values ? values->stmt : NULL) ||
        refuse_beside_grid(r, block->n_levels ? block->levels[0].stmt : NULL) ||
        refuse_beside_grid(r, block->table))
      return false;
  }
  const Given *link = in_force(r, SETTING_LINK);
  return !link || is_unknown(link) || link->value.link->one_step ||
         !refuse_beside_grid(r, link->stmt);
}

States resolve_grid(Resolver *r) {
  const Given *grid = in_force(r, SETTING_GRID), *span = in_force(r, SETTING_SPAN);
  if (is_unknown(grid) || is_unknown(span) || !suits_grid(r, grid))
    return (States){0};
  Arena *arena = r->c->arena;
  int count = (int)grid->value.number;
  double *values = ARENA_NEW(arena, double, count);
  const char **names = ARENA_NEW(arena, const char *, count);
  r->node->span = given_number(span, USUAL_SPAN);
  for (int s = 0; s < count; s++) {
    values[s] = r->node->span * (count - 1 - 2 * s) / (count - 1);
    names[s] = arena_printf(arena, "t%s", number_text(values[s], GRID_DIGITS).text);
  }
  r->node->values = values;
  r->node->has_values = r->decl->has_values = true;
  return (States){count, .names = names, .origin = grid->stmt};
}

void check_span(Resolver *r) {
  const Given *span = in_force(r, SETTING_SPAN);
  if (span && !is_unknown(span) && !in_force(r, SETTING_GRID) && !r->trial)
    HINT(r->c, fault(r, span->stmt, NULL, CODE_NOT_APPLICABLE, "does not apply without 'grid'"),
         "add grid = 41 for a continuous skill");
}

void give_equal_shares(Resolver *r) {
  Node *node = r->node;
  node->table = (WrittenTable){ARENA_NEW(r->c->arena, uint32_t, 1),
                               .lines = ARENA_NEW(r->c->arena, double, node->n_states)};
  for (int s = 0; s < node->n_states; s++)
    node->table.lines[s] = 1.0 / node->n_states;
}

bool check_parent_kinds(Resolver *r, const Stmt *table) {
  Checker *c = r->c;
  const Node *node = r->node;
  for (int k = 0; k < node->n_parents; k++) {
    const Node *parent = node->parents[k];
    const Expr *at = parent ? r->decl->parent_exprs[k] : NULL;
    if (parent && table && parent->span > 0)
      HINT(c,
           report_at(c, at, CODE_NOT_APPLICABLE,
                     "%s has a written table, but its parent '%s' has a grid",
                     subject(c, r->decl->origins->declaration), parent->name),
           "the children of a continuous skill have links");
    else if (parent && !table && parent->kind == NODE_GROUP)
      HINT(c,
           report_at(c, at, CODE_GROUP, "%s has a link, and the group '%s' among its parents",
                     subject(c, r->decl->origins->declaration), parent->name),
           "a group has no thetas; take it out, and let it pick a number: shift = [%s: 0, ...][%s]",
           parent->n_states ? parent->states[0] : "State", r->decl->parent_names[k]);
    else
      continue;
    r->decl->failed = true;
    return false;
  }
  return true;
}
