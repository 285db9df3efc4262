#include "servers/lsp/generators.h"

#include "base/text.h"

static size_t head_length(const Expr *name) {
  return strcspn(name->text, ".");
}

static bool is_head_of(const Expr *declared, const Expr *name) {
  return declared && declared->kind == EXPR_NAME && strlen(declared->text) == head_length(name) &&
         g_str_has_prefix(name->text, declared->text);
}

// Sets `generator` to the loop or template around `stmt` that declares what it returns.
static const Expr *find_binder(const Stmt *stmt, const Expr *name, const Stmt **generator) {
  for (const Stmt *owner = stmt->owner; (*generator = owner); owner = owner->owner) {
    if (owner->kind == STMT_FOR && is_head_of(owner->name, name))
      return owner->name;
    if (owner->kind != STMT_TEMPLATE || !owner->parents)
      continue;
    FOR_CHILDREN (entry, owner->parents)
      if (is_head_of(placeholder_of_entry(entry), name))
        return placeholder_of_entry(entry);
  }
  return NULL;
}

typedef struct {
  NameVisitor visit;
  void *context;
} Visitor;

static void visit_expr(const Visitor *v, const Stmt *stmt, const Expr *expr) {
  const Stmt *generator;
  if (expr && expr->kind == EXPR_NAME)
    v->visit(v->context, stmt, expr, find_binder(stmt, expr, &generator));
  if (!expr)
    return;
  bool labels_are_placeholders = expr == stmt->parents && stmt->kind != STMT_LINE;
  FOR_CHILDREN (child, expr) {
    if (!labels_are_placeholders)
      visit_expr(v, stmt, child->label);
    bool declares = labels_are_placeholders && stmt->kind == STMT_TEMPLATE && !child->label;
    if (!declares && !(expr->kind == EXPR_CALL && child == expr->first))
      visit_expr(v, stmt, child);
  }
}

static bool takes_words(const Stmt *stmt) {
  return stmt->kind == STMT_FIELD && stmt->name &&
         (text_equal(stmt->name->text, "fixed") || text_equal(stmt->name->text, "allow"));
}

static void visit_statement(const Visitor *v, const Stmt *stmt, bool is_inside) {
  is_inside |= kind_is_generator(stmt->kind) || (stmt->kind == STMT_TASK && stmt->value);
  if (!is_inside && stmt->kind != STMT_TASK)
    return;
  if (is_inside && (stmt_is_node(stmt) || stmt->kind == STMT_TASK || stmt->kind == STMT_LEVEL))
    visit_expr(v, stmt, stmt->name);
  for (const Expr *value = stmt->value; value && !takes_words(stmt); value = value->next)
    visit_expr(v, stmt, value);
  visit_expr(v, stmt, stmt->parents);
  visit_expr(v, stmt, stmt->title);
  FOR_STATEMENTS (member, stmt)
    visit_statement(v, member, is_inside);
}

void generators_visit(const Compilation *compilation, NameVisitor visit, void *context) {
  for (guint i = 0; compilation->is_generated && i < compilation->declarations->len; i++)
    visit_statement(&(Visitor){visit, context}, compilation->declarations->pdata[i], false);
}

static void add_use(void *uses, G_GNUC_UNUSED const Stmt *stmt, const Expr *name,
                    const Expr *binder) {
  Span at = name->span;
  if (name->text[head_length(name)])
    at.end = at.start + (uint32_t)strcspn(span_text(at), ". \t\r\n#");
  if (binder)
    g_array_append_val((GArray *)uses, ((Use){at, binder}));
}

void generators_add_uses(const Compilation *compilation, GArray *uses) {
  generators_visit(compilation, add_use, uses);
}

const Tree *file_named_by(const Compilation *compilation, const Stmt *stmt) {
  for (guint i = 0; i < compilation->imports->len; i++) {
    const Import *import = &g_array_index(compilation->imports, Import, i);
    if (import->stmt == stmt && import->tree)
      return import->tree;
  }
  return NULL;
}

SheetColumn column_named_by(const Compilation *compilation, const Stmt *stmt, const Expr *name) {
  const Stmt *loop;
  if (!name || name->kind != EXPR_NAME || !name->text[head_length(name)] ||
      !find_binder(stmt, name, &loop))
    return (SheetColumn){0};
  const Tree *tree = file_named_by(compilation, loop);
  int index = tree && tree->sheet
                  ? source_sheet_column(tree->sheet, name->text + head_length(name) + 1)
                  : NO_COLUMN;
  return (SheetColumn){index >= 0 ? tree->sheet : NULL, index};
}
