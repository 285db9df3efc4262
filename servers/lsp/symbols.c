// The outline of a file, and the search for a declaration by name.
#include "base/text.h"
#include "compiler/expand/instances.h"
#include "servers/lsp/request.h"

enum { MAX_FOUND_SYMBOLS = 1000 };

// The protocol's SymbolKind; 0 for what is no symbol.
static const int symbol_kinds[STMT_LINE + 1] = {
    [STMT_MODEL] = 2,     [STMT_TASK] = 3,   [STMT_SKILL] = 5, [STMT_RUBRIC] = 11,
    [STMT_RULE] = 12,     [STMT_ITEM] = 13,  [STMT_LET] = 14,  [STMT_LEVEL] = 22,
    [STMT_TEMPLATE] = 23, [STMT_GROUP] = 10, [STMT_FOR] = 18};

static const char *symbol_name(const Stmt *stmt, Arena *arena) {
  if (!symbol_kinds[stmt->kind] || !stmt->name)
    return NULL;
  const char *name =
      stmt->name->kind == EXPR_NAME ? stmt->name->text : expr_state(arena, stmt->name);
  return name && !syntax_state_fault(name) ? name : NULL;
}

// What stands after the keyword in the outline: a title, or the sheet or let that a loop runs over.
static const char *symbol_detail(const Stmt *stmt) {
  const Expr *expr = stmt->kind == STMT_FOR ? stmt->value : stmt->title;
  return expr && (expr->kind == EXPR_STRING || expr->kind == EXPR_NAME) ? expr->text : NULL;
}

static json_t *outline(Request *request, const Stmt *first) {
  json_t *symbols = json_array();
  for (const Stmt *stmt = first; stmt; stmt = stmt->next) {
    const char *name = symbol_name(stmt, &request->arena);
    if (!name)
      continue;
    const char *detail = symbol_detail(stmt);
    Span whole = {stmt->span.source, stmt->span.start, MAX(stmt->span.end, stmt->name->span.end)};
    json_array_append_new(symbols,
                          json_pack("{ss ss++ si so so so}", "name", name, "detail",
                                    stmt_keyword(stmt->kind), detail ? ": " : "",
                                    detail ? detail : "", "kind", symbol_kinds[stmt->kind], "range",
                                    lsp_range(request->file, whole), "selectionRange",
                                    lsp_range(request->file, stmt->name->span), "children",
                                    outline(request, stmt->first)));
  }
  return symbols;
}

// Editors match loosely and rank for themselves: the query's characters need only stand in order.
static bool matches(const char *name, const char *query) {
  for (; *query && name; query = g_utf8_next_char(query))
    if ((name = g_utf8_strchr(name, -1, g_utf8_get_char(query))))
      name = g_utf8_next_char(name);
  return name;
}

typedef struct {
  Request *request;
  const Analysis *analysis;
  const char *query; // without letter case; NULL for all symbols of a file
  json_t *symbols;
} Listing;

static void add_symbol(Listing *l, const Stmt *stmt, const char *name, Span span) {
  Arena *arena = &l->request->arena;
  const Stmt *owner = stmt->owner;
  while (owner && owner->kind == STMT_FOR)
    owner = owner->owner;
  const char *container = owner ? symbol_name(owner, arena) : NULL;
  const char *full = container ? arena_printf(arena, "%s.%s", container, name) : name;
  if (!l->query || matches(text_fold(arena, full), l->query))
    json_array_append_new(
        l->symbols, json_pack("{ss si so ss*}", "name", name, "kind", symbol_kinds[stmt->kind],
                              "location", lsp_location(analysis_file_at(l->analysis, span), span),
                              "containerName", container));
}

static bool is_full(const Listing *l) {
  return l->query && json_array_size(l->symbols) >= MAX_FOUND_SYMBOLS;
}

static void list(Listing *l, const Stmt *first) {
  for (const Stmt *stmt = first; stmt && !is_full(l); stmt = stmt->next) {
    const char *name = symbol_name(stmt, &l->request->arena);
    if (!name || (l->query && stmt->kind == STMT_LEVEL))
      continue;
    if (!l->query || (stmt->kind != STMT_FOR && !strchr(name, '.')))
      add_symbol(l, stmt, name, stmt->span);
    list(l, stmt->first);
  }
}

// The nodes and tasks that have their names from a cell or from a list, at that place.
static void list_generated(Listing *l, const Stmt *stmt) {
  if (bound_of(stmt->name) && !is_full(l))
    add_symbol(l, stmt, stmt->name->text, expr_origin(stmt->name));
  for (const Stmt *member = stmt->kind == STMT_TASK ? stmt->first : NULL; member;
       member = member->next)
    list_generated(l, member);
}

json_t *answer_document_symbols(Request *request) {
  const Stmt *first = request->file->tree->first;
  if (json_is_true(JSON_AT(request->capabilities, "textDocument", "documentSymbol",
                           "hierarchicalDocumentSymbolSupport")))
    return outline(request, first);
  json_t *symbols = json_array();
  list(&(Listing){request, request->analysis, .symbols = symbols}, first);
  return symbols;
}

json_t *answer_workspace_symbols(Request *request) {
  const char *query = json_string_value(JSON_AT(request->params, "query"));
  if (!query)
    return request_fail(request, RPC_INVALID_PARAMS, "query is not a string");
  query = text_fold(&request->arena, query);
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GList) analyses = g_hash_table_get_values(request->workspace->analyses);
  json_t *symbols = json_array();
  for (const GList *link = analyses; link; link = link->next) {
    const Analysis *analysis = link->data;
    Listing listing = {request, analysis, query, symbols};
    for (File *file = analysis->files; file < analysis->files + analysis->compilation->trees->len;
         file++)
      if (g_hash_table_add(seen, (char *)file->key))
        list(&listing, file->tree->first);
    const GPtrArray *instances = analysis->compilation->instances;
    for (guint i = 0; analysis->compilation->is_generated && i < instances->len; i++)
      list_generated(&listing, instances->pdata[i]);
  }
  return symbols;
}
