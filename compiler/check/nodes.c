// A node's states and attributes, and the order in which the rest of it is worked out.
#include "compiler/check/resolver.h"

static Resolver resolver_for(Checker *c, NodeDecl *decl) {
  if (g_hash_table_size(c->faulted) > 0)
    g_hash_table_remove_all(c->faulted);
  c->current = decl->origins->declaration;
  return (Resolver){.c = c,
                    .decl = decl,
                    .node = decl->node,
                    .blocks = {decl->origins->blocks[OWN], decl->origins->blocks[INHERITED]}};
}

static bool declares_states(const Block *block) {
  return block &&
         (block->given[SETTING_STATES] || block->given[SETTING_GRID] || block->n_levels > 0);
}

static bool is_opaque(const Resolver *r) {
  return r->blocks[OWN]->opaque || (r->blocks[INHERITED] && r->blocks[INHERITED]->opaque);
}

static States find_states(Resolver *r) {
  const Block *own = r->blocks[OWN], *inherited = r->blocks[INHERITED];
  const Given *given = own->given[SETTING_STATES];
  if (in_force(r, SETTING_GRID))
    return resolve_grid(r);
  check_span(r);
  if (declares_states(inherited) && given) {
    if (!is_unknown(given))
      HINT(r->c,
           fault(r, given->stmt, NULL, CODE_RUBRIC, "cannot be set, because %s declares the states",
                 subject(r->c, inherited->stmt)),
           "a node with other states needs a rubric of its own");
    return (States){0};
  }
  if (declares_states(inherited))
    return inherited->states;
  if (given || is_opaque(r))
    return own->states;
  if (r->node->kind == NODE_GROUP) {
    HINT(r->c, fault(r, NULL, NULL, CODE_MISSING, "needs its 'states'"),
         "list them in any order: { states = [Ann, Bob] }");
    return (States){0};
  }
  return own->n_levels > 0 ? states_of_levels(r->c, own) : default_states(r->node->kind);
}

