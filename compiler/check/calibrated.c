// Puts a calibration sheet's values in place of the written ones.
#include "compiler/check/checker.h"

#include "base/number.h"
#include "compiler/calibration/sheet_rows.h"
#include "runtime/tables/validity.h"

#include <math.h>

// The sheet has fewer digits than a double, and a spreadsheet may save it with fewer still.
static const double SAME_WRITTEN = 1e-7;

typedef struct {
  Checker *c;
  const SourceSheet *sheet;
  CalibrationSheet own;
  GHashTable *rows;   // by key: the row's number + 1, until a parameter takes it
  GHashTable *owners; // of rows that are not used: each is told once
  GHashTable *named;  // the nodes that have rows for a table, without letter case
  int withdrawals;
  int *first_row; // by node index, + 1
} Calibrator;

static const char *cell(const Calibrator *k, int row, CalibrationColumn column) {
  return calibration_cell(&k->own, row, column);
}

static Span cell_span(const Calibrator *k, int row, CalibrationColumn column) {
  return source_sheet_span(k->sheet, row, MAX(k->own.columns[column], 0), NULL);
}

static CalibrationColumn owner_column(const Calibrator *k, int row) {
  CalibrationRow cells = calibration_read_row(&k->own, row);
  return calibration_is_shared(&cells) ? COLUMN_SHARED : COLUMN_NODE;
}

// An error, unless a fit is about to make the sheet anew.
static void G_GNUC_PRINTF(4, 5)
    misfit(Calibrator *k, int row, CalibrationColumn column, const char *format, ...) {
  Checker *c = k->c;
  const char *owner = cell(k, row, owner_column(k, row));
  if (!c->recalibrating) // a template or task that was renamed is one mistake
    owner = arena_strndup(&c->scratch, owner, strcspn(owner, "."));
  if (!g_hash_table_add(k->owners, (char *)owner))
    return;
  const char *text = ARENA_FORMATTED(&c->scratch, format);
  Span span = cell_span(k, row, column);
  if (c->recalibrating)
    diag_add_at(c->diagnostics, SEVERITY_NOTE, span.source->path, span_line(span), CODE_CALIBRATION,
                "dropped: %s", text);
  else
    HINT(c, report(c, span, CODE_CALIBRATION, "%s", text),
         "pnet fit --write drops such rows, and keeps the others");
}

static bool find_columns(Calibrator *k) {
  k->own = calibration_sheet(k->sheet);
  for (CalibrationColumn column = 0; column < CALIBRATION_COLUMNS; column++) {
    int place = k->own.columns[column];
    if (place >= 0 || (place == NO_COLUMN && calibration_may_lack(column)))
      continue;
    HINT(k->c,
         report(k->c, source_sheet_span(k->sheet, HEADER_ROW, 0, NULL), CODE_CALIBRATION,
                "a calibration sheet needs one column '%s'", calibration_columns[column]),
         "such a sheet is written by pnet fit");
    return false;
  }
  return true;
}

static void index_rows(Calibrator *k) {
  Checker *c = k->c;
  for (int row = 0; row < k->sheet->n_rows; row++) {
    CalibrationRow cells = calibration_read_row(&k->own, row);
    const char *key = calibration_key(&c->scratch, &cells);
    if (*cells.cells[COLUMN_STATE])
      g_hash_table_add(k->named, (char *)text_fold(&c->scratch, cells.cells[COLUMN_NODE]));
    int first = GPOINTER_TO_INT(g_hash_table_lookup(k->rows, key)) - 1;
    if (first < 0)
      g_hash_table_insert(k->rows, (char *)key, GINT_TO_POINTER(row + 1));
    else
      HINT(c,
           report(c, cell_span(k, row, owner_column(k, row)), CODE_DUPLICATE,
                  "this row is for the same parameter as the one on line %u",
                  span_line(cell_span(k, first, COLUMN_NODE))),
           "keep one of them");
  }
}

static bool read_number(Calibrator *k, int row, CalibrationColumn column, double *number) {
  const char *text = cell(k, row, column);
  *number = NAN;
  if ((column == COLUMN_SE && cell_is_empty(text)) ||
      (column == COLUMN_WRITTEN && text_equal(text, "?")))
    return true;
  SheetNumber kind = sheet_style_number(k->sheet->style, text, number);
  if (kind == SHEET_NUMBER)
    return true;
  Diagnostic *d = report(k->c, cell_span(k, row, column), CODE_CELL,
                         "'%s' must be a number, but is '%s'", calibration_columns[column], text);
  if (kind == SHEET_AMBIGUOUS)
    HINT(k->c, d, SHEET_AMBIGUOUS_HINT);
  return false;
}

