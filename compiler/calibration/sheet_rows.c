#include "compiler/calibration/sheet_rows.h"

#include "base/number.h"
#include "base/text.h"
#include "compiler/expand/instances.h"
#include "compiler/print/spell.h"
#include "runtime/tables/links.h"

#include <math.h>

enum { WRITTEN_DIGITS = 10, SE_DIGITS = 4, CHECKSUM_MARK = '#', CHECKSUM_DIGITS = 6 };

const char *const calibration_columns[] = {
    "node",    "shared", "parameter", "step",    "parent", "group", "row",   "state",
    "written", "value",  "se",        "parents", "states", "link",  "rules", "key"};

bool calibration_may_lack(CalibrationColumn column) {
  return column != COLUMN_PARAMETER && column != COLUMN_WRITTEN && column != COLUMN_VALUE;
}

// In brackets, which also keeps a spreadsheet from taking it for a number, a date or a formula.
static const char *bracketed(Arena *arena, const char *const *names, int count,
                             const char *brackets) {
  GString *text = g_string_new_len(brackets, 1);
  text_append_joined(text, names, count, ", ");
  return arena_take(arena, g_string_append_c(text, brackets[1]));
}

// Returns their number. With `by_placeholder`, they are the same in all tasks of a template.
static int name_parents(const Node *node, const Stmt *declaration, bool by_placeholder,
                        const char **names) {
  for (int k = 0; k < node->n_parents; k++)
    names[k] = node_parent_name(node, k);
  int count = node->n_parents - (by_placeholder ? node->n_groups : 0);
  for (int k = 0; by_placeholder && k < count; k++)
    FOR_CHILDREN (parent, declaration->parents) {
      const BoundExpr *bound = bound_of(unwrap(parent));
      if (bound && bound->placeholder && text_equal(bound->expr.text, node->parents[k]->name))
        names[k] = bound->placeholder;
    }
  return count;
}

static const char *describe_states(Arena *arena, const Node *node) {
  // A finer grid gives the same parameters the same meaning.
  return node->span > 0 ? "grid" : bracketed(arena, node->states, node->n_states, "[]");
}

// A rule of the user's own has a checksum of its body after its name.
static const char *describe_rule(Arena *arena, const Compilation *compilation, const Rule *rule) {
  if (!rule->formula)
    return rule->name;
  const Definition *definition = g_hash_table_lookup(compilation->definitions, rule->name);
  g_autoptr(GString) body = g_string_new(NULL);
  spell_expr(body, definition->stmt->value, NULL);
  g_autofree char *checksum = g_compute_checksum_for_string(G_CHECKSUM_SHA1, body->str, -1);
  return arena_printf(arena, "%s%c%.*s", rule->name, CHECKSUM_MARK, CHECKSUM_DIGITS, checksum);
}

static const char *describe_rules(Arena *arena, const Compilation *compilation, const Node *node,
                                  const char *const *parent_names) {
  const char **names = ARENA_NEW(arena, const char *, node->n_steps);
  bool alike = true;
  for (int s = 0; s < node->n_steps; s++) {
    const Step *step = &node->steps[s];
    const char *parents[MAX_PARENTS];
    for (int slot = 0; slot < step->n_parents; slot++)
      parents[slot] = parent_names[step->parents[slot]];
    names[s] = describe_rule(arena, compilation, step->rule);
    if (step->n_parents < node->n_parents - node->n_groups)
      names[s] =
          arena_printf(arena, "%s%s", names[s], bracketed(arena, parents, step->n_parents, "()"));
    alike &= text_equal(names[s], names[0]);
  }
  return alike ? names[0] : bracketed(arena, names, node->n_steps, "[]");
}

static void describe(Arena *arena, CalibrationRow *row, const Compilation *compilation,
                     const Node *node, bool by_placeholder) {
  const Stmt *declaration = compilation->origins[node->index].declaration;
  const char *parents[MAX_PARENTS] = {0};
  int count = name_parents(node, declaration, by_placeholder, parents);
  row->cells[COLUMN_PARENTS] = bracketed(arena, parents, count, "()");
  row->cells[COLUMN_STATES] = describe_states(arena, node);
  row->cells[COLUMN_LINK] = node->link ? node->link->name : "";
  row->cells[COLUMN_RULES] = node->link ? describe_rules(arena, compilation, node, parents) : "";
  row->cells[COLUMN_KEY] =
      node->key.count ? bracketed(arena, node->key.texts, node->key.count, "[]") : "";
}

static void append_without_spaces(GString *out, Span span) {
  for (const char *at = span_text(span); at < span_text(span) + span_length(span); at++)
    if (!g_ascii_isspace(*at))
      g_string_append_c(out, *at);
}

