// Written tables: patterns, rows of probabilities, and rows that no line sets.
#include "compiler/check/resolver.h"

#include "base/number.h"

#include <math.h>

static const uint32_t NO_LINE = UINT32_MAX;

// The states of each parent that a pattern matches.
typedef struct {
  int counts[MAX_PARENTS];
  uint16_t states[MAX_PARENTS][MAX_STATES];
} Pattern;

static bool read_choice(Resolver *r, const Stmt *line, const Expr *choice, int k,
                        Pattern *pattern) {
  if (!parent_has_states(r, k))
    return false;
  if (choice->kind == EXPR_ANY)
    return true;
  const NodeDecl *parent = &r->c->decls[r->node->parents[k]->index];
  bool chosen[MAX_STATES];
  memset(chosen, 0, (size_t)parent->node->n_states);
  pattern->counts[k] = 0;
  FOR_CHILDREN (name, choice) {
    int s = match_state(r, line, name, parent);
    if (s < 0)
      return false;
    if (!chosen[s])
      pattern->states[k][pattern->counts[k]++] = (uint16_t)s;
    chosen[s] = true;
  }
  return true;
}

static bool read_pattern(Resolver *r, const Stmt *line, Pattern *pattern) {
  const Node *node = r->node;
  const Expr *choices = line->parents;
  if (!check_naming(r->c, line, choices) || r->decl->open_parents)
    return false;
  if (choices->count > 0 && !choices->first->label && choices->count != node->n_parents) {
    HINT(r->c,
         fault(r, line, choices, CODE_SHAPE, "has a pattern of %d, but there %s %d parent%s (%s)",
               choices->count, node->n_parents == 1 ? "is" : "are", node->n_parents,
               plural((size_t)node->n_parents),
               list_parents(r, line, all_parents, node->n_parents)),
         "write _ for any state, or name the parents that matter: (Parent: State)");
    return false;
  }
  for (int k = 0; k < node->n_parents; k++)
    pattern->counts[k] = -1; // any
  uint32_t seen = 0;
  int position = 0;
  bool known = true;
  FOR_CHILDREN (choice, choices) {
    int k = choice->label ? match_parent(r, line, choice->label) : position++;
    if (k >= 0 && seen >> k & 1)
      fault(r, line, choice->label, CODE_DUPLICATE, "names the parent '%s' twice",
            parent_names(r, line)[k]);
    if (k < 0 || seen >> k & 1)
      return false;
    seen |= 1U << k;
    known &= read_choice(r, line, choice, k, pattern);
  }
  return known;
}

// Marks the matching rows among the `size` from `rows` on, in which the first `varying` parents
// vary.
static void mark_rows(const Node *node, const Pattern *pattern, int varying, uint32_t *rows,
                      size_t size, uint32_t line) {
  bool is_narrowed = false;
  for (int k = 0; k < varying; k++)
    is_narrowed |= pattern->counts[k] >= 0;
  if (!is_narrowed) {
    for (size_t i = 0; i < size; i++)
      rows[i] = line;
    return;
  }
  int k = varying - 1, n_states = node->parents[k]->n_states, count = pattern->counts[k];
  size_t stride = size / (size_t)n_states;
  for (int i = 0; i < (count < 0 ? n_states : count); i++)
    mark_rows(node, pattern, k, rows + stride * (count < 0 ? (size_t)i : pattern->states[k][i]),
              stride, line);
}

static bool check_row_shape(Resolver *r, const Stmt *line, const Value *row) {
  if (row->kind != VALUE_LIST) {
    Diagnostic *d = fault(r, line, row->expr, CODE_SHAPE,
                          "has %s where a list of probabilities is due", describe_value(row));
    if (row->kind == VALUE_VECTOR)
      offer_brackets(r->c, d, row, "[]", NULL, "square brackets run over states: write");
    else
      HINT(r->c, d, "give one probability for each state, highest first: [0.7, 0.3]");
    return false;
  }
  for (const Value *entry = row->entries; entry < row->entries + MIN(row->count, MAX_STATES);
       entry++) {
    if (entry->kind != VALUE_NUMBER)
      fault(r, line, entry->expr, CODE_TYPE, "has %s where a probability is due",
            describe_value(entry));
    else if (entry->number < 0)
      fault(r, line, entry->expr, CODE_RANGE, "has the probability %s, which is below 0",
            number_text(entry->number, 6).text);
    if (entry->kind != VALUE_NUMBER || entry->number < 0 || !check_constant(r->c, line, entry))
      return false;
  }
  return true;
}