static void resolve_values(Resolver *r) {
  Node *node = r->node;
  const Given *given = in_force(r, SETTING_VALUES);
  const Value *entries[MAX_STATES];
  if (node->span > 0)
    return;
  node->values = node->kind == NODE_GROUP ? ARENA_NEW(r->c->arena, double, node->n_states)
                                          : effective_thetas(r->c, node->n_states);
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

static void resolve_attributes(Resolver *r) {
  Node *node = r->node;
  NodeOrigins *origins = r->decl->origins;
  for (Setting setting = PARAMETER_SETTING_COUNT; setting < SETTING_COUNT; setting++)
    origins->fields[setting] = in_force(r, setting) ? in_force(r, setting)->stmt : NULL;
  const Given *column = in_force(r, SETTING_COLUMN);
  if (given_text(column)) {
    node->column = given_text(column);
    r->decl->column = column->stmt->value;
  }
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
  decl->origins->states = decl->states.origin;
}

void resolve_states(Checker *c, NodeDecl *decl) {
  NodeOrigins *origins = decl->origins;
  Block *block = read_block(c, c->current = origins->declaration);
  if (origins->declaration->value && !decl->rubric)
    block->opaque = block->failed = true;
  origins->blocks[OWN] = block;
  origins->blocks[INHERITED] = decl->rubric ? decl->rubric->block : NULL;
  origins->fields = ARENA_NEW(c->written, const Stmt *, SETTING_COUNT);
  Resolver r = resolver_for(c, decl);
  resolve_attributes(&r);
  set_states(&r);
  bool is_meant = decl->node->kind == NODE_GROUP || origins->allowed >> CODE_STATE_ORDER & 1;
  decl->node->unranked = decl->states.look_lowest_first || is_meant;
  decl->node->lowest_first = decl->states.look_lowest_first && !is_meant;
  decl->failed |=
      !decl->states.count || block->failed || (decl->rubric && decl->rubric->block->failed);
  if (decl->states.count)
    resolve_values(&r);
}

static bool match_levels(Resolver *r, Layer layer) {
  const Block *block = r->blocks[layer];
  Node *node = r->node;
  if (!block || block->n_levels == 0)
    return true;
  const Level **levels = r->levels[layer] =
      ARENA_NEW(&r->c->node_scratch, const Level *, node->n_states);
  const char **descriptions = (const char **)node->level_descriptions;
  bool declares = r->decl->states.origin == block->levels[0].stmt, matched = true;
  for (int i = 0; i < block->n_levels; i++) {
    const Level *level = &block->levels[i];
    int s = declares ? i : match_state(r, level->stmt, level->stmt->name, r->decl);
    if (s >= 0 && levels[s])
      fault(r, level->stmt, NULL, CODE_DUPLICATE, "stands twice, first on %s",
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
  Diagnostic *d =
      fault(r, stmt, NULL, CODE_NOT_APPLICABLE, "%s, because %s gives the probabilities",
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

// Why the node can never have that parameter, or NULL; and the setting that makes it so.
static const char *why_never(const Resolver *r, ParameterKind parameter, Setting *cause) {
  const Node *node = r->node;
  *cause = SETTING_LINK;
  if (!node->link)
    return parameter == PARAMETER_TABLE ? NULL : "it has a written table";
  if (parameter == PARAMETER_SHIFT)
    return NULL;
  bool is_chance = parameter == PARAMETER_GUESS || parameter == PARAMETER_SLIP;
  if (parameter == PARAMETER_TABLE ||
      (node->link->one_step ? is_chance : parameter == PARAMETER_SCALE))
    return arena_printf(&r->c->scratch, "its link is %s", node->link->name);
  *cause = SETTING_STATES;
  return is_chance && node->n_states > 2 ? "it has more than two states" : NULL;
}

// Whoever writes `fixed` counts on something being held. A slope or guess that is merely absent is
// held too, and so may stand beside one that is there.
static void check_fixed(Resolver *r) {
  const Node *node = r->node;
  const Given *given = in_force(r, SETTING_FIXED);
  if (!given || r->trial || r->decl->failed || given_bits(given) > FIXED_ALL)
    return;
  bool inherited = layer_of(given->stmt) == INHERITED;
  Diagnostic *d = NULL;
  for (ParameterKind bit = 0; !d && bit < PARAMETER_KINDS; bit++) {
    Setting cause;
    const char *why = node->fixed >> bit & 1 ? why_never(r, bit, &cause) : NULL;
    if (why && !(inherited && (r->blocks[OWN]->table || r->blocks[OWN]->given[cause])))
      d = fault(r, given->stmt, NULL, CODE_NOT_APPLICABLE,
                "names '%s', which the node does not have: %s", parameter_names[bit], why);
  }
  const Stmt **written = r->decl->origins->fields;
  unsigned absent = (node->n_parents > node->n_groups ? 0 : 1U << PARAMETER_ALPHA) |
                    (written[SETTING_SHIFT] ? 0 : 1U << PARAMETER_SHIFT) |
                    (written[SETTING_GUESS] ? 0 : 1U << PARAMETER_GUESS) |
                    (written[SETTING_SLIP] ? 0 : 1U << PARAMETER_SLIP);
  if (!d && !inherited && !(node->fixed & ~absent))
    d = fault(r, given->stmt, NULL, CODE_NOT_APPLICABLE, "names no parameter that the node has");
  HINT(r->c, d, "to hold all that it has, write fixed = all; otherwise take that name out");
}

static void resolve(Resolver *r) {
  resolve_coding(r);
  if (is_opaque(r) || !match_levels(r, INHERITED) || !match_levels(r, OWN))
    return;
  const Block *own = r->blocks[OWN], *inherited = r->blocks[INHERITED];
  const Stmt *table = own->table || !inherited ? own->table : inherited->table;
  if (!check_parent_kinds(r, table))
    return;
  if (r->node->kind == NODE_GROUP && !table) {
    give_equal_shares(r);
  } else if (table) {
    reject_parameters(r, own, table);
    if (!own->table)
      reject_parameters(r, inherited, table);
    resolve_table(r, r->decl->origins->table = table);
  } else if (resolve_link(r)) {
    resolve_steps(r);
    resolve_link_fields(r);
    if (!r->decl->failed)
      check_curves(r);
    if (!r->decl->failed && !r->trial)
      resolve_variants(r);
  }
  check_fixed(r);
}

// The settings of steps are marked as they are picked.
static void mark_inherited(const Resolver *r) {
  const NodeOrigins *origins = r->decl->origins;
  const Block *block = r->blocks[INHERITED];
  for (int setting = STEP_SETTING_COUNT; setting < SETTING_COUNT; setting++)
    if (block->given[setting] && block->given[setting]->stmt == origins->fields[setting])
      mark_reached(&block->given[setting]->reached);
  if (origins->table && origins->table == block->table)
    mark_reached(&r->decl->rubric->table_reached);
}

void resolve_probabilities(Checker *c, NodeDecl *decl) {
  Resolver r = resolver_for(c, decl);
  if (decl->states.count && !decl->open_parents)
    resolve(&r);
  if (r.blocks[INHERITED])
    mark_inherited(&r);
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
  NodeOrigins origins = {.declaration = rubric->stmt,
                         .blocks = {&(Block){.stmt = rubric->stmt}, rubric->block},
                         .fields = (const Stmt *[SETTING_COUNT]){0}};
  NodeDecl decl = {.node = &node,
                   .origins = &origins,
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
