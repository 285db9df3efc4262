// The syntax tree of one .pnet file: what was written and where, with no meaning attached.
// A file with errors has a tree too; the statements that they touch are marked `broken`.
#pragma once

#include "base/run.h"
#include "runtime/tables/formula.h"

enum { MAX_NESTING = 200, MAX_BRACES = 32, MAX_SOURCE_BYTES = 256 << 20 };

typedef enum {
  EXPR_ERROR,    // stands in for what was reported as an error
  EXPR_NUMBER,   // `number`; its spelling is the span's text
  EXPR_STRING,   // `text`, without quotes and escapes
  EXPR_NAME,     // `text`, in NFC; a path or a cell is one name with a dot: "Task.Node"
  EXPR_VECTOR,   // ( children ): also `(x)`, a list of parents, and a pattern
  EXPR_LIST,     // [ children ]
  EXPR_CALL,     // the first child is the function's name, the others its arguments
  EXPR_INDEX,    // first[second]
  EXPR_UNARY,    // `op` is OP_NEGATE, or OP_ADD for a plus sign
  EXPR_BINARY,   // `op`
  EXPR_ANY,      // `_` in a pattern
  EXPR_CHOICE,   // one or more states joined by `|` in a pattern
  EXPR_UNLEARNT, // `?` for a row of probabilities
} ExprKind;

typedef struct Expr {
  uint8_t kind; // an ExprKind
  // An Opcode. On a label, OP_EQUAL if it has `=` for its colon, which is an error. On a name,
  // OP_INDEX if what follows its dot stands in quotes.
  uint8_t op;
  uint8_t depth; // at most MAX_NESTING, so walking an expression by recursion is safe
  bool is_bound; // the parser makes none: see compiler/expand/instances.h
  int count;     // of children
  Span span;     // without the label
  union {
    double number;
    const char *text;
    struct Expr *first; // child
  };
  struct Expr *label; // the name, number or string before the colon of a named entry, or NULL
  struct Expr *next;  // sibling
} Expr;

typedef enum {
  STMT_UNKNOWN,  // too broken to tell; `name` is a guess at what it would declare
  STMT_IMPORT,   // import `value`
  STMT_MODEL,    // model `name` `title` { }
  STMT_LET,      // let `name` = `value`
  STMT_RULE,     // rule `name` `parents` = `value`, where `parents` is (alpha: shape, beta: shape)
  STMT_RUBRIC,   // rubric `name` `parents` `title` { }
  STMT_TEMPLATE, // template `name` `parents` `title` { }, where `parents` are the placeholders
  STMT_FOR,      // for `name` in `value` { }
  STMT_TASK,     // task `name` `title` { }, or task `name` = `value` `parents` `title` { }
  STMT_GROUP,    // as a skill
  STMT_SKILL, // skill `name` `parents` `title` { }, or skill `name` = `value` `parents` `title` { }
  STMT_ITEM,  //   with the rubric's name in `value` and the nodes that it binds in `parents`
  STMT_FIELD, // `name` = `value`, and any further values as its siblings
  STMT_LEVEL, // level `name` `parents` `title` { }
  STMT_TABLE, // table { }; `name` is the keyword
  STMT_LINE,  // `parents` -> `value`: a line of a table, with its pattern in `parents`
} StmtKind;

// A declaration, or a line of a block. The parts that were not written are NULL.
typedef struct Stmt {
  uint8_t kind;     // a StmtKind
  bool broken;      // it, or a statement inside it, has a syntax error: parts may be missing
  bool is_instance; // the parser makes none: see compiler/expand/instances.h
  uint32_t brace;   // the offset of its `{`, or 0 without one; the `}` ends the span
  Span span;
  Expr *name, *parents, *title, *value;
  struct Stmt *first; // inside the braces
  struct Stmt *next;
  struct Stmt *owner; // whose braces it stands in
} Stmt;

typedef struct SourceSheet SourceSheet; // compiler/load/source_sheet.h

