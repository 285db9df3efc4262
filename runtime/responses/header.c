// Checks that the row that was taken for the header is one, and the only one.
#include "runtime/responses/columns.h"

#include "base/text.h"
#include "runtime/model/cells.h"

#include <math.h>

enum { SAMPLE_ROWS = 20 };

static Reading read_cell(Coding *coding, const Node *node, const char *cell) {
  g_auto(Arena) scratch = {0};
  return coding_read_anew(coding, coding_vocabulary(coding, node), cell, &scratch);
}

// The first row above the header that fills its columns, or one without cells. The first may be
// empty, as over row names.
static SheetRow find_true_header(Sheet *sheet) {
  SheetChunk *title = sheet_title(sheet);
  for (SheetRow row; sheet_chunk_next(title, &row);) {
    int filled = 1;
    while (filled < row.count && row.lengths[filled])
      filled++;
    if (filled >= row.count)
      return row;
  }
  return (SheetRow){.line = sheet->header.line};
}

// Whether the column under an item's name goes on naming items. Items that are numbered have names
// that may be responses too, so some of them must be none.
static bool lists_items(const Columns *columns, int column, bool has_true_header) {
  const Node *node = columns_find_item(columns, &columns->sheet->header, column);
  g_auto(Arena) arena = {0};
  SheetChunk *chunk = sheet_peek(&arena, columns->sheet, SAMPLE_ROWS);
  int rows = 0, names = 0;
  bool unreadable = false;
  for (SheetRow row; sheet_chunk_next(chunk, &row);) {
    if (!row.blank)
      rows++;
    if (columns_find_item(columns, &row, column)) {
      names++;
      unreadable |= read_cell(columns->coding, node, row.cells[column]).kind == READ_FAULT;
    }
  }
  return rows ? unreadable && (has_true_header || 2 * names >= rows) : has_true_header;
}

// Of three columns, the person's comes before the response's. Among more, only the user can tell.
static const char *guess_long_columns(Arena *arena, const char *const *names, int count, int item) {
  if (count > LONG_COLUMNS)
    return arena_printf(arena, "PERSON,%s,RESPONSE", names[item]);
  return arena_printf(arena, "%s,%s,%s", names[item == 0 ? 1 : 0], names[item],
                      names[item == 2 ? 1 : 2]);
}

// `names` are those of the true header, or NULL. Returns false.
static bool refuse_long(const Columns *columns, const char *const *names, size_t line, int item) {
  Arena *arena = &columns->diagnostics->arena;
  int count = columns->sheet->header.count;
  Diagnostic *error =
      diag_add_at(columns->diagnostics, SEVERITY_ERROR, columns->sheet->name, line, CODE_COLUMN,
                  "this looks like a long file, with a row for each response; its header %s%s",
                  names ? "has " : "is missing", names ? column_labels(arena, names, count) : "");
  diag_hint(
      columns->diagnostics, error, "name the columns of the person, the item and the response: %s",
      option_text(columns->coding, "long",
                  names ? guess_long_columns(arena, names, count, item) : "PERSON,ITEM,RESPONSE"));
  return false;
}

// A table's header is never in doubt, so a long one shows by the items that its first row names.
static bool check_wide_table(const Columns *columns) {
  g_auto(Arena) arena = {0};
  SheetRow row;
  if (!sheet_chunk_next(sheet_peek(&arena, columns->sheet, 1), &row))
    return true;
  for (int column = 0; column < row.count; column++)
    if (columns_find_item(columns, &row, column) && isnan(cell_number(row.cells[column])))
      return refuse_long(columns, columns->sheet->header.cells, 0, column);
  return true;
}

// The line of the true header, if what was taken for one is a title; or 0. That is the only row
// near the top to name more items, and it cannot be a person's.
static size_t find_header_below(const Columns *columns, int items) {
  const SheetRow *title = &columns->sheet->header;
  int column = 0;
  while (!columns_find_item(columns, title, column))
    column++;
  const Node *node = columns_find_item(columns, title, column);
  g_auto(Arena) arena = {0};
  SheetChunk *chunk = sheet_peek(&arena, columns->sheet, SAMPLE_ROWS);
  size_t line = 0;
  for (SheetRow row; sheet_chunk_next(chunk, &row);) {
    if (columns_score_header(&row, (void *)columns) <= items)
      continue;
    if (line || read_cell(columns->coding, node, row.cells[column]).kind != READ_FAULT)
      return 0;
    line = row.line;
  }
  return line;
}

