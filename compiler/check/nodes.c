// A node's states and attributes, and the order in which the rest of it is worked out.
#include "compiler/check/resolver.h"

#include "runtime/base/number.h"

const double *effective_thetas(Checker *c, int count) {
  if (!c->effective_thetas[count]) {
    double *thetas = ARENA_NEW(c->arena, double, count);
    for (int s = 0; s < count; s++)
      thetas[s] = effective_theta(s, count);
    c->effective_thetas[count] = thetas;
  }
  return c->effective_thetas[count];
}

static Resolver resolver_for(Checker *c, NodeDecl *decl) {
  if (g_hash_table_size(c->faulted) > 0)
    g_hash_table_remove_all(c->faulted);
  return (Resolver){.c = c,
                    .decl = decl,
                    .node = decl->node,
                    .blocks = {decl->block, decl->rubric ? decl->rubric->block : NULL}};
}

static bool declares_states(const Block *block) {
  return block && (block->given[SETTING_STATES] || block->n_levels > 0);
}

static bool is_opaque(const Resolver *r) {
  return r->blocks[OWN]->opaque || (r->blocks[INHERITED] && r->blocks[INHERITED]->opaque);
}

static States find_states(Resolver *r) {
  const Block *own = r->blocks[OWN], *inherited = r->blocks[INHERITED];
  const Given *given = own->given[SETTING_STATES];
  if (declares_states(inherited) && given) {
    if (!is_unknown(given))
      HINT(r->c,
           fault(r, given->stmt, NULL, "rubric", "cannot be set, because %s declares the states",
                 subject(r->c, inherited->stmt)),
           "a node with other states needs a rubric of its own");
    return (States){0};
  }
  if (declares_states(inherited))
    return inherited->states;
  if (given || is_opaque(r))
    return own->states;
  return own->n_levels > 0 ? states_of_levels(r->c, own) : default_states(r->node->kind);
}

static void resolve_values(Resolver *r) {
  Node *node = r->node;
  const Given *given = in_force(r, SETTING_VALUES);
  const Value *entries[MAX_STATES];
  node->values = effective_thetas(r->c, node->n_states);
  r->decl->has_values = !given && !is_opaque(r);
  if (!given || is_unknown(given) ||
      !match_list(r, given->stmt, &given->value, node->n_states, entries))
    return;
  double *values = ARENA_NEW(r->c->arena, double, node->n_states);
  for (int s = 0; s < node->n_states; s++)
    values[s] = entries[s]->number;
  node->values = values;
  node->has_values = r->decl->has_values = true;
}

static bool is_number(const char *state) {
  const char *end = state;
  if (g_ascii_isdigit(*state) || *state == '.')
    number_read(state, &end);
  return !*end;
}

static void resolve_bounds(Resolver *r) {
  Node *node = r->node;
  const Given *given = in_force(r, SETTING_BOUNDS);
  if (!given || is_unknown(given) || r->open_states)
    return;
  const Value *list = &given->value;
  if (list->count != node->n_states + 1 || is_named(list)) {
    HINT(r->c,
         fault(r, given->stmt, list->expr, "shape",
               "must be %d numbers without names, one more than there are states",
               node->n_states + 1),
         "the first state lies between the first two bounds, and so on; inf leaves an end open");
    return;
  }
  double *bounds = ARENA_NEW(r->c->arena, double, list->count);
  for (int i = 0; i < list->count; i++) {
    bounds[i] = list->entries[i].number;
    if (i > 0 &&
        (bounds[i] == bounds[i - 1] || (bounds[i] > bounds[i - 1]) != (bounds[1] > bounds[0])))
      fault(r, given->stmt, list->entries[i].expr, "range",
            "must rise strictly or fall strictly, but %s follows %s",
            number_text(bounds[i], 6).text, number_text(bounds[i - 1], 6).text);
  }
  for (int s = 0; s < node->n_states; s++)
    if (is_number(node->states[s]))
      HINT(r->c,
           fault(r, given->stmt, NULL, "state",
                 "needs states that are not numbers, but there is '%s'", node->states[s]),
           "a response file could not tell that state from a measurement; give the states names");
  node->bounds = bounds;
}

static void resolve_attributes(Resolver *r) {
  Node *node = r->node;
  NodeOrigins *origins = r->decl->origins;
  for (Setting setting = PARAMETER_SETTING_COUNT; setting < SETTING_COUNT; setting++)
    origins->fields[setting] = in_force(r, setting) ? in_force(r, setting)->stmt : NULL;
  const char *column = given_text(in_force(r, SETTING_COLUMN));
  node->column = column ? column : node->name;
  node->description = given_text(in_force(r, SETTING_DESCRIPTION));
  node->labels = given_names(r->c, in_force(r, SETTING_LABELS), &node->n_labels);
  node->prior_weight = given_number(in_force(r, SETTING_PRIOR_WEIGHT), r->c->model->prior_weight);
  node->fixed = MIN(given_bits(in_force(r, SETTING_FIXED)), FIXED_ALL); // `all` is the next bit
  origins->allowed = given_bits(in_force(r, SETTING_ALLOW));
}

