#include "compiler/import/sketch.h"

#include "grammar/syntax.h"

enum { TABLES_CHUNK_BYTES = 256 << 10 };

Sketch *sketch_new(Arena *owner, Run *run, const ImportRequest *request) {
  Sketch *sketch = ARENA_CHILD(owner, Sketch);
  *sketch = (Sketch){
      run,
      request,
      .where = {request->files[0]->path, 1},
      .prior_weight = DEFAULT_PRIOR_WEIGHT,
      .nodes = arena_list(owner),
      .tasks = arena_by_name(owner),
      .tables = ARENA_OWN(owner, g_string_chunk_new(TABLES_CHUNK_BYTES), g_string_chunk_free),
      .usual = compile_text("usual.pnet", "skill Skill; item Item(Skill)", NULL),
      .diagnostics = &run->diagnostics,
      .remarks = arena_list(owner),
      .subjects = buckets_new(),
      .remarked = arena_by_name(owner),
      .dropped = arena_list(owner)};
  ARENA_OWN(owner, &sketch->subjects, buckets_clear);
  ARENA_OWN(owner, sketch->usual, compilation_free);
  return sketch;
}

SketchNode *sketch_add_node(Sketch *sketch, Where where, const char *name, SketchTask *task) {
  SketchNode *node = ARENA_NEW(&sketch->arena, SketchNode, 1);
  *node = (SketchNode){where, .task = task, .name = name, .scale = 1, .prior_weight = NAN};
  g_ptr_array_add(sketch->nodes, node);
  return node;
}

SketchTask *sketch_task(Sketch *sketch, Where where, const char *name) {
  SketchTask *task = g_hash_table_lookup(sketch->tasks, name);
  if (!task) {
    task = ARENA_NEW(&sketch->arena, SketchTask, 1);
    *task = (SketchTask){where, .name = name};
    g_hash_table_insert(sketch->tasks, (char *)name, task);
  }
  return task;
}

void sketch_find_task_in_name(Sketch *sketch, SketchNode *node) {
  const char *dot = strchr(node->name, '.');
  if (!dot || !syntax_is_name(dot + 1))
    return;
  const char *task = arena_strndup(&sketch->arena, node->name, (size_t)(dot - node->name));
  if (syntax_is_name(task)) {
    node->task = sketch_task(sketch, node->where, task);
    node->name = dot + 1;
  }
}

// Peanut's users mark observed nodes and skills with these.
static void take_kind_from_label(SketchNode *node, const char *label) {
  static const struct {
    const char *label;
    NodeKind kind;
  } marks[] = {{"onodes", NODE_ITEM},   {"Observable", NODE_ITEM},   {"Observables", NODE_ITEM},
               {"Evidence", NODE_ITEM}, {"Proficiency", NODE_SKILL}, {"Proficiencies", NODE_SKILL}};
  for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
    if (!g_ascii_strcasecmp(label, marks[i].label) && (node->kind_is_guessed || i == 0)) {
      node->kind = marks[i].kind;
      node->kind_is_guessed = false;
    }
}

void sketch_add_label(Sketch *sketch, SketchNode *node, const char *label) {
  take_kind_from_label(node, label);
  if (!*label || text_equal(label, "pnodes") || text_equal(label, "onodes"))
    return;
  if (!node->labels)
    node->labels = arena_list(&sketch->arena);
  g_ptr_array_add(node->labels, arena_strdup(&sketch->arena, label));
}

void sketch_set_states(Sketch *sketch, SketchNode *node, const char *const *names, int count) {
  node->n_states = count;
  node->states = ARENA_NEW(&sketch->arena, SketchState, count);
  for (int s = 0; s < count; s++)
    node->states[s].name = arena_strdup(&sketch->arena, names[s]);
}

bool has_usual_states(const Sketch *sketch, const SketchNode *node, NodeKind kind) {
  if (kind == NODE_GROUP)
    return false;
  const Node *usual = usual_node(sketch, kind);
  bool same = node->n_states == usual->n_states;
  for (int s = 0; same && s < node->n_states; s++)
    same = text_equal(node->states[s].name, usual->states[s]);
  return same;
}

void sketch_make_usual(Sketch *sketch, SketchNode *node, NodeKind kind) {
  const Node *usual = usual_node(sketch, kind);
  node->kind = kind;
  if (node->n_states == 0)
    sketch_set_states(sketch, node, usual->states, usual->n_states);
  sketch_set_parameters(sketch, node, usual->link, usual->steps->rule);
}

