// From a table's columns to rows.
#include "base/sheet_reader.h"

// A block should stay in the processor's cache, and yet use whole cache lines of each column.
enum { BLOCK_CELLS = 8192, FEWEST_BLOCK_ROWS = 16, MOST_BLOCK_ROWS = 256 };

void table_rows_set(TableRows *rows, const SheetTable *table, size_t first, size_t end) {
  rows->table = table;
  rows->next = rows->block_first = rows->block_end = first;
  rows->end = end;
}

static void fill_block(TableRows *rows) {
  const SheetTable *table = rows->table;
  size_t width = (size_t)table->n_columns;
  size_t most = CLAMP(BLOCK_CELLS / width, FEWEST_BLOCK_ROWS, MOST_BLOCK_ROWS);
  size_t count = MIN(most, rows->end - rows->next);
  arena_reset(&rows->scratch);
  rows->cells = arena_take_bytes(&rows->scratch, count * width * sizeof *rows->cells);
  rows->lengths = arena_take_bytes(&rows->scratch, count * width * sizeof *rows->lengths);
  rows->is_damaged = false;
  for (int column = 0; column < table->n_columns; column++) {
    CellRun out = {rows->cells + column, rows->lengths + column, width};
    rows->is_damaged |=
        !table->fill(table->context, column, rows->next, count, out, &rows->scratch);
  }
  rows->block_first = rows->next;
  rows->block_end = rows->next + count;
}

bool table_rows_next(TableRows *rows, SheetRow *row, Damage *damage) {
  if (rows->next == rows->end || damage->kind)
    return false;
  if (rows->next == rows->block_end)
    fill_block(rows);
  int width = rows->table->n_columns;
  size_t at = (rows->next - rows->block_first) * (size_t)width;
  *row = (SheetRow){rows->cells + at, rows->lengths + at, width, ++rows->next, .blank = true};
  for (int i = 0; i < width && row->blank; i++)
    row->blank = row->lengths[i] == 0;
  for (int i = 0; rows->is_damaged && i < width && !damage->kind; i++)
    if (!row->cells[i])
      *damage = (Damage){DAMAGE_TABLE_ENCODING, row->line, i + 1, rows->table->names[i]};
  return !damage->kind;
}