static bool has_same_structure(Calibrator *k, int row, const CalibrationRow *now) {
  for (CalibrationColumn column = COLUMN_PARENTS; column < CALIBRATION_COLUMNS; column++) {
    const char *then = cell(k, row, column), *own = now->cells[column];
    if (!calibration_agrees(cell_is_empty(then) ? "" : then, own)) {
      misfit(k, row, column, "'%s' was calibrated with the %s %s, but now has %s",
             cell(k, row, owner_column(k, row)), calibration_columns[column],
             cell_is_empty(then) ? "none" : then, *own ? own : "none");
      return false;
    }
  }
  return true;
}

static void report_stale(Calibrator *k, int row, const Parameter *parameter, double written) {
  Checker *c = k->c;
  const NodeOrigins *origins = &c->compilation->origins[parameter->node];
  if (origins->allowed >> CODE_STALE_CALIBRATION & 1)
    return;
  const char *text = arena_printf(
      &c->scratch, "%s of '%s' was calibrated from %s, but is now written as %s",
      cell(k, row, COLUMN_PARAMETER), cell(k, row, owner_column(k, row)),
      cell(k, row, COLUMN_WRITTEN), isnan(written) ? "?" : number_text(written, 6).text);
  if (c->recalibrating) {
    Span span = cell_span(k, row, COLUMN_WRITTEN);
    diag_add_at(c->diagnostics, SEVERITY_NOTE, span.source->path, span_line(span),
                CODE_STALE_CALIBRATION, "dropped: %s", text);
    return;
  }
  Span span =
      parameter->written.source ? parameter->written : expr_origin(origins->declaration->name);
  Diagnostic *d = report(c, span, CODE_STALE_CALIBRATION, "%s", text);
  HINT(c, d, "the written value is in force; fit again with --write, or delete the row");
  if (d) {
    d->note = "this row is passed by";
    d->note_span = cell_span(k, row, COLUMN_WRITTEN);
  }
}

typedef struct {
  int row; // or -1
  bool usable;
  double value, se;
} SheetValue;

// Takes the sheet's row for a parameter or cell, whose written value is NAN for `?`.
static SheetValue take_row(Calibrator *k, const CalibrationRow *own, const Parameter *parameter,
                           double written) {
  const char *key = calibration_key(&k->c->node_scratch, own);
  SheetValue found = {.row = GPOINTER_TO_INT(g_hash_table_lookup(k->rows, key)) - 1};
  double was;
  if (found.row < 0 || !g_hash_table_remove(k->rows, key) ||
      !has_same_structure(k, found.row, own) || !read_number(k, found.row, COLUMN_WRITTEN, &was) ||
      !read_number(k, found.row, COLUMN_VALUE, &found.value) ||
      !read_number(k, found.row, COLUMN_SE, &found.se))
    return found;
  found.usable = was == written || (isnan(was) && isnan(written)) ||
                 fabs(was - written) <= SAME_WRITTEN * MAX(fabs(written), 0.01);
  if (!found.usable)
    report_stale(k, found.row, parameter, written);
  else if (!k->first_row[parameter->node])
    k->first_row[parameter->node] = found.row + 1;
  return found;
}

// A row of a table is calibrated whole, or not at all.
static void calibrate_row(Calibrator *k, Node *node, size_t row, CalibrationRow *own) {
  const WrittenTable *source = node->table.source;
  const double *written = source->lines + (size_t)source->line_of_row[row] * (size_t)node->n_states;
  SheetValue found[MAX_STATES];
  int present = 0, usable = 0, last = 0;
  double sum = 0;
  for (int s = 0; s < node->n_states; s++) {
    calibration_name_cell(&k->c->node_scratch, own, node, row, s);
    found[s] =
        take_row(k, own, node->parameters, table_is_unlearnt(source, row) ? NAN : written[s]);
    present += found[s].row >= 0;
    usable += found[s].usable;
    last = MAX(last, found[s].row);
    sum += found[s].value >= 0 ? found[s].value : NAN;
  }
  if (present > 0 && present < node->n_states)
    misfit(k, last, COLUMN_ROW, "the row %s of '%s' lacks a state", own->cells[COLUMN_ROW],
           node->name);
  else if (usable == node->n_states && !(fabs(sum - 1) <= ROW_SUM_TOLERANCE))
    misfit(k, last, COLUMN_VALUE, "the row %s of '%s' is not probabilities that sum to 1",
           own->cells[COLUMN_ROW], node->name);
  else if (usable == node->n_states)
    for (int s = 0; s < node->n_states; s++)
      table_calibrate(node, row, s, found[s].value / sum, found[s].se);
}

