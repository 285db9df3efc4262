#include "compiler/import/worksheet.h"

#include "compiler/load/source_sheet.h"
#include "runtime/model/cells.h"

// Files from different systems spell an accented letter in different ways.
static const char *copy_cell(Arena *arena, const char *cell, size_t length) {
  if (g_str_is_ascii(cell))
    return length ? arena_strndup(arena, cell, length) : "";
  g_autofree char *composed = g_utf8_normalize(cell, -1, G_NORMALIZE_NFC);
  return arena_strdup(arena, composed);
}

static WorksheetRow copy_row(Arena *arena, const char *file, const SheetRow *row) {
  WorksheetRow copy = {ARENA_NEW(arena, const char *, row->count),
                       {file, row->line},
                       ARENA_NEW(arena, bool, row->count)};
  for (int i = 0; i < row->count; i++)
    copy.cells[i] = copy_cell(arena, row->cells[i], row->lengths[i]);
  return copy;
}

const char *header_key(Arena *arena, const char *header) {
  char *key = (char *)text_fold(arena, header), *end = key;
  for (const char *at = key; *at; at++)
    if (!strchr(" _.-\n", *at))
      *end++ = *at;
  *end = '\0';
  return key;
}

bool cells_match(const char *a, const char *b) {
  if (g_str_is_ascii(a))
    return !g_ascii_strcasecmp(a, b);
  g_autofree char *folded_a = g_utf8_casefold(a, -1), *folded_b = g_utf8_casefold(b, -1);
  return text_equal(folded_a, folded_b);
}

// Short rows are filled up, so a small file can stand for a huge sheet.
enum { MOST_CELLS = 50 * 1000 * 1000 };

static void index_columns(const Worksheet *ws, const char *key_of(Arena *, const char *)) {
  for (int i = ws->n_columns - 1; i >= 0; i--)
    g_hash_table_insert(ws->columns, (char *)key_of(ws->arena, ws->header.cells[i]),
                        GINT_TO_POINTER(i + 1));
}

// R writes a blank row as its number and NAs.
static bool is_blank(const Worksheet *ws, const WorksheetRow *row) {
  for (int column = ws->n_columns - 1; column >= 0; column--)
    if (worksheet_is_filled(row, column) &&
        (*ws->header.cells[column] || isnan(cell_number(row->cells[column]))))
      return false;
  return true;
}

static bool read_rows(Worksheet *ws, const char *file) {
  ws->header = copy_row(ws->arena, file, &ws->sheet->header);
  ws->n_columns = ws->sheet->header.count;
  // What pandas and readr call a column that had no name when they read it.
  for (const char **name = ws->header.cells; name < ws->header.cells + ws->n_columns; name++)
    if (g_str_has_prefix(*name, "Unnamed: ") || g_str_has_prefix(*name, "..."))
      *name = "";
  for (SheetRow row; sheet_next(ws->sheet, &row);) {
    if ((size_t)ws->n_columns * (ws->rows->len + 1) > MOST_CELLS) {
      sketch_error(ws->sketch, (Where){file, row.line}, CODE_LIMIT,
                   "the sheet has more cells than the limit of %d million", MOST_CELLS / 1000000);
      return false;
    }
    WorksheetRow copy = copy_row(ws->arena, file, &row);
    if (!is_blank(ws, &copy))
      g_array_append_val(ws->rows, copy);
  }
  return !ws->sheet->failed;
}

// The reader's notes become remarks, so that those on many files are told together.
static void pass_on_messages(const Worksheet *ws, const char *file) {
  for (size_t i = 0; i < ws->messages.count; i++) {
    const Diagnostic *d = ws->messages.items[i];
    Where where = {file, d->line};
    if (d->severity == SEVERITY_ERROR)
      sketch_error(ws->sketch, where, d->code, "%s", d->message)->hint =
          arena_strdup(&ws->sketch->diagnostics->arena, d->hint);
    else
      sketch_remark(ws->sketch, d->severity, where, d->code, file, "%s", d->message);
  }
}

Worksheet *worksheet_read(Sketch *sketch, const Source *source, HeaderScore score, Arena *arena) {
  SheetOptions options = {sketch->request->encoding, .score = score};
  Worksheet *ws = ARENA_NEW(arena, Worksheet, 1);
  *ws = (Worksheet){sketch, .arena = arena, .rows = ARENA_ARRAY(arena, WorksheetRow),
                    .columns = arena_by_name(arena)};
  Diagnostics *messages = ARENA_OWN(arena, &ws->messages, diag_free);
  ws->sheet =
      ARENA_OWN(arena, sheet_open(source->path, source->text, source->length, &options, messages),
                sheet_free);
  bool is_whole = !ws->sheet->failed && read_rows(ws, source->path);
  pass_on_messages(ws, source->path);
  return is_whole ? ws : NULL;
}

int worksheet_column(const Worksheet *ws, const char *name) {
  if (g_hash_table_size(ws->columns) == 0) {
    index_columns(ws, header_key);
    index_columns(ws, text_fold);
  }
  const char *key = text_fold(ws->arena, name);
  return GPOINTER_TO_INT(g_hash_table_lookup(ws->columns, key)) - 1;
}

