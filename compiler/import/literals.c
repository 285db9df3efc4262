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

const char *list_text(Arena *arena, const double *values, int count) {
  return ARENA_TEXT(arena, append_numbers_in, "[]", values, count, append_literal);
}

const char *string_text(Arena *arena, const char *text) {
  return text ? ARENA_TEXT(arena, syntax_append_string, text) : NULL;
}

void append_cell(GString *out, const char *cell, bool bare_names) {
  if (isfinite(cell_number(cell)))
    append_literal(out, cell_number(cell));
  else if (bare_names && syntax_is_name(cell))
    syntax_append_state(out, cell);
  else
    syntax_append_string(out, cell);
}
