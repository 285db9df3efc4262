// Peanut's layout: a hub with the top-level nodes, and a spoke for each task.
#include "base/text.h"
#include "runtime/export/netica.h"
#include "runtime/responses/inert.h"

#define FOLDER "spokes"
#define SHEET_SUFFIX "-Nets.csv"

// The hub's nodes and then each task's, parents first.
static NodeList *group_nodes(Arena *arena, const Model *model) {
  NodeList *lists = ARENA_NEW(arena, NodeList, model->n_tasks + 1);
  Node **next = ARENA_NEW(arena, Node *, model->n_nodes);
  for (int i = 0; i < model->n_nodes; i++)
    lists[model->nodes[i].task ? model->nodes[i].task - model->tasks + 1 : 0].count++;
  for (int t = 0; t <= model->n_tasks; t++) {
    lists[t].nodes = next;
    next += lists[t].count;
    lists[t].count = 0;
  }
  for (int i = 0; i < model->n_nodes; i++) {
    Node *node = model->order[i];
    NodeList *list = &lists[node->task ? node->task - model->tasks + 1 : 0];
    ((Node **)list->nodes)[list->count++] = node;
  }
  return lists;
}

static void check_task_names(Export *export) {
  const Model *model = export->model;
  g_autofree char *valid = g_utf8_make_valid(model->name, -1);
  const char *hub = text_fold(&export->arena, valid);
  for (int t = 0; t < model->n_tasks; t++) {
    if (!text_equal(text_fold(&export->arena, model->tasks[t].name), hub))
      continue;
    Diagnostic *error =
        diag_add_at(&export->run->diagnostics, SEVERITY_ERROR, FOLDER, 0, CODE_SPOKES,
                    "task '%s' is named like the model, so its file would be the "
                    "hub's",
                    model->tasks[t].name);
    diag_hint(&export->run->diagnostics, error, "give the model another name: model %s_Hub", valid);
  }
}

static void check_parents(Export *export, const Node *node) {
  for (int k = 0; k < node->n_parents; k++) {
    const Node *parent = node->parents[k];
    if (!parent->task || parent->task == node->task)
      continue;
    Diagnostic *message = diag_add_at(
        &export->run->diagnostics, node->task ? SEVERITY_WARNING : SEVERITY_ERROR, FOLDER, 0,
        CODE_SPOKES, "'%s' has the parent '%s', but %s", node->name, parent->name,
        node->task ? "Peanut joins a spoke to the hub alone" : "a hub cannot depend on a spoke");
    diag_hint(&export->run->diagnostics, message, "move '%s' out of its task, or use --format dne",
              parent->short_name);
  }
}

// Each file is a set of names of its own.
static void fit_names(Arena *arena, NodeList list, const char **names) {
  const char **wanted = ARENA_NEW(arena, const char *, list.count);
  for (int i = 0; i < list.count; i++)
    wanted[i] = list.nodes[i]->short_name;
  const char *const *fitted = names_fit(arena, &netica_names, 'n', wanted, list.count);
  for (int i = 0; i < list.count; i++)
    names[list.nodes[i]->index] = fitted[i];
}

// As in Netica, each link from outside has a stub of its own.
static void name_stubs(Arena *arena, NodeList list, NeticaPlan *plan) {
  g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
  for (int i = 0; i < list.count; i++)
    g_hash_table_add(taken, (char *)plan->names.nodes[list.nodes[i]->index]);
  for (int i = 0, number = 0; i < list.count; i++) {
    const Node *node = list.nodes[i];
    const char **stubs = NULL;
    for (int k = 0; k < node->n_parents; k++) {
      if (node->parents[k]->task == node->task)
        continue;
      stubs = stubs ? stubs : ARENA_NEW(arena, const char *, node->n_parents);
      const char *parent = plan->outside_names[node->parents[k]->index];
      do
        stubs[k] = arena_printf(arena, "X_%.17s_%d", parent, ++number);
      while (g_hash_table_contains(taken, stubs[k]));
    }
    plan->stubs[node->index] = stubs;
  }
}