// Evaluates the line's list into `row`, and sets a probability for each state.
static bool read_row(Resolver *r, const Stmt *line, Value *row, double *probabilities) {
  int n_states = r->node->n_states;
  const Value *entries[MAX_STATES];
  if (line->value->kind == EXPR_UNLEARNT) {
    *row = (Value){VALUE_LIST, .expr = line->value};
    for (int s = 0; s < n_states; s++)
      probabilities[s] = 1.0 / n_states;
    return true;
  }
  evaluate(r->c, line, line->value, STATES_NOWHERE, row);
  if (row->kind == VALUE_UNKNOWN || !check_row_shape(r, line, row) ||
      !match_list(r, line, row, n_states, entries))
    return false;
  double sum = 0;
  for (int s = 0; s < n_states; s++)
    sum += entries[s]->number;
  if (!(fabs(sum - 1) <= ROW_SUM_TOLERANCE)) {
    HINT(r->c,
         fault(r, line, row->expr, CODE_RANGE, "has probabilities that sum to %s, and not to 1",
               number_text(sum, 6).text),
         fabs(sum - 100) < 1
             ? "write 0.25 for 25%%"
             : "the sum may be off by 0.002 at the most; a fraction such as 1 / 3 is exact");
    return false;
  }
  for (int s = 0; s < n_states; s++)
    probabilities[s] = entries[s]->number / sum;
  return true;
}

static void check_gaps(Resolver *r, const Stmt *table) {
  const Node *node = r->node;
  size_t first = 0, count = 0;
  for (size_t row = 0; row < node->n_rows; row++)
    if (node->table.line_of_row[row] == NO_LINE && count++ == 0)
      first = row;
  if (count == 0)
    return;
  g_autoptr(GString) row = g_string_new(NULL);
  node_append_row(row, node, first);
  if (count > 1)
    g_string_append_printf(row, " and %zu more", count - 1);
  HINT(r->c, fault(r, table, NULL, CODE_MISSING, "has no line for the row %s", row->str),
       "add one; or begin with a line () -> [...], which later lines overwrite");
}

void resolve_table(Resolver *r, const Stmt *table) {
  Node *node = r->node;
  bool can_mark = !r->trial && !table->broken, rows_known = true;
  for (int k = 0; k < node->n_parents; k++)
    can_mark &= parent_has_states(r, k);
  if (can_mark)
    node->table.line_of_row = memset(ARENA_NEW(r->c->arena, uint32_t, node->n_rows), 0xFF,
                                     sizeof(uint32_t) * node->n_rows);

  g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(double));
  Value *rows = ARENA_NEW(r->c->written, Value, stmt_count(table));
  double probabilities[MAX_STATES];
  Pattern pattern;
  uint32_t index = 0;
  FOR_STATEMENTS (line, table) {
    if (line->broken)
      continue;
    can_mark &= read_pattern(r, line, &pattern);
    if (can_mark)
      mark_rows(node, &pattern, node->n_parents, node->table.line_of_row, node->n_rows, index);
    if (line->value->kind == EXPR_UNLEARNT) {
      if (!node->table.unlearnt)
        node->table.unlearnt = ARENA_NEW(r->c->arena, bool, stmt_count(table));
      node->table.unlearnt[index] = true;
    }
    rows_known &= read_row(r, line, &rows[index++], probabilities);
    if (rows_known)
      g_array_append_vals(numbers, probabilities, (guint)node->n_states);
  }
  r->decl->origins->lines = rows;
  node->table.lines = arena_copy(r->c->arena, numbers->data, sizeof(double) * numbers->len);
  r->decl->failed |= !can_mark || !rows_known;
  if (can_mark)
    check_gaps(r, table);
}
