// Pairs the nodes of two models, and gathers the findings.
#include "compiler/diff/comparison.h"

enum { PARALLEL_NODES = 64 };

static void compare_field(Comparison *c, const char *what, const char *name, const char *field,
                          Datum old, Datum now) {
  if (!same_datum(&old, &now))
    add_difference(c, shared_finding(c, what, name), &(Difference){field, .values = {old, now}});
}

static void compare_text(Comparison *c, const char *what, const char *name, const char *field,
                         const char *old, const char *now) {
  compare_field(c, what, name, field, text_datum(DATUM_TEXT, old), text_datum(DATUM_TEXT, now));
}

// The model and its tasks

static void compare_heads(Comparison *c) {
  const Model *old = &c->sides[OLD]->model, *now = &c->sides[NEW]->model;
  if (!text_equal(old->name, now->name))
    compare_field(c, "model", now->name, "name",
                  text_datum(DATUM_NAME, c->sides[OLD]->model_stmt ? old->name : NULL),
                  text_datum(DATUM_NAME, c->sides[NEW]->model_stmt ? now->name : NULL));
  compare_text(c, "model", now->name, "title", old->title, now->title);
  compare_text(c, "model", now->name, "description", old->description, now->description);
  compare_field(c, "model", now->name, "prior_weight", number_datum(old->prior_weight),
                number_datum(now->prior_weight));
  compare_field(c, "model", now->name, "missing",
                sorted_names(c, old->missing.texts, old->missing.count),
                sorted_names(c, now->missing.texts, now->missing.count));
}

// The template that gives a task this field, or NULL if the task has it from elsewhere.
static const Stmt *giving_template(const Stmt *task, const char *name) {
  const Stmt *field = stmt_field(task, name),
             *template = instance_of(task) ? instance_of(task)->template : NULL;
  return !field || (stmt_written(field)->owner == template && !field->value->is_bound) ? template
                                                                                       : NULL;
}

static void compare_task_field(Comparison *c, const Stmt *const tasks[SIDES], const char *field,
                               Datum old, Datum now) {
  const Stmt *a = giving_template(tasks[OLD], field), *b = giving_template(tasks[NEW], field);
  Difference d = {field, .values = {old, now}};
  if (!a || !b || !text_equal(a->name->text, b->name->text))
    compare_field(c, "task", tasks[NEW]->name->text, field, old, now);
  else if (differs(&d))
    add_difference_once(c, shared_finding(c, "template", b->name->text), &d);
}

static void compare_tasks(Comparison *c) {
  const Model *old = &c->sides[OLD]->model, *now = &c->sides[NEW]->model;
  g_autoptr(GHashTable) left = g_hash_table_new(g_str_hash, g_str_equal);
  for (int i = 0; i < old->n_tasks; i++)
    g_hash_table_insert(left, (char *)old->tasks[i].name, &old->tasks[i]);
  for (int i = 0; i < now->n_tasks; i++) {
    const Task *b = &now->tasks[i], *a = g_hash_table_lookup(left, b->name);
    const Stmt *stmts[SIDES] = {[NEW] = c->sides[NEW]->task_stmts[i]};
    if (!a) {
      new_finding(c, FINDING_ADDED, "task", b->name)->row = declaring_row(stmts[NEW]);
      continue;
    }
    g_hash_table_remove(left, b->name);
    stmts[OLD] = c->sides[OLD]->task_stmts[a - old->tasks];
    compare_text(c, "task", b->name, "title", a->title, b->title);
    compare_task_field(c, stmts, "description", text_datum(DATUM_TEXT, a->description),
                       text_datum(DATUM_TEXT, b->description));
    compare_task_field(c, stmts, "labels", sorted_names(c, a->labels, a->n_labels),
                       sorted_names(c, b->labels, b->n_labels));
  }
  for (int i = 0; i < old->n_tasks; i++)
    if (g_hash_table_contains(left, old->tasks[i].name))
      new_finding(c, FINDING_REMOVED, "task", old->tasks[i].name)->row =
          declaring_row(c->sides[OLD]->task_stmts[i]);
}

// Nodes

