// Lists of states, from a `states` field or from levels.
#include "compiler/check/checker.h"

const char *read_state(Checker *c, const Stmt *site, const Expr *expr) {
  const char *state = expr_state(c->arena, unwrap(expr));
  const char *fault = state && expr->kind != EXPR_NAME ? syntax_state_fault(state) : NULL;
  if (state && !fault)
    return state;
  Span span = place_in(site, expr->span);
  if (state)
    report(c, span, "state", "in %s, the state \"%s\" %s", subject(c, site), state, fault);
  else
    HINT(c,
         report(c, span, "state", "in %s, %.*s is not a state", subject(c, site),
                span_length(expr->span), span_text(expr->span)),
         "a state is a name, a whole number, or text in double quotes; the numbers that children "
         "see go in 'values'");
  return NULL;
}

static States checked(Checker *c, const Stmt *site, States states) {
  Span whole =
      states.origin->kind == STMT_FIELD ? states.origin->value->span : states.origin->name->span;
  if (states.count > MAX_STATES) {
    report(c, whole, "limit", "%s has %d states, and the limit is %d", subject(c, site),
           states.count, MAX_STATES);
    return (States){0};
  }
  if (states.count < 2) {
    HINT(c,
         report(c, whole, "state", "%s has %s, but a node needs two or more", subject(c, site),
                states.count ? "only one state" : "no states"),
         states.origin->kind == STMT_LEVEL
             ? "without 'states', the levels declare the states: add the lower ones"
             : "list them highest first: [Correct, Incorrect]");
    return (States){0};
  }
  g_hash_table_remove_all(c->keys);
  for (int i = 0; i < states.count; i++) {
    const char *name = states.names[i], *key = text_fold(&c->scratch, name);
    const char *first = g_hash_table_lookup(c->keys, key);
    if (first) {
      Span span = place_in(site, states.exprs[i]->span);
      if (text_equal(first, name))
        report(c, span, "duplicate", "%s has the state '%s' twice", subject(c, site), name);
      else
        HINT(c,
             report(c, span, "duplicate",
                    "%s has the states '%s' and '%s', which differ only in letter case",
                    subject(c, site), first, name),
             "response files are read without regard to letter case");
      return (States){0};
    }
    g_hash_table_insert(c->keys, (char *)key, (char *)name);
  }
  return states;
}

States states_of_field(Checker *c, const Given *given) {
  const Value *list = &given->value;
  if (is_unknown(given))
    return (States){0};
  if (is_named(list)) {
    HINT(c,
         report(c, given->stmt->value->span, "shape", "%s has named entries",
                subject(c, given->stmt)),
         "list the states alone; their numbers go in 'values'");
    return (States){0};
  }
  const char **names = ARENA_NEW(c->arena, const char *, list->count);
  const Expr **exprs = ARENA_NEW(&c->scratch, const Expr *, list->count);
  for (int i = 0; i < list->count; i++) {
    exprs[i] = unwrap(list->entries[i].expr);
    names[i] = expr_state(c->arena, exprs[i]);
  }
  return checked(c, given->stmt, (States){list->count, names, exprs, given->stmt});
}

States states_of_levels(Checker *c, const Block *block) {
  if (block->opaque)
    return (States){0};
  const char **names = ARENA_NEW(c->arena, const char *, block->n_levels);
  const Expr **exprs = ARENA_NEW(&c->scratch, const Expr *, block->n_levels);
  for (int i = 0; i < block->n_levels; i++) {
    names[i] = block->levels[i].state;
    exprs[i] = block->levels[i].stmt->name;
  }
  return checked(c, block->stmt, (States){block->n_levels, names, exprs, block->levels[0].stmt});
}

States default_states(NodeKind kind) {
  static const char *const skill[] = {"High", "Medium", "Low"}, *const item[] = {"Correct",
                                                                                 "Incorrect"};
  return kind == NODE_SKILL ? (States){.count = 3, .names = skill}
                            : (States){.count = 2, .names = item};
}