typedef struct {
  Source *source;
  bool is_sheet;        // and so it has no statements
  SourceSheet *sheet;   // NULL for a sheet with errors too
  const char *identity; // of its file: see FileReader
  Stmt *first;
  Span *comments; // in order, each from its `#` up to the line end
  size_t n_comments;
  bool has_errors;
  bool incomplete; // some of the file was not read, so it may declare more than the tree shows
} Tree;

#define FOR_CHILDREN(child, expr)                                                                  \
  for (const Expr *(child) = (expr)->count ? (expr)->first : NULL; child; (child) = (child)->next)
#define FOR_STATEMENTS(stmt, owner)                                                                \
  for (const Stmt *(stmt) = (owner)->first; stmt; (stmt) = (stmt)->next)

// The tree lives in `arena` and points into `source`. Syntax errors go to `diagnostics`.
Tree *syntax_parse(Run *run, Source *source, Arena *arena, Diagnostics *diagnostics);

// "item", "rubric", ...; NULL for the kinds without a keyword.
const char *stmt_keyword(StmtKind kind);

// The kind that a keyword begins, or STMT_UNKNOWN.
StmtKind stmt_kind_of(const char *keyword);

static inline bool stmt_is_node(const Stmt *stmt) {
  return stmt->kind == STMT_SKILL || stmt->kind == STMT_ITEM || stmt->kind == STMT_GROUP;
}

// Whether what stands in its braces is written once for many.
static inline bool kind_is_generator(StmtKind kind) {
  return kind == STMT_TEMPLATE || kind == STMT_FOR;
}

// How many statements stand in its braces.
static inline size_t stmt_count(const Stmt *owner) {
  size_t count = 0;
  FOR_STATEMENTS (stmt, owner)
    count++;
  return count;
}

// The rubric that a statement stands in, or NULL. `stmt` may be NULL.
const Stmt *stmt_rubric(const Stmt *stmt);

// The task or template that a statement stands in, or NULL.
const Stmt *stmt_task(const Stmt *stmt);

// The first field called `name` in the owner's braces, or NULL.
const Stmt *stmt_field(const Stmt *owner, const char *name);

// The child of that number, which must exist.
static inline const Expr *expr_child(const Expr *expr, int index) {
  const Expr *child = expr->first;
  while (index-- > 0)
    child = child->next;
  return child;
}

// An entry with its label.
static inline Span expr_full_span(const Expr *expr) {
  return expr->label ? span_join(expr->label->span, expr->span) : expr->span;
}

static inline bool is_parenthesized(const Expr *expr) {
  return expr->kind == EXPR_VECTOR && expr->count == 1 && !expr->first->label;
}

// Looks through parentheses: `(x)` is x.
static inline const Expr *unwrap(const Expr *expr) {
  while (is_parenthesized(expr))
    expr = expr->first;
  return expr;
}

// For messages: "item 'Essay'", "'beta' of level 'Full' of rubric 'R'".
const char *stmt_subject(Arena *arena, const Stmt *stmt);

// Whether two expressions, or two statements with all that they hold, have the same words. With
// `spelling`, their numbers and strings must also be spelt alike.
bool expr_equal(const Expr *a, const Expr *b, bool spelling);
bool stmt_equal(const Stmt *a, const Stmt *b, bool spelling);

// The value of a number, which may have a sign; NAN for anything else.
double expr_literal(const Expr *expr);

// The state that a name, string or whole number stands for, in NFC; NULL for anything else.
const char *expr_state(Arena *arena, const Expr *expr);

// Whether UTF-8 `text` can be written as a name.
bool syntax_is_name(const char *text);

// The nearest name to UTF-8 `text`, which is `text` itself if that is one. It starts with `prefix`
// where the text's first letter or digit is a digit.
const char *name_from_text(Arena *arena, const char *text, const char *prefix);

// Why `text` cannot be a state ("is empty"), or NULL if it can.
const char *syntax_state_fault(const char *text);

// The part of that which concerns spaces and control characters.
const char *syntax_spacing_fault(const char *text);

// These append source text: a string in quotes, and a state in quotes only where it needs them.
void syntax_append_string(GString *out, const char *text);
void syntax_append_state(GString *out, const char *state);
