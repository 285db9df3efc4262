// What the parts of the .pnet parser share:
//   parse.c     the entry point, and the checks of the file as a whole
//   pnet.l      bytes to raw tokens
//   words.c     names and strings, and what word processors do to them
//   plain_lines.c   the commonest lines, many at a time
//   tokens.c    raw tokens to the grammar's: where statements end, and how to skip a broken one
//   pnet.y      the grammar
//   tree_building.c     the grammar's actions
//   recovery.c  what to say about a syntax error
//   errors.c    how all of these report
//   habits.c    c(...), list(...) and name = value, as R has them
#pragma once

#include "grammar/syntax.h"

typedef struct {
  int kind; // one of the grammar's TOKEN_ kinds, or a character
  Span span;
  const char *text; // of a name, keyword or string
  Stmt *plain;      // of PLAIN_FIELDS and PLAIN_ITEMS: a ring
  bool after_line_end;
} Token;

// A span in the parser's own source.
typedef struct {
  uint32_t start, end;
} Location;

typedef struct {
  Span span;
  StmtKind owner;
  uint32_t indent; // of the line that it opens on
  bool excused;    // an error has been reported that explains why it is never closed
} Brace;

typedef struct {
  const char *text;
  size_t length;
} RecentName;

enum { HEAD_TOKENS = 3, RECENT_NAMES = 256 };

typedef struct {
  Source *source;
  Arena *arena;
  Arena *heads; // for what is outside all braces, which the first passes read, and faster in a row
  Diagnostics *diagnostics;
  Tree *tree;
  Stmt *declarations; // a ring
  GArray *comments;
  bool saw_habit;
  bool ended_in_braces;
  RecentName recent_names[RECENT_NAMES]; // most names recur, and then share one copy

  void *scanner;
  Location part;
  char *copy; // of the part, since flex writes in it
  uint32_t offset;
  uint32_t indent;          // of the line that the scanner is on
  uint32_t next_plain_item; // none is looked for before this offset

  // Tokens are made in place and take turns in these, since copying them slows parsing by a third.
  Token scanned[4], inserted[2];
  unsigned n_scanned, n_inserted;
  Token *ahead;                    // a raw token that was put back, or NULL
  const Token *current, *previous; // the last two that the grammar got
  Token head[HEAD_TOKENS];         // the first of the current statement
  int n_head;
  int brackets;       // open ( and [
  Span outer_bracket; // the first of them
  Span lost_bracket;  // one that was still open when its statement ended
  Brace braces[MAX_BRACES];
  int n_braces;
  int generator;   // the number of the outermost open brace of a template or loop, from 1; or 0
  bool skipping;   // over the rest of a broken statement
  bool repeat_end; // skipping has read the END that the grammar gets next
  Stmt *broken;    // what is known of that statement
  Token broken_head[HEAD_TOKENS];
} Parser;

static inline Arena *tree_arena(const Parser *parser) {
  return parser->n_braces > 0 ? parser->arena : parser->heads;
}

// pnet.l
void scanner_open(Parser *parser, Location part); // as if a statement had just ended
void scanner_close(Parser *parser);
void scanner_next(Parser *parser, Token *token); // skips line ends
void scanner_skip_to(Parser *parser, uint32_t offset);

// words.c

// A copy of an ASCII name, which may be that of an earlier one.
const char *shared_name(Parser *parser, const char *text, size_t length);

// Each completes a raw token whose span is set, reports what is wrong with it, and returns
// its kind.
int scan_ascii_name(Parser *parser, Token *token);
int scan_word(Parser *parser, Token *token);
int scan_string(Parser *parser, Token *token);
int scan_misquoted_string(Parser *parser, Token *token);
int scan_open_string(Parser *parser, Token *token);
int scan_lookalike(Parser *parser, Token *token, const char *meant);
int scan_stray(Parser *parser, Token *token);

// tokens.c
const Token *tokens_next(Parser *parser);

// The token after the current one, if it is on the same line; its errors go unreported.
Token tokens_peek(Parser *parser);

// Drops the rest of the current statement, braces and all, so that the grammar's next token ends
// it.
void tokens_skip_statement(Parser *parser);

// tree_building.c. While siblings are gathered they form a ring, which is held by its last member:
// that keeps every value on the parser's stack one word long, and parsing a third faster.
Expr *build_leaf(Parser *parser, ExprKind kind, Location at, const char *text);
Expr *build_number(Parser *parser, Location at);
Expr *build_path(Parser *parser, Expr *task, const Expr *node);
Expr *build_group(Parser *parser, ExprKind kind, Location at, Expr *ring);
Expr *build_operation(Parser *parser, ExprKind kind, Opcode op, Location at, Expr *left,
                      Expr *right);
Expr *build_call(Parser *parser, Location at, Expr *function, Expr *ring);
Expr *build_entry(Expr *label, Expr *value);
Stmt *build_block(Parser *parser, Location brace, Stmt *ring);

// Gives a statement its kind, place and name. It is made of `block`, unless that is NULL.
Stmt *build_stmt(Parser *parser, StmtKind kind, Location at, Expr *name, Stmt *block);

// These add to a ring, which may be NULL; and cut one open, returning its first member.
Expr *exprs_add(Expr *ring, Expr *expr);
Stmt *stmts_add(Stmt *ring, Stmt *stmt); // which may be a ring too
Expr *exprs_open(Expr *ring);
Stmt *stmts_open(Stmt *ring);

// plain_lines.c: each gives a ring, or NULL.
Stmt *read_plain_fields(Parser *parser); // on the lines after the scanner's
Stmt *read_plain_items(Parser *parser, uint32_t offset);

static inline Location location_of(Span span) {
  return (Location){span.start, span.end};
}

// errors.c
Diagnostic *parser_error(Parser *parser, Span span, Code code, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
void parser_too_deep(Parser *parser, Location at);

// recovery.c

// Reports the current token, where one of `expected` (readable names) was due, and skips the rest
// of the statement.
void parser_unexpected(Parser *parser, const char *const *expected, int n_expected);

// Skips the rest of a statement whose error has been reported, and keeps in `broken` what its first
// words tell.
void parser_abandon_statement(Parser *parser);

// habits.c
bool is_habit_function(const char *name);
void report_habits(Parser *parser, Stmt *first); // and in its later siblings
