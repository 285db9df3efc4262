// What a name means in a scope, and how the expansion reports.
#include "compiler/expand/expander.h"

#include "runtime/tables/links.h"

static Diagnostic *add(Expander *e, Mistake mistake, Code code, const char *message) {
  e->failed = e->has_doubt = true;
  return is_tentative(e) ? NULL : reporter_add(e->reporter, mistake, code, message);
}

Diagnostic *complain(Expander *e, Span span, const Binding *scope, Code code, const char *format,
                     ...) {
  g_autofree char *message = FORMATTED(format);
  return add(e, (Mistake){span, .scope = scope}, code, message);
}

Diagnostic *complain_of(Expander *e, const Meaning *m, Code code, const char *format, ...) {
  Mistake mistake = {m->written->span, .scope = m->scope};
  if (m->expr != m->written || meaning_cell(m))
    mistake.culprit = bound_new(e, m, EXPR_ERROR, NULL);
  g_autofree char *message = FORMATTED(format);
  return add(e, mistake, code, message);
}

void advise_among(Expander *e, Diagnostic *d, const char *name, const char *const *names, int count,
                  const char *lead) {
  const char *meant = d ? suggest_among(name, names, count) : NULL;
  if (meant) {
    ADVISE(e, d, "did you mean '%s'?", meant);
    if ((size_t)span_length(d->span) == strlen(name))
      diag_fix(&e->compilation->diagnostics, d, d->span, meant);
  } else if (d && count > 0) {
    ADVISE(e, d, "%s %s", lead, text_list(&e->scratch, names, count, "and"));
  }
}

void note_meant(Expander *e, Span at, const Expr *declared) {
  if (e->compilation->uses)
    g_array_append_val(e->compilation->uses, ((Use){at, declared}));
}

Expr *bound_new(Expander *e, const Meaning *m, ExprKind kind, const char *text) {
  BoundExpr *bound = arena_take_bytes(e->arena, sizeof *bound);
  *bound = (BoundExpr){{.kind = kind, .is_bound = true, .span = m->written->span, .text = text},
                       .placeholder = m->placeholder};
  if (meaning_cell(m)) {
    bound->sheet = m->row->sheet;
    bound->row = m->row->row;
    bound->column = m->column;
  } else {
    bound->given = m->expr;
  }
  return &bound->expr;
}

static void report_no_column(Expander *e, const Expr *cell, const SourceSheet *sheet,
                             const char *name) {
  Diagnostic *d = complain(e, cell->span, NULL, CODE_UNKNOWN_NAME, "'%s' has no column '%s'",
                           sheet->source->path, name);
  const char *meant = d ? suggest_among(name, sheet->cells, sheet->n_columns) : NULL;
  if (!meant && !*sheet->cells[0]) {
    ADVISE(e, d, "its first column has no name; give it one, or write %.*s\"\"",
           (int)(name - cell->text), cell->text);
    return;
  }
  if (!meant) {
    advise_among(e, d, name, sheet->cells, sheet->n_columns, "its columns are");
    return;
  }
  g_autoptr(GString) fix = g_string_new_len(cell->text, name - cell->text);
  if (syntax_is_name(meant))
    g_string_append(fix, meant);
  else
    syntax_append_string(fix, meant);
  ADVISE(e, d, "did you mean %s?", fix->str);
  diag_fix(&e->compilation->diagnostics, d, d->span, fix->str);
}

static int find_column(Expander *e, const Expr *cell, SourceSheet *sheet, const char *name) {
  KnownColumn *known = &e->columns[(uintptr_t)cell / sizeof *cell % KNOWN_COLUMNS];
  if (known->cell == cell && known->sheet == sheet)
    return known->column;
  *known = (KnownColumn){cell, sheet, source_sheet_column(sheet, name)};
  if (known->column >= 0)
    atomic_store_explicit(&sheet->used[known->column], true, memory_order_relaxed);
  else if (known->column == SEVERAL_COLUMNS)
    ADVISE(e,
           complain(e, cell->span, NULL, CODE_LOOP, "'%s' has more than one column '%s'",
                    sheet->source->path, name),
           "give each its own name in the header");
  else
    report_no_column(e, cell, sheet, name);
  return known->column;
}

static Span span_before_dot(const Expr *name) {
  Span span = name->span;
  if (strchr(name->text, '.'))
    span.end = span.start + (uint32_t)strcspn(span_text(span), ". \t\r\n#");
  return span;
}

Meaning meaning_of(Expander *e, const Expr *expr, const Binding *scope) {
  Meaning m = {expr, expr, scope, .column = NO_COLUMN};
  const Expr *dotted = NULL;
  while (m.expr->kind == EXPR_NAME) {
    const char *name = m.expr->text;
    size_t length = 0;
    while (name[length] && name[length] != '.')
      length++;
    const Binding *binding = find_binding(m.scope, name, length);
    if (!binding || (name[length] && dotted))
      break;
    if (name[length]) {
      dotted = m.expr;
      m.tail = name + length + 1;
    }
    if (e->compilation->uses)
      note_meant(e, span_before_dot(m.expr), binding->name);
    if (binding->kind == BINDING_ROW) {
      m.row = binding;
      break;
    }
    if (binding->kind == BINDING_PLACEHOLDER && !m.placeholder)
      m.placeholder = binding->name->text;
    m.expr = binding->value;
    m.scope = binding->scope;
  }
  if (m.row && dotted) {
    m.column = find_column(e, dotted, m.row->sheet, g_steal_pointer(&m.tail));
    m.expr = m.column >= 0 ? m.expr : NULL;
  }
  e->failed |= !m.expr;
  return m;
}

bool is_empty_cell(Expander *e, const Expr *expr, const Binding *scope) {
  expr = unwrap(expr);
  if (expr->kind != EXPR_NAME)
    return false;
  Meaning m = meaning_of(e, expr, scope);
  return meaning_cell(&m) && cell_is_empty(meaning_cell(&m));
}

static const char *spell_builtin(const char *cell) {
  for (int i = 0; i < RULE_COUNT; i++)
    if (g_ascii_strcasecmp(builtin_rules[i].name, cell) == 0)
      return builtin_rules[i].name;
  for (int i = 0; i < LINK_COUNT; i++)
    if (g_ascii_strcasecmp(builtin_links[i].name, cell) == 0)
      return builtin_links[i].name;
  return cell;
}

const char *spell_declared(Expander *e, StmtKind kind, const char *cell) {
  if (g_hash_table_contains(e->declared[kind], cell))
    return cell;
  const char *name = g_hash_table_lookup(e->folded[kind], text_fold(&e->scratch, cell));
  if (name || kind != STMT_LET)
    return name ? name : cell;
  return spell_builtin(cell);
}