static void calibrate_parameter(Calibrator *k, Parameter *parameter, CalibrationRow *own) {
  Checker *c = k->c;
  Node *node = &c->model->nodes[parameter->node];
  calibration_name_row(&c->node_scratch, own, c->compilation, parameter);
  if (parameter->kind != PARAMETER_TABLE) {
    SheetValue found = take_row(k, own, parameter, parameter->source);
    parameter->calibrated = found.usable;
    parameter->value = found.usable ? found.value : parameter->source;
    parameter->se = found.usable ? found.se : NAN;
  } else if (g_hash_table_contains(k->named, text_fold(&c->node_scratch, node->name))) {
    table_own_rows(node, c->arena);
    for (size_t row = 0; row < node->n_rows; row++)
      calibrate_row(k, node, row, own);
    parameter->calibrated = k->first_row[node->index] > 0;
  }
}

static void report_leftovers(Calibrator *k) {
  g_autofree bool *left = g_new0(bool, k->sheet->n_rows + 1);
  GHashTableIter iterator;
  g_hash_table_iter_init(&iterator, k->rows);
  for (gpointer row; g_hash_table_iter_next(&iterator, NULL, &row);)
    left[GPOINTER_TO_INT(row) - 1] = true;
  for (int row = 0; row < k->sheet->n_rows; row++) {
    CalibrationColumn column = owner_column(k, row);
    const char *owner = cell(k, row, column);
    if (left[row] && (column == COLUMN_SHARED || !find_node(k->c, NULL, owner)))
      misfit(k, row, column, "the model has no %s '%s'",
             column == COLUMN_SHARED ? "shared number" : "node", owner);
    else if (left[row])
      misfit(k, row, COLUMN_PARAMETER, "'%s' has no such %s, or its parents or states have changed",
             owner, cell(k, row, COLUMN_PARAMETER));
  }
}

static void withdraw(Parameter *parameter) {
  parameter->value = parameter->source;
  parameter->se = NAN;
  parameter->calibrated = false;
}

static void withdraw_leaf(void *model, const Term *leaf, G_GNUC_UNUSED int number) {
  if (leaf->parameter != NO_PARAMETER)
    withdraw(&((Model *)model)->parameters[leaf->parameter]);
}

// Returns whether a node had to give up a shared value, which may have reached others.
static bool set_numbers(Calibrator *k) {
  Checker *c = k->c;
  Model *model = c->model;
  bool again = false;
  for (Node *node = model->nodes; node < model->nodes + model->n_nodes; node++) {
    if (!node->link || (!node->terms && !k->first_row[node->index]))
      continue;
    node_set_numbers(node, model->parameters);
    ParameterKind kind;
    const char *fault = node_fault(c->run, &c->scratch, node, &kind);
    if (!fault || k->withdrawals++ > model->n_nodes)
      continue;
    misfit(k, MAX(k->first_row[node->index] - 1, 0), COLUMN_VALUE, "with these values, '%s' %s",
           node->name, fault);
    for (int i = 0; i < node->n_parameters; i++)
      withdraw(&model->parameters[node->first_parameter + i]);
    node_visit_leaves(node, EVERY_VARIANT, withdraw_leaf, model);
    node_set_numbers(node, model->parameters);
    again |= node->terms != NULL;
  }
  return again;
}

static const SourceSheet *open_sheet(Checker *c) {
  const Given *given = c->calibration;
  Expr path = {.kind = EXPR_STRING, .span = given->stmt->value->span, .text = given->value.text};
  g_autoptr(GPtrArray) wanted = g_ptr_array_new();
  for (int column = 0; column < CALIBRATION_COLUMNS; column++)
    g_ptr_array_add(wanted, (char *)calibration_columns[column]);
  g_autofree char *full = named_path(&path);
  c->compilation->calibration_path = arena_strdup(c->arena, full);
  bool absent = false;
  const SourceSheet *sheet = load_sheet(c->loader, given->stmt, &path, wanted, &absent);
  if (absent && !c->recalibrating)
    HINT(c, report(c, path.span, CODE_CALIBRATION, "there is no calibration sheet '%s'", full),
         "pnet fit --write makes it; the path is relative to the file that names it");
  return sheet;
}

void apply_calibration(Checker *c) {
  c->current = NULL;
  g_autoptr(GHashTable) rows = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
  Calibrator k = {c,
                  open_sheet(c),
                  .rows = rows,
                  .owners = owners,
                  .named = named,
                  .first_row = ARENA_NEW(&c->scratch, int, c->model->n_nodes)};
  if (!k.sheet || !find_columns(&k))
    return;
  c->compilation->calibration = k.sheet;
  index_rows(&k);
  CalibrationRow own = {0};
  for (size_t i = 0; i < c->model->n_parameters; i++) {
    Parameter *parameter = &c->model->parameters[i];
    if (i > 0 && parameter->node != parameter[-1].node) {
      arena_reset(&c->node_scratch);
      own = (CalibrationRow){0};
    }
    calibrate_parameter(&k, parameter, &own);
  }
  report_leftovers(&k);
  while (set_numbers(&k))
    continue;
}
