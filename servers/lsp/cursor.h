// Where the cursor stands in the grammar. A half-typed statement has no tree, so this is read from
// the parser's own tokens, up to the cursor; what follows the cursor does not matter.
#pragma once

#include "grammar/syntax.h"

enum { CURSOR_HEAD = 4, CURSOR_DEPTH = 8 };

typedef struct {
  char open;         // '(' or '['
  bool is_call;      // it follows a name
  bool is_index;     // a '[' that follows a value
  int index;         // of the entry that the cursor is in
  const char *label; // of that entry, or NULL
  GSList *labels;    // of all entries so far, in the arena
} Bracket;

typedef struct {
  Span word; // what has been typed of a name, number or string (with its quote)

  // The statements whose braces are open, outermost first, by their offsets.
  int n_blocks;
  struct {
    StmtKind kind;
    uint32_t start;
  } blocks[CURSOR_DEPTH];

  // The statement that is being typed, without the word.
  uint32_t start;
  int n_tokens;
  struct {
    char sign;        // for a token of one such character, else 0
    const char *text; // for a name, keyword or state, else NULL
  } head[CURSOR_HEAD], previous;
  bool after_arrow, after_equals;

  int n_brackets;
  Bracket brackets[CURSOR_DEPTH];
} Cursor;

// Returns false inside a comment, and where nesting is deeper than the language has use for.
bool cursor_read(Cursor *cursor, const Tree *tree, uint32_t offset, Arena *arena);
