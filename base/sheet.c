#include "base/sheet_reader.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SAMPLE_BYTES = 4 * SHEET_CHUNK_BYTES, ROWS_AT_A_TIME = 256, LONGEST_SHOWN_CELL = 40 };

// In milliseconds. The first rows get longer, so that a program that is merely slow has them judged
// as a file's are.
enum { SAMPLE_PATIENCE = 200, ROW_PATIENCE = 2 };

struct SheetChunk {
  GString *text;
  GArray *rows; // of RawRow
  guint next;
  SheetLayout layout;
  bool keep_blank, is_title;
  Cells cells;
  Damage damage;
  TableRows table_rows; // in place of all the rest, for a table
};

static const struct {
  Code code;
  const char *message, *hint;
} damages[] = {
    [DAMAGE_ENCODING] = {CODE_ENCODING, "this line is not UTF-8 text",
                         "save the file as CSV UTF-8, or name its encoding, as in "
                         "--encoding windows-1252 or --encoding utf-16"},
    [DAMAGE_OPEN_QUOTE] = {CODE_CSV, "a quote in this row is never closed",
                           "a quote inside a quoted cell is written twice: \"5\"\" disk\""},
    [DAMAGE_STRAY_QUOTE] = {CODE_CSV, "a quoted cell in this row does not end at its closing quote",
                            "look for a lost quote; one inside a quoted cell is written twice"},
    [DAMAGE_LONG_ROW] = {CODE_LIMIT, "this row is longer than the limit of 16 MB", NULL},
    [DAMAGE_WIDE_ROW] = {CODE_LIMIT, "this row has more than the limit of 1,048,576 cells", NULL},
    [DAMAGE_EXTRA_CELL] = {CODE_CSV, "is outside the header's columns",
                           "name the column in the header, or put quotes round a cell that holds "
                           "the separator"},
    [DAMAGE_CUT_OFF] = {CODE_CSV, "the file ends in the middle of this row",
                        "it may have been cut off; if the row is complete, end it with a line end"},
    [DAMAGE_SHORT_ROW] = {CODE_CSV, "this row has fewer values than the header has names",
                          "where blanks separate the values, write * for one that is missing"},
    [DAMAGE_TABLE_ENCODING] = {CODE_ENCODING, "is not UTF-8 text in this row", NULL},
};

static const char *damage_message(Sheet *sheet, Damage damage) {
  SheetReader *reader = sheet->reader;
  const char *message = damages[damage.kind].message, *encoding = reader->options.encoding;
  if (damage.kind == DAMAGE_ENCODING && encoding)
    return arena_printf(&reader->arena, "this line is not %s text", encoding);
  if (damage.kind == DAMAGE_TABLE_ENCODING)
    return arena_printf(&reader->arena, "column %d, '%s', %s", damage.cell, damage.text, message);
  if (damage.kind != DAMAGE_EXTRA_CELL)
    return message;
  glong shown = MIN(g_utf8_strlen(damage.text, -1), LONGEST_SHOWN_CELL);
  g_autofree char *start = g_utf8_substring(damage.text, 0, shown);
  return arena_printf(&reader->arena, "cell %d, '%s', %s", damage.cell,
                      g_strdelimit(start, "\n", ' '), message);
}

static bool fail(Sheet *sheet, size_t line, Code code, const char *message, const char *hint) {
  Diagnostics *list = sheet->reader->diagnostics;
  Diagnostic *error = diag_add_at(list, SEVERITY_ERROR, sheet->name, line, code, "%s", message);
  if (hint)
    diag_hint(list, error, "%s", hint);
  sheet->failed = true;
  return false;
}

static bool check_damage(Sheet *sheet, Damage damage) {
  if (damage.kind == DAMAGE_NONE)
    return true;
  return !sheet->failed && fail(sheet, damage.line, damages[damage.kind].code,
                                damage_message(sheet, damage), damages[damage.kind].hint);
}

static bool check_read(Sheet *sheet) {
  int cause = sheet->reader->input.cause;
  if (!cause)
    return true;
  file_error(&sheet->error, "read", sheet->name, cause);
  sheet->failed = true;
  return false;
}

