// A stored table as the lines of a written one.
#include "compiler/import/writer.h"

#include "base/number.h"
#include "compiler/import/stale.h"
#include "grammar/syntax.h"

static void append_choice(GString *out, const SketchNode *parent, int first, int end) {
  if (end - first == parent->n_states)
    g_string_append_c(out, '_');
  else
    for (int s = first; s < end; s++)
      syntax_append_state(g_string_append(out, s > first ? " | " : ""), parent->states[s].name);
}

static void append_row(GString *out, const double *row, int count) {
  g_autofree double *scaled = is_short_of_digits(row, count) ? g_new(double, (size_t)count) : NULL;
  double sum = row_sum(row, count);
  for (int s = 0; scaled && s < count; s++)
    scaled[s] = number_round(row[s] / sum, NUMBER_DEFAULT_DIGITS);
  append_numbers_in(out, "[]", scaled ? scaled : row, count, append_literal);
}

typedef struct {
  const SketchNode *node;
  GString *out, *pattern;
} TableWriter;

static bool same_rows(const SketchNode *node, size_t a, size_t b, size_t count) {
  size_t states = (size_t)node->n_states;
  return !memcmp(node->table + a * states, node->table + b * states,
                 count * states * sizeof *node->table) &&
         (!node->unlearnt || !memcmp(node->unlearnt + a, node->unlearnt + b, count));
}

// Appends the lines for `count` rows from `row` on, in which the parents before number `k` are
// fixed.
static void append_lines(const TableWriter *w, int k, size_t row, size_t count) {
  const SketchNode *node = w->node;
  if (k == node->n_parents) {
    APPEND(w->out, w->pattern->str, ") -> ");
    if (node->unlearnt && node->unlearnt[row])
      g_string_append_c(w->out, '?');
    else
      append_row(w->out, node->table + row * (size_t)node->n_states, node->n_states);
    g_string_append_c(w->out, '\n');
    return;
  }
  const SketchNode *parent = node->parents[k];
  size_t part = count / (size_t)parent->n_states, before = w->pattern->len;
  for (int first = 0, end = 1; first < parent->n_states; first = end++) {
    size_t run = row + (size_t)first * part;
    while (end < parent->n_states && same_rows(node, run, row + (size_t)end * part, part))
      end++;
    append_choice(g_string_append(w->pattern, k ? ", " : ""), parent, first, end);
    append_lines(w, k + 1, run, part);
    g_string_truncate(w->pattern, before);
  }
}

const char *table_text(Sketch *sketch, const SketchNode *node) {
  if (!node->table)
    return "table { () -> ? }\n";
  g_autoptr(GString) pattern = g_string_new("(");
  g_autoptr(GString) text = g_string_new(node->n_parents ? "table {\n" : "table { ");
  append_lines(&(TableWriter){node, text, pattern}, 0, 0,
               sketch_cells(sketch, node) / (size_t)node->n_states);
  if (node->n_parents == 0)
    text->str[text->len - 1] = ' ';
  g_string_append(text, "}\n");
  return g_string_chunk_insert_const(sketch->tables, text->str);
}
