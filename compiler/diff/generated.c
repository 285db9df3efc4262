// What has changed in the sources of a generated node: the statement in its template or loop, the
// arguments that it names, and the cells that it reads. Each is told as it is written, so that one
// edit is one line however many nodes it reaches.
#include "compiler/diff/comparison.h"

typedef struct {
  Comparison *c;
  const Instance *nodes[SIDES];
  Cause *found;
  bool unexplained; // something differs that has no place to be told
} Search;

typedef struct {
  const Binding *of[SIDES];
} Scopes;

static void note(Search *s, Finding *finding, Difference difference) {
  add_difference_once(s->c, finding, &difference);
  s->found = with_cause(s->c, s->found, finding);
}

static bool same_values(const Expr *a, const Expr *b) {
  return stmt_equal(&(Stmt){.value = (Expr *)a}, &(Stmt){.value = (Expr *)b}, false);
}

// Statements

// The template that a written statement stands in, or else its innermost loop, or NULL.
static const Stmt *generator_of(const Stmt *stmt) {
  const Stmt *found = NULL;
  for (stmt = stmt->owner; stmt; stmt = stmt->owner)
    if (stmt->kind == STMT_TEMPLATE || (stmt->kind == STMT_FOR && !found))
      found = stmt;
  return found;
}

// The finding for an edit to a written statement; NULL unless one generator holds it on both sides.
static Finding *generator_finding(Comparison *c, const Stmt *old, const Stmt *now) {
  const Stmt *a = generator_of(old), *b = generator_of(now);
  if (!a || !b || a->kind != b->kind)
    return NULL;
  if (b->kind == STMT_TEMPLATE)
    return text_equal(a->name->text, b->name->text) ? shared_finding(c, "template", b->name->text)
                                                    : NULL;
  return shared_finding(
      c, "loop", arena_printf(c->arena, "%s in %s", b->name->text, source_datum(c, b->value).text));
}

static const Stmt *counterpart(const Stmt *block, const Stmt *member) {
  FOR_STATEMENTS (other, block)
    if (other->kind == member->kind && expr_equal(other->name, member->name, false))
      return other;
  return NULL;
}

static void note_part(Search *s, Finding *finding, Difference d, const Expr *old, const Expr *now) {
  if (same_values(old, now))
    return;
  d.values[OLD] = source_datum(s->c, old);
  d.values[NEW] = source_datum(s->c, now);
  note(s, finding, d);
}

static void note_edits(Search *s, Finding *finding, Difference where, const Stmt *old,
                       const Stmt *now);

static void note_member(Search *s, Finding *finding, Difference where, const Stmt *old,
                        const Stmt *now) {
  static const Stmt absent;
  const Stmt *member = now ? now : old;
  if (!member || (old && now && stmt_equal(old, now, false)))
    return;
  if (member->kind == STMT_LEVEL) {
    where.step = member->name->kind == EXPR_NUMBER ? expr_state(s->c->arena, member->name)
                                                   : member->name->text;
    s->unexplained |= !old || !now; // the states or their order may have changed
    note_edits(s, finding, where, old ? old : &absent, now ? now : &absent);
    return;
  }
  where.field = member->name->text;
  if (member->kind == STMT_TABLE)
    note(s, finding, where);
  else
    note_part(s, finding, where, old ? old->value : NULL, now ? now->value : NULL);
}

// Of a node or a level.
static void note_edits(Search *s, Finding *finding, Difference where, const Stmt *old,
                       const Stmt *now) {
  const char *const parts[] = {"rubric", "parents", "title"};
  const Expr *const a[] = {old->value, old->parents, old->title};
  const Expr *const b[] = {now->value, now->parents, now->title};
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
    where.field = parts[i];
    note_part(s, finding, where, a[i], b[i]);
  }
  FOR_STATEMENTS (member, now)
    note_member(s, finding, where, counterpart(old, member), member);
  FOR_STATEMENTS (member, old)
    if (!counterpart(now, member))
      note_member(s, finding, where, member, NULL);
}

static void search_statement(Search *s) {
  const Stmt *old = s->nodes[OLD]->written, *now = s->nodes[NEW]->written;
  if (stmt_equal(old, now, false))
    return;
  Finding *finding = generator_finding(s->c, old, now);
  s->unexplained |= !finding;
  if (!finding)
    return;
  Difference kind = {"kind", .node = now->name->text,
                     .values = {text_datum(DATUM_NAME, stmt_keyword(old->kind)),
                                text_datum(DATUM_NAME, stmt_keyword(now->kind))}};
  if (differs(&kind))
    note(s, finding, kind);
  note_edits(s, finding, (Difference){.node = now->name->text}, old, now);
}

