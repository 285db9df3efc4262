// Numbers and texts as the language spells them.
#include "compiler/import/sketch.h"

#include "grammar/syntax.h"
#include "runtime/export/format.h"
#include "runtime/model/cells.h"

void append_literal(GString *out, double value) {
  append_number_or(out, value, NUMBER_EXACT, "inf");
}

void append_numbers_in(GString *out, const char *brackets, const double *values, int count,
                       AppendNumber *append) {
  g_string_append_c(out, brackets[0]);
  for (int i = 0; i < count; i++) {
    g_string_append(out, i ? ", " : "");
    append(out, values[i]);
  }
  g_string_append_c(out, brackets[1]);
}

const char *literal_text(Arena *arena, double value) {
  GString *text = g_string_new(NULL);
  append_literal(text, value);
  return arena_take(arena, text);
}

const char *list_text(Arena *arena, const double *values, int count) {
  GString *text = g_string_new(NULL);
  append_numbers_in(text, "[]", values, count, append_literal);
  return arena_take(arena, text);
}

const char *string_text(Arena *arena, const char *text) {
  if (!text)
    return NULL;
  GString *quoted = g_string_new(NULL);
  syntax_append_string(quoted, text);
  return arena_take(arena, quoted);
}

void append_cell(GString *out, const char *cell, bool bare_names) {
  if (isfinite(cell_number(cell)))
    append_literal(out, cell_number(cell));
  else if (bare_names && syntax_is_name(cell))
    syntax_append_state(out, cell);
  else
    syntax_append_string(out, cell);
}
