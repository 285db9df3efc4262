#include "compiler/import/worksheet.h"

#include "compiler/load/source_sheet.h"

enum { LONGEST_MARK = 3 }; // as in x, yes and n/a

static WorksheetRow copy_row(Arena *arena, const char *file, const SheetRow *row) {
  WorksheetRow copy = {ARENA_NEW(arena, const char *, row->count), {file, row->line}};
  for (int i = 0; i < row->count; i++)
    copy.cells[i] = row->lengths[i] ? arena_strndup(arena, row->cells[i], row->lengths[i]) : "";
  return copy;
}

// Short rows are filled up, so a small file can stand for a huge sheet.
enum { MOST_CELLS = 50 * 1000 * 1000 };

static void index_columns(const Worksheet *ws) {
  g_hash_table_remove_all(ws->columns);
  for (int i = ws->n_columns - 1; i >= 0; i--)
    g_hash_table_insert(ws->columns, (char *)text_fold(ws->arena, ws->header.cells[i]),
                        GINT_TO_POINTER(i + 1));
}

static bool read_rows(Worksheet *ws, const char *file) {
  ws->header = copy_row(ws->arena, file, &ws->sheet->header);
  ws->n_columns = ws->sheet->header.count;
  index_columns(ws);
  for (SheetRow row; sheet_next(ws->sheet, &row);) {
    if ((size_t)ws->n_columns * (ws->rows->len + 1) > MOST_CELLS) {
      sketch_error(ws->sketch, (Where){file, row.line}, CODE_LIMIT,
                   "the sheet has more cells than the limit of %d million", MOST_CELLS / 1000000);
      return false;
    }
    WorksheetRow copy = copy_row(ws->arena, file, &row);
    g_array_append_val(ws->rows, copy);
  }
  return !ws->sheet->failed;
}

// The reader's notes become remarks, so that those on many files are told together.
static void pass_on_messages(const Worksheet *ws, const char *file) {
  for (size_t i = 0; i < ws->messages.count; i++) {
    const Diagnostic *d = ws->messages.items[i];
    Where where = {file, d->line};
    if (d->severity != SEVERITY_ERROR) {
      sketch_remark(ws->sketch, d->severity, where, d->code, file, "%s", d->message);
      continue;
    }
    Diagnostic *error = sketch_error(ws->sketch, where, d->code, "%s", d->message);
    if (d->hint)
      SKETCH_HINT(ws->sketch, error, "%s", d->hint);
  }
}

Worksheet *worksheet_read(Sketch *sketch, const Source *source, HeaderScore score, Arena *arena) {
  SheetOptions options = {sketch->request->encoding, .score = score};
  g_autoptr(Worksheet) ws = g_new(Worksheet, 1);
  *ws = (Worksheet){sketch, .arena = arena, .rows = g_array_new(FALSE, FALSE, sizeof(WorksheetRow)),
                    .columns = g_hash_table_new(g_str_hash, g_str_equal)};
  ws->sheet = sheet_open(source->path, source->text, source->length, &options, &ws->messages);
  bool is_whole = !ws->sheet->failed && read_rows(ws, source->path);
  pass_on_messages(ws, source->path);
  return is_whole ? g_steal_pointer(&ws) : NULL;
}

void worksheet_free(Worksheet *ws) {
  if (!ws)
    return;
  sheet_free(ws->sheet);
  diag_free(&ws->messages);
  g_array_unref(ws->rows);
  g_hash_table_unref(ws->columns);
  g_free(ws);
}

int worksheet_column(const Worksheet *ws, const char *name) {
  const char *key = text_fold(ws->arena, name);
  return GPOINTER_TO_INT(g_hash_table_lookup(ws->columns, key)) - 1;
}

bool worksheet_check_headers(const Worksheet *ws) {
  for (int i = 0; i < ws->n_columns; i++)
    if (*ws->header.cells[i] && worksheet_column(ws, ws->header.cells[i]) != i) {
      sketch_error(ws->sketch, ws->header.where, CODE_DAMAGED, "two columns are called '%s'",
                   ws->header.cells[i]);
      return false;
    }
  return true;
}

