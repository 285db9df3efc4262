#include "compiler/import/draft.h"

#include "compiler/syntax.h"

void draft_init(Draft *draft, const ImportRequest *request, Diagnostics *diagnostics) {
  *draft = (Draft){request,
                   .where = {request->files[0]->path, 1},
                   .prior_weight = DEFAULT_PRIOR_WEIGHT,
                   .nodes = g_ptr_array_new(),
                   .tasks = g_hash_table_new(g_str_hash, g_str_equal),
                   .diagnostics = diagnostics,
                   .errors_before = diagnostics->errors,
                   .dropped = g_ptr_array_new()};
}

void draft_free(Draft *draft) {
  for (guint i = 0; i < draft->nodes->len; i++)
    g_clear_pointer(&draft_node(draft, i)->labels, g_ptr_array_unref);
  g_ptr_array_unref(draft->nodes);
  g_hash_table_unref(draft->tasks);
  g_ptr_array_unref(draft->dropped);
  diag_free(&draft->remarks);
  arena_free(&draft->arena);
}

DraftNode *draft_add_node(Draft *draft, Where where, const char *name, DraftTask *task) {
  DraftNode *node = ARENA_NEW(&draft->arena, DraftNode, 1);
  *node = (DraftNode){where, .task = task, .name = name, .scale = 1, .prior_weight = NAN};
  g_ptr_array_add(draft->nodes, node);
  return node;
}

DraftTask *draft_task(Draft *draft, Where where, const char *name) {
  DraftTask *task = g_hash_table_lookup(draft->tasks, name);
  if (!task) {
    task = ARENA_NEW(&draft->arena, DraftTask, 1);
    *task = (DraftTask){where, .name = name};
    g_hash_table_insert(draft->tasks, (char *)name, task);
  }
  return task;
}

void draft_find_task_in_name(Draft *draft, DraftNode *node) {
  const char *dot = strchr(node->name, '.');
  if (!dot || !syntax_is_name(dot + 1))
    return;
  const char *task = arena_strndup(&draft->arena, node->name, (size_t)(dot - node->name));
  if (syntax_is_name(task)) {
    node->task = draft_task(draft, node->where, task);
    node->name = dot + 1;
  }
}

