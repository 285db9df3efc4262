#include "base/grid.h"

#include "base/number.h"
#include "base/text.h"

enum { COLUMN_GAP = 2, FLUSH_BYTES = 64 << 10 };

struct Grid {
  bool csv, measuring;
  int digits;
  GArray *widths;
  guint column;
  size_t owed; // spaces before the next cell that is not empty
  GString *text;
  OutFile *file;
};

static void add_aligned(Grid *grid, const char *cell, size_t length, int width) {
  if (grid->column == grid->widths->len)
    g_array_set_size(grid->widths, grid->column + 1);
  int *widest = &g_array_index(grid->widths, int, grid->column++);
  *widest = MAX(*widest, width);
  if (!grid->measuring && length > 0) {
    char *at = memset(text_reserve(grid->text, grid->owed + length), ' ', grid->owed);
    text_commit(grid->text, text_put(at + grid->owed, cell, length));
    grid->owed = 0;
  }
  grid->owed += (size_t)(*widest - width + COLUMN_GAP);
}

static GString *next_csv_cell(Grid *grid) {
  return grid->column++ ? g_string_append_c(grid->text, ',') : grid->text;
}

void grid_text(Grid *grid, const char *text) {
  if (grid->csv)
    text_append_csv(next_csv_cell(grid), text);
  else
    add_aligned(grid, text, strlen(text), text_width(text));
}

void grid_texts(Grid *grid, const char *const *texts, int count) {
  for (int i = 0; i < count; i++)
    grid_text(grid, texts[i]);
}

void grid_printf(Grid *grid, const char *format, ...) {
  g_autofree char *text = FORMATTED(format);
  grid_text(grid, text);
}

static void add_number(Grid *grid, double value, bool pad) {
  if (grid->csv) {
    number_append(next_csv_cell(grid), value, grid->digits);
    return;
  }
  char text[1 + NUMBER_ROOM];
  text[0] = ' ';
  size_t length = (size_t)(number_write(text + pad, value, grid->digits) - text);
  add_aligned(grid, text, length, (int)length);
}

void grid_number(Grid *grid, double value) {
  add_number(grid, value, false);
}

void grid_signed(Grid *grid, double value) {
  add_number(grid, value, value >= 0);
}

bool grid_end_row(Grid *grid) {
  grid->column = 0;
  grid->owed = 0;
  if (!grid->measuring && g_string_append_c(grid->text, '\n')->len >= FLUSH_BYTES)
    outfile_drain(grid->file, grid->text);
  return !grid->file->cause;
}

void grid_gap(Grid *grid) {
  if (!grid->csv)
    grid_end_row(grid);
}

void grid_write(OutFile *file, GridFiller fill, const void *context, bool csv, int digits) {
  g_autoptr(GArray) widths = g_array_new(FALSE, TRUE, sizeof(int));
  g_autoptr(GString) text = g_string_new(NULL);
  Grid grid = {.csv = csv,
               .measuring = !csv,
               .digits = digits,
               .widths = widths,
               .text = text,
               .file = file};
  if (grid.measuring)
    fill(&grid, context);
  grid.measuring = false;
  fill(&grid, context);
  outfile_drain(file, text);
}
