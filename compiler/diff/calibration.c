// A calibration is compared apart from the source: the written values stay the prior of the next
// fit, so an edit to them counts even while other values are in force.
#include "compiler/diff/comparison.h"
#include "runtime/model/describe.h"

const Node *written_nodes(Comparison *c, Side side) {
  const Model *model = &c->sides[side]->model;
  return c->sides[side]->calibration ? model_as_written(model, c->arena).nodes : model->nodes;
}

static Finding *reach_calibration(Comparison *c, Pair *pair) {
  if (!c->calibration) {
    const Compilation *named = c->sides[c->sides[NEW]->calibration ? NEW : OLD];
    g_autofree char *name = g_filename_display_basename(named->calibration_path);
    c->calibration = new_finding(c, FINDING_CHANGED, "calibration", arena_strdup(c->arena, name));
  }
  add_reached(c->calibration, pair);
  pair->has_new_parameters = true;
  return c->calibration;
}

// Parameters

// Of the values in force; or, where those are equal, of the standard errors. Either may be NULL.
static bool find_difference(Comparison *c, const Parameter *old, const Parameter *now,
                            Difference *d) {
  const Parameter *const parameters[SIDES] = {old, now};
  Difference se = {0};
  for (Side side = OLD; side < SIDES; side++) {
    const Parameter *p = parameters[side];
    d->values[side] = p ? number_datum(p->value) : (Datum){0};
    se.values[side] = p && !isnan(p->se) ? number_datum(p->se) : (Datum){0};
  }
  if (!(old && old->calibrated) && !(now && now->calibrated))
    return false;
  if (differs(d) || !differs(&se))
    return differs(d);
  d->field = arena_printf(c->arena, "%s_se", d->field);
  memcpy(d->values, se.values, sizeof d->values);
  return true;
}

static Difference place_of(const Model *model, const Parameter *parameter) {
  const Node *node = &model->nodes[parameter->node];
  return (Difference){parameter_name(parameter), parameter_step(model, parameter),
                      parameter->parent == NO_PARENT ? NULL
                                                     : node->parents[parameter->parent]->name,
                      .node = node->name, .group = parameter->group};
}

static char *key_of(Comparison *c, Side side, const Parameter *parameter) {
  return ARENA_TEXT(c->arena, parameter_append, &c->sides[side]->model, parameter);
}

static void compare_own(Comparison *c, Pair *pair, const Parameter *old, const Parameter *now) {
  Difference d = place_of(&c->sides[now ? NEW : OLD]->model, now ? now : old);
  if ((now ? now : old)->kind != PARAMETER_TABLE && find_difference(c, old, now, &d))
    add_difference(c, reach_calibration(c, pair), &d);
}

// The usual case, which needs no keys.
static bool parameters_line_up(const Comparison *c, const Node *old, const Node *now) {
  bool same = old->n_parameters == now->n_parameters;
  for (int i = 0; same && i < now->n_parameters; i++) {
    Difference a = place_of(&c->sides[OLD]->model, &old->parameters[i]),
               b = place_of(&c->sides[NEW]->model, &now->parameters[i]);
    same = text_equal(a.field, b.field) && !g_strcmp0(a.step, b.step) &&
           !g_strcmp0(a.parent, b.parent) && !g_strcmp0(a.group, b.group);
  }
  return same;
}

static void compare_own_parameters(Comparison *c, Pair *pair) {
  const Node *old = pair->move.nodes[OLD], *now = pair->move.nodes[NEW];
  if (parameters_line_up(c, old, now)) {
    for (int i = 0; i < now->n_parameters; i++)
      compare_own(c, pair, &old->parameters[i], &now->parameters[i]);
    return;
  }
  g_autofree bool *kept = g_new0(bool, old->n_parameters + 1);
  g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
  for (const Parameter *p = old->parameters; p < old->parameters + old->n_parameters; p++)
    g_hash_table_insert(by_key, key_of(c, OLD, p), (Parameter *)p);
  for (const Parameter *p = now->parameters; p < now->parameters + now->n_parameters; p++) {
    const Parameter *match = g_hash_table_lookup(by_key, key_of(c, NEW, p));
    compare_own(c, pair, match, p);
    if (match)
      kept[match - old->parameters] = true;
  }
  for (int i = 0; i < old->n_parameters; i++)
    if (!kept[i])
      compare_own(c, pair, &old->parameters[i], NULL);
}

