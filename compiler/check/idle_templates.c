// A template is checked through its tasks. Where it has none, this finds the mistakes that no
// argument could mend: unknown fields and names, and wrong values that use no placeholder.
#include "compiler/check/checker.h"

typedef struct {
  Checker *c;
  GHashTable *bound; // the names of placeholders and variables
  GHashTable *nodes; // those of the template
  bool knows_nodes;  // all that could be parents
} IdleCheck;

static bool is_bound(const IdleCheck *t, const Expr *name) {
  g_autofree char *head = g_strndup(name->text, strcspn(name->text, "."));
  return g_hash_table_contains(t->bound, head);
}

static bool uses_bound(const IdleCheck *t, const Expr *first) {
  for (const Expr *expr = first; expr; expr = expr->next)
    if ((expr->kind == EXPR_NAME && is_bound(t, expr)) || uses_bound(t, expr->label) ||
        (expr->count && uses_bound(t, expr->first)))
      return true;
  return false;
}

// Looks up the names in arithmetic that cannot be worked out.
static void check_names(const IdleCheck *t, const Stmt *field, const Expr *expr) {
  if (expr->kind == EXPR_NAME && !is_bound(t, expr))
    evaluate(t->c, field, expr, STATES_NOWHERE, &(Value){0});
  if (expr->kind == EXPR_CALL)
    check_call(t->c, field, expr, false);
  FOR_CHILDREN (part, expr)
    if (expr->kind == EXPR_CALL ? part != expr->first
                                : expr->kind != EXPR_INDEX || part == expr->first)
      check_names(t, field, part);
}

static void check_field(const IdleCheck *t, const Stmt *stmt) {
  const Field *field = check_field_name(t->c, stmt);
  if (field && !uses_bound(t, stmt->value))
    read_value(t->c, &(Given){stmt, .field = field});
  else if (field && field->takes <= TAKES_NUMBER_LIST)
    check_names(t, stmt, stmt->value);
}

static void check_parents(const IdleCheck *t, const Stmt *node) {
  Checker *c = t->c;
  FOR_CHILDREN (parent, node->parents)
    if (parent->kind == EXPR_NAME && !is_bound(t, parent) &&
        !g_hash_table_contains(t->nodes, parent->text) && !find_node(c, NULL, parent->text) &&
        !may_be_node(c, parent->text))
      offer(c, report_no_parent(c, parent, parent->text, node),
            nearest_name(c, parent->text, NULL, 0, t->bound));
}

static void check_members(const IdleCheck *t, const Stmt *owner) {
  FOR_STATEMENTS (stmt, owner) {
    if (stmt->kind == STMT_FIELD)
      check_field(t, stmt);
    if (stmt_is_node(stmt) && stmt->value && !is_bound(t, stmt->value))
      find_rubric(t->c, stmt);
    if (stmt_is_node(stmt) && stmt->parents && t->knows_nodes)
      check_parents(t, stmt);
    check_members(t, stmt);
  }
}

static void find_names(IdleCheck *t, const Stmt *owner) {
  FOR_STATEMENTS (stmt, owner) {
    if (stmt->kind == STMT_FOR) {
      g_hash_table_add(t->bound, (char *)stmt->name->text);
      t->knows_nodes = false;
      find_names(t, stmt);
    } else if (stmt_is_node(stmt)) {
      g_hash_table_add(t->nodes, (char *)stmt->name->text);
    }
  }
}

// A template in a library may be meant for a model that has other skills.
static void check_idle(Checker *c, const Stmt *template) {
  g_autoptr(GHashTable) bound = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) nodes = g_hash_table_new(g_str_hash, g_str_equal);
  IdleCheck t = {c, bound, nodes, c->model->n_nodes > 0 && template->span.source->rank == 0};
  FOR_CHILDREN (entry, template->parents ? template->parents : &(Expr){0}) {
    const Expr *name = entry->label ? entry->label : entry;
    if (name->kind != EXPR_NAME)
      return;
    g_hash_table_add(bound, (char *)name->text);
  }
  find_names(&t, template);
  check_members(&t, template);
}

void check_idle_templates(Checker *c) {
  if (!c->compilation->is_generated || c->compilation->incomplete)
    return;
  const GPtrArray *all = c->compilation->instances;
  g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < all->len; i++)
    if (instance_of(all->pdata[i]) && instance_of(all->pdata[i])->template)
      g_hash_table_add(used, (Stmt *)instance_of(all->pdata[i])->template);
  c->current = NULL;
  for (guint i = 0; i < all->len; i++) {
    const Stmt *stmt = all->pdata[i];
    if (stmt->kind == STMT_TEMPLATE && !stmt->broken && !g_hash_table_contains(used, stmt))
      check_idle(c, stmt);
  }
}