void sketch_set_parameters(Sketch *sketch, SketchNode *node, const Link *link, const Rule *rule) {
  int room = MAX(1, node->n_parents), *all = ARENA_NEW(&sketch->arena, int, room);
  node->link = link;
  node->shares_alpha = true;
  node->shares_beta = false;
  node->ranking = node->ranking ? node->ranking : RANKING_IMPLIED;
  node->n_steps = link->one_step ? 1 : node->n_states - 1;
  node->steps = ARENA_NEW(&sketch->arena, Step, node->n_steps);
  for (int s = 0; s < node->n_steps; s++) {
    double *alpha = ARENA_NEW(&sketch->arena, double, 2 * room), *beta = alpha + room;
    double difficulty = effective_theta(s, node->n_steps);
    for (int k = 0; k < room; k++) {
      all[k] = k;
      alpha[k] = 1;
      beta[k] = difficulty;
    }
    node->steps[s] = (Step){rule, node->n_parents, .parents = all, .alpha = alpha, .beta = beta};
  }
}

void sketch_set_step_parents(Sketch *sketch, const SketchNode *node, Step *step, const bool *uses) {
  int *parents = ARENA_NEW(&sketch->arena, int, node->n_parents);
  step->parents = parents;
  step->n_parents = 0;
  for (int k = 0; k < node->n_parents; k++)
    if (uses[k])
      parents[step->n_parents++] = k;
}

void sketch_keep_table(Sketch *sketch, SketchNode *node, GString *comment, const char *why) {
  node->link = NULL;
  node->comment = arena_take(&sketch->arena, comment);
  node_remark(sketch, SEVERITY_WARNING, node, CODE_STALE,
              "keeps its stored table, with its parameters in a comment: %s", why);
}

size_t sketch_cells(Sketch *sketch, const SketchNode *node) {
  size_t cells = (size_t)node->n_states;
  for (int k = 0; k < node->n_parents && cells <= MAX_TABLE_CELLS; k++)
    cells *= (size_t)node->parents[k]->n_states;
  if (cells <= MAX_TABLE_CELLS && node->n_parents <= MAX_PARENTS)
    return cells;
  sketch_error(sketch, node->where, CODE_LIMIT,
               "with its %d parents, the table of '%s' passes the limit of %d million cells",
               node->n_parents, node->name, MAX_TABLE_CELLS / 1000000);
  return 0;
}

static NodeKind likely_kind(const Sketch *sketch, const SketchNode *node, bool has_children) {
  if (node->link)
    return node->link->one_step ? NODE_SKILL : NODE_ITEM;
  return has_children || node->n_parents == 0 || has_usual_states(sketch, node, NODE_SKILL)
             ? NODE_SKILL
             : NODE_ITEM;
}

GHashTable *sketch_parents(const Sketch *sketch) {
  GHashTable *parents = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < sketch->nodes->len; i++)
    for (int k = 0; k < sketch_node(sketch, i)->n_parents; k++)
      g_hash_table_add(parents, sketch_node(sketch, i)->parents[k]);
  return parents;
}

void sketch_guess_kinds(Sketch *sketch) {
  g_autoptr(GHashTable) parents = sketch_parents(sketch);
  g_autoptr(GPtrArray) skills = g_ptr_array_new();
  size_t guessed = 0;
  for (guint i = 0; i < sketch->nodes->len; i++) {
    SketchNode *node = sketch_node(sketch, i);
    if (!node->kind_is_guessed)
      continue;
    guessed++;
    node->kind = likely_kind(sketch, node, g_hash_table_contains(parents, node));
    if (node->kind == NODE_SKILL)
      g_ptr_array_add(skills, (char *)sketch_full_name(sketch, node));
  }
  const char *items = skills->len ? "the others" : "all";
  if (guessed > 0)
    sketch_remark(sketch, SEVERITY_NOTE, (Where){0}, CODE_ASSUMED, NULL,
                  "nothing says whether %zu node%s observed: taken as skills are %s, and as items "
                  "%s",
                  guessed, guessed == 1 ? " is" : "s are",
                  skills->len ? sketch_list(sketch, skills) : "none",
                  skills->len == guessed ? "none" : items);
}