static bool check_sample(Sheet *sheet, const GArray *rows) {
  const char *text = input_text(&sheet->reader->input);
  if (g_str_has_prefix(text, "PK\3\4") || g_str_has_prefix(text, "\xD0\xCF\x11\xE0"))
    return fail(sheet, 1, CODE_CSV, "this is a workbook or an archive, not CSV text",
                "save the sheet as CSV UTF-8");
  for (guint i = 0; i < rows->len; i++)
    if (!check_damage(sheet, row_damage(text, &g_array_index(rows, RawRow, i))))
      return false;
  return true;
}

static void set_header(Sheet *sheet, const char *const *names, int count, size_t line) {
  uint32_t *lengths = ARENA_NEW(&sheet->reader->arena, uint32_t, count);
  for (int i = 0; i < count; i++)
    lengths[i] = (uint32_t)strlen(names[i]);
  sheet->header = (SheetRow){names, lengths, count, .line = line};
}

static void keep_header(Sheet *sheet, const RawRow *row) {
  SheetReader *reader = sheet->reader;
  const SheetLayout *layout = &reader->layout;
  Cells *cells = &reader->chunk->cells;
  DamageKind kind = cells_split(cells, input_text(&reader->input), row, layout->separator);
  if (!check_damage(sheet, (Damage){.kind = kind, .line = row->line}))
    return;
  SheetRow header = cells_row(cells, layout->first, layout->count, row->line);
  const char **names = ARENA_NEW(&reader->arena, const char *, header.count);
  for (int i = 0, moved = layout->short_header; i < header.count; i++)
    names[i] = i < moved ? "" : arena_strdup(&reader->arena, header.cells[i - moved]);
  set_header(sheet, names, header.count, row->line);
  sheet->recognised = layout->recognised;
  if (layout->short_header)
    diag_add_at(reader->diagnostics, SEVERITY_NOTE, sheet->name, row->line, CODE_CSV,
                "the header is one cell short, so the first column is read as R's row names");
}

static void keep_title(SheetReader *reader, const RawRow *rows) {
  const SheetLayout *layout = &reader->layout;
  SheetChunk *title = reader->title;
  g_string_append_len(title->text, input_text(&reader->input), rows[layout->header].start);
  g_array_append_vals(title->rows, rows + layout->top, layout->header - layout->top);
  title->layout = *layout;
  title->is_title = true;
}

// Whether a pause has come before the rows can show the layout.
static bool awaits_rows(SheetReader *reader, const GArray *rows, RawRow after) {
  if (!reader->input.paused || rows->len == SHEET_SAMPLE_ROWS || after.start >= SAMPLE_BYTES)
    return false;
  SheetLayout layout;
  return !layout_find(&layout, input_text(&reader->input), rows, &reader->options) ||
         !layout.recognised || layout.header + 1 == rows->len;
}

static void read_header(Sheet *sheet) {
  SheetReader *reader = sheet->reader;
  SheetInput *input = &reader->input;
  GArray *rows = reader->chunk->rows;
  bool may_pause = reader->options.heeds_pauses && input->fd >= 0 && input->size == 0;
  input->patience = may_pause ? SAMPLE_PATIENCE : 0;
  input_begin(input, &reader->arena);
  RawRow after;
  for (;; input_resume(input)) {
    after = input_cut(input, rows, SHEET_SAMPLE_ROWS, SAMPLE_BYTES, reader->options.netica);
    if (!check_read(sheet) || !check_sample(sheet, rows))
      return;
    if (!awaits_rows(reader, rows, after))
      break;
  }
  input->patience = may_pause ? ROW_PATIENCE : 0;
  if (!layout_find(&reader->layout, input_text(input), rows, &reader->options)) {
    fail(sheet, 1, CODE_CSV,
         "there is no header: the file is empty, or starts with blank rows only", NULL);
    return;
  }
  guint header = reader->layout.header;
  keep_header(sheet, &g_array_index(rows, RawRow, header));
  keep_title(reader, ARRAY_ITEMS(rows, RawRow));
  input_skip_to(input, header + 1 < rows->len ? g_array_index(rows, RawRow, header + 1) : after);
  g_array_set_size(rows, 0);
}