// Appends `rest` up to each call of `shared` in the expression, and returns their number.
static int append_up_to_calls(GString *out, const Expr *expr, Span *rest) {
  if (expr_is_shared_call(expr)) {
    append_without_spaces(out, (Span){rest->source, rest->start, expr->first->span.end});
    rest->start = expr->span.end;
    return 1;
  }
  int count = 0;
  FOR_CHILDREN (child, expr)
    count += append_up_to_calls(out, child, rest);
  return count;
}

// Several calls in one value are told apart by their order alone, so what stands around them is
// recorded. NULL for a single one.
static const char *describe_calls(Arena *arena, const SharedPlace *place) {
  const Expr *value = stmt_written(place->site)->value;
  g_autoptr(GString) text = g_string_new("(");
  Span rest = value->span;
  if (append_up_to_calls(text, value, &rest) < 2)
    return NULL;
  append_without_spaces(text, rest);
  return arena_strdup(arena, g_string_append_c(text, ')')->str);
}

static const char *or_empty(const char *text) {
  return text ? text : "";
}

void calibration_name_row(Arena *arena, CalibrationRow *row, const Compilation *compilation,
                          const Parameter *parameter) {
  const Model *model = &compilation->model;
  const Node *node = &model->nodes[parameter->node];
  bool is_own = !parameter->shared;
  for (int column = 0; column < (is_own ? COLUMN_PARENTS : CALIBRATION_COLUMNS); column++)
    row->cells[column] = "";
  row->cells[COLUMN_PARAMETER] = parameter_name(parameter);
  if (is_own) {
    row->cells[COLUMN_NODE] = node->name;
    row->cells[COLUMN_STEP] = or_empty(parameter_step(model, parameter));
    row->cells[COLUMN_PARENT] = or_empty(parameter_parent(model, parameter));
    row->cells[COLUMN_GROUP] = or_empty(parameter->group);
    if (row->described != node)
      describe(arena, row, compilation, node, false);
    row->described = node;
    return;
  }
  // One that is written in a node's block was fitted under that node.
  const SharedPlace *place = &compilation->derivations[parameter - model->parameters]->shared;
  row->cells[COLUMN_SHARED] = parameter->shared;
  row->described = NULL;
  if (span_contains(compilation->origins[node->index].declaration->span, place->call->first->span))
    describe(arena, row, compilation, node, true);
  const char *calls = describe_calls(arena, place), *rules = row->cells[COLUMN_RULES];
  if (calls)
    row->cells[COLUMN_RULES] = arena_printf(arena, "%s%s%s", rules, *rules ? " " : "", calls);
}

void calibration_name_cell(Arena *arena, CalibrationRow *row, const Node *node, size_t table_row,
                           int state) {
  if (state == 0)
    row->cells[COLUMN_ROW] = ARENA_TEXT(arena, node_append_row, node, table_row);
  row->cells[COLUMN_STATE] = node->states[state];
}

// R writes NA into empty cells, but a node or a let may have that name too.
bool calibration_is_shared(const CalibrationRow *row) {
  const char *shared = row->cells[COLUMN_SHARED];
  return *row->cells[COLUMN_NODE] ? !cell_is_empty(shared) : *shared != '\0';
}

// A shared number goes by its name alone, whatever it first reaches. The rest goes in any letter
// case, since a spreadsheet saves the state True as TRUE.
const char *calibration_key(Arena *arena, const CalibrationRow *row) {
  if (calibration_is_shared(row))
    return row->cells[COLUMN_SHARED];
  size_t size = 1;
  for (int column = 0; column < KEY_COLUMNS; column++)
    size += strlen(row->cells[column]) + 1;
  char *key = arena_take_bytes(arena, size), *end = key;
  for (int column = 0; column < KEY_COLUMNS; column++)
    end =
        g_stpcpy(g_stpcpy(end, "\n"), cell_is_empty(row->cells[column]) ? "" : row->cells[column]);
  for (char *at = key; at < end; at++)
    *at = g_ascii_tolower(*at);
  return key;
}

// A rule whose checksum has been left out goes by its name alone.
bool calibration_agrees(const char *then, const char *now) {
  for (; *then || *now; then++, now++) {
    if (*now == CHECKSUM_MARK && *then != CHECKSUM_MARK)
      now += MIN(strlen(now), 1 + CHECKSUM_DIGITS);
    if (!*then || g_ascii_tolower(*then) != g_ascii_tolower(*now))
      break;
  }
  return !*then && !*now;
}

CalibrationSheet calibration_sheet(const SourceSheet *sheet) {
  CalibrationSheet own = {.sheet = sheet};
  for (int column = 0; column < CALIBRATION_COLUMNS; column++)
    own.columns[column] = source_sheet_column(sheet, calibration_columns[column]);
  return own;
}

const char *calibration_cell(const CalibrationSheet *sheet, int row, CalibrationColumn column) {
  return sheet->columns[column] < 0 ? ""
                                    : source_sheet_cell(sheet->sheet, row, sheet->columns[column]);
}