void worksheet_rename(Worksheet *ws, int column, const char *header) {
  ws->header.cells[column] = header;
  g_hash_table_remove_all(ws->columns);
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

bool worksheet_is_filled(const WorksheetRow *row, int column) {
  return column >= 0 && !cell_is_empty(row->cells[column]);
}

const char *worksheet_text(const WorksheetRow *row, int column) {
  if (!worksheet_is_filled(row, column))
    return NULL;
  row->used[column] = true;
  return row->cells[column];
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

static bool is_among(const char *cell, const char *const *words) {
  while (*words && g_ascii_strcasecmp(cell, *words) != 0)
    words++;
  return *words;
}

int worksheet_truth(const Worksheet *ws, const char *cell) {
  static const char *const truths[] = {"TRUE", "WAHR",      "VRAI",       "WAAR",
                                       "VERO", "VERDADERO", "VERDADEIRO", NULL};
  static const char *const falsehoods[] = {"FALSE", "FALSCH", "FAUX", "ONWAAR", "FALSO", NULL};
  double value;
  if (sheet_number(ws->sheet, cell, &value) == SHEET_NUMBER)
    return value == 0 || value == 1 ? (int)value : -1;
  if (is_among(cell, truths))
    return 1;
  return is_among(cell, falsehoods) ? 0 : -1;
}

bool worksheet_flag(const Worksheet *ws, const WorksheetRow *row, int column) {
  const char *cell = worksheet_text(row, column);
  int truth = cell ? worksheet_truth(ws, cell) : 0;
  if (truth < 0)
    worksheet_error(ws, row, column, "it takes 0, 1, TRUE or FALSE");
  return truth > 0;
}

// What people put for a 1: a sign, or a short word for yes.
static bool is_tick(const char *cell) {
  static const char *const ticks[] = {"x", "y", "t", "j", "yes", "ja", "oui", "si", "sí", NULL};
  return !g_unichar_isalnum(g_utf8_get_char(cell)) || is_among(cell, ticks);
}

bool worksheet_holds_words(const Worksheet *ws, int column) {
  enum { LONGEST_TICK = 3 };
  bool has_text = false, has_tick = false, has_long_word = false;
  for (guint i = 0; i < ws->rows->len; i++) {
    const char *cell = worksheet_row(ws, i)->cells[column];
    double number;
    if (cell_is_empty(cell))
      continue;
    if (sheet_number(ws->sheet, cell, &number) != SHEET_NOT_NUMBER ||
        worksheet_truth(ws, cell) >= 0)
      return false;
    has_text = true;
    has_tick |= is_tick(cell);
    has_long_word |= g_utf8_strlen(cell, -1) > LONGEST_TICK;
  }
  return has_long_word || (has_text && !has_tick);
}

bool worksheet_numbers_rows(const Worksheet *ws, int column) {
  for (guint i = 0; i < ws->rows->len; i++) {
    double number = cell_number(worksheet_row(ws, i)->cells[column]);
    if (number != floor(number))
      return false;
  }
  g_autoptr(GPtrArray) distinct = worksheet_distinct(ws, column);
  return distinct->len == ws->rows->len;
}

void worksheet_drop_column(const Worksheet *ws, int column) {
  const char *header = ws->header.cells[column];
  if (*header)
    sketch_drop(ws->sketch, arena_printf(&ws->sketch->arena, "the column '%s'", header));
  else if (column > 0 || !worksheet_numbers_rows(ws, column))
    sketch_drop(ws->sketch, "a column without a header");
}

// Returns how many are left.
static int pick_cells(const WorksheetRow *row, const ColumnPlace *places, int count,
                      const char **spare) {
  int kept = 0;
  for (ColumnPlace place = COLUMN_FIRST; place <= COLUMN_STAYS; place++)
    for (int i = 0; i < count; i++)
      if (places[i] == place)
        spare[kept++] = row->cells[i];
  memcpy(row->cells, spare, (size_t)kept * sizeof *spare);
  return kept;
}

void worksheet_arrange(Worksheet *ws, const ColumnPlace *places) {
  for (int i = 0; i < ws->n_columns; i++)
    if (places[i] == COLUMN_DROPPED)
      worksheet_drop_column(ws, i);
  const char **spare = ARENA_NEW(ws->arena, const char *, ws->n_columns);
  for (guint i = 0; i < ws->rows->len; i++)
    pick_cells(worksheet_row(ws, i), places, ws->n_columns, spare);
  ws->n_columns = pick_cells(&ws->header, places, ws->n_columns, spare);
  g_hash_table_remove_all(ws->columns);
}

// Numbers were meant to count, and get a warning. Text is taken for remarks.
void worksheet_report_unused(const Worksheet *ws, int column) {
  const WorksheetRow *first = NULL;
  size_t count = 0;
  bool is_known = false;
  for (guint i = 0; i < ws->rows->len; i++) {
    const WorksheetRow *row = worksheet_row(ws, i);
    is_known |= row->used[column];
    if (row->used[column] || !worksheet_is_filled(row, column) ||
        worksheet_truth(ws, row->cells[column]) == 0)
      continue;
    first = first ? first : row;
    count++;
  }
  if (!first)
    return;
  if (!is_known && worksheet_holds_words(ws, column)) {
    worksheet_drop_column(ws, column);
    return;
  }
  Arena *arena = &ws->sketch->arena;
  const char *header = ws->header.cells[column];
  sketch_remark(ws->sketch, SEVERITY_WARNING, first->where, CODE_DROPPED,
                arena_printf(arena, "'%s' at %s:%zu", header, first->where.file, first->where.line),
                "column '%s' holds '%s', which is not used%s: the header is unknown, or this row's "
                "node has no such parameter",
                header, first->cells[column],
                count > 1 ? arena_printf(arena, " (and %zu more below)", count - 1) : "");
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
