#include "servers/lsp/uses.h"

#include "base/text.h"

static const Expr *leaf_at(const Expr *expr, Span at) {
  if (expr->label && span_touches(expr->label->span, at))
    return expr->label;
  if (!span_touches(expr->span, at))
    return NULL;
  FOR_CHILDREN (child, expr) {
    const Expr *leaf = leaf_at(child, at);
    if (leaf)
      return leaf;
  }
  bool is_leaf = expr->kind == EXPR_NAME || expr->kind == EXPR_STRING || expr->kind == EXPR_NUMBER;
  return is_leaf ? expr : NULL;
}

static const Stmt *statement_at(const Stmt *first, Span at) {
  const Stmt *found = NULL;
  for (const Stmt *stmt = first; stmt && stmt->span.start <= at.start; stmt = stmt->next)
    found = span_touches(stmt->span, at) ? stmt : found;
  const Stmt *inner = found ? statement_at(found->first, at) : NULL;
  return inner ? inner : found;
}

Spot spot_at(const Tree *tree, uint32_t offset) {
  Span at = {tree->source, offset, offset};
  const Stmt *stmt = statement_at(tree->first, at);
  if (!stmt)
    return (Spot){0};
  const Expr *parts[] = {stmt->name, stmt->value, stmt->parents, stmt->title};
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
    for (const Expr *part = parts[i], *leaf; part; part = part->next)
      if ((leaf = leaf_at(part, at)))
        return (Spot){stmt, leaf, part};
  return (Spot){.stmt = stmt};
}

static bool is_placeholder(Spot spot) {
  if (spot.part != spot.stmt->parents || !spot.part)
    return false;
  if (spot.stmt->kind == STMT_TEMPLATE)
    FOR_CHILDREN (entry, spot.part)
      if (placeholder_of_entry(entry) == spot.leaf)
        return true;
  return spot.stmt->kind == STMT_RUBRIC;
}

static NameKind kind_at(Spot spot) {
  if (is_placeholder(spot))
    return NAME_OF_PLACEHOLDER;
  return spot.leaf == spot.stmt->name && spot.stmt->kind != STMT_LEVEL ? NAME_OF_STATEMENT
                                                                       : NAME_OF_STATE;
}

// Whether some node has this state, and has its states from a `let`.
static bool gives_states(const Analysis *analysis, Spot spot, Arena *arena) {
  const Model *model = &analysis->compilation->model;
  const char *state = expr_state(arena, spot.leaf);
  for (int i = 0; state && i < model->n_nodes; i++) {
    const Stmt *field = analysis->compilation->origins[i].states;
    if (field && field->value && field->value->kind == EXPR_NAME &&
        text_find(model->nodes[i].states, model->nodes[i].n_states, state) >= 0)
      return true;
  }
  return false;
}

// For a word that is no use of anything.
static bool declares(const Analysis *analysis, Spot spot, Arena *arena) {
  const Stmt *stmt = spot.stmt;
  if (!spot.leaf || kind_at(spot) == NAME_OF_PLACEHOLDER)
    return spot.leaf;
  if (spot.leaf == stmt->name)
    return stmt_keyword(stmt->kind) && stmt->kind != STMT_TABLE &&
           !(spot.leaf->kind == EXPR_NAME && strchr(spot.leaf->text, '.'));
  if (spot.part->kind != EXPR_LIST || spot.part->first->label)
    return false;
  if (stmt->kind == STMT_LET)
    return gives_states(analysis, spot, arena);
  return stmt->kind == STMT_FIELD && text_equal(stmt->name->text, "states") &&
         !column_named_by(analysis->compilation, stmt, spot.leaf).sheet;
}

bool name_is(const Name *name, const Analysis *analysis, const Expr *expr) {
  Span span = expr_origin(expr);
  return span.start == name->span.start &&
         text_equal(analysis_file_at(analysis, span)->key, name->file->key);
}

