// Writes rows of a written table. A line whose rows still agree stays one line; the rows that part
// from it get lines of their own right after it, where no later line reaches them.
#include "compiler/rewrite/editor.h"

#include "base/number.h"
#include "compiler/print/print.h"
#include "runtime/export/row_text.h"
#include "runtime/tables/table.h"

enum { SWITCHED_DIGITS = 4 };

typedef struct {
  Target *t;
  const Stmt *table;
  Layer text;
  size_t *first_row; // by line, and
  size_t *next_row;  // by row: the rows that each line sets, up to NO_ROW
  GPtrArray *lines;  // the texts that are to be added
} TableEdit;

static const size_t NO_ROW = SIZE_MAX;

static const double *wanted_row(const Target *t, size_t row) {
  return t->values.rows[row] ? t->values.rows[row] : node_written_row(t->node, row);
}

static bool same_row(const Target *t, const double *a, const double *b) {
  for (int s = 0; s < t->node->n_states; s++)
    if (!is_close(t, SETTING_TABLE_ROW, a[s], b[s]))
      return false;
  return true;
}

static bool is_changed(const Target *t, size_t row) {
  return (t->values.rows[row] && table_is_unlearnt(&t->node->table, row)) ||
         !same_row(t, wanted_row(t, row), node_written_row(t->node, row));
}

// With NULL for `numbers`, the old row as it is.
static Form row_form(Target *t, const Value *old, const double *numbers) {
  Form form = bracket_form(t, '[', t->node->n_states, old);
  for (int s = 0; s < form.count; s++) {
    const Value *entry = find_entry(t, old, s);
    form.entries[s] = leaf_form(t, NULL, numbers ? numbers[s] : OPEN, NULL, entry, 0);
    form.entries[s].label = state_text(t, t->node->states[s]);
    form.entries[s].place = entry;
  }
  form_finish(&form);
  return form;
}

// It has names if there is a line, and its pattern has them.
static const char *row_pattern(const Target *t, const Stmt *line, size_t row) {
  const Node *node = t->node;
  GString *text = g_string_new("(");
  for (int k = 0; k < node->n_parents; k++) {
    g_string_append(text, k ? ", " : "");
    if (line && line->parents->count > 0 && line->parents->first->label)
      g_string_append_printf(text, "%s: ", parent_label(t, k));
    syntax_append_state(text, node->parents[k]->states[node_parent_state(node, row, k)]);
  }
  return arena_take(&t->editor->scratch, g_string_append_c(text, ')'));
}

// A rubric's pattern, with the node's parents for the placeholders.
static const char *copy_pattern(const Target *t, const Stmt *line) {
  GString *text = g_string_new("(");
  FOR_CHILDREN (choice, line->parents) {
    if (choice->label)
      g_string_append_printf(text,
                             "%s: ", parent_label(t, find_parent(t, INHERITED, choice->label)));
    g_string_append(text, choice->kind == EXPR_ANY ? "_" : "");
    FOR_CHILDREN (state, choice)
      g_string_append_printf(text, "%.*s%s", span_length(state->span), span_text(state->span),
                             state->next ? " | " : "");
    g_string_append(text, choice->next ? ", " : "");
  }
  return arena_take(&t->editor->scratch, g_string_append_c(text, ')'));
}

static void add_line(TableEdit *table, const char *pattern, const Value *old,
                     const double *numbers) {
  Target *t = table->t;
  Form form = row_form(t, old, numbers);
  const char *row = numbers || old->count > 0 ? form_text(t, NULL, &form) : "?";
  g_ptr_array_add(table->lines, arena_printf(&t->editor->scratch, "%s -> %s", pattern, row));
}

// Gives the line itself a new pattern and new numbers; either may be NULL.
static void rewrite_line(TableEdit *table, const Stmt *line, const Value *old, const char *pattern,
                         const double *numbers) {
  Target *t = table->t;
  if (table->text == INHERITED) {
    add_line(table, pattern ? pattern : copy_pattern(t, line), old, numbers);
    return;
  }
  if (pattern)
    replace_text(t, line, line->parents->span, pattern);
  Form form = row_form(t, old, numbers);
  if (numbers)
    form_patch(t, line, NULL, &form, old);
}