bool converter_open(GIConv *converter, const char *encoding, GError **error) {
  *converter = encoding ? g_iconv_open("UTF-8", encoding) : NULL;
  if (*converter != (GIConv)-1)
    return true;
  *converter = NULL;
  g_set_error(error, G_CONVERT_ERROR, G_CONVERT_ERROR_NO_CONVERSION,
              "unknown encoding '%s'; `iconv -l` lists the known ones", encoding);
  return false;
}

static SheetInput open_input(const char *path) {
  SheetInput input = {.fd =
                          text_equal(path, "-") ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC)};
  struct stat status;
  if (input.fd < 0)
    input.cause = errno;
  else if (fstat(input.fd, &status) == 0 && S_ISREG(status.st_mode))
    input.size = (size_t)status.st_size;
  return input;
}

static Sheet *sheet_new(const char *name, SheetInput input, Diagnostics *diagnostics) {
  SheetReader *reader = g_new(SheetReader, 1);
  *reader = (SheetReader){.input = input, .diagnostics = diagnostics};
  Arena *arena = &reader->arena;
  reader->chunk = sheet_chunk_new(arena);
  reader->title = sheet_chunk_new(arena);
  return arena_copy(arena, &(Sheet){arena_strdup(arena, name), .reader = reader}, sizeof(Sheet));
}

Sheet *sheet_open(const char *name, const void *bytes, size_t size, const SheetOptions *options,
                  Diagnostics *diagnostics) {
  SheetInput input = bytes ? (SheetInput){-1, bytes, .size = size} : open_input(name);
  Sheet *sheet = sheet_new(!bytes && text_equal(name, "-") ? "<stdin>" : name, input, diagnostics);
  SheetReader *reader = sheet->reader;
  reader->options = *options;
  if (check_read(sheet) &&
      converter_open(&reader->input.converter, options->encoding, &sheet->error))
    read_header(sheet);
  else
    sheet->failed = true;
  return sheet;
}

Sheet *sheet_open_table(const char *name, const SheetTable *table, Diagnostics *diagnostics) {
  Sheet *sheet = sheet_new(name, (SheetInput){.fd = -1}, diagnostics);
  sheet->reader->table = *table;
  sheet->recognised = sheet->is_table = true;
  set_header(sheet, table->names, table->n_columns, 0);
  if (table->n_columns == 0)
    fail(sheet, 0, CODE_COLUMN, "there are no columns", NULL);
  return sheet;
}

void sheet_free(Sheet *sheet) {
  if (!sheet)
    return;
  SheetReader *reader = sheet->reader;
  if (reader->input.fd > STDIN_FILENO)
    close(reader->input.fd);
  if (reader->input.converter)
    g_iconv_close(reader->input.converter);
  g_clear_error(&sheet->error);
  arena_free(&reader->arena);
  g_free(reader);
}

bool sheet_next(Sheet *sheet, SheetRow *row) {
  SheetChunk *chunk = sheet->reader->chunk;
  while (!sheet->failed && !sheet_chunk_next(chunk, row))
    if (!sheet_chunk_check(sheet, chunk) || !sheet_take(sheet, chunk, ROWS_AT_A_TIME))
      return false;
  return !sheet->failed;
}

double sheet_progress(const Sheet *sheet) {
  const SheetInput *input = &sheet->reader->input;
  if (sheet->is_table)
    return (double)sheet->reader->rows_taken / (double)MAX(sheet->reader->table.n_rows, 1);
  return input->size ? MIN((double)input->consumed / (double)input->size, 1) : 0;
}

SheetChunk *sheet_chunk_new(Arena *owner) {
  SheetChunk *chunk = ARENA_NEW(owner, SheetChunk, 1);
  chunk->text = arena_string(owner);
  chunk->rows = ARENA_ARRAY(owner, RawRow);
  ARENA_OWN(owner, &chunk->cells, cells_free);
  ARENA_OWN(owner, &chunk->table_rows.scratch, arena_free);
  return chunk;
}

