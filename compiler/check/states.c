// Lists of states, from a `states` field or from levels.
#include "compiler/check/checker.h"

#include "runtime/model/state_order.h"

static guint hash_states(const void *key) {
  const States *states = key;
  guint hash = 0;
  for (int s = 0; s < states->count; s++)
    for (const char *at = states->names[s]; *at; at++)
      hash = hash * 33 + (guchar)*at;
  return hash;
}

static gboolean same_states(const void *first, const void *second) {
  const States *a = first, *b = second;
  return a->count == b->count && texts_equal(a->names, b->names, a->count);
}

GHashTable *state_lists_new(Arena *arena) {
  return arena_table(arena, hash_states, same_states);
}

const char *read_state(Checker *c, const Stmt *site, const Expr *expr) {
  const char *state = expr_state(c->arena, unwrap(expr));
  const char *fault = state && expr->kind != EXPR_NAME ? syntax_state_fault(state) : NULL;
  if (state && !fault)
    return state;
  Span span = place_in(site, expr->span);
  if (state)
    report(c, span, CODE_STATE, "in %s, the state \"%s\" %s", subject(c, site), state, fault);
  else
    HINT(c,
         report(c, span, CODE_STATE, "in %s, %.*s is not a state", subject(c, site),
                span_length(expr->span), span_text(expr->span)),
         "a state is a name, a whole number, or text in double quotes; the numbers that children "
         "see go in 'values'");
  return NULL;
}

static bool are_in_order(Checker *c, const Stmt *site, States states) {
  Span whole =
      states.origin->kind == STMT_FIELD ? states.origin->value->span : states.origin->name->span;
  if (states.count > MAX_STATES) {
    report(c, whole, CODE_LIMIT, "%s has %d states, and the limit is %d", subject(c, site),
           states.count, MAX_STATES);
    return false;
  }
  if (states.count < 2) {
    HINT(c,
         report(c, whole, CODE_STATE, "%s has %s, but a node needs two or more", subject(c, site),
                states.count ? "only one state" : "no states"),
         states.origin->kind == STMT_LEVEL
             ? "without 'states', the levels declare the states: add the lower ones"
             : "list them highest first: [Correct, Incorrect]");
    return false;
  }
  g_hash_table_remove_all(c->keys);
  for (int i = 0; i < states.count; i++) {
    const char *name = states.names[i], *key = text_fold(&c->node_scratch, name);
    const char *first = g_hash_table_lookup(c->keys, key);
    if (first) {
      Span span = place_in(site, states.exprs[i]->span);
      if (text_equal(first, name))
        report(c, span, CODE_DUPLICATE, "%s has the state '%s' twice", subject(c, site), name);
      else
        HINT(c,
             report(c, span, CODE_DUPLICATE,
                    "%s has the states '%s' and '%s', which differ only in letter case",
                    subject(c, site), first, name),
             "response files are read without regard to letter case");
      return false;
    }
    g_hash_table_insert(c->keys, (char *)key, (char *)name);
  }
  return true;
}

// Gives the states the names that their `exprs` stand for.
static States checked(Checker *c, const Stmt *site, States states) {
  const char **names = ARENA_NEW(&c->node_scratch, const char *, states.count);
  for (int i = 0; i < states.count; i++)
    names[i] = expr_state(c->arena, states.exprs[i]);
  states.names = names;
  States *known = g_hash_table_lookup(c->state_lists, &states);
  if (!known) {
    if (!are_in_order(c, site, states))
      return (States){0};
    known = arena_copy(&c->scratch, &states, sizeof states);
    known->names = arena_copy(c->arena, states.names, sizeof *states.names * (size_t)states.count);
    known->look_lowest_first = states_merit_order(states.names, states.count) == LOWEST_FIRST;
    g_hash_table_add(c->state_lists, known);
  }
  states.names = known->names;
  states.look_lowest_first = known->look_lowest_first;
  return states;
}

// A node's children ask where its states are declared, if uses are recorded.
static const Expr **new_exprs(Checker *c, int count) {
  return ARENA_NEW(c->uses ? c->arena : c->written, const Expr *, count);
}

States states_of_field(Checker *c, const Given *given) {
  const Value *list = &given->value;
  if (is_unknown(given))
    return (States){0};
  if (is_named(list)) {
    HINT(c,
         report(c, given->stmt->value->span, CODE_SHAPE, "%s has named entries",
                subject(c, given->stmt)),
         "list the states alone; their numbers go in 'values'");
    return (States){0};
  }
  const Expr **exprs = new_exprs(c, list->count);
  for (int i = 0; i < list->count; i++)
    exprs[i] = unwrap(list->entries[i].expr);
  return checked(c, given->stmt, (States){list->count, .exprs = exprs, given->stmt});
}

States states_of_levels(Checker *c, const Block *block) {
  if (block->opaque)
    return (States){0};
  const Expr **exprs = new_exprs(c, block->n_levels);
  for (int i = 0; i < block->n_levels; i++)
    exprs[i] = block->levels[i].stmt->name;
  return checked(c, block->stmt, (States){block->n_levels, .exprs = exprs, block->levels[0].stmt});
}

States default_states(NodeKind kind) {
  static const char *const skill[] = {"High", "Medium", "Low"}, *const item[] = {"Correct",
                                                                                 "Incorrect"};
  return kind == NODE_SKILL ? (States){.count = 3, .names = skill}
                            : (States){.count = 2, .names = item};
}

const double *effective_thetas(Checker *c, int count) {
  if (!c->effective_thetas[count]) {
    double *thetas = ARENA_NEW(c->arena, double, count);
    for (int s = 0; s < count; s++)
      thetas[s] = effective_theta(s, count);
    c->effective_thetas[count] = thetas;
  }
  return c->effective_thetas[count];
}
