// Turning other programs' names into the language's. Names that are fine as they are choose first,
// so that a fixed name never takes the place of a real one.
#include "compiler/import/sketch.h"

#include "grammar/syntax.h"
#include "runtime/export/names.h"

const char *name_of_file(Arena *arena, const char *path) {
  return arena_take_text(arena, g_utf8_normalize(file_stem(arena, path), -1, G_NORMALIZE_NFC));
}

// Settles one name, and returns whether it changed. The old one becomes the title if there is none;
// a title that only repeats the name is dropped.
static bool settle(Sketch *sketch, Where where, const char *what, const char **name,
                   const char **title, GHashTable *set, GHashTable *avoid) {
  char prefix[sizeof "model"];
  g_strlcpy(prefix, what, sizeof prefix);
  prefix[0] = g_ascii_toupper(prefix[0]);
  *title = g_strcmp0(*title, *name) ? *title : NULL;
  const char *old = *name, *valid = name_from_text(&sketch->arena, old, prefix);
  *name = name_claim(&sketch->arena, set, avoid, valid, 0);
  if (*name == valid && syntax_is_name(old))
    return false;
  sketch_remark(sketch, SEVERITY_NOTE, where, CODE_RENAMED, old, "%s '%s' is now '%s', since %s",
                what, old, *name,
                syntax_is_name(old) ? "the name is taken, letter case aside"
                                    : "a name is a letter, then letters, digits and _");
  *title = *title ? *title : old;
  return true;
}

static void settle_labels(Sketch *sketch, SketchNode *node) {
  g_autoptr(GHashTable) seen =
      node->labels->len > 1 ? g_hash_table_new(g_str_hash, g_str_equal) : NULL;
  guint kept = 0;
  for (guint i = 0; i < node->labels->len; i++) {
    char *old = node->labels->pdata[i];
    char *label = (char *)name_from_text(&sketch->arena, old, "Label");
    if (!syntax_is_name(old))
      sketch_remark(sketch, SEVERITY_NOTE, node->where, CODE_RENAMED, old, "label '%s' is now '%s'",
                    old, label);
    if (!seen || g_hash_table_add(seen, label))
      node->labels->pdata[kept++] = label;
  }
  g_ptr_array_set_size(node->labels, (int)kept);
}

static void settle_node(Sketch *sketch, SketchNode *node, GHashTable *set, GHashTable *avoid) {
  for (SketchState *state = node->states; state < node->states + node->n_states; state++)
    state->title = g_strcmp0(state->title, state->name) ? state->title : NULL;
  SketchNode old = *node;
  if (settle(sketch, node->where, node_kind_name(node->kind), &node->name, &node->title, set,
             avoid) &&
      node->kind != NODE_SKILL)
    node->old_name = sketch_full_name(sketch, &old);
}

// Response files still call a renamed item by its old name. A skill of that name is seldom
// observed, and gives up the column; another item does not.
static void keep_columns(Sketch *sketch) {
  GHashTable *heirs = arena_by_name(&sketch->arena);
  for (guint i = 0; i < sketch->nodes->len; i++) {
    SketchNode *node = sketch_node(sketch, i);
    if (node->old_name && !node->column && !g_hash_table_contains(heirs, node->old_name)) {
      node->column = node->old_name;
      g_hash_table_insert(heirs, (char *)node->column, node);
    }
  }
  for (guint i = 0; i < sketch->nodes->len && g_hash_table_size(heirs) > 0; i++) {
    SketchNode *node = sketch_node(sketch, i);
    const char *column = node->column ? node->column : sketch_full_name(sketch, node);
    SketchNode *heir = g_hash_table_lookup(heirs, column);
    if (heir && node->kind == NODE_SKILL)
      node->column = arena_printf(&sketch->arena, "%s (skill)", column);
    else if (heir && heir != node)
      heir->column = NULL;
  }
}

static void settle_nodes(Sketch *sketch, const GPtrArray *nodes, GHashTable *set,
                         GHashTable *avoid) {
  for (int valid = true; valid >= false; valid--)
    for (guint i = 0; i < nodes->len; i++)
      if (syntax_is_name(((SketchNode *)nodes->pdata[i])->name) == valid)
        settle_node(sketch, nodes->pdata[i], set, avoid);
}

static void settle_tasks(Sketch *sketch, const GPtrArray *tasks) {
  GHashTable *set = arena_by_name(&sketch->arena);
  for (int valid = true; valid >= false; valid--)
    for (guint i = 0; i < tasks->len; i++) {
      SketchTask *task = tasks->pdata[i];
      if (syntax_is_name(task->name) == valid)
        settle(sketch, task->where, "task", &task->name, &task->title, set, NULL);
    }
}

// Each task stands where its first node stood.
static void gather_tasks(Sketch *sketch) {
  GPtrArray *ordered = arena_list(&sketch->arena);
  for (guint i = 0; i < sketch->nodes->len; i++) {
    SketchNode *node = sketch_node(sketch, i);
    if (!node->task)
      g_ptr_array_add(ordered, node);
    else if (node->task->nodes)
      g_ptr_array_extend_and_steal(ordered, g_steal_pointer(&node->task->nodes));
  }
  sketch->nodes = ordered;
}

void settle_names(Sketch *sketch) {
  g_autoptr(GPtrArray) tasks = g_ptr_array_new(), top_nodes = g_ptr_array_new();
  for (guint i = 0; i < sketch->nodes->len; i++) {
    SketchTask *task = sketch_node(sketch, i)->task;
    if (task && !task->nodes) {
      task->nodes = g_ptr_array_new();
      g_ptr_array_add(tasks, task);
    }
    g_ptr_array_add(task ? task->nodes : top_nodes, sketch_node(sketch, i));
  }
  GHashTable *models = arena_by_name(&sketch->arena), *top = arena_by_name(&sketch->arena);
  if (sketch->name)
    settle(sketch, sketch->where, "model", &sketch->name, &sketch->title, models, NULL);
  settle_nodes(sketch, top_nodes, top, NULL);
  settle_tasks(sketch, tasks);
  for (guint i = 0; i < tasks->len; i++) {
    g_autoptr(GHashTable) local = g_hash_table_new(g_str_hash, g_str_equal);
    settle_nodes(sketch, ((SketchTask *)tasks->pdata[i])->nodes, local, top);
  }
  for (guint i = 0; i < sketch->nodes->len; i++)
    if (sketch_node(sketch, i)->labels)
      settle_labels(sketch, sketch_node(sketch, i));
  keep_columns(sketch);
  gather_tasks(sketch);
}