static bool take_from_table(SheetReader *reader, SheetChunk *chunk, size_t max_rows, bool use_up) {
  size_t first = reader->rows_taken, count = MIN(max_rows, reader->table.n_rows - first);
  table_rows_set(&chunk->table_rows, &reader->table, first, first + count);
  reader->rows_taken += use_up ? count : 0;
  return count > 0;
}

static bool fill_chunk(Sheet *sheet, SheetChunk *chunk, size_t max_rows, bool use_up) {
  SheetReader *reader = sheet->reader;
  SheetInput *input = &reader->input;
  g_array_set_size(chunk->rows, 0);
  chunk->next = 0;
  chunk->damage = (Damage){0};
  if (sheet->failed)
    return false;
  if (sheet->is_table)
    return take_from_table(reader, chunk, MAX(max_rows, 1), use_up);
  RawRow after =
      input_cut(input, chunk->rows, MAX(max_rows, 1), SHEET_CHUNK_BYTES, reader->options.netica);
  g_string_append_len(g_string_truncate(chunk->text, 0), input_text(input), after.start);
  if (use_up)
    input_skip_to(input, after);
  chunk->layout = reader->layout;
  chunk->keep_blank = reader->options.keep_blank;
  return check_read(sheet) && after.start > 0;
}

bool sheet_take(Sheet *sheet, SheetChunk *chunk, size_t max_rows) {
  return fill_chunk(sheet, chunk, max_rows, true);
}

SheetChunk *sheet_peek(Arena *owner, Sheet *sheet, size_t max_rows) {
  SheetChunk *chunk = sheet_chunk_new(owner);
  fill_chunk(sheet, chunk, max_rows, false);
  return chunk;
}

bool sheet_is_paused(const Sheet *sheet) {
  return sheet->reader->input.paused && !sheet->failed;
}

void sheet_resume(Sheet *sheet) {
  input_resume(&sheet->reader->input);
}

SheetChunk *sheet_title(Sheet *sheet) {
  sheet->reader->title->next = 0;
  return sheet->reader->title;
}

static Damage split_row(SheetChunk *chunk, const RawRow *row) {
  Cells *cells = &chunk->cells;
  const SheetLayout *layout = &chunk->layout;
  if (chunk->is_title) {
    cells_split_loosely(cells, chunk->text->str, row, layout->separator);
    return (Damage){0};
  }
  Damage damage = row_damage(chunk->text->str, row);
  if (!damage.kind)
    damage.kind = layout_split(layout, cells, chunk->text->str, row);
  if (damage.kind || cells->end == 0)
    return damage;
  if (row->unended && layout->rows_whole && cells->count < layout->first + layout->count)
    return (Damage){.kind = DAMAGE_CUT_OFF, .line = row->line};
  int extra = cells->end > layout->first + layout->count ? cells->end - 1 : -1;
  if (cells->first < layout->first)
    extra = cells->first;
  return extra < 0 ? damage
                   : (Damage){DAMAGE_EXTRA_CELL, row->line, extra + 1, cells->cells[extra]};
}

bool sheet_chunk_next(SheetChunk *chunk, SheetRow *row) {
  if (chunk->table_rows.table)
    return table_rows_next(&chunk->table_rows, row, &chunk->damage);
  while (chunk->next < chunk->rows->len && !chunk->damage.kind) {
    const RawRow *raw = &g_array_index(chunk->rows, RawRow, chunk->next++);
    chunk->damage = split_row(chunk, raw);
    if (chunk->damage.kind || (chunk->cells.end == 0 && !chunk->keep_blank))
      continue;
    *row = cells_row(&chunk->cells, chunk->layout.first, chunk->layout.count, raw->line);
    row->empty_line &= raw->quotes == 0;
    return true;
  }
  return false;
}

bool sheet_chunk_check(Sheet *sheet, const SheetChunk *chunk) {
  return check_damage(sheet, chunk->damage);
}
