// Frames as results. Columns are declared first, and then given room for their rows.
#pragma once

#include "api/call.h"

typedef struct {
  pnet_frame public; // first, so that the caller's pointer leads here
  GArray *columns;   // of pnet_column
  size_t room;       // rows
  char *values;      // of all columns
  Arena arena;       // for names, levels and strings
} Frame;

Frame *frame_new(void);

// The result lasts until the next column is added. Names and levels are copied.
pnet_column *frame_add(Frame *frame, const char *name, pnet_type type);
void frame_add_codes(Frame *frame, const char *name, const char *const *levels, int n_levels);

// A frame without rows that has the same types of columns.
Frame *frame_new_like(const Frame *frame);

// Makes room for that many rows, or fails with an error. A NULL run affords anything.
bool frame_reserve(Run *run, Frame *frame, size_t rows);

// The same for `count` more than it has, with some to spare.
bool frame_grow(Run *run, Frame *frame, size_t count);

// Moves the rows of a frame with the same types of columns to the end of this one.
bool frame_take_rows(Run *run, Frame *frame, Frame *other);

#define FRAME_VALUES(frame, column, Type) ((Type *)(frame)->public.columns[column].values)

// Takes over the frame, which may be NULL, and returns it or NULL.
pnet_frame *call_end_with_frame(pnet_run *run, Frame *frame);
