// From a row to its cells. libcsv reads any row in which a quote does more than wrap a plain cell;
// the others, nearly all rows of a response file, need only be cut at their separators.
#include "base/sheet_reader.h"

#include "base/platform.h"
#include "base/text.h"

#include <csv.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { BLOCK = 64 };

Damage row_damage(const char *text, const RawRow *row) {
  const char *at = text + row->start, *bad;
  if (text_is_plain_ascii(at, row->length) || g_utf8_validate(at, row->length, &bad))
    return (Damage){.kind = row->damage, .line = row->line};
  size_t line = row->line;
  for (; at < bad; at++)
    line += *at == '\n' || (*at == '\r' && at[1] != '\n');
  return (Damage){.kind = DAMAGE_ENCODING, .line = line};
}

static void reserve_text(Cells *cells, size_t length) {
  if (length < cells->text_room)
    return;
  cells->text_room = length + length / 2 + 1;
  cells->text = g_realloc(cells->text, cells->text_room + BLOCK);
  cells->ends = g_renew(uint32_t, cells->ends, cells->text_room);
}

static void reserve_cells(Cells *cells, size_t count) {
  if (count <= cells->cell_room)
    return;
  cells->cell_room = 2 * count;
  cells->cells = g_renew(const char *, cells->cells, cells->cell_room);
  cells->lengths = g_renew(uint32_t, cells->lengths, cells->cell_room);
}

// All ways of cutting add cells to `text`, one byte apart, and their ends to `ends`.
static uint32_t next_start(const Cells *cells) {
  return cells->count ? cells->ends[cells->count - 1] + 1 : 0;
}

// A bit for each separator among BLOCK bytes.
static inline uint64_t find_separators(const char *text, char separator) {
  uint64_t bits = 0;
#ifdef __SSE2__
  for (int i = 0; i < BLOCK; i += 16) {
    __m128i equal =
        _mm_cmpeq_epi8(_mm_loadu_si128((const void *)(text + i)), _mm_set1_epi8(separator));
    bits |= (uint64_t)_mm_movemask_epi8(equal) << i;
  }
#else
  for (int i = 0; i < BLOCK; i++)
    bits |= (uint64_t)(text[i] == separator) << i;
#endif
  return bits;
}

static void cut_at_separators(Cells *cells, const char *row, size_t length, char separator) {
  uint32_t start = next_start(cells), end = start + (uint32_t)length;
  uint32_t *next = cells->ends + cells->count;
  char *text = cells->text;
  memset(text_put(text + start, row, length), 0, BLOCK);
  for (uint32_t at = start; at < end; at += BLOCK)
    for (uint64_t bits = find_separators(text + at, separator); bits; bits &= bits - 1)
      *next++ = at + (uint32_t)__builtin_ctzll(bits);
  *next++ = end;
  cells->count = (int)(next - cells->ends);
}

static void add_cell(void *bytes, size_t size, void *context) {
  Cells *cells = context;
  const char *from = bytes;
  uint32_t end = next_start(cells);
  for (size_t i = 0; i < size; i++) {
    if (from[i] != '\r')
      cells->text[end++] = from[i];
    else if (i + 1 == size || from[i + 1] != '\n')
      cells->text[end++] = '\n';
  }
  cells->ends[cells->count++] = end;
}

// The end of the cell at `at`, which is not within braces that open it.
static const char *cell_end(const char *at, const char *end, const char *stops) {
  const char *start = at + strspn(at, " ");
  const char *brace = *start == '{' ? start + 1 + strcspn(start + 1, "{}\r\n") : start;
  at = *brace == '}' ? brace : at;
  at += strcspn(at, stops);
  return MIN(at, end);
}

static void cut_at_blanks(Cells *cells, const char *row, uint32_t length) {
  const char *at = row + strspn(row, " \t"), *end = row + length;
  cells->count = 0;
  for (; at < end && strncmp(at, "//", 2) != 0; at += strspn(at, " \t")) {
    size_t size = (size_t)(cell_end(at, end, " \t\r\n") - at);
    add_cell((void *)at, size, cells);
    at += MAX(size, 1);
  }
  if (cells->count == 0)
    add_cell("", 0, cells);
}

static void cut_at_commas_outside_braces(Cells *cells, const char *row, uint32_t length) {
  cells->count = 0;
  for (const char *at = row, *end = row + length; at <= end;) {
    const char *stop = cell_end(at, end, ",\r\n");
    add_cell((void *)at, (size_t)(stop - at), cells);
    at = stop + 1;
  }
}

static bool cut_with_libcsv(Cells *cells, const char *text, size_t length, char separator,
                            bool strict) {
  struct csv_parser parser;
  csv_init(&parser, strict ? CSV_STRICT : 0);
  csv_set_delim(&parser, (unsigned char)separator);
  csv_set_blk_size(&parser, length + 1);
  bool whole = csv_parse(&parser, text, length, add_cell, NULL, cells) == length;
  csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
  whole = whole && csv_fini(&parser, add_cell, NULL, cells) == 0;
  csv_free(&parser);
  return whole;
}

// Often only a name near the start is quoted, so libcsv gets no more than the last quote's cell.
// A row of several lines must follow RFC 4180 to the letter, or a lost quote would join two rows.
static bool cut_quoted(Cells *cells, const char *text, const RawRow *row, char separator) {
  const char *end = text + row->length, *quote = platform_find_last(text, '"', row->length);
  const char *rest = quote ? memchr(quote, separator, (size_t)(end - quote)) : NULL;
  cells->count = 0;
  if (!cut_with_libcsv(cells, text, (size_t)((rest ? rest : end) - text), separator,
                       row->lines > 1))
    return false;
  if (rest)
    cut_at_separators(cells, rest + 1, (size_t)(end - rest - 1), separator);
  return true;
}