// Peanut's users mark observed nodes and skills with these.
static void take_kind_from_label(DraftNode *node, const char *label) {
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

void draft_add_label(DraftNode *node, const char *label) {
  take_kind_from_label(node, label);
  if (!*label || text_equal(label, "pnodes") || text_equal(label, "onodes"))
    return;
  if (!node->labels)
    node->labels = g_ptr_array_new();
  g_ptr_array_add(node->labels, (char *)label);
}

void draft_set_states(Draft *draft, DraftNode *node, const char *const *names) {
  node->n_states = (int)g_strv_length((char **)names);
  node->states = ARENA_NEW(&draft->arena, DraftState, node->n_states);
  for (int s = 0; s < node->n_states; s++)
    node->states[s].name = names[s];
}

const char *const *usual_states(NodeKind kind) {
  static const char *const states[][4] = {
      [NODE_SKILL] = {"High", "Medium", "Low"}, [NODE_ITEM] = {"Correct", "Incorrect"}};
  return states[kind];
}

bool draft_has_states(const DraftNode *node, const char *const *names) {
  for (int s = 0; s < node->n_states; s++)
    if (!names[s] || !text_equal(names[s], node->states[s].name))
      return false;
  return !names[node->n_states];
}

void draft_set_parameters(Draft *draft, DraftNode *node, const Link *link, const Rule *rule) {
  int room = MAX(1, node->n_parents), *all = ARENA_NEW(&draft->arena, int, room);
  node->link = link;
  node->n_steps = link->one_step ? 1 : node->n_states - 1;
  node->steps = ARENA_NEW(&draft->arena, Step, node->n_steps);
  for (int s = 0; s < node->n_steps; s++) {
    double *alpha = ARENA_NEW(&draft->arena, double, 2 * room), *beta = alpha + room;
    double difficulty = effective_theta(s, node->n_steps);
    for (int k = 0; k < room; k++) {
      all[k] = k;
      alpha[k] = 1;
      beta[k] = difficulty;
    }
    node->steps[s] = (Step){rule, node->n_parents, all, alpha, beta, .alpha_shared = true};
  }
}

void draft_set_step_parents(Draft *draft, const DraftNode *node, Step *step, const bool *uses) {
  int *parents = ARENA_NEW(&draft->arena, int, node->n_parents);
  step->parents = parents;
  step->n_parents = 0;
  for (int k = 0; k < node->n_parents; k++)
    if (uses[k])
      parents[step->n_parents++] = k;
}

size_t draft_cells(Draft *draft, const DraftNode *node) {
  size_t cells = (size_t)node->n_states;
  for (int k = 0; k < node->n_parents && cells <= MAX_TABLE_CELLS; k++)
    cells *= (size_t)node->parents[k]->n_states;
  if (cells <= MAX_TABLE_CELLS && node->n_parents <= MAX_PARENTS)
    return cells;
  draft_error(draft, node->where, "limit",
              "with its %d parents, the table of '%s' passes the limit of %d million cells",
              node->n_parents, node->name, MAX_TABLE_CELLS / 1000000);
  return 0;
}

static NodeKind likely_kind(const DraftNode *node, bool has_children) {
  if (node->link)
    return node->link->one_step ? NODE_SKILL : NODE_ITEM;
  return has_children || node->n_parents == 0 || draft_has_states(node, usual_states(NODE_SKILL))
             ? NODE_SKILL
             : NODE_ITEM;
}

void draft_guess_kinds(Draft *draft) {
  g_autoptr(GHashTable) parents = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) skills = g_ptr_array_new();
  for (guint i = 0; i < draft->nodes->len; i++)
    for (int k = 0; k < draft_node(draft, i)->n_parents; k++)
      g_hash_table_add(parents, draft_node(draft, i)->parents[k]);
  size_t guessed = 0;
  for (guint i = 0; i < draft->nodes->len; i++) {
    DraftNode *node = draft_node(draft, i);
    if (!node->kind_is_guessed)
      continue;
    guessed++;
    node->kind = likely_kind(node, g_hash_table_contains(parents, node));
    if (node->kind == NODE_SKILL)
      g_ptr_array_add(skills, (char *)draft_full_name(draft, node));
  }
  if (guessed > 0)
    draft_remark(draft, SEVERITY_NOTE, (Where){0}, "assumed",
                 "nothing says whether %zu node%s observed: taken as skills are %s, and as items "
                 "%s",
                 guessed, guessed == 1 ? " is" : "s are",
                 skills->len ? text_list(&draft->arena, (const char *const *)skills->pdata,
                                         (int)skills->len, "and")
                             : "none",
                 skills->len == guessed ? "none"
                 : skills->len          ? "the others"
                                        : "all");
}

static int section_of(const DraftNode *node) {
  return node->task ? 3 : node->kind == NODE_ITEM ? 2 : node->n_parents > 0;
}

static int compare_sections(gconstpointer a, gconstpointer b) {
  return section_of(*(DraftNode *const *)a) - section_of(*(DraftNode *const *)b);
}

void draft_put_skills_first(Draft *draft) {
  g_ptr_array_sort(draft->nodes, compare_sections);
}

static void value_intervals(Draft *draft, DraftNode *node) {
  double *middles = ARENA_NEW(&draft->arena, double, node->n_states);
  for (int s = 0; s < node->n_states; s++)
    if (!isfinite(middles[s] = node->bounds[s] / 2 + node->bounds[s + 1] / 2))
      return;
  node->values = middles;
}

void draft_value_intervals(Draft *draft) {
  for (guint i = 0; i < draft->nodes->len; i++) {
    const DraftNode *node = draft_node(draft, i);
    for (int k = 0; node->link && k < node->n_parents; k++)
      if (node->parents[k]->bounds && !node->parents[k]->values)
        value_intervals(draft, node->parents[k]);
  }
}

const char *draft_full_name(Draft *draft, const DraftNode *node) {
  return node->task ? arena_printf(&draft->arena, "%s.%s", node->task->name, node->name)
                    : node->name;
}
