// Rows of cells as CSV or as aligned text.
#pragma once

#include "base/outfile.h"

typedef struct Grid Grid;

// Gives the grid its cells. For aligned text it is called twice: first to measure the columns.
typedef void (*GridFiller)(Grid *grid, const void *context);

void grid_write(OutFile *file, GridFiller fill, const void *context, bool csv, int digits);

void grid_text(Grid *grid, const char *text);
void grid_texts(Grid *grid, const char *const *texts, int count);
void grid_printf(Grid *grid, const char *format, ...) G_GNUC_PRINTF(2, 3);
void grid_number(Grid *grid, double value);

// In aligned text, leaves room for a minus sign.
void grid_signed(Grid *grid, double value);

// Returns false once output has failed, so that a long table need not go on.
bool grid_end_row(Grid *grid);

// An empty line in aligned text; nothing in CSV.
void grid_gap(Grid *grid);
