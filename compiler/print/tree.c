// Prints a syntax tree: first values and the brackets that hold them, then statements.
#include "compiler/print/printer.h"

#include "runtime/model/model.h"

static void print_expr(Printer *p, const Expr *expr);

static const char *const operators[] = {
    [OP_ADD] = " +",         [OP_SUBTRACT] = " -",   [OP_MULTIPLY] = " *",
    [OP_DIVIDE] = " /",      [OP_POWER] = " ^",      [OP_LESS] = " <",
    [OP_LESS_EQUAL] = " <=", [OP_GREATER] = " >",    [OP_GREATER_EQUAL] = " >=",
    [OP_EQUAL] = " ==",      [OP_NOT_EQUAL] = " !=",
};

const char *format_operator(Opcode op) {
  return operators[op] + 1;
}

// A vector, a list, a call's arguments or an index.
typedef struct {
  const Expr *first; // entry, or NULL
  uint32_t after;    // the opening bracket is the first from this offset on
  uint32_t closer;
  bool square;
} Brackets;

static Brackets brackets_of(const Expr *expr) {
  bool is_suffix = expr->kind == EXPR_CALL || expr->kind == EXPR_INDEX;
  const Expr *first = expr->count ? expr->first : NULL;
  return (Brackets){is_suffix ? expr->first->next : first,
                    is_suffix ? expr->first->span.end : expr->span.start, expr->span.end - 1,
                    expr->kind == EXPR_LIST || expr->kind == EXPR_INDEX};
}

static uint32_t start_of(const Expr *entry) {
  return expr_full_span(entry).start;
}

// Whether brackets have comments in them, or a line end right after the opening one.
static bool stays_broken(const Printer *p, const Expr *brackets) {
  Brackets b = brackets_of(brackets);
  return has_comment_before(p, b.closer) ||
         (b.first && has_line_end(p, b.after, start_of(b.first)));
}

// Named entries and brackets get a line each; other entries keep the lines that their author chose.
static bool are_rows(const Expr *first) {
  for (const Expr *entry = first; entry; entry = entry->next)
    if (entry->label || entry->kind == EXPR_LIST ||
        (entry->kind == EXPR_VECTOR && entry->count > 1))
      return true;
  return false;
}

// A path may have been written with spaces, or even comments, around its dot.
static void print_leaf(Printer *p, const Expr *leaf) {
  if (leaf->kind != EXPR_NAME || !strchr(leaf->text, '.') ||
      strcspn(span_text(leaf->span), " \t\r\n#\"") >= (size_t)span_length(leaf->span)) {
    put_span(p, leaf->span);
    return;
  }
  const char *tail = strchr(leaf->text, '.') + 1;
  g_autoptr(GString) path = g_string_new_len(leaf->text, tail - leaf->text);
  if (leaf->op == OP_INDEX)
    syntax_append_string(path, tail);
  else
    g_string_append(path, tail);
  put(p, path->str);
}

static int label_width(Printer *p, const Expr *label) {
  Trial before = trial_begin(p);
  print_leaf(p, label);
  int width = width_from(p, before.length);
  p->column = FORMAT_WIDTH + 1;
  trial_fits(p, &before);
  return width;
}

// Prints `expr` on a further line if `wrap` or a comment asks for one, and else after `gap`.
static void print_continued(Printer *p, const char *gap, bool wrap, const Expr *expr) {
  bool breaks = wrap || has_comment_before(p, expr->span.start);
  p->depth += breaks;
  if (breaks)
    break_line(p, expr->span.start, BREAK_INSIDE);
  else
    put(p, gap);
  print_expr(p, expr);
  p->depth -= breaks;
}

// With its label, if it has one, padded to `width`.
static void print_entry(Printer *p, const Expr *entry, int width) {
  if (!entry->label) {
    print_expr(p, entry);
    return;
  }
  size_t mark = p->out->len;
  print_leaf(p, entry->label);
  put(p, ":");
  if (width > 0 && !has_comment_before(p, entry->span.start))
    pad(p, mark, width + 1);
  print_continued(p, " ", false, entry);
}

// Brackets over several lines; with `rows`, one entry a line.
static void print_broken(Printer *p, const Expr *expr, bool rows) {
  Brackets b = brackets_of(expr);
  int width = 0;
  for (const Expr *entry = b.first; entry && !p->trial; entry = entry->next)
    width = entry->label ? widen(width, label_width(p, entry->label)) : width;
  bool takes_comma = expr->kind == EXPR_LIST || (b.first && (b.first->next || b.first->label));
  put(p, b.square ? "[" : "(");
  p->depth++;
  for (const Expr *entry = b.first, *last = NULL; entry && !trial_has_failed(p);
       last = entry, entry = entry->next) {
    if (!last || rows || has_comment_before(p, start_of(entry)) ||
        has_line_end(p, last->span.end, start_of(entry)))
      break_line(p, start_of(entry), last ? BREAK_BETWEEN : BREAK_FIRST);
    else
      put(p, " ");
    print_entry(p, entry, width);
    put(p, takes_comma ? "," : "");
  }
  break_to_close(p, b.closer, !b.first);
  put(p, b.square ? "]" : ")");
}

