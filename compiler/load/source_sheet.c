#include "compiler/load/source_sheet.h"

#include "base/text.h"

static int count_wanted(const SheetRow *row, void *context) {
  g_auto(Arena) arena = {0};
  int count = 0;
  for (int i = 0; i < row->count; i++)
    count += g_hash_table_contains(context, text_fold(&arena, row->cells[i]));
  return count;
}

// Finds where lines start, going forward only.
typedef struct {
  const char *text;
  size_t line;
  uint32_t offset;
} LineFinder;

static uint32_t find_line(LineFinder *finder, size_t line) {
  for (; finder->line < line; finder->line++) {
    const char *end = finder->text + finder->offset;
    end += strcspn(end, "\r\n");
    end += end[0] == '\r' && end[1] == '\n';
    finder->offset = (uint32_t)(end - finder->text) + (*end != '\0');
  }
  return finder->offset;
}

// Most cells of a Q-matrix are 0 or 1.
static const char *keep_cell(Arena *arena, const char *cell, size_t length) {
  if (length == 1 && (*cell == '0' || *cell == '1'))
    return *cell == '1' ? "1" : "0";
  return length ? arena_copy(arena, cell, length + 1) : "";
}

// The lines that hold something, and so at least the number of rows.
static size_t count_lines(const char *text) {
  size_t count = 0;
  for (; *(text += strspn(text, "\r\n")); text += strcspn(text, "\r\n"))
    count++;
  return count;
}

// `room` is in rows. With it known, the cells need no second copy.
static void read_rows(SourceSheet *own, Sheet *sheet, size_t room, Arena *arena) {
  own->cells = ARENA_NEW(arena, const char *, room *(size_t)own->n_columns);
  own->starts = ARENA_NEW(arena, uint32_t, room);
  LineFinder finder = {own->source->text, 1, source_bom(own->source)};
  SheetRow row = sheet->header;
  size_t count = 0;
  do {
    const char **kept = own->cells + count * (size_t)own->n_columns;
    own->starts[count++] = find_line(&finder, row.line);
    for (int i = 0; i < own->n_columns; i++)
      kept[i] = keep_cell(arena, row.cells[i], row.lengths[i]);
  } while (sheet_next(sheet, &row) && count < room);
  own->n_rows = (int)count - 1;
}

// A model's sheets are UTF-8 as its sources are, and no option says otherwise.
static void mend_encoding_hints(Diagnostics *diagnostics, size_t first) {
  for (size_t i = first; i < diagnostics->count; i++)
    if (diagnostics->items[i]->code == CODE_ENCODING)
      diag_hint(diagnostics, diagnostics->items[i], "save the sheet as CSV UTF-8");
}

static SourceSheet *read_sheet(Source *source, const GPtrArray *wanted, Arena *arena,
                               Diagnostics *diagnostics) {
  g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < wanted->len; i++)
    g_hash_table_add(names, (char *)text_fold(arena, wanted->pdata[i]));
  SheetOptions options = {.score = count_wanted, .context = names};
  g_autoptr(Sheet) sheet =
      sheet_open(source->path, source->text, source->length, &options, diagnostics);
  if (sheet->failed)
    return NULL;
  SourceSheet *own = ARENA_NEW(arena, SourceSheet, 1);
  *own = (SourceSheet){source, sheet_style(sheet), .n_columns = sheet->header.count};
  size_t room = count_lines(source->text) + 1;
  if (room * (size_t)own->n_columns > MAX_SOURCE_BYTES) { // from short rows
    diag_add_at(diagnostics, SEVERITY_ERROR, source->path, 1, CODE_LIMIT,
                "the sheet has more cells than the limit of %d", MAX_SOURCE_BYTES);
    return NULL;
  }
  read_rows(own, sheet, room, arena);
  own->used = ARENA_NEW(arena, atomic_bool, own->n_columns);
  own->folded = ARENA_NEW(arena, const char *, own->n_columns);
  for (int i = 0; i < own->n_columns; i++)
    own->folded[i] = text_fold(arena, own->cells[i]);
  return sheet->failed ? NULL : own;
}

SourceSheet *source_sheet_read(Source *source, const GPtrArray *wanted, Arena *arena,
                               Diagnostics *diagnostics) {
  size_t said = diagnostics->count;
  SourceSheet *sheet = read_sheet(source, wanted, arena, diagnostics);
  mend_encoding_hints(diagnostics, said);
  return sheet;
}

NumberText cell_number_text(double number, int digits) {
  NumberText own = number_text(number, digits);
  if (sheet_style_number((SheetStyle){0}, own.text, &number) == SHEET_AMBIGUOUS)
    g_strlcat(own.text, "0", sizeof own.text);
  return own;
}

static int find_only(const char *const *names, int count, const char *name) {
  int first = text_find(names, count, name);
  bool again = first >= 0 && text_find(names + first + 1, count - first - 1, name) >= 0;
  return again ? SEVERAL_COLUMNS : first;
}

int source_sheet_column(const SourceSheet *sheet, const char *name) {
  int column = find_only(sheet->cells, sheet->n_columns, name);
  if (column != NO_COLUMN)
    return column;
  g_auto(Arena) arena = {0};
  return find_only(sheet->folded, sheet->n_columns, text_fold(&arena, name));
}

static const char *skip_spaces(const char *at, char separator) {
  while ((*at == ' ' || *at == '\t') && *at != separator)
    at++;
  return at;
}

// The separator or line end after the cell that begins at `at`.
static const char *end_of_cell(const char *at, char separator) {
  at = skip_spaces(at, separator);
  while (*at == '"' && strchr(at + 1, '"')) // a doubled quote is read as two quoted parts
    at = strchr(at + 1, '"') + 1;
  return at + strcspn(at, (char[]){separator, '\r', '\n', '\0'});
}

Span source_sheet_span(const SourceSheet *sheet, int row, int column, int *lacking) {
  char separator = sheet->style.separator;
  const char *text = sheet->source->text, *start = text + sheet->starts[row + 1];
  const char *end = end_of_cell(start, separator);
  int ahead = sheet->style.first_column + column - (row == HEADER_ROW && sheet->style.short_header);
  for (; ahead > 0 && *end == separator; ahead--) {
    start = end + 1;
    end = end_of_cell(start, separator);
  }
  if (lacking)
    *lacking = MAX(ahead, 0);
  start = ahead > 0 ? end : skip_spaces(start, separator);
  while (end > start && (end[-1] == ' ' || end[-1] == '\t'))
    end--;
  return (Span){sheet->source, (uint32_t)(start - text), (uint32_t)(end - text)};
}