static void plan_file(Export *export, const NeticaPlan *plan, NodeList list, const Task *task,
                      const char *name) {
  const char *path =
      arena_printf(&export->arena, FOLDER "/%s.dne", task ? task->name : export->model->name);
  NeticaNet *net = ARENA_NEW(&export->arena, NeticaNet, 1);
  *net = (NeticaNet){plan, list, task, name, path + strlen(FOLDER "/")};
  size_t cells = 0;
  for (int i = 0; i < list.count; i++) {
    check_parents(export, list.nodes[i]);
    cells += node_cells(list.nodes[i]);
  }
  export_plan(export, (PlannedFile){path, cells, netica_write, .data = net});
}

// The hub's and then each spoke's: Netica wants the networks that it has open to differ in name.
static const char *const *fit_network_names(Export *export) {
  const Model *model = export->model;
  const char **wanted = ARENA_NEW(&export->arena, const char *, model->n_tasks + 1);
  wanted[0] = model->name;
  for (int t = 0; t < model->n_tasks; t++)
    wanted[t + 1] = model->tasks[t].name;
  const char *const *fitted =
      names_fit(&export->arena, &netica_names, 'n', wanted, model->n_tasks + 1);
  for (int t = 1; t <= model->n_tasks; t++)
    if (fitted[t] != wanted[t])
      names_note(export, FOLDER, "task", wanted[t], fitted[t]);
  return fitted;
}

// EABN finds a task by its name or else its title, so a title is never left blank.
static void append_net(GString *out, const char *name, const char *title, const char *hub,
                       const char *description) {
  g_autofree char *file = g_strconcat(name, ".dne", NULL);
  const char *cells[] = {name, title ? title : name, hub, file, description ? description : ""};
  text_append_inert_row(out, cells, G_N_ELEMENTS(cells));
}

// Peanut's network manifest, from which EABN learns the hub and each task's file.
static void write_nets_sheet(const Export *export, G_GNUC_UNUSED const void *data, OutFile *file) {
  const Model *model = export->model;
  g_autoptr(GString) text = g_string_new("Name,Title,Hub,Pathname,Description\n");
  append_net(text, model->name, model->title, "", model->description);
  for (int t = 0; t < model->n_tasks; t++) {
    const Task *task = &model->tasks[t];
    append_net(text, task->name, task->title, model->name, task->description);
  }
  outfile_drain(file, text);
}

static void plan(Export *export) {
  const Model *model = export->model;
  Arena *arena = &export->arena;
  export->subfolder = FOLDER "/";
  check_task_names(export);
  const NodeList *lists = group_nodes(arena, model);
  const char **names = ARENA_NEW(arena, const char *, model->n_nodes);
  for (int t = 0; t <= model->n_tasks; t++)
    fit_names(arena, lists[t], names);

  // Other files know a hub's node by its name there, and a task's by its name in the whole network.
  NeticaPlan *shared = netica_plan_new(export, FOLDER);
  const char **outside = ARENA_NEW(arena, const char *, model->n_nodes);
  for (int i = 0; i < model->n_nodes; i++)
    outside[i] = model->nodes[i].task ? shared->names.nodes[i] : names[i];
  const char *const *networks = fit_network_names(export);
  shared->outside_names = outside;
  shared->names.nodes = names;
  shared->names.model = networks[0];
  shared->stubs = ARENA_NEW(arena, const char *const *, model->n_nodes);
  for (int t = 0; t <= model->n_tasks; t++) {
    name_stubs(arena, lists[t], shared);
    plan_file(export, shared, lists[t], t ? &model->tasks[t - 1] : NULL, networks[t]);
  }
  const char *sheet = arena_printf(arena, FOLDER "/%s" SHEET_SUFFIX, model->name);
  export_plan(export, (PlannedFile){.name = sheet, .write = write_nets_sheet});
  netica_report_names(export, shared, FOLDER);
}

static bool is_spoke(G_GNUC_UNUSED const Model *model, const char *file) {
  return g_str_has_prefix(file, FOLDER "/") &&
         (g_str_has_suffix(file, ".dne") || g_str_has_suffix(file, SHEET_SUFFIX));
}

const Format format_spokes = {"spokes", plan, is_spoke, .is_network = true, .has_parameters = true};
