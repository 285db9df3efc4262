// Most of a large model is lines such as `beta = [(0.8, 0.3), (0.2, -0.4)]`, and token by token
// they would take most of the time of `check`. So whole lines of ASCII names, numbers and brackets,
// spaced as `fmt` does it, go past the scanner and reach the grammar as one token; and so do items
// that have no others. All else is left to those two, which alone know of errors.
#include "base/number.h"
#include "grammar/parser.h"

enum { DEEPEST_PLAIN = 2, PAUSE_BYTES = 8 << 10 };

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

static bool is_at_line_end(const Cursor *cursor) {
  return *cursor->at == '\n' || *cursor->at == '\r';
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
  if (!value || !is_at_line_end(cursor))
    return NULL;
  Stmt *field = build_stmt(cursor->parser, STMT_FIELD, since(cursor, start), name, NULL);
  field->value = value;
  return field;
}

static Stmt *take_fields(Cursor *cursor) {
  Stmt *ring = NULL;
  Cursor ahead = *cursor;
  for (Stmt *field; (field = take_field(&ahead)); *cursor = ahead)
    ring = stmts_add(ring, field);
  return ring;
}

static Stmt *take_block(Cursor *cursor) {
  Location brace = since(cursor, cursor->at - 1);
  cursor->parser->n_braces++;
  Stmt *fields = take_fields(cursor);
  cursor->parser->n_braces--;
  return skip_line_end(cursor) && skip(cursor, "}") ? build_block(cursor->parser, brace, fields)
                                                    : NULL;
}

static Expr *take_parents(Cursor *cursor) {
  Expr *parents = *cursor->at == '(' ? take_brackets(cursor, 0) : NULL;
  for (const Expr *parent = parents ? parents->first : NULL; parent; parent = parent->next)
    if (parent->kind != EXPR_NAME || parent->label)
      return NULL;
  return parents;
}

static Stmt *take_item(Cursor *cursor) {
  const char *start = cursor->at;
  Expr *name = skip(cursor, "item ") ? take_name(cursor) : NULL;
  Expr *parents = name ? take_parents(cursor) : NULL;
  Stmt *block = parents && skip(cursor, " {") ? take_block(cursor) : NULL;
  if (!block || !is_at_line_end(cursor))
    return NULL;
  block->parents = parents;
  return build_stmt(cursor->parser, STMT_ITEM, since(cursor, start), name, block);
}

Stmt *read_plain_fields(Parser *parser) {
  return take_fields(&(Cursor){parser, parser->source->text + parser->offset});
}

// What was built of an item that is not plain is wasted, so the next try waits a while.
Stmt *read_plain_items(Parser *parser, uint32_t offset) {
  const char *text = parser->source->text;
  if (offset < parser->next_plain_item)
    return NULL;
  Cursor cursor = {parser, text + offset};
  Stmt *ring = NULL;
  for (Stmt *item; cursor.at < text + parser->part.end && (item = take_item(&cursor));) {
    ring = stmts_add(ring, item);
    while (skip_line_end(&cursor))
      continue;
  }
  parser->next_plain_item = ring ? 0 : offset + PAUSE_BYTES;
  return ring;
}