static void write_line(TableEdit *table, const Stmt *line, size_t index) {
  Target *t = table->t;
  size_t first = table->first_row[index];
  bool agree = true, any_stays = false;
  for (size_t row = first; row != NO_ROW; row = table->next_row[row]) {
    agree &= same_row(t, wanted_row(t, row), wanted_row(t, first)) &&
             is_changed(t, row) == is_changed(t, first);
    any_stays |= !is_changed(t, row);
  }
  bool stays = any_stays || first == NO_ROW;
  if (stays && agree && table->text == OWN)
    return;
  Value old = t->editor->compilation->origins[t->node->index].lines[index];
  rewrite_line(table, line, &old, stays || agree ? NULL : row_pattern(t, line, first),
               stays ? NULL : wanted_row(t, first));
  for (size_t row = first; row != NO_ROW && !agree; row = table->next_row[row])
    if (is_changed(t, row) && (stays || row != first))
      add_line(table, row_pattern(t, line, row), &old, wanted_row(t, row));
  if (table->text == OWN) {
    insert_members(t, table->table, line, table->lines);
    g_ptr_array_set_size(table->lines, 0);
  }
}

// Returns whether any row changes.
static bool group_rows(TableEdit *table) {
  const Target *t = table->t;
  size_t n_lines = stmt_count(table->table);
  table->first_row =
      memset(ARENA_NEW(&t->editor->scratch, size_t, n_lines), 0xFF, n_lines * sizeof(size_t));
  table->next_row = ARENA_NEW(&t->editor->scratch, size_t, t->node->n_rows);
  bool changed = false;
  for (size_t row = t->node->n_rows; row-- > 0;) {
    size_t *first = &table->first_row[t->node->table.line_of_row[row]];
    table->next_row[row] = *first;
    *first = row;
    changed |= is_changed(t, row);
  }
  return changed;
}

// A group that has no table has equal shares.
static void write_shares(Target *t) {
  Form form = row_form(t, &(Value){.kind = VALUE_LIST}, wanted_row(t, 0));
  form.named = true; // since its states have no order
  if (is_changed(t, 0))
    add_member(t, EVERY,
               arena_printf(&t->editor->scratch, "table { () -> %s }", form_text(t, NULL, &form)));
}

const char *table_of_link(Target *t) {
  const Node *node = t->node;
  const char *end = line_end_near(target_stmt(t)->span);
  int indent = FORMAT_INDENT * (target_stmt(t)->owner ? 2 : 1);
  t->digits = NUMBER_DEFAULT_DIGITS;
  GString *text = g_string_new("table {");
  for (size_t row = 0; row < node->n_rows; row++) {
    double p[MAX_STATES];
    table_probabilities(FRAME_ROWS(node, row, 1), p, 1);
    round_row(p, (size_t)node->n_states, SWITCHED_DIGITS);
    Form form = row_form(t, &(Value){.kind = VALUE_LIST}, p);
    g_string_append_printf(text, "%s%*s%s -> %s", end, indent + FORMAT_INDENT, "",
                           row_pattern(t, NULL, row), form_text(t, NULL, &form));
  }
  g_string_append_printf(text, "%s%*s}", end, indent, "");
  return arena_take(&t->editor->scratch, text);
}

void write_table(Target *t) {
  if (!target_origins(t)->table) {
    write_shares(t);
    return;
  }
  g_autoptr(GPtrArray) lines = g_ptr_array_new();
  Layer text = t->blocks[OWN]->table ? OWN : INHERITED;
  TableEdit table = {t, t->blocks[text]->table, text, .lines = lines};
  if (!group_rows(&table))
    return;
  size_t index = 0;
  FOR_STATEMENTS (line, table.table)
    write_line(&table, line, index++);
  if (text == INHERITED)
    add_member(t, EVERY,
               arena_printf(&t->editor->scratch, "table { %s }", join_texts(t, lines, "; ")));
}
