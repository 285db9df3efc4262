#include "compiler/expand/reporter.h"

#include "base/text.h"

// Where all cells of a column fail alike, and are at least so many, the source reads the wrong one.
enum { FEWEST_IN_WRONG_COLUMN = 3 };

typedef struct Said {
  Diagnostic *diagnostic;
  Mistake first; // without its scope, which need not outlast the report
  bool in_row, in_loop;
  int count;           // of the rows or tasks that it concerns
  struct Said *leader; // the first about a cell of this column that is read at this place
  int cells;           // for a leader: how many have failed
} Said;

struct Reporter {
  Diagnostics *diagnostics;
  Arena *arena;
  GHashTable *keys; // each to a Said
  GPtrArray *said;
};

Reporter *reporter_new(Arena *arena, Diagnostics *diagnostics) {
  Reporter reporter = {diagnostics, arena, arena_by_name(arena), arena_list(arena)};
  return arena_copy(arena, &reporter, sizeof reporter);
}

static const BoundExpr *cell_of(const Mistake *mistake) {
  const BoundExpr *bound = bound_of(mistake->culprit);
  return bound && bound->sheet ? bound : NULL;
}

// Returns what has the key already, or else gives it to `said`.
static Said *G_GNUC_PRINTF(3, 4) claim(Reporter *r, Said *said, const char *format, ...) {
  g_autofree char *key = FORMATTED(format);
  Said *known = g_hash_table_lookup(r->keys, key);
  if (!known)
    g_hash_table_insert(r->keys, arena_strdup(r->arena, key), said);
  return known ? known : said;
}

// Cells of one column with the same fault, such as a misspelt skill, are one mistake.
static Said *claim_mistake(Reporter *r, Said *said, Code code) {
  const Expr *culprit = said->first.culprit;
  const BoundExpr *cell = cell_of(&said->first);
  if (cell)
    return claim(r, said, "cell %p %d %u %s", (void *)cell->sheet, cell->column, code,
                 culprit->kind == EXPR_NAME ? culprit->text : expr_cell(culprit));
  Span span = culprit ? expr_origin(culprit) : said->first.span;
  return claim(r, said, "%d %u %u", span.source->rank, span.start, code);
}

static const Binding *innermost(const Binding *scope, BindingKind kind) {
  while (scope && scope->kind != kind)
    scope = scope->kind == BINDING_TASK ? scope->scope : scope->outer;
  return scope;
}

static void add_note(Diagnostic *d, const Mistake *mistake) {
  const Binding *row = innermost(mistake->scope, BINDING_ROW);
  const Binding *task = innermost(mistake->scope, BINDING_TASK);
  if (mistake->culprit) {
    d->note = cell_of(mistake) ? "the cell is read here" : "it is used here";
    d->note_span = mistake->span;
  } else if (row) {
    d->note = "in this row";
    d->note_span = source_sheet_span(row->sheet, row->row, 0, NULL);
  } else if (task) {
    d->note = "in this task";
    d->note_span = task->value->span;
  }
}

// An address that stands for the innermost row, entry or task. A row has one, however many tasks
// read it.
static const void *turn_of(const Binding *scope) {
  const Binding *row = innermost(scope, BINDING_ROW), *entry = innermost(scope, BINDING_ENTRY);
  if (row)
    return &row->sheet->starts[row->row + 1];
  const Binding *turn = entry ? entry : innermost(scope, BINDING_TASK);
  return turn ? turn->value : NULL;
}

// Counts the row or task, unless it has been counted.
static void count(Reporter *r, Said *said, const Mistake *mistake, Code code) {
  const BoundExpr *cell = cell_of(mistake);
  const void *instance = cell ? &cell->sheet->starts[cell->row + 1] : turn_of(mistake->scope);
  Said *mark = ARENA_NEW(r->arena, Said, 1);
  if (!instance || claim(r, mark, "in %p %p", (void *)said, instance) != mark)
    return;
  said->count++;
  if (cell && !said->leader)
    said->leader = claim(r, said, "column %p %d %u", (void *)cell->sheet, cell->column, code);
  if (cell)
    said->leader->cells++;
}

Diagnostic *reporter_add(Reporter *r, Mistake mistake, Code code, const char *message) {
  Said *own = arena_copy(r->arena, &(Said){.first = mistake}, sizeof(Said));
  Said *said = claim_mistake(r, own, code);
  if (!mistake.culprit || cell_of(&mistake))
    count(r, said, &mistake, code);
  if (said != own)
    return NULL;
  Span span = mistake.culprit ? expr_origin(mistake.culprit) : mistake.span;
  said->diagnostic = diag_add(r->diagnostics, explanations[code].severity, span, code, message);
  add_note(said->diagnostic, &mistake);
  said->in_row = innermost(mistake.scope, BINDING_ROW);
  said->in_loop = said->in_row || innermost(mistake.scope, BINDING_ENTRY);
  said->first.scope = NULL;
  g_ptr_array_add(r->said, said);
  return said->diagnostic;
}

static bool is_wrong_column(const Said *leader) {
  const BoundExpr *cell = cell_of(&leader->first);
  int filled = 0;
  for (int row = 0; row < cell->sheet->n_rows; row++)
    filled += !cell_is_empty(source_sheet_cell(cell->sheet, row, cell->column));
  return leader->cells == filled && filled >= FEWEST_IN_WRONG_COLUMN && leader->count < filled &&
         !cell_is_empty(expr_cell(&cell->expr));
}

static void move_to_source(Said *leader) {
  Diagnostic *d = leader->diagnostic;
  d->note = "this is the column's first cell";
  d->note_span = d->span;
  d->span = leader->first.span;
  d->fix = NULL;
  leader->count = leader->cells;
}

// A fix that was worked out for one instance must not undo what the source says for all.
static bool may_fix(const Said *said) {
  const Diagnostic *d = said->diagnostic;
  const Expr *culprit = said->first.culprit;
  if (!culprit)
    return !said->in_row || !strpbrk(d->fix, "([");
  return d->fix_span.source == d->span.source && d->fix_span.start == d->span.start;
}

static void add_count(Reporter *r, const Said *said) {
  said->diagnostic->message =
      arena_printf(&r->diagnostics->arena, "%s (in %d %s)", said->diagnostic->message, said->count,
                   said->in_loop || cell_of(&said->first) ? "rows" : "tasks");
}

void reporter_finish(Reporter *r) {
  g_autoptr(GHashTable) wrong_columns = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) dropped = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < r->said->len; i++) {
    Said *said = r->said->pdata[i];
    if (said->leader == said && is_wrong_column(said)) {
      g_hash_table_add(wrong_columns, said);
      move_to_source(said);
    } else if (g_hash_table_contains(wrong_columns, said->leader)) {
      g_hash_table_add(dropped, said->diagnostic);
    }
    if (said->diagnostic->fix && !may_fix(said))
      said->diagnostic->fix = NULL;
    if (said->count > 1)
      add_count(r, said);
  }
  diag_drop(r->diagnostics, dropped);
}