static void set_states(Resolver *r) {
  NodeDecl *decl = r->decl;
  decl->states = find_states(r);
  r->node->n_states = decl->states.count;
  r->node->states = decl->states.names;
  decl->origins->has_states = decl->states.count > 0;
}

void resolve_states(Checker *c, NodeDecl *decl) {
  Resolver r = resolver_for(c, decl);
  resolve_attributes(&r);
  set_states(&r);
  decl->failed |= !decl->origins->has_states || decl->block->failed ||
                  (decl->rubric && decl->rubric->block->failed);
}

static bool match_levels(Resolver *r, Layer layer) {
  const Block *block = r->blocks[layer];
  Node *node = r->node;
  if (!block || block->n_levels == 0)
    return true;
  const Level **levels = r->levels[layer] =
      ARENA_NEW(&r->c->scratch, const Level *, node->n_states);
  const char **descriptions = (const char **)node->level_descriptions;
  bool declares = r->decl->states.origin == block->levels[0].stmt, matched = true;
  for (int i = 0; i < block->n_levels; i++) {
    const Level *level = &block->levels[i];
    int s = declares ? i : match_state(r, level->stmt, level->stmt->name, r->decl);
    if (s >= 0 && levels[s])
      fault(r, level->stmt, NULL, "duplicate", "stands twice, first on %s",
            line_of(r->c, levels[s]->stmt->span, level->stmt->span));
    if (s < 0 || levels[s]) {
      matched = false;
      continue;
    }
    levels[s] = level;
    if (level->description && !descriptions)
      node->level_descriptions = descriptions =
          ARENA_NEW(r->c->arena, const char *, node->n_states);
    if (level->description)
      descriptions[s] = level->description;
  }
  return matched;
}

static void reject_parameter(Resolver *r, const Stmt *stmt, const Stmt *table) {
  bool inherited = layer_of(table) != layer_of(stmt);
  Diagnostic *d = fault(r, stmt, NULL, "not_applicable", "%s, because %s gives the probabilities",
                        stmt->kind == STMT_LEVEL ? "cannot have parents" : "does not apply",
                        inherited ? subject(r->c, table) : "the table");
  HINT(r->c, d,
       inherited ? "to change them, give the node a table of its own"
                 : "a node has either parameters or a table");
}

// A node's table replaces its rubric's parameters; nothing else may stand beside a table.
static void reject_parameters(Resolver *r, const Block *block, const Stmt *table) {
  for (Setting setting = 0; setting < PARAMETER_SETTING_COUNT; setting++)
    if (block->given[setting] && !is_unknown(block->given[setting]))
      reject_parameter(r, block->given[setting]->stmt, table);
  for (int i = 0; i < block->n_levels; i++) {
    const Level *level = &block->levels[i];
    if (level->stmt->parents)
      reject_parameter(r, level->stmt, table);
    for (Setting setting = 0; setting < STEP_SETTING_COUNT; setting++)
      if (level->given[setting] && !is_unknown(level->given[setting]))
        reject_parameter(r, level->given[setting]->stmt, table);
  }
}

static void resolve(Resolver *r) {
  resolve_bounds(r);
  if (is_opaque(r) || !match_levels(r, INHERITED) || !match_levels(r, OWN))
    return;
  const Block *own = r->blocks[OWN], *inherited = r->blocks[INHERITED];
  const Stmt *table = own->table || !inherited ? own->table : inherited->table;
  if (table) {
    reject_parameters(r, own, table);
    if (!own->table)
      reject_parameters(r, inherited, table);
    resolve_table(r, r->decl->origins->table = table);
  } else if (resolve_link(r)) {
    resolve_steps(r);
    resolve_link_fields(r);
    if (!r->decl->failed)
      check_curves(r);
  }
}

void resolve_all_values(Checker *c) {
  for (int i = 0; i < c->model->n_nodes; i++) {
    Resolver r = resolver_for(c, &c->decls[i]);
    if (r.decl->origins->has_states)
      resolve_values(&r);
  }
}

void resolve_probabilities(Checker *c, NodeDecl *decl) {
  Resolver r = resolver_for(c, decl);
  if (decl->origins->has_states && !decl->open_parents)
    resolve(&r);
  decl->origins->complete = !decl->failed && parents_have_values(&r);
}

void try_rubric(Checker *c, Rubric *rubric) {
  if (rubric->broken)
    return;
  static const char *any_parent[] = {"any"};
  Node *parents[MAX_PARENTS] = {0};
  Node node = {.kind = NODE_ITEM,
               .parents = parents,
               .n_parents = rubric->placeholders ? rubric->n_placeholders : 1};
  NodeDecl decl = {.node = &node,
                   .origins = &(NodeOrigins){.declaration = rubric->stmt},
                   .block = &(Block){.stmt = rubric->stmt},
                   .rubric = rubric,
                   .parent_names = rubric->placeholders ? rubric->placeholders : any_parent,
                   .open_parents = !rubric->placeholders,
                   .failed = rubric->block->failed};
  Resolver r = resolver_for(c, &decl);
  r.trial = true;
  r.open_states = !declares_states(rubric->block);
  set_states(&r);
  if (node.n_states > 0) {
    resolve_values(&r);
    resolve(&r);
  }
}
