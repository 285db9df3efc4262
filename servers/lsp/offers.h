// The kinds of thing that completion offers. completion.c knows which of them fit where.
#pragma once

#include "servers/lsp/cursor.h"
#include "servers/lsp/request.h"
#include "servers/lsp/scope.h"

// The protocol's CompletionItemKind.
typedef enum {
  OFFER_FUNCTION = 3,
  OFFER_FIELD = 5,
  OFFER_NODE = 6,
  OFFER_RUBRIC = 7,
  OFFER_VALUE = 12,
  OFFER_KEYWORD = 14,
  OFFER_FILE = 17,
  OFFER_FOLDER = 19,
  OFFER_STATE = 20,
  OFFER_LET = 21,
} OfferKind;

typedef struct {
  Request *request;
  Analysis *analysis; // the request's, or a variant without the half-typed statement
  Cursor cursor;
  Span replaced;
  json_t *items; // in the order in which they are to be shown
  bool incomplete;
} Offers;

// `suffix` (" = ", ": " or "") follows the name, unless its sign is there already. `detail` may be
// NULL.
void offer_name(Offers *offers, OfferKind kind, const char *name, const char *suffix,
                const char *detail);

// `words` ends with NULL.
void offer_words(Offers *offers, OfferKind kind, const char *const *words);

void offer_names(Offers *offers, OfferKind kind, NameList names, const char *detail);

// The names that the bracket's entries do not have yet, if a label can stand at the cursor.
void offer_labels(Offers *offers, const Bracket *bracket, OfferKind kind, NameList names,
                  const char *detail);

// Those that may stand in `block` (which may be NULL) and are not set there.
void offer_fields(Offers *offers, Place place, const Stmt *block);

// The nodes that could be parents of `child` in `task`; either may be NULL. The task's own come
// first, then skills, which are the likelier parents, then items.
void offer_nodes(Offers *offers, const char *task, const char *child);

void offer_declarations(Offers *offers, StmtKind kind, OfferKind offered);
void offer_rules(Offers *offers);
void offer_links(Offers *offers);
void offer_functions(Offers *offers, bool in_rule);

// The `let`s that look fit for a field that takes this.
void offer_lets(Offers *offers, Takes takes);

// What `fixed`, `allow` or `labels` takes.
void offer_listed_names(Offers *offers, Setting setting);

// The folders, and the sheets or else .pnet files, that continue the string at the cursor.
void offer_paths(Offers *offers, bool sheets);

// A template's placeholders, or a loop's variable; over a sheet, that is each of its cells.
void offer_bindings(Offers *offers, const Stmt *generator);

// The nodes that a template or generated task declares by name, but for `child`.
void offer_members(Offers *offers, const Stmt *task, const char *child);
void offer_groups(Offers *offers);

// As labels in a list, the states of the groups that might pick from it. Returns whether it is
// written which one does.
bool offer_group_states(Offers *offers, const Bracket *list);