// Cells

static const BoundExpr *name_cell(const Stmt *stmt) {
  const BoundExpr *bound = stmt ? bound_of(stmt->name) : NULL;
  return bound && bound->sheet ? bound : NULL;
}

Span declaring_row(const Stmt *declaration) {
  const BoundExpr *cell = name_cell(declaration);
  cell = cell ? cell : name_cell(declaration->owner);
  return cell ? source_sheet_span(cell->sheet, cell->row, 0, NULL) : (Span){0};
}

static bool is_named_by(const Stmt *stmt, const Binding *row) {
  return name_cell(stmt) && name_cell(stmt)->sheet == row->sheet &&
         name_cell(stmt)->row == row->row;
}

// A row goes by what it declares.
static const char *row_name(const Search *s, const Binding *row) {
  const Stmt *node = &s->nodes[NEW]->stmt, *task = node->owner;
  if (is_named_by(task, row) && is_named_by(node, row))
    return arena_printf(s->c->arena, "%s.%s", task->name->text, node->name->text);
  if (is_named_by(task, row) || is_named_by(node, row))
    return (is_named_by(node, row) ? node : task)->name->text;
  return source_sheet_cell(row->sheet, row->row, 0);
}

static Finding *row_finding(const Search *s, const Binding *row) {
  Comparison *c = s->c;
  char *key = arena_printf(c->arena, "%d %d", row->sheet->source->rank, row->row);
  Finding *finding = shared_finding(c, "row", key);
  if (!finding->row.source) {
    finding->name = row_name(s, row);
    finding->row = source_sheet_span(row->sheet, row->row, 0, NULL);
  }
  return finding;
}

static Datum cell_datum(const Binding *row, int column) {
  const char *cell = column < 0 ? "" : source_sheet_cell(row->sheet, row->row, column);
  double number;
  if (sheet_style_number(row->sheet->style, cell, &number) == SHEET_NUMBER)
    return number_datum(number);
  return text_datum(DATUM_TEXT, cell_is_empty(cell) ? NULL : cell);
}

static void search_cell(Search *s, Scopes rows, const char *name) {
  Difference d = {.field = "cell"};
  for (Side side = OLD; side < SIDES; side++) {
    int column = source_sheet_column(rows.of[side]->sheet, name);
    d.values[side] = cell_datum(rows.of[side], column);
    d.name = column < 0 ? d.name : rows.of[side]->sheet->cells[column];
  }
  if (differs(&d))
    note(s, row_finding(s, rows.of[NEW]), d);
}

// Of marked(row), the columns that give a parent on either side.
static void search_marks(Search *s, Scopes rows) {
  for (Side side = OLD; side < SIDES; side++) {
    const Expr *parents = s->nodes[side]->stmt.parents;
    for (const Expr *p = parents && parents->count ? parents->first : NULL; p; p = p->next)
      if (bound_of(p) && bound_of(p)->sheet == rows.of[side]->sheet)
        search_cell(s, rows, bound_of(p)->sheet->cells[bound_of(p)->column]);
  }
}

// Placeholders and variables

static void search_values(Search *s, const Expr *first, Scopes scopes);
static void search_name(Search *s, const char *name, const char *tail, Scopes scopes);

static const Binding *task_binding(const Binding *binding) {
  while (binding->kind != BINDING_TASK)
    binding = binding->outer;
  return binding;
}

static bool is_default(const Binding *placeholder) {
  return placeholder->scope == task_binding(placeholder);
}

// An argument or default, without its label and those that follow it.
static Expr value_alone(const Binding *placeholder) {
  Expr alone = *placeholder->value;
  alone.next = alone.label = NULL;
  return alone;
}

