// From what a response file calls a node to that node.
#pragma once

#include "runtime/model/model.h"

// In the order in which they are tried. The last two are for .cas files alone.
enum { BY_COLUMN, BY_FOLDED_COLUMN, BY_NETICA_NAME, BY_SPOKE_NAME, NODE_INDEX_TABLES };

typedef struct {
  GHashTable *tables[NODE_INDEX_TABLES];
  Arena *arena;
} NodeIndex;

void node_index_init(NodeIndex *index, Arena *arena, const Model *model, bool netica);

// NULL for a name of no node, or of several. Safe on any thread.
const Node *node_index_find(const NodeIndex *index, const char *name);
