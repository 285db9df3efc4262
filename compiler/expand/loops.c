// What a loop runs over: the rows of a sheet, or the names in a list.
#include "compiler/expand/expander.h"

static void find_cells(const Expr *first, const char *variable, GPtrArray *columns) {
  for (const Expr *expr = first; expr; expr = expr->next) {
    if (expr->kind == EXPR_NAME && g_str_has_prefix(expr->text, variable) &&
        expr->text[strlen(variable)] == '.')
      g_ptr_array_add(columns, (char *)expr->text + strlen(variable) + 1);
    find_cells(expr->label, variable, columns);
    find_cells(expr->count ? expr->first : NULL, variable, columns);
  }
}

static void find_columns(const Stmt *owner, const char *variable, GPtrArray *columns) {
  FOR_STATEMENTS (stmt, owner) {
    const Expr *const parts[] = {stmt->name, stmt->parents, stmt->title, stmt->value};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
      find_cells(parts[i], variable, columns);
    find_columns(stmt, variable, columns);
  }
}

static SourceSheet *open_sheet(Expander *e, const Stmt *loop, const Expr *path) {
  SourceSheet *sheet;
  if (g_hash_table_lookup_extended(e->sheets, path, NULL, (void **)&sheet))
    return sheet;
  g_autoptr(GPtrArray) columns = g_ptr_array_new();
  find_columns(loop, loop->name->text, columns);
  sheet = load_sheet(e->loader, loop, path, columns, NULL);
  g_hash_table_insert(e->sheets, (Expr *)path, sheet);
  Diagnostic *d =
      sheet && sheet->n_rows == 0
          ? diag_add_at(&e->compilation->diagnostics, SEVERITY_WARNING, NULL, 0, CODE_LOOP,
                        "'%s' has no rows below its header, so the loop declares nothing",
                        sheet->source->path)
          : NULL;
  if (d)
    d->span = path->span;
  return sheet;
}

// Follows lets to what they name. The checker reports those that run in a circle or are broken.
static const Expr *follow_lets(Expander *e, Meaning *m) {
  const char *cell = meaning_cell(m);
  const Expr *expr = unwrap(m->expr);
  for (int depth = 0; expr->kind == EXPR_NAME; depth++) {
    const char *name = cell && depth == 0 ? spell_declared(e, STMT_LET, cell) : expr->text;
    const Stmt *let = g_hash_table_lookup(e->declared[STMT_LET], name);
    if (!let && depth == 0 && !e->compilation->incomplete)
      ADVISE(e, complain_of(e, m, CODE_UNKNOWN_NAME, "there is no let '%s' to loop over", name),
             "a loop runs over a list of names, or over a sheet whose path is in double quotes");
    if (!let || let->broken || depth > MAX_NESTING)
      return NULL;
    note_meant(e, cell && depth == 0 ? expr_origin(bound_new(e, m, EXPR_NAME, name)) : expr->span,
               let->name);
    expr = unwrap(let->value);
  }
  m->scope = expr == unwrap(m->expr) ? m->scope : NULL;
  return expr;
}

static bool check_names(Expander *e, const Expr *list, const Binding *scope) {
  FOR_CHILDREN (entry, list) {
    Meaning m = meaning_of(e, entry, scope);
    if (m.expr && (m.expr->kind != EXPR_NAME || entry->label || (m.row && !meaning_cell(&m))))
      ADVISE(e, complain_of(e, &m, CODE_LOOP, "a loop's list holds names alone"),
             m.expr->kind == EXPR_STRING && syntax_is_name(m.expr->text)
                 ? "leave out the quotes"
                 : "for numbers and texts, loop over a sheet with a column for each");
    else if (m.expr)
      continue;
    return false;
  }
  return true;
}

LoopRun loop_begin(Expander *e, const Stmt *loop, const Binding *scope) {
  LoopRun run = {.binding = {.row = -1, .name = loop->name, .outer = scope}};
  Meaning m = loop->brace ? meaning_of(e, loop->value, scope) : (Meaning){0};
  const Expr *over = m.expr && m.expr->kind != EXPR_ERROR ? follow_lets(e, &m) : NULL;
  bool known = false;
  if (over && over->kind == EXPR_STRING) {
    run.binding.kind = BINDING_ROW;
    run.binding.sheet = open_sheet(e, loop, over);
    known = run.binding.sheet;
    run.turns = known ? run.binding.sheet->n_rows : 0;
  } else if (over && over->kind == EXPR_LIST) {
    run.binding.kind = BINDING_ENTRY;
    run.binding.scope = m.scope;
    known = check_names(e, over, m.scope);
    run.turns = known ? over->count : 0;
    run.next = run.turns ? over->first : NULL;
  } else if (over) {
    ADVISE(e, complain_of(e, &m, CODE_LOOP, "a loop runs over a list of names or over a sheet"),
           "write for Name in [A, B] { ... }, or for row in \"bank.csv\" { ... }");
  }
  e->compilation->lost_nodes |= !known;
  if (known)
    g_hash_table_insert(e->variables, (char *)loop->name->text, (Stmt *)loop);
  return run;
}

bool loop_next(Expander *e, LoopRun *run) {
  Binding *binding = &run->binding;
  if (binding->kind == BINDING_ROW)
    return ++binding->row < run->turns;
  while (run->next && is_empty_cell(e, run->next, binding->scope))
    run->next = run->next->next;
  if (!run->next)
    return false;
  Meaning m = meaning_of(e, run->next, binding->scope);
  binding->entry = meaning_cell(&m) ? meaning_cell(&m) : m.expr->text;
  binding->value = run->next;
  run->next = run->next->next;
  return true;
}