// The placeholder is bound to other words than it was.
static void note_argument(Search *s, Scopes bound) {
  Comparison *c = s->c;
  const Instance *old = instance_of(s->nodes[OLD]->stmt.owner);
  const Instance *now = instance_of(s->nodes[NEW]->stmt.owner);
  const Expr values[SIDES] = {value_alone(bound.of[OLD]), value_alone(bound.of[NEW])};
  Difference d = {"argument", .name = bound.of[NEW]->name->text,
                  .values = {source_datum(c, &values[OLD]), source_datum(c, &values[NEW])}};
  if (is_default(bound.of[OLD]) && is_default(bound.of[NEW])) {
    d.field = "default";
    note(s, shared_finding(c, "template", now->template->name->text), d);
  } else if (is_default(bound.of[OLD]) != is_default(bound.of[NEW]) &&
             same_values(old->written->parents, now->written->parents)) {
    const Expr *given = &values[is_default(bound.of[NEW]) ? OLD : NEW];
    search_values(s, given, (Scopes){{old->scope, now->scope}}); // its cell is empty on one side
    s->unexplained |= !s->found;
  } else {
    Finding *loop = generator_finding(c, old->written, now->written);
    note(s, loop ? loop : shared_finding(c, "task", now->stmt.name->text), d);
  }
}

static void search_placeholder(Search *s, Scopes bound, const char *tail) {
  Expr value = value_alone(bound.of[NEW]);
  Scopes scopes = {{bound.of[OLD]->scope, bound.of[NEW]->scope}};
  if (!expr_equal(bound.of[OLD]->value, &value, false))
    note_argument(s, bound);
  else if (value.kind == EXPR_NAME)
    search_name(s, value.text, tail, scopes);
  else
    search_values(s, &value, scopes);
}

// `tail` is what followed the dot of a placeholder that is bound to `name`, or NULL.
static void search_name(Search *s, const char *name, const char *tail, Scopes scopes) {
  size_t length = strcspn(name, ".");
  tail = name[length] ? name + length + 1 : tail;
  Scopes bound = {
      {find_binding(scopes.of[OLD], name, length), find_binding(scopes.of[NEW], name, length)}};
  const Binding *old = bound.of[OLD], *now = bound.of[NEW];
  if (!old || !now)
    return;
  if (old->kind != now->kind)
    s->unexplained = true;
  else if (now->kind == BINDING_ENTRY)
    s->unexplained |= !text_equal(old->entry, now->entry);
  else if (now->kind == BINDING_PLACEHOLDER)
    search_placeholder(s, bound, tail);
  else if (tail)
    search_cell(s, bound, tail);
  else
    search_marks(s, bound);
}

static void search_values(Search *s, const Expr *first, Scopes scopes) {
  for (const Expr *expr = first; expr; expr = expr->next) {
    if (expr->kind == EXPR_NAME)
      search_name(s, expr->text, NULL, scopes);
    search_values(s, expr->label, scopes);
    search_values(s, expr->count ? expr->first : NULL, scopes);
  }
}

static void search_inputs(Search *s, const Stmt *stmt, Scopes scopes) {
  const Expr *const parts[] = {stmt->kind == STMT_FIELD ? NULL : stmt->name, stmt->value,
                               stmt->parents, stmt->title};
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
    search_values(s, parts[i], scopes);
  FOR_STATEMENTS (member, stmt)
    search_inputs(s, member, scopes);
}

// A cell may name a placeholder, which only the instance shows.
static void search_bound(Search *s, const Expr *first, Scopes scopes) {
  for (const Expr *expr = first; expr; expr = expr->next) {
    if (bound_of(expr) && bound_of(expr)->placeholder)
      search_name(s, bound_of(expr)->placeholder, NULL, scopes);
    search_bound(s, expr->count ? expr->first : NULL, scopes);
  }
}

static void search_instance(Search *s, const Stmt *stmt, Scopes scopes) {
  search_bound(s, stmt->parents, scopes);
  search_bound(s, stmt->value, scopes);
  FOR_STATEMENTS (member, stmt)
    search_instance(s, member, scopes);
}

Cause *changed_sources(Comparison *c, const Pair *pair) {
  const Instance *old = instance_of(pair->origins[OLD]->declaration);
  const Instance *now = instance_of(pair->origins[NEW]->declaration);
  if (!old || !now || !old->scope || !now->scope)
    return NULL;
  Search s = {c, .nodes = {old, now}};
  Scopes scopes = {{old->scope, now->scope}};
  search_statement(&s);
  if (s.unexplained && !s.found)
    return NULL;
  search_inputs(&s, now->written, scopes);
  search_instance(&s, &now->stmt, scopes);
  for (const Cause *cause = s.found; s.unexplained && cause; cause = cause->next)
    add_reached((Finding *)cause->item, pair);
  return s.unexplained ? NULL : s.found;
}
