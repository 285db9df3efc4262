// Nodes by name. Names that differ in letter case alone are an error, so one table serves to find
// both those and the nodes.
#include "compiler/check/checker.h"

static guint hash_in_any_case(const void *key) {
  guint hash = 0;
  for (const guchar *at = key; *at; at++)
    hash = hash * 33 + (*at | ('a' - 'A'));
  return hash;
}

static gboolean equal_in_any_case(const void *a, const void *b) {
  return strcmp(a, b) == 0 || g_ascii_strcasecmp(a, b) == 0;
}

GHashTable *node_names_new(Arena *arena) {
  return arena_table(arena, hash_in_any_case, equal_in_any_case);
}

static const char *key_of(Checker *c, const char *name) {
  return g_str_is_ascii(name) ? name : text_fold(&c->scratch, name);
}

NodeDecl *node_in_any_case(Checker *c, const char *name) {
  return g_hash_table_lookup(c->nodes, key_of(c, name));
}

static NodeDecl *node_named(Checker *c, const char *name) {
  NodeDecl *decl = node_in_any_case(c, name);
  if (!decl || text_equal(decl->node->name, name))
    return decl;
  return g_hash_table_lookup(c->clashing_nodes, name);
}

const NodeDecl *node_names_add(Checker *c, NodeDecl *decl) {
  const char *name = decl->node->name, *key = key_of(c, name);
  const NodeDecl *first = g_hash_table_lookup(c->nodes, key);
  if (!first)
    g_hash_table_insert(c->nodes, (char *)key, decl);
  else if (!node_named(c, name))
    g_hash_table_insert(c->clashing_nodes, (char *)name, decl);
  return first;
}

// A few skills are named again and again, and the parser gives such a name one copy.
NodeDecl *find_node(Checker *c, const Task *task, const char *name) {
  NodeDecl **recent = &c->recent_nodes[(uintptr_t)name / 8 % G_N_ELEMENTS(c->recent_nodes)];
  if (*recent && text_equal((*recent)->node->name, name))
    return *recent;
  NodeDecl *decl = *recent = node_named(c, name);
  if (decl || !task)
    return decl;
  g_autofree char *full = g_strconcat(task->name, ".", name, NULL);
  return node_named(c, full);
}
