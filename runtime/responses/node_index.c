#include "runtime/responses/node_index.h"

#include "base/text.h"
#include "runtime/export/netica.h"

// Users still have networks with these names, and case files that Netica made from them.
static const NameRule release_0_1_names = {.longest = 30, .reserved = " INFINITY "};

// A name that two nodes share stands for neither.
static void add_folded(NodeIndex *index, int table, const char *name, Node *node) {
  char *key = (char *)text_fold(index->arena, name);
  void *other;
  bool shared =
      g_hash_table_lookup_extended(index->tables[table], key, NULL, &other) && other != node;
  g_hash_table_insert(index->tables[table], key, shared ? NULL : node);
}

static void add_netica_names(NodeIndex *index, const Model *model, const NameRule *rule) {
  Arena *arena = index->arena;
  const char **names = ARENA_NEW(arena, const char *, model->n_nodes);
  for (int i = 0; i < model->n_nodes; i++)
    names[i] = model->nodes[i].name;
  const char *const *exported = names_fit(arena, rule, 'n', names, model->n_nodes);
  for (Node *node = model->nodes; node < model->nodes + model->n_nodes; node++) {
    add_folded(index, BY_NETICA_NAME, exported[node->index], node);
    if (node->task)
      add_folded(index, BY_SPOKE_NAME, name_fit(arena, rule, node->short_name), node);
  }
}

void node_index_init(NodeIndex *index, Arena *arena, const Model *model, bool netica) {
  index->arena = arena;
  for (int table = 0; table < NODE_INDEX_TABLES; table++)
    index->tables[table] = arena_by_name(arena);
  for (Node *node = model->nodes; node < model->nodes + model->n_nodes; node++) {
    g_hash_table_insert(index->tables[BY_COLUMN], (char *)node->column, node);
    add_folded(index, BY_FOLDED_COLUMN, node->column, node);
  }
  if (netica) {
    add_netica_names(index, model, &netica_names);
    add_netica_names(index, model, &release_0_1_names);
  }
}

const Node *node_index_find(const NodeIndex *index, const char *name) {
  void *node = g_hash_table_lookup(index->tables[BY_COLUMN], name);
  if (!node && name[0] == '\'') // as text_append_inert_csv writes a name such as "-x"
    node = g_hash_table_lookup(index->tables[BY_COLUMN], name + 1);
  if (node || !g_utf8_validate(name, -1, NULL))
    return node;
  g_auto(Arena) arena = {0};
  const char *key = text_fold(&arena, name);
  for (int table = BY_FOLDED_COLUMN; table < NODE_INDEX_TABLES; table++)
    if (g_hash_table_lookup_extended(index->tables[table], key, NULL, &node))
      break;
  return node;
}
