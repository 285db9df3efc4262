#include "api/frame.h"

#include "base/platform.h"

enum { FIRST_ROOM = 64, HUGE_BYTES = 4 << 20 };

Frame *frame_new(void) {
  Frame *frame = g_new0(Frame, 1);
  frame->columns = g_array_new(FALSE, FALSE, sizeof(pnet_column));
  return frame;
}

void pnet_frame_free(pnet_frame *result) {
  Frame *frame = (Frame *)result;
  if (!frame)
    return;
  g_array_unref(frame->columns);
  g_free(frame->values);
  arena_free(&frame->arena);
  g_free(frame);
}

pnet_column *frame_add(Frame *frame, const char *name, pnet_type type) {
  g_array_append_val(frame->columns,
                     ((pnet_column){arena_strdup(&frame->arena, name), .type = type}));
  frame->public.columns = ARRAY_ITEMS(frame->columns, pnet_column);
  return &g_array_index(frame->columns, pnet_column, frame->public.n_columns++);
}

void frame_add_codes(Frame *frame, const char *name, const char *const *levels, int n_levels) {
  const char **copies = ARENA_NEW(&frame->arena, const char *, n_levels);
  for (int i = 0; i < n_levels; i++)
    copies[i] = arena_strdup(&frame->arena, levels[i]);
  pnet_column *column = frame_add(frame, name, PNET_CODES);
  column->levels = copies;
  column->n_levels = n_levels;
}

Frame *frame_new_like(const Frame *frame) {
  Frame *like = frame_new();
  for (size_t i = 0; i < frame->public.n_columns; i++)
    frame_add(like, "", frame->public.columns[i].type);
  return like;
}

static size_t value_size(pnet_type type) {
  if (type == PNET_STRINGS)
    return sizeof(char *);
  return type == PNET_DOUBLES ? sizeof(double) : sizeof(int32_t);
}

bool frame_reserve(Run *run, Frame *frame, size_t rows) {
  pnet_column *columns = ARRAY_ITEMS(frame->columns, pnet_column);
  size_t room = MAX(rows + rows % 2, 2), row_size = 0; // an even room keeps doubles aligned
  for (size_t i = 0; i < frame->public.n_columns; i++)
    row_size += value_size(columns[i].type);
  size_t size = room * row_size;
  if (run && !run_affords(run, size, "the result"))
    return false;
  char *values = g_malloc(size), *next = values;
  if (size >= HUGE_BYTES)
    platform_prefer_huge_pages(values, size);
  for (pnet_column *column = columns; column < columns + frame->public.n_columns; column++) {
    if (frame->public.n_rows > 0)
      memcpy(next, column->values, frame->public.n_rows * value_size(column->type));
    column->values = next;
    next += room * value_size(column->type);
  }
  g_free(frame->values);
  frame->values = values;
  frame->room = room;
  return true;
}

bool frame_grow(Run *run, Frame *frame, size_t count) {
  size_t rows = frame->public.n_rows + count;
  return rows <= frame->room ||
         frame_reserve(run, frame, MAX(rows, MAX(2 * frame->room, FIRST_ROOM)));
}

bool frame_take_rows(Run *run, Frame *frame, Frame *other) {
  size_t count = other->public.n_rows;
  if (!frame_grow(run, frame, count))
    return false;
  for (size_t i = 0; i < frame->public.n_columns && count > 0; i++) {
    pnet_type type = frame->public.columns[i].type;
    void *to = FRAME_VALUES(frame, i, char) + frame->public.n_rows * value_size(type);
    memcpy(to, other->public.columns[i].values, count * value_size(type));
    for (char **text = to; type == PNET_STRINGS && text < (char **)to + count; text++)
      *text = *text ? arena_strdup(&frame->arena, *text) : NULL;
  }
  frame->public.n_rows += count;
  other->public.n_rows = 0;
  arena_reset(&other->arena);
  return true;
}

pnet_frame *call_end_with_frame(pnet_run *run, Frame *frame) {
  if (call_end(run))
    return &frame->public;
  pnet_frame_free((pnet_frame *)frame);
  return NULL;
}