// With `widths`, it pads the entries to those columns, and widens those that are too narrow.
static inline void print_on_one_line(Printer *p, Brackets b, int *widths) {
  bool was_flat = p->flat;
  p->flat = true;
  put(p, b.square ? "[" : "(");
  for (const Expr *entry = b.first; entry && !trial_has_failed(p); entry = entry->next) {
    size_t mark = p->out->len;
    print_entry(p, entry, 0);
    if (entry->next)
      put(p, ", ");
    if (entry->next && widths) {
      *widths = widen(*widths, width_from(p, mark));
      pad(p, mark, *widths++);
    }
  }
  put(p, b.square ? "]" : ")");
  p->flat = was_flat;
}

// Unless the printer is flat, they have been found too wide for the line.
static void print_brackets(Printer *p, const Expr *expr) {
  Brackets b = brackets_of(expr);
  if (stays_broken(p, expr) ||
      (!p->flat && b.first && (are_rows(b.first) || has_line_end(p, b.after, b.closer))))
    print_broken(p, expr, are_rows(b.first));
  else
    print_on_one_line(p, b, NULL);
}

static void print_number(Printer *p, const char *sign, const Expr *number) {
  size_t column = p->column;
  put(p, sign);
  put_span(p, number->span);
  p->column = column + NUMBER_WIDTH;
}

static void print_unary(Printer *p, const Expr *expr) {
  const char *sign = expr->op == OP_NEGATE ? "-" : "+";
  if (expr->first->kind == EXPR_NUMBER && !has_comment_before(p, expr->first->span.start)) {
    print_number(p, sign, expr->first);
    return;
  }
  put(p, sign);
  print_continued(p, "", false, expr->first);
}

// A chain that is too wide for the line keeps its author's line ends.
static void print_binary(Printer *p, const Expr *expr) {
  const Expr *left = expr->first, *right = left->next;
  if (left->kind == EXPR_BINARY)
    print_binary(p, left);
  else
    print_expr(p, left);
  put(p, operators[expr->op]);
  print_continued(p, " ", !p->flat && has_line_end(p, left->span.end, right->span.start), right);
}

static void print_choice(Printer *p, const Expr *choice) {
  print_leaf(p, choice->first);
  for (const Expr *state = choice->first->next; state; state = state->next) {
    put(p, " |");
    print_continued(p, " ", false, state);
  }
}

static void print_parts(Printer *p, const Expr *expr) {
  switch (expr->kind) {
  case EXPR_NUMBER:
    print_number(p, "", expr);
    return;
  case EXPR_UNARY:
    print_unary(p, expr);
    return;
  case EXPR_BINARY:
    print_binary(p, expr);
    return;
  case EXPR_CHOICE:
    print_choice(p, expr);
    return;
  case EXPR_CALL:
  case EXPR_INDEX:
    print_expr(p, expr->first);
    G_GNUC_FALLTHROUGH;
  case EXPR_VECTOR:
  case EXPR_LIST:
    print_brackets(p, expr);
    return;
  default:
    print_leaf(p, expr);
  }
}

static bool try_on_this_line(Printer *p, const char *gap, const Expr *expr) {
  if (has_comment_before(p, expr->span.end))
    return false;
  Trial before = trial_begin(p);
  put(p, gap);
  print_parts(p, expr);
  return trial_fits(p, &before);
}

static void print_expr(Printer *p, const Expr *expr) {
  if (p->flat || expr->depth == 0 || !try_on_this_line(p, "", expr))
    print_parts(p, expr);
}

// For heads and table lines, which are broken only where their author broke them.
static void print_unwrapped(Printer *p, const Expr *expr) {
  bool was_flat = p->flat;
  p->flat |= !has_line_end(p, expr->span.start, expr->span.end);
  print_expr(p, expr);
  p->flat = was_flat;
}

// Prints what follows `=` or `->`, which is at or after the source's offset `from`.
static void print_value(Printer *p, uint32_t from, const Expr *value) {
  if (p->flat || !try_on_this_line(p, " ", value))
    print_continued(p, " ", !p->flat && has_line_end(p, from, value->span.start), value);
}

// Statements

// The widths that a table's patterns are padded to. The probabilities are not padded: a longer
// number would then change every line.
typedef struct {
  int choices[2][MAX_PARENTS]; // with their commas; in unnamed and in named patterns
  int pattern;
} TableWidths;

static bool is_regular(const Printer *p, const Stmt *line) {
  const Expr *pattern = line->parents;
  return pattern->count <= MAX_PARENTS && !stays_broken(p, pattern);
}

static void print_pattern(Printer *p, const Expr *pattern, TableWidths *columns) {
  size_t start = p->out->len;
  bool is_named = pattern->count > 0 && pattern->first->label;
  print_on_one_line(p, brackets_of(pattern), columns->choices[is_named]);
  columns->pattern = widen(columns->pattern, width_from(p, start));
  pad(p, start, columns->pattern);
}

