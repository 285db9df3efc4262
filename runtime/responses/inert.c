#include "runtime/responses/inert.h"

#include "base/sheet.h"
#include "base/text.h"

#include <math.h>

// A sign alone counts as one.
static bool is_number(const char *cell) {
  double value = 0;
  return !cell[1] ||
         (sheet_style_number((SheetStyle){0}, cell, &value) != SHEET_NOT_NUMBER && isfinite(value));
}

static bool is_formula(const char *cell) {
  cell += strspn(cell, " \t\r\n");
  return cell[0] == '=' || cell[0] == '@' ||
         ((cell[0] == '+' || cell[0] == '-') && !is_number(cell));
}

void text_append_inert_csv(GString *out, const char *cell) {
  g_autofree char *marked =
      !g_ascii_isalnum(cell[0]) && is_formula(cell) ? g_strconcat("'", cell, NULL) : NULL;
  text_append_csv(out, marked ? marked : cell);
}

void text_append_inert_row(GString *out, const char *const *cells, size_t count) {
  for (size_t i = 0; i < count; i++) {
    text_append_inert_csv(out, cells[i]);
    g_string_append_c(out, i + 1 < count ? ',' : '\n');
  }
}

const Label *labels_new(Arena *arena, const char *const *texts, int count, size_t *longest_row) {
  Label *labels = ARENA_NEW(arena, Label, count);
  g_autoptr(GString) cell = g_string_new(NULL);
  size_t longest = 0;
  for (int s = 0; s < count; s++) {
    text_append_inert_csv(g_string_assign(cell, ","), texts[s]);
    char *text = arena_alloc(arena, MAX(cell->len, LABEL_ROOM));
    labels[s] = (Label){memcpy(text, cell->str, cell->len), cell->len};
    longest = MAX(longest, cell->len);
  }
  *longest_row += longest;
  return labels;
}
