#include "cli/show/provenance.h"

#include "base/number.h"
#include "base/text.h"
#include "compiler/calibration/sheet_rows.h"
#include "compiler/expand/instances.h"

static const char *printable(Provenance *p, const char *text) {
  return ARENA_TEXT(p->arena, text_append_printable, text);
}

// "line 3" in the main file, else "line 3 of bank.csv".
static const char *line_of(Provenance *p, Span span) {
  if (span.source == compilation_source(p->compilation, 0))
    return arena_printf(p->arena, "line %u", span_line(span));
  return arena_printf(p->arena, "line %u of %s", span_line(span), printable(p, span.source->path));
}

static const char *line_of_row(Provenance *p, const SourceSheet *sheet, int row) {
  return line_of(p, source_sheet_span(sheet, row, 0, NULL));
}

// A clause is said once, however many entries lead to it.
static void G_GNUC_PRINTF(2, 3) add_clause(Provenance *p, const char *format, ...) {
  const char *clause = ARENA_FORMATTED(p->arena, format);
  const char *said = arena_printf(p->arena, "%s;", p->text->str);
  if (!strstr(said, arena_printf(p->arena, "; %s;", clause)))
    g_string_append_printf(p->text, "%s%s", p->text->len ? "; " : "", clause);
}

// The source

static const Stmt *template_of(const Stmt *stmt) {
  const Instance *task = instance_of(stmt_task(stmt));
  return task ? task->template : NULL;
}

static const char *place_of(Provenance *p, const Stmt *stmt) {
  const Stmt *owner = stmt_rubric(stmt) ?: template_of(stmt);
  if (!owner)
    return line_of(p, stmt->span);
  return arena_printf(p->arena, "%s (%s %s)", line_of(p, stmt->span), stmt_keyword(owner->kind),
                      owner->name->text);
}

// Of `[Ann: x, Bob: y][Rater]`, the entry that the variant takes; NULL for any other expression.
static const Expr *picked_entry(Provenance *p, const Expr *expr) {
  if (expr->kind != EXPR_INDEX || unwrap(expr->first)->kind != EXPR_LIST ||
      expr->first->next->kind != EXPR_NAME)
    return NULL;
  const Node *node = p->node;
  int states[MAX_PARENTS];
  variant_states(node, p->variant, states);
  for (int g = 0; g < node->n_groups; g++) {
    const Node *group = node_group(node, g);
    const char *name = expr->first->next->text;
    if (!text_equal(name, group->name) &&
        !(group->task == node->task && text_equal(name, group->short_name)))
      continue;
    FOR_CHILDREN (entry, unwrap(expr->first))
      if (entry->label && !g_strcmp0(expr_state(p->arena, entry->label), group->states[states[g]]))
        return entry;
  }
  return NULL;
}

static void add_bindings(Provenance *p, const Expr *expr) {
  const BoundExpr *bound = bound_of(expr);
  if (bound && bound->sheet) {
    add_clause(p, "column '%s' on %s", printable(p, bound->sheet->cells[bound->column]),
               line_of(p, expr_origin(expr)));
  } else if (bound && bound->placeholder) {
    const Stmt *template = template_of(p->compilation->origins[p->node->index].declaration);
    bool is_default = template && span_contains(template->span, bound->given->span);
    add_clause(p, "%s %s on %s", is_default ? "default of" : "argument", bound->placeholder,
               line_of(p, bound->given->span));
  }
  const Expr *picked = picked_entry(p, expr);
  if (picked) {
    add_bindings(p, picked);
    return;
  }
  FOR_CHILDREN (child, expr)
    add_bindings(p, child);
}

void provenance_add_written(Provenance *p, const Stmt *stmt, const Expr *value) {
  add_clause(p, "%s", stmt ? place_of(p, stmt) : "default");
  if (value)
    add_bindings(p, value);
}

void provenance_add_shift(Provenance *p) {
  const Stmt *shift = p->compilation->origins[p->node->index].fields[SETTING_SHIFT];
  if (shift)
    g_string_append_printf(p->text, " + shift on %s", place_of(p, shift));
}

void provenance_add_instance(Provenance *p) {
  const Stmt *declaration = p->compilation->origins[p->node->index].declaration;
  provenance_add_written(p, declaration, declaration->value);
  if (template_of(declaration))
    add_clause(p, "task %s on %s", p->node->task->name, line_of(p, declaration->owner->span));
  // A template's body does not see the loops around its task.
  for (const Stmt *stmt = declaration; instance_of(stmt); stmt = stmt->owner)
    for (const Binding *binding = instance_of(stmt)->scope; binding; binding = binding->outer)
      if (binding->kind == BINDING_ROW)
        add_clause(p, "for %s", line_of_row(p, binding->sheet, binding->row));
      else if (binding->kind == BINDING_ENTRY)
        add_clause(p, "%s is %s", binding->name->text, binding->entry);
}

// The calibration

static const char *calibration_line(Provenance *p, const CalibrationRow *row) {
  gpointer found = g_hash_table_lookup(p->rows, calibration_key(p->arena, row));
  return line_of_row(p, p->compilation->calibration, GPOINTER_TO_INT(found) - 1);
}

static void add_calibration(Provenance *p, const Parameter *parameter) {
  CalibrationRow row = {0};
  calibration_name_row(p->arena, &row, p->compilation, parameter);
  // The numbers are those of the sheet, so they need their spelling where the view has another.
  const char *name = parameter->spelling ? parameter_name(parameter) : "";
  const char *se = isnan(parameter->se) ? ""
                                        : arena_printf(p->arena, ", se %s",
                                                       number_text(parameter->se, p->digits).text);
  add_clause(p, "calibrated on %s (%s%swritten %s%s)", calibration_line(p, &row), name,
             *name ? " " : "", number_text(parameter->source, p->digits).text, se);
}

void provenance_add_parameters(Provenance *p, NumberRun run) {
  g_autoptr(GPtrArray) found = g_ptr_array_new();
  run_find_parameters(p->node, p->variant, run, found);
  for (guint i = 0; i < found->len; i++) {
    const Parameter *parameter = found->pdata[i];
    if (parameter->shared)
      add_clause(p, "shared %s", parameter->shared);
    if (parameter->calibrated)
      add_calibration(p, parameter);
  }
}

void provenance_add_table_calibration(Provenance *p) {
  const Node *node = p->node;
  size_t first = 0;
  while (!node->table.calibrated[first])
    first++;
  CalibrationRow row = {0};
  calibration_name_row(p->arena, &row, p->compilation, node_parameter(node, PARAMETER_TABLE));
  calibration_name_cell(p->arena, &row, node, first, 0);
  add_clause(p, "the first on %s", calibration_line(p, &row));
}

Provenance provenance_new(Arena *arena, const Compilation *compilation, const Node *node,
                          int digits) {
  Provenance p = {compilation, node, .digits = digits, .text = arena_string(arena), .arena = arena};
  if (compilation->calibration)
    p.rows = calibration_index(arena, compilation->calibration);
  return p;
}