bool header_check_wide(const Columns *columns) {
  const SheetRow *header = &columns->sheet->header;
  // Numbered items can make ids and responses look like names too, but hardly more cells.
  int items = columns_score_header(header, (void *)columns);
  if (header->count < LONG_COLUMNS || items > LONG_COLUMNS)
    return true;
  if (columns->sheet->is_table)
    return items > 0 || check_wide_table(columns);
  size_t below = items > 0 ? find_header_below(columns, items) : 0;
  if (below) {
    header_report_repeated(columns, below);
    return false;
  }
  SheetRow above = find_true_header(columns->sheet);
  for (int column = 0; column < header->count && (above.cells || items == 1); column++)
    if (columns_find_item(columns, header, column) &&
        lists_items(columns, column, above.cells && items == 1))
      return refuse_long(columns, above.cells, above.line, column);
  return true;
}

static bool holds_responses(const Columns *columns, const SheetRow *row) {
  int item = columns->long_columns[LONG_ITEM];
  if (item != NO_COLUMN)
    return columns_find_evidence(columns, row, item) &&
           row->lengths[columns->long_columns[LONG_RESPONSE]];
  int responses = 0, faults = 0;
  for (const NodeColumn *one = columns->evidence; one < columns->evidence + columns->n_evidence;
       one++) {
    if (row->lengths[one->column] == 0 || one->node->kind == NODE_GROUP) // a title may name one
      continue;
    ReadingKind kind = read_cell(columns->coding, one->node, row->cells[one->column]).kind;
    if (kind == READ_FAULT)
      faults++;
    else if (kind != READ_MISSING)
      responses++;
  }
  return responses > faults;
}

void header_check_title(const Columns *columns) {
  SheetChunk *title = sheet_title(columns->sheet);
  size_t count = 0, first = 0;
  for (SheetRow row; sheet_chunk_next(title, &row); count++) {
    first = count ? first : row.line;
    if (!holds_responses(columns, &row))
      continue;
    diag_hint(columns->diagnostics,
              diag_add_at(columns->diagnostics, SEVERITY_ERROR, columns->sheet->name, row.line,
                          CODE_COLUMN,
                          "this row holds responses, but stands above the header in line %zu",
                          columns->sheet->header.line),
              "move the header to the top; if the row is no person's, remove it");
    return;
  }
  if (count > 0)
    diag_add_at(columns->diagnostics, SEVERITY_NOTE, columns->sheet->name, first, CODE_CSV,
                "%zu row%s above the header in line %zu %s skipped as a title", count,
                plural(count), columns->sheet->header.line, count == 1 ? "is" : "are");
}

static bool repeats_id_name(const Columns *columns, const SheetRow *row) {
  if (columns->n_carried == 0)
    return false;
  int column = columns->carried[0];
  return row->lengths[column] &&
         text_equal(row->cells[column], columns->sheet->header.cells[column]);
}

// The names of numbered items look like responses, so there only the id gives a header away.
bool header_is_repeated(const Columns *columns, const SheetRow *row, bool has_fault) {
  bool has_id_name = repeats_id_name(columns, row);
  if (!has_fault && !has_id_name)
    return false;
  int filled = 0, names = 0;
  for (int i = 0; i < columns->n_evidence; i++) {
    int column = columns->evidence[i].column;
    if (row->lengths[column])
      filled++;
    if (columns_find_evidence(columns, row, column) &&
        (has_id_name || isnan(cell_number(row->cells[column]))))
      names++;
  }
  return 2 * names > filled;
}

void header_report_repeated(const Columns *columns, size_t line) {
  diag_hint(columns->diagnostics,
            diag_add_at(columns->diagnostics, SEVERITY_ERROR, columns->sheet->name, line,
                        CODE_COLUMN,
                        "this row names items, but the header is line %zu, the first that does",
                        columns->sheet->header.line),
            "if line %zu is a title, remove it or the item's name in it; otherwise keep one "
            "header, and put each item's responses in one column",
            columns->sheet->header.line);
}
