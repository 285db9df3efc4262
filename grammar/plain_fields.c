// Most of a large model is lines such as `beta = [(0.8, 0.3), (0.2, -0.4)]`, and token by token
// they would take most of the time of `check`. So whole lines of ASCII names, numbers and brackets,
// spaced as `fmt` does it, go past the scanner and reach the grammar as one token. Any other line
// is left to those two, which alone know of errors.
#include "base/number.h"
#include "grammar/parser.h"

enum { DEEPEST_PLAIN = 2 };

// Each take_ function moves the cursor past what it returns. NULL means that the line is not plain.
typedef struct {
  Parser *parser;
  const char *at;
} Cursor;

static Location since(const Cursor *cursor, const char *start) {
  const char *text = cursor->parser->source->text;
  return (Location){(uint32_t)(start - text), (uint32_t)(cursor->at - text)};
}

static inline bool skip(Cursor *cursor, const char *text) {
  size_t length = 0;
  for (; text[length]; length++)
    if (cursor->at[length] != text[length])
      return false;
  cursor->at += length;
  return true;
}

static bool skip_line_end(Cursor *cursor) {
  return skip(cursor, "\n") || skip(cursor, "\r\n");
}

static Expr *take_name(Cursor *cursor) {
  const char *start = cursor->at, *end = start;
  if (!g_ascii_isalpha(*start))
    return NULL;
  while (g_ascii_isalnum(*end) || *end == '_')
    end++;
  cursor->at = end;
  return build_leaf(cursor->parser, EXPR_NAME, since(cursor, start),
                    shared_name(cursor->parser, start, (size_t)(end - start)));
}

static Expr *take_number(Cursor *cursor) {
  const char *start = cursor->at;
  if (!g_ascii_isdigit(*start))
    return NULL;
  double value = number_read(start, &cursor->at);
  Expr *number = build_leaf(cursor->parser, EXPR_NUMBER, since(cursor, start), NULL);
  number->number = value;
  return number;
}

static Expr *take_value(Cursor *cursor, int depth);

static Expr *take_entry(Cursor *cursor, int depth) {
  Expr *first = take_value(cursor, depth);
  if (!first || first->kind != EXPR_NAME || !skip(cursor, ": "))
    return first;
  Expr *value = take_value(cursor, depth);
  return value ? build_entry(first, value) : NULL;
}

static Expr *take_brackets(Cursor *cursor, int depth) {
  const char *start = cursor->at++;
  bool is_list = *start == '[';
  Expr *ring = NULL;
  do {
    Expr *entry = take_entry(cursor, depth + 1);
    if (!entry)
      return NULL;
    ring = exprs_add(ring, entry);
  } while (skip(cursor, ", "));
  if (*cursor->at != (is_list ? ']' : ')'))
    return NULL;
  cursor->at++;
  return build_group(cursor->parser, is_list ? EXPR_LIST : EXPR_VECTOR, since(cursor, start), ring);
}

static Expr *take_value(Cursor *cursor, int depth) {
  const char *start = cursor->at;
  if (*start == '(' || *start == '[')
    return depth < DEEPEST_PLAIN ? take_brackets(cursor, depth) : NULL;
  if (!skip(cursor, "-"))
    return g_ascii_isdigit(*start) ? take_number(cursor) : take_name(cursor);
  Expr *number = take_number(cursor);
  return number ? build_operation(cursor->parser, EXPR_UNARY, OP_NEGATE, since(cursor, start),
                                  number, NULL)
                : NULL;
}

// From the end of one line to that of the next.
static Stmt *take_field(Cursor *cursor) {
  if (!skip_line_end(cursor))
    return NULL;
  while (*cursor->at == ' ' || *cursor->at == '\t')
    cursor->at++;
  const char *start = cursor->at;
  Expr *name = take_name(cursor);
  Expr *value = name && skip(cursor, " = ") ? take_value(cursor, 0) : NULL;
  if (!value || (*cursor->at != '\n' && *cursor->at != '\r'))
    return NULL;
  Stmt *field = build_stmt(cursor->parser, STMT_FIELD, since(cursor, start), name, NULL);
  field->value = value;
  return field;
}

Stmt *read_plain_fields(Parser *parser) {
  Cursor cursor = {parser, parser->source->text + parser->offset};
  Stmt *ring = NULL;
  for (Stmt *field; (field = take_field(&cursor));)
    ring = stmts_add(ring, field);
  return ring;
}
