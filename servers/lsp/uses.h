// What is written at a place, which declaration it means, and where else that is named.
#pragma once

#include "servers/lsp/generators.h"
#include "servers/lsp/request.h"

typedef struct {
  const Stmt *stmt; // the innermost, or NULL
  const Expr *leaf; // the name, number or string, or NULL
  const Expr *part; // the statement's name, parents, title or value that holds the leaf
} Spot;

// A place at the very end of a name counts as in it.
Spot spot_at(const Tree *tree, uint32_t offset);

typedef enum { NAME_OF_STATEMENT, NAME_OF_PLACEHOLDER, NAME_OF_STATE } NameKind;

enum { MAX_MEANINGS = 100 }; // of one word

// A name where it is declared.
typedef struct {
  NameKind kind;
  Analysis *analysis;
  const Stmt *stmt; // as it is written
  const Expr *expr; // it may be an instance's
  File *file;
  Span span;    // for a generated name, its cell or its entry in a list
  Span seen_at; // the word that it was found from, in the request's file
} Name;

// The declarations that the word at the request's position means, as an array of Name. There can be
// several: a rubric or `let` serves many nodes, and a file many models.
GArray *names_at(Request *request);

// Whether `expr`, from any model, is that declaration.
bool name_is(const Name *name, const Analysis *analysis, const Expr *expr);

// The models that hold the declaration. The caller frees the array.
GPtrArray *name_analyses(const Request *request, const Name *name);

// The Spans of its uses in one model; some may be repeated.
GArray *name_uses(const Name *name, const Analysis *analysis);

// Whether a node is written `item X = Rubric`, and so has the placeholders' namesakes as parents.
static inline bool binds_by_name(const NodeOrigins *origins) {
  return origins->rubric && origins->rubric->parents && !origins->declaration->parents;
}