static void compare_shared_parameters(Comparison *c, Pair *pair) {
  g_autoptr(GArray) shared = shared_in(c, pair, NEW);
  for (guint i = 0; i < shared->len; i++) {
    int index = g_array_index(shared, int, i), match = c->old_shared[index];
    const Parameter *now = &c->sides[NEW]->model.parameters[index];
    const Parameter *old = match == UNMATCHED ? NULL : &c->sides[OLD]->model.parameters[match];
    Difference d = {"shared", .name = now->shared};
    if (find_difference(c, old, now, &d))
      add_difference_once(c, reach_calibration(c, pair), &d);
  }
}

void compare_calibration(Comparison *c, Pair *pair) {
  if (!c->sides[OLD]->calibration && !c->sides[NEW]->calibration)
    return;
  compare_own_parameters(c, pair);
  if (pair->varied)
    compare_shared_parameters(c, pair);
}

// Written tables
//
// Each thing that a row can have is put in a stand-in's table, so that rows are matched as ever.

static const Node *unlearnt_rows(Arena *arena, const Node *node) {
  Node *copy = arena_copy(arena, node, sizeof *node);
  copy->table = (WrittenTable){ARENA_NEW(arena, uint32_t, node->n_rows),
                               .lines = ARENA_NEW(arena, double, 2 * node->n_states)};
  for (int s = 0; s < node->n_states; s++)
    copy->table.lines[node->n_states + s] = 1;
  for (size_t row = 0; row < node->n_rows; row++)
    copy->table.line_of_row[row] = table_is_unlearnt(&node->table, row);
  return copy;
}

// Their probabilities or standard errors, with 0 for all else.
static const Node *calibrated_rows(Arena *arena, const Node *node, bool se) {
  Node *copy = arena_copy(arena, node, sizeof *node);
  table_own_rows(copy, arena);
  WrittenTable *table = &copy->table;
  for (size_t i = 0; i < node_cells(node); i++) {
    double number = se ? table->se[i] : table->lines[i];
    table->lines[i] = table->calibrated[i / (size_t)node->n_states] && !isnan(number) ? number : 0;
  }
  return copy;
}

static void compare_calibrated_rows(Comparison *c, Pair *pair) {
  const Node *old = pair->move.nodes[OLD], *now = pair->move.nodes[NEW];
  for (int se = 0; se < 2; se++)
    if (tables_differ(c, pair, calibrated_rows(c->arena, old, se),
                      calibrated_rows(c->arena, now, se))) {
      add_difference(c, reach_calibration(c, pair),
                     &(Difference){se ? "table_se" : "table", .node = now->name});
      return;
    }
}

void compare_tables(Comparison *c, Pair *pair) {
  const Node *old = pair->nodes[OLD], *now = pair->nodes[NEW];
  Wording wording = {.stmts = {pair->origins[OLD]->table, pair->origins[NEW]->table}};
  bool is_calibrated = pair->move.nodes[OLD]->table.source || pair->move.nodes[NEW]->table.source;
  bool has_moved = is_calibrated ? tables_differ(c, pair, old, now) : pair->move.size > 0;
  size_t before = count_rows(old).unlearnt, after = count_rows(now).unlearnt;
  if (before != after)
    tell(c, pair, wording,
         (Difference){"unlearnt_rows",
                      .values = {number_datum((double)before), number_datum((double)after)}});
  else if (after > 0 && !has_moved)
    has_moved = tables_differ(c, pair, unlearnt_rows(c->arena, old), unlearnt_rows(c->arena, now));
  if (has_moved)
    tell(c, pair, wording, (Difference){.field = "table"});
  if (is_calibrated)
    compare_calibrated_rows(c, pair);
}