static void add_name(GArray *names, Analysis *analysis, const Expr *declared, Span seen_at) {
  for (guint i = 0; i < names->len; i++)
    if (name_is(&g_array_index(names, Name, i), analysis, declared))
      return;
  Spot spot = spot_at(analysis_file_at(analysis, declared->span)->tree, declared->span.start);
  Span span = expr_origin(declared);
  if (spot.leaf && spot.leaf->span.start == declared->span.start)
    g_array_append_val(names, ((Name){kind_at(spot), analysis, spot.stmt, declared,
                                      analysis_file_at(analysis, span), span, seen_at}));
}

// The nodes and tasks that have their names from the list's entry or the cell at a place.
static void add_generated(GArray *names, Analysis *analysis, const Stmt *stmt, Span at) {
  const BoundExpr *bound = bound_of(stmt->name);
  if (bound && (bound->sheet ? bound->sheet->source : bound->given->span.source) == at.source &&
      span_touches(expr_origin(stmt->name), at))
    add_name(names, analysis, stmt->name, expr_origin(stmt->name));
  for (const Stmt *member = stmt->kind == STMT_TASK ? stmt->first : NULL; member;
       member = member->next)
    add_generated(names, analysis, member, at);
}

GArray *names_at(Request *request) {
  GArray *names = g_array_new(FALSE, FALSE, sizeof(Name));
  for (guint i = 0; i < request->analyses->len; i++) {
    Analysis *analysis = request->analyses->pdata[i];
    const Tree *tree = analysis_file(analysis, request->file->key)->tree;
    Span at = {tree->source, request->at.start, request->at.start};
    const GArray *uses = analysis->compilation->uses;
    bool is_use = false;
    for (guint k = 0; k < uses->len && names->len < MAX_MEANINGS; k++) {
      const Use *use = &g_array_index(uses, Use, k);
      if (!span_touches(use->at, at))
        continue;
      add_name(names, analysis, use->declared, use->at);
      is_use = true;
    }
    const GPtrArray *instances = analysis->compilation->instances;
    for (guint k = 0; analysis->compilation->is_generated && k < instances->len; k++)
      add_generated(names, analysis, instances->pdata[k], at);
    Spot spot = spot_at(tree, at.start);
    if (!is_use && declares(analysis, spot, &request->arena))
      add_name(names, analysis, spot.leaf, spot.leaf->span);
  }
  return names;
}

GPtrArray *name_analyses(const Request *request, const Name *name) {
  return workspace_analyses(request->workspace, name->file->key, name->file->tree->source->path);
}

static void find_in_brackets(const Expr *expr, const char *name, GArray *spans) {
  if (expr->kind != EXPR_VECTOR && expr->kind != EXPR_LIST)
    return;
  FOR_CHILDREN (entry, expr) {
    if (entry->kind == EXPR_NAME && text_equal(entry->text, name))
      g_array_append_val(spans, entry->span);
    find_in_brackets(entry, name, spans);
  }
}

// The checker looks up the names in a let's brackets only where the let is used, since they might
// be states. In a let that nothing uses, they are taken for the values that have those names.
static void find_in_unused_lets(const Name *name, const Compilation *compilation, GArray *spans) {
  g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < compilation->uses->len; i++)
    g_hash_table_add(used, (Expr *)g_array_index(compilation->uses, Use, i).declared);
  for (guint i = 0; i < compilation->declarations->len; i++) {
    const Stmt *stmt = compilation->declarations->pdata[i];
    if (stmt->kind == STMT_LET && !stmt->broken && !g_hash_table_contains(used, stmt->name))
      find_in_brackets(stmt->value, name->expr->text, spans);
  }
}

GArray *name_uses(const Name *name, const Analysis *analysis) {
  GArray *spans = g_array_new(FALSE, FALSE, sizeof(Span));
  const GArray *uses = analysis->compilation->uses;
  for (guint i = 0; i < uses->len; i++)
    if (name_is(name, analysis, g_array_index(uses, Use, i).declared))
      g_array_append_val(spans, g_array_index(uses, Use, i).at);
  if (name->kind == NAME_OF_STATEMENT &&
      (name->stmt->kind == STMT_LET || name->stmt->kind == STMT_RULE))
    find_in_unused_lets(name, analysis->compilation, spans);
  return spans;
}
