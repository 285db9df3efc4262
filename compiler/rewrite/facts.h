// All that a Change can set, under names that do not depend on the order of nodes, states or
// parents, so that two versions of a model can be compared. Values are as they are written: a
// calibration plays no part, and a beta is without the shift.
#pragma once

#include "compiler/rewrite/edit.h"

typedef enum {
  FACTS_OF_RUBRIC, // that the node uses
  FACTS_OF_NODE,   // its own or inherited, but not those with sites
  FACTS_AT_SITES,
  FACT_SCOPES,
} FactScope;

typedef struct {
  const char *name;  // "beta[Full](Reading)"
  const char *key;   // the name, and all else that must agree for two facts to be one
  const char *value; // for readers; equal values have equal texts
  Change change;     // for fact_change
} Fact;

// It points into no compilation.
typedef struct {
  GPtrArray *list; // of Fact: what decides the shape of others comes before them
  GHashTable *by_key;
  Arena arena;
} Facts;

// There are none if `node` is NULL.
Facts *facts_of(const Compilation *compilation, const Node *node, FactScope scope);
void facts_free(Facts *facts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Facts, facts_free)

static inline const Fact *facts_find(const Facts *facts, const char *key) {
  return g_hash_table_lookup(facts->by_key, key);
}

// The change that gives `place`, a fact of `node`, the value of another version's `wanted`.
Change fact_change(const Node *node, const Fact *place, const Fact *wanted);