CalibrationRow calibration_read_row(const CalibrationSheet *sheet, int row) {
  CalibrationRow own = {0};
  for (int column = 0; column < CALIBRATION_COLUMNS; column++)
    own.cells[column] = calibration_cell(sheet, row, (CalibrationColumn)column);
  return own;
}

GHashTable *calibration_index(Arena *arena, const SourceSheet *sheet) {
  GHashTable *rows = arena_by_name(arena);
  CalibrationSheet own = calibration_sheet(sheet);
  for (int row = sheet->n_rows; row-- > 0;) {
    CalibrationRow cells = calibration_read_row(&own, row);
    g_hash_table_insert(rows, (char *)calibration_key(arena, &cells), GINT_TO_POINTER(row + 1));
  }
  return rows;
}

typedef struct {
  GString *out;
  int digits;
  CalibrationRow row;
  const SourceSheet *old; // or NULL
  GArray *added;          // of int: its columns that are not ours
  GHashTable *old_rows;   // NULL without those
  Arena arena;
} SheetWriter;

static void find_added_columns(SheetWriter *w) {
  for (int column = 0; column < w->old->n_columns; column++)
    if (text_find(calibration_columns, CALIBRATION_COLUMNS, w->old->folded[column]) < 0)
      g_array_append_val(w->added, column);
  if (w->added->len > 0)
    w->old_rows = calibration_index(&w->arena, w->old);
}

// `old_row` is below HEADER_ROW where there is none.
static void append_cells(const SheetWriter *w, const char *const *cells, int old_row) {
  for (int column = 0; column < CALIBRATION_COLUMNS; column++)
    text_append_csv(column ? g_string_append_c(w->out, ',') : w->out, cells[column]);
  for (guint i = 0; i < w->added->len; i++)
    text_append_csv(g_string_append_c(w->out, ','),
                    old_row < HEADER_ROW
                        ? ""
                        : source_sheet_cell(w->old, old_row, g_array_index(w->added, int, i)));
  g_string_append_c(w->out, '\n');
}

static int find_old_row(SheetWriter *w) {
  gpointer found =
      w->old_rows ? g_hash_table_lookup(w->old_rows, calibration_key(&w->arena, &w->row)) : NULL;
  return found ? GPOINTER_TO_INT(found) - 1 : HEADER_ROW - 1;
}

static void append_row(SheetWriter *w, double written, double value, int digits, double se) {
  NumberText texts[] = {cell_number_text(written, WRITTEN_DIGITS), cell_number_text(value, digits),
                        cell_number_text(se, SE_DIGITS)};
  w->row.cells[COLUMN_WRITTEN] = isnan(written) ? "?" : texts[0].text;
  w->row.cells[COLUMN_VALUE] = texts[1].text;
  w->row.cells[COLUMN_SE] = isnan(se) ? "" : texts[2].text;
  append_cells(w, w->row.cells, find_old_row(w));
  w->row.cells[COLUMN_WRITTEN] = w->row.cells[COLUMN_VALUE] = w->row.cells[COLUMN_SE] = "";
}

static void append_table(SheetWriter *w, const Node *node) {
  const WrittenTable *table = &node->table, *source = table->source;
  size_t n_states = (size_t)node->n_states;
  for (size_t row = 0; row < node->n_rows; row++)
    for (size_t s = 0; table->calibrated[row] && s < n_states; s++) {
      calibration_name_cell(&w->arena, &w->row, node, row, (int)s);
      double written = source->lines[source->line_of_row[row] * n_states + s];
      append_row(w, table_is_unlearnt(source, row) ? NAN : written,
                 table->lines[row * n_states + s], w->digits, table->se[row * n_states + s]);
    }
}

void calibration_append_sheet(GString *out, const Compilation *compilation, const Model *model,
                              int digits) {
  g_autoptr(GArray) added = g_array_new(FALSE, FALSE, sizeof(int));
  SheetWriter w = {out, digits, .old = compilation->calibration, added};
  if (w.old)
    find_added_columns(&w);
  append_cells(&w, calibration_columns, HEADER_ROW);
  for (size_t i = 0; i < model->n_parameters; i++) {
    const Parameter *parameter = &model->parameters[i];
    if (!parameter->calibrated)
      continue;
    const Parameter *old = &compilation->model.parameters[i];
    bool is_kept = old->calibrated && old->value == parameter->value;
    calibration_name_row(&w.arena, &w.row, compilation, old);
    if (parameter->kind == PARAMETER_TABLE)
      append_table(&w, &model->nodes[parameter->node]);
    else
      append_row(&w, parameter->source, parameter->value, is_kept ? NUMBER_EXACT : digits,
                 parameter->se);
  }
  arena_free(&w.arena);
}
