#include "runtime/export/positions.h"

enum { GAP = 30, NODES_A_LINE = 12 };

const NodePosition *place_nodes(Arena *arena, const Model *model) {
  size_t count = (size_t)model->n_nodes;
  g_autofree int *generation = g_new0(int, count), *size = g_new0(int, count);
  for (size_t i = 0; i < count; i++) {
    const Node *node = model->order[i];
    for (int k = 0; k < node->n_parents; k++)
      generation[node->index] =
          MAX(generation[node->index], generation[node->parents[k]->index] + 1);
    size[generation[node->index]]++;
  }
  g_autofree int *next_slot = g_new0(int, count); // a generation starts a line
  for (size_t g = 1; g < count; g++)
    next_slot[g] =
        next_slot[g - 1] + (size[g - 1] + NODES_A_LINE - 1) / NODES_A_LINE * NODES_A_LINE;
  NodePosition *places = ARENA_NEW(arena, NodePosition, count);
  for (size_t i = 0; i < count; i++) {
    int slot = next_slot[generation[i]]++;
    places[i] = (NodePosition){GAP + slot % NODES_A_LINE * (NODE_WIDTH + GAP),
                               GAP + slot / NODES_A_LINE * (NODE_HEIGHT + 2 * GAP)};
  }
  return places;
}
