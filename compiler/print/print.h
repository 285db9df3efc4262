// The one printer of .pnet text. Whoever makes a source writes it plainly, in any layout and with
// comments, and passes it through here.
//
// The layout follows from the tree, and from three things that the author chooses: a blank line
// between statements stays, a block that was written on several lines stays so (one that was on one
// line stays there if it is short), and so do brackets with a line end right after the opening one.
// Comments, names, numbers and strings keep their spelling. Lines end in LF, and there is no
// byte-order mark. docs/git.md has the rules in full.
#pragma once

#include "grammar/syntax.h"

enum { FORMAT_WIDTH = 100, FORMAT_INDENT = 2 };

// Appends the text in the standard layout, after parsing it again to make sure that it has the same
// statements and comments. Returns false, with `out` as it was, if the source has syntax errors or
// that check fails; `diagnostics` then says why, and points into `source`.
bool format_source(Source *source, GString *out, Diagnostics *diagnostics);

// The same for a file that has been parsed. For a tree with errors it adds no diagnostic.
bool format_tree(const Tree *tree, GString *out, Diagnostics *diagnostics);

// Appends one declaration as it is laid out `depth` braces deep, from its first word to its last
// character. Returns false if `text` is anything else.
bool format_declaration(const char *text, size_t length, int depth, GString *out);

// The sign of a binary operator.
const char *format_operator(Opcode op);