static void tell_lone_node(Comparison *c, const Node *node, Side side) {
  Finding *finding = new_finding(c, side == NEW ? FINDING_ADDED : FINDING_REMOVED,
                                 node_kind_name(node->kind), node->name);
  finding->row = declaring_row(c->sides[side]->origins[node->index].declaration);
  finding->template = node->task ? node->task->template : NULL;
  Difference parents = {.field = "parents"}, states = {.field = node->span > 0 ? "grid" : "states"};
  parents.values[side] = parents_datum(c, node, NULL);
  states.values[side] = node->span > 0 ? number_datum(node->n_states) : states_datum(node);
  add_difference(c, finding, &parents);
  add_difference(c, finding, &states);
}

// Nodes mostly keep their order, so the one after the last that was found is tried first.
static const Node *find_old(const Model *old, GHashTable *by_name, int next, const char *name) {
  if (next < old->n_nodes && text_equal(old->nodes[next].name, name))
    return &old->nodes[next];
  for (int i = (int)g_hash_table_size(by_name); i < old->n_nodes; i++)
    g_hash_table_insert(by_name, (char *)old->nodes[i].name, &old->nodes[i]);
  return g_hash_table_lookup(by_name, name);
}

static void pair_nodes(Comparison *c) {
  const Model *old = &c->sides[OLD]->model, *now = &c->sides[NEW]->model;
  g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
  const Node *written[SIDES] = {written_nodes(c, OLD), written_nodes(c, NEW)};
  bool *paired = ARENA_NEW(c->arena, bool, old->n_nodes);
  c->pairs = ARENA_NEW(c->arena, Pair *, now->n_nodes);
  for (int i = 0, next = 0; i < now->n_nodes; i++) {
    const Node *node = find_old(old, by_name, next, now->nodes[i].name);
    if (!node) {
      tell_lone_node(c, &now->nodes[i], NEW);
      continue;
    }
    paired[node->index] = true;
    next = node->index + 1;
    c->pairs[i] = ARENA_NEW(c->arena, Pair, 1);
    *c->pairs[i] =
        (Pair){{.nodes = {node, &now->nodes[i]}},
               {&written[OLD][node->index], &written[NEW][i]},
               .origins = {&c->sides[OLD]->origins[node->index], &c->sides[NEW]->origins[i]}};
  }
  for (int i = 0; i < old->n_nodes; i++)
    if (!paired[i])
      tell_lone_node(c, &old->nodes[i], OLD);
}

static void for_pairs(Comparison *c, void (*visit)(Comparison *, Pair *)) {
  for (int i = 0; i < c->sides[NEW]->model.n_nodes; i++)
    if (c->pairs[i])
      visit(c, c->pairs[i]);
}

static void find_move_of_pair(void *context, size_t index) {
  const Comparison *c = context;
  if (c->pairs[index] && may_have_moved(c, c->pairs[index]))
    find_move(c, c->pairs[index]);
}

static void find_moves(Run *run, Comparison *c) {
  const Model *model = &c->sides[NEW]->model;
  size_t n_nodes = (size_t)model->n_nodes;
  run_each(model_cells(model) > 1 << 16 ? run : NULL, n_nodes, n_nodes / PARALLEL_NODES + 1,
           find_move_of_pair, c);
}

// Order

static int compare_findings(const void *first, const void *second) {
  const Finding *a = *(const Finding *const *)first, *b = *(const Finding *const *)second;
  int order = compare_sizes(a->largest, b->largest);
  order = order ? order : (int)a->kind - (int)b->kind;
  order = order ? order : strcmp(a->name, b->name);
  return order ? order : strcmp(a->what, b->what);
}

static void sort_findings(GPtrArray *findings) {
  for (guint i = 0; i < findings->len; i++) {
    Finding *finding = findings->pdata[i];
    sort_moves(finding->moves);
    finding->largest = finding->moves->len ? ((const Move *)finding->moves->pdata[0])->size : 0;
  }
  g_ptr_array_sort(findings, compare_findings);
}

GPtrArray *diff_models(Arena *arena, Run *run, const Compilation *old, const Compilation *now) {
  Comparison c = {.sides = {old, now},
                  arena_list(arena),
                  arena,
                  .changed_under = arena_by_name(arena),
                  .rubrics = arena_by_name(arena),
                  .shared = arena_by_name(arena),
                  .told = arena_by_name(arena)};
  compare_heads(&c);
  compare_tasks(&c);
  pair_nodes(&c);
  for_pairs(&c, match_pair);
  match_shared(&c);
  for_pairs(&c, compare_pair);
  find_moves(run, &c);
  for_pairs(&c, compare_outcome);
  sort_findings(c.findings);
  return c.findings;
}