// The first round finds the choices' widths, and the second that of the padded patterns.
static TableWidths measure_table(const Printer *p, const Stmt *table) {
  TableWidths columns = {0};
  g_autoptr(GString) scratch = g_string_new(NULL);
  for (int round = 0; round < 2; round++) {
    Printer ruler = {.out = scratch, .tree = p->tree, .comment = p->comment};
    FOR_STATEMENTS (line, table) {
      while (has_comment_before(&ruler, line->span.start))
        ruler.comment++;
      g_string_truncate(scratch, 0);
      if (is_regular(&ruler, line))
        print_pattern(&ruler, line->parents, &columns);
    }
  }
  return columns;
}

static void print_table_line(Printer *p, const Stmt *line, TableWidths *columns) {
  if (is_regular(p, line))
    print_pattern(p, line->parents, columns);
  else
    print_unwrapped(p, line->parents);
  put(p, " ->");
  if (has_comment_before(p, line->value->span.start)) {
    print_value(p, line->parents->span.end, line->value);
  } else {
    put(p, " ");
    print_unwrapped(p, line->value);
  }
}

static void print_member(Printer *p, const Stmt *member, TableWidths *columns) {
  if (member->kind == STMT_LINE)
    print_table_line(p, member, columns);
  else
    print_statement(p, member);
}

// Levels, nodes and the lines of a table stand one below the other, but for a loop's only member.
static bool may_share_line(const Stmt *member) {
  return member->kind == STMT_FIELD || member->kind == STMT_TABLE ||
         (member->owner->kind == STMT_FOR && member->owner->first == member && !member->next) ||
         (member->kind == STMT_LINE && !member->next);
}

static bool try_short_block(Printer *p, const Stmt *stmt) {
  if (has_line_end(p, stmt->brace, stmt->span.end))
    return false;
  Trial before = trial_begin(p);
  // A node's head cannot be broken, and a long one would leave no room. A loop around it can.
  if (stmt_is_node(stmt) && !before.trial)
    p->column = 0;
  put(p, " { ");
  FOR_STATEMENTS (member, stmt) {
    if (!may_share_line(member))
      break_line(p, member->span.start, BREAK_BETWEEN);
    if (trial_has_failed(p))
      break;
    print_member(p, member, &(TableWidths){0});
    put(p, member->next ? "; " : " }");
  }
  return trial_fits(p, &before);
}

static void print_block(Printer *p, const Stmt *stmt) {
  if (!stmt->first && !has_comment_before(p, stmt->span.end)) {
    put(p, " {}");
    return;
  }
  if (try_short_block(p, stmt))
    return;
  TableWidths columns =
      stmt->kind == STMT_TABLE && !p->trial ? measure_table(p, stmt) : (TableWidths){0};
  put(p, " {");
  p->depth++;
  FOR_STATEMENTS (member, stmt) {
    break_line(p, member->span.start, member == stmt->first ? BREAK_FIRST : BREAK_BETWEEN);
    if (trial_has_failed(p))
      break;
    print_member(p, member, &columns);
  }
  break_to_close(p, stmt->span.end - 1, !stmt->first);
  put(p, "}");
}

static bool is_q_matrix(const Printer *p, const Stmt *stmt) {
  return stmt->kind == STMT_FIELD && text_equal(stmt->name->text, "q") &&
         stmt->value->kind == EXPR_LIST && stmt->value->count > 1 &&
         !has_comment_before(p, stmt->value->span.start);
}

// The `= value` of a field, `let` or rule.
static void print_definition(Printer *p, const Stmt *stmt) {
  put(p, " =");
  if (is_q_matrix(p, stmt)) {
    put(p, " ");
    print_broken(p, stmt->value, true);
  } else {
    print_value(p, (stmt->parents ? stmt->parents : stmt->name)->span.end, stmt->value);
  }
  for (const Expr *value = stmt->value->next; value; value = value->next) {
    put(p, ", ");
    print_expr(p, value);
  }
}

static void print_head(Printer *p, const Stmt *stmt) {
  if (stmt->kind != STMT_FIELD && stmt->kind != STMT_TABLE) {
    put(p, stmt_keyword(stmt->kind));
    put(p, " ");
  }
  print_leaf(p, stmt->kind == STMT_IMPORT ? stmt->value : stmt->name);
  if (stmt->kind == STMT_FOR) {
    put(p, " in ");
    print_unwrapped(p, stmt->value);
  } else if ((stmt_is_node(stmt) || stmt->kind == STMT_TASK) && stmt->value) {
    put(p, " =");
    print_value(p, stmt->value->span.start, stmt->value);
  }
  if (stmt->parents)
    print_unwrapped(p, stmt->parents);
  if (stmt->title) {
    put(p, " ");
    print_leaf(p, stmt->title);
  }
}

void print_statement(Printer *p, const Stmt *stmt) {
  print_head(p, stmt);
  if (stmt->kind == STMT_FIELD || stmt->kind == STMT_LET || stmt->kind == STMT_RULE)
    print_definition(p, stmt);
  else if (stmt->brace)
    print_block(p, stmt);
}