const char *worksheet_text(const WorksheetRow *row, int column) {
  return column < 0 || cell_is_empty(row->cells[column]) ? NULL : row->cells[column];
}

Diagnostic *worksheet_error(const Worksheet *ws, const WorksheetRow *row, int column,
                            const char *format, ...) {
  g_autofree char *reason = FORMATTED(format);
  const char *header = ws->header.cells[column], *cell = row->cells[column];
  const char *found = *cell ? arena_printf(ws->arena, "holds '%s'", cell) : "is empty";
  return sketch_error(ws->sketch, row->where, CODE_DAMAGED, "column '%s' %s, but %s", header, found,
                      reason);
}

double worksheet_number(const Worksheet *ws, const WorksheetRow *row, int column) {
  const char *cell = worksheet_text(row, column);
  double value = NAN;
  SheetNumber found = cell ? sheet_number(ws->sheet, cell, &value) : SHEET_NUMBER;
  if (found == SHEET_NUMBER)
    return value;
  if (found == SHEET_AMBIGUOUS)
    SKETCH_HINT(ws->sketch, worksheet_error(ws, row, column, "that could be either of two numbers"),
                SHEET_AMBIGUOUS_HINT);
  else
    worksheet_error(ws, row, column, "a number is due");
  return NAN;
}

int worksheet_truth(const Worksheet *ws, const char *cell) {
  double value;
  if (sheet_number(ws->sheet, cell, &value) != SHEET_NUMBER)
    value = NAN;
  if (value == 1 || !g_ascii_strcasecmp(cell, "TRUE"))
    return 1;
  return value == 0 || !g_ascii_strcasecmp(cell, "FALSE") ? 0 : -1;
}

bool worksheet_flag(const Worksheet *ws, const WorksheetRow *row, int column) {
  const char *cell = worksheet_text(row, column);
  int truth = cell ? worksheet_truth(ws, cell) : 0;
  if (truth < 0)
    worksheet_error(ws, row, column, "it takes 0, 1, TRUE or FALSE");
  return truth > 0;
}

bool worksheet_holds_words(const Worksheet *ws, int column) {
  bool has_word = false;
  for (guint i = 0; i < ws->rows->len; i++) {
    const char *cell = worksheet_row(ws, i)->cells[column];
    double number;
    if (sheet_number(ws->sheet, cell, &number) != SHEET_NOT_NUMBER ||
        worksheet_truth(ws, cell) >= 0)
      return false;
    has_word |= g_utf8_strlen(cell, -1) > LONGEST_MARK;
  }
  return has_word;
}

static void pick_cells(WorksheetRow *row, const GArray *columns, const char **spare) {
  for (guint i = 0; i < columns->len; i++)
    spare[i] = row->cells[g_array_index(columns, int, i)];
  memcpy(row->cells, spare, columns->len * sizeof *spare);
}

void worksheet_arrange(Worksheet *ws, const ColumnPlace *places) {
  g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(int));
  for (ColumnPlace place = COLUMN_FIRST; place <= COLUMN_STAYS; place++)
    for (int i = 0; i < ws->n_columns; i++)
      if (places[i] == place)
        g_array_append_val(columns, i);
  for (int i = 0; i < ws->n_columns; i++)
    if (places[i] == COLUMN_DROPPED)
      sketch_drop(ws->sketch,
                  arena_printf(&ws->sketch->arena, "the column '%s'", ws->header.cells[i]));
  g_autofree const char **spare = g_new(const char *, (size_t)ws->n_columns);
  pick_cells(&ws->header, columns, spare);
  for (guint i = 0; i < ws->rows->len; i++)
    pick_cells(&g_array_index(ws->rows, WorksheetRow, i), columns, spare);
  ws->n_columns = (int)columns->len;
  index_columns(ws);
}

GPtrArray *worksheet_distinct(const Worksheet *ws, int column) {
  GPtrArray *distinct = g_ptr_array_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < ws->rows->len; i++) {
    char *cell = (char *)worksheet_row(ws, i)->cells[column];
    if (*cell && g_hash_table_add(seen, cell))
      g_ptr_array_add(distinct, cell);
  }
  return distinct;
}
