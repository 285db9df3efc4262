// The order of the passes, and the checks that look at all nodes together.
#include "compiler/check/checker.h"

#include "runtime/base/number.h"

// Counts the rows, and refuses what is too large before any memory is taken for it.
static bool check_sizes(Checker *c) {
  double total = 0;
  for (int i = 0; i < c->model->n_nodes; i++) {
    NodeDecl *decl = &c->decls[i];
    Node *node = decl->node;
    const Stmt *stmt = decl->origins->declaration;
    double rows = 1;
    for (int k = 0; k < node->n_parents; k++)
      rows *= node->parents[k] ? MAX(node->parents[k]->n_states, 2) : 2;
    double cells = rows * MAX(node->n_states, 2);
    if (cells > MAX_TABLE_CELLS) {
      HINT(c,
           report(c, stmt->name->span, "limit",
                  "the table of %s would have %s cells, and the limit is 100 million",
                  subject(c, stmt), number_text(cells, 12).text),
           "each of its %d parents multiplies the rows by its number of states; "
           "join some of them in a skill of their own",
           node->n_parents);
      decl->failed = decl->open_parents = true;
      node->n_parents = 0;
    } else if ((total += cells) > MAX_MODEL_CELLS) {
      report(c, stmt->name->span, "limit",
             "with %s the model's tables pass the limit of 2 billion cells", subject(c, stmt));
      return false;
    } else {
      node->n_rows = (size_t)rows;
    }
  }
  return true;
}

static void check_columns(Checker *c) {
  g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
  for (int i = 0; i < c->model->n_nodes; i++) {
    NodeDecl *decl = &c->decls[i];
    const char *column = decl->block ? given_text(decl->block->given[SETTING_COLUMN]) : NULL;
    if (!column)
      continue;
    const NodeDecl *other = g_hash_table_lookup(taken, column);
    const NodeDecl *namesake = g_hash_table_lookup(c->nodes, column);
    if (!other && namesake && namesake != decl && text_equal(namesake->node->column, column))
      other = namesake;
    if (other) {
      const Stmt *field = decl->block->given[SETTING_COLUMN]->stmt;
      HINT(c,
           report(c, field->value->span, "duplicate",
                  "%s is \"%s\", which is the column of %s already", subject(c, field), column,
                  subject(c, other->origins->declaration)),
           "a column of a response file holds one node's responses");
      decl->failed = true;
    } else {
      g_hash_table_insert(taken, (char *)column, decl);
    }
  }
}

static void run_passes(Checker *c) {
  declare_all(c);
  for (guint i = 0; i < c->all_rubrics->len; i++)
    read_rubric(c, c->all_rubrics->pdata[i]);
  for (int i = 0; i < c->model->n_nodes; i++) {
    connect_node(c, &c->decls[i]);
    resolve_states(c, &c->decls[i]);
  }
  order_nodes(c);
  check_columns(c);
  for (guint i = 0; i < c->all_rubrics->len; i++)
    try_rubric(c, c->all_rubrics->pdata[i]);
  resolve_all_values(c);
  if (!check_sizes(c))
    return;
  for (int i = 0; i < c->model->n_nodes; i++)
    resolve_probabilities(c, &c->decls[i]);
  run_named_checks(c);
}

void check_compilation(Compilation *compilation, bool incomplete) {
  Checker c = {.compilation = compilation,
               .model = &compilation->model,
               .diagnostics = &compilation->diagnostics,
               .arena = &compilation->arena,
               .incomplete = incomplete};
  GHashTable **by_name[] = {&c.nodes,        &c.rubrics,  &c.definitions,
                            &c.broken_names, &c.reported, &c.keys};
  for (size_t i = 0; i < G_N_ELEMENTS(by_name); i++)
    *by_name[i] = g_hash_table_new(g_str_hash, g_str_equal);
  c.wrong_anyway = g_hash_table_new(NULL, NULL);
  c.faulted = g_hash_table_new(NULL, NULL);
  c.all_rubrics = g_ptr_array_new();
  c.all_definitions = g_ptr_array_new();

  run_passes(&c);

  for (size_t i = 0; i < G_N_ELEMENTS(by_name); i++)
    g_hash_table_unref(*by_name[i]);
  g_hash_table_unref(c.wrong_anyway);
  g_hash_table_unref(c.faulted);
  g_ptr_array_unref(c.all_rubrics);
  g_ptr_array_unref(c.all_definitions);
  arena_free(&c.scratch);
  arena_free(&c.node_scratch);
}