static inline bool is_space(char c) {
  return (unsigned char)c <= ' ' && (c == ' ' || c == '\t' || c == '\n');
}

// Trims and ends each cell. With `unwrap` it takes off pairs of quotes, and returns their number.
static inline uint32_t finish_cells(Cells *cells, bool unwrap) {
  reserve_cells(cells, (size_t)cells->count);
  const char **starts = cells->cells;
  uint32_t *lengths = cells->lengths, *ends = cells->ends, pairs = 0;
  char *text = cells->text, *start = text;
  for (int i = 0, count = cells->count; i < count; i++) {
    char *end = text + ends[i], *next = end + 1;
    if (unwrap && end - start >= 2 && *start == '"' && end[-1] == '"') {
      start++;
      end--;
      pairs++;
    }
    while (start < end && is_space(end[-1]))
      end--;
    *end = '\0';
    while (is_space(*start))
      start++;
    starts[i] = start;
    lengths[i] = (uint32_t)(end - start);
    start = next;
  }
  return pairs;
}

static void find_filled(Cells *cells) {
  cells->first = 0;
  cells->end = cells->count;
  while (cells->end > 0 && !cells->lengths[cells->end - 1])
    cells->end--;
  while (cells->first < cells->end && !cells->lengths[cells->first])
    cells->first++;
}

static bool split_simply(Cells *cells, const char *text, const RawRow *row, char separator) {
  cells->count = 0;
  cut_at_separators(cells, text, row->length, separator);
  if (row->lines > 1 || cells->count > SHEET_MAX_COLUMNS)
    return false;
  return row->quotes ? 2 * finish_cells(cells, true) == row->quotes : !finish_cells(cells, false);
}

static DamageKind finish_row(Cells *cells) {
  if (cells->count > SHEET_MAX_COLUMNS)
    return DAMAGE_WIDE_ROW;
  finish_cells(cells, false);
  find_filled(cells);
  return DAMAGE_NONE;
}

DamageKind cells_split(Cells *cells, const char *text, const RawRow *row, char separator) {
  reserve_text(cells, row->length);
  text += row->start;
  if (separator == ' ') {
    cut_at_blanks(cells, text, row->length);
    return finish_row(cells);
  }
  if (!split_simply(cells, text, row, separator))
    return cut_quoted(cells, text, row, separator) ? finish_row(cells) : DAMAGE_STRAY_QUOTE;
  find_filled(cells);
  return DAMAGE_NONE;
}

void cells_split_loosely(Cells *cells, const char *text, const RawRow *row, char separator) {
  if (cells_split(cells, text, row, separator) == DAMAGE_NONE)
    return;
  RawRow plain = {row->start, MIN(row->length, SHEET_MAX_COLUMNS - 1), .lines = 1};
  cells_split(cells, text, &plain, separator);
}

bool cells_have_gap(const Cells *cells) {
  for (int i = 0; i < cells->end; i++)
    if (!cells->lengths[i])
      return true;
  return false;
}

// To Netica a run of blanks is one separator, but a spreadsheet leaves a cell empty between two
// tabs. The number of cells tells which is meant.
static DamageKind split_at_tabs_or_blanks(Cells *cells, const char *text, const RawRow *row,
                                          int names) {
  DamageKind damage = cells_split(cells, text, row, '\t');
  if (damage || row->quotes || cells->end == 0 || (cells->end == names && !cells_have_gap(cells)))
    return damage;
  int by_tabs = cells->count;
  damage = cells_split(cells, text, row, ' ');
  if (damage || cells->count == names)
    return damage;
  if (by_tabs < names && by_tabs != cells->count)
    return cells->count < names ? DAMAGE_SHORT_ROW : DAMAGE_NONE;
  return cells_split(cells, text, row, '\t');
}

DamageKind cells_split_case(Cells *cells, const char *text, const RawRow *row, char separator,
                            int names) {
  if (separator == '\t')
    return split_at_tabs_or_blanks(cells, text, row, names);
  if (separator == ',' && !row->quotes && memchr(text + row->start, '{', row->length)) {
    reserve_text(cells, row->length);
    cut_at_commas_outside_braces(cells, text + row->start, row->length);
    return finish_row(cells);
  }
  DamageKind damage = cells_split(cells, text, row, separator);
  bool is_short = !damage && separator == ' ' && cells->end > 0 && cells->end < names;
  return is_short ? DAMAGE_SHORT_ROW : damage;
}

SheetRow cells_row(Cells *cells, int first, int count, size_t line) {
  reserve_cells(cells, (size_t)first + (size_t)count);
  for (int i = cells->count; i < first + count; i++) {
    cells->cells[i] = "";
    cells->lengths[i] = 0;
  }
  return (SheetRow){.cells = cells->cells + first,
                    .lengths = cells->lengths + first,
                    .count = count,
                    .line = line,
                    .blank = cells->end == 0,
                    .empty_line = cells->end == 0 && cells->count == 1};
}

void cells_free(Cells *cells) {
  g_free(cells->cells);
  g_free(cells->lengths);
  g_free(cells->text);
  g_free(cells->ends);
}
