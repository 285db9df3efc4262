#include "runtime/plots/boxes.h"

#include "base/lists.h"

enum { MAX_SINGLE_NODES = 40, NO_BOX = -1 };

static Box *box_at(const Boxes *boxes, int index) {
  return &g_array_index(boxes->boxes, Box, (guint)index);
}

static int add_box(Boxes *boxes, Box box) {
  g_array_append_val(boxes->boxes, box);
  return (int)boxes->boxes->len - 1;
}

static int by_index(const void *a, const void *b) {
  return (*(const Node *const *)a)->index - (*(const Node *const *)b)->index;
}

// The parents that the nodes from `first` up to `end` have elsewhere, each once, as declared.
static GPtrArray *outer_parents(Arena *arena, const Node *first, const Node *end) {
  GPtrArray *parents = arena_list(arena);
  for (const Node *node = first; node < end; node++)
    for (int k = 0; k < node->n_parents; k++)
      if (node->parents[k] < first || node->parents[k] >= end)
        g_ptr_array_add(parents, node->parents[k]);
  g_ptr_array_set_size(parents,
                       (int)sort_unique(parents->pdata, parents->len, sizeof(Node *), by_index));
  return parents;
}

// Puts one item or one task into the box of those with the same parents.
static int join_bundle(Boxes *boxes, GHashTable *bundles, const Node *first, const Node *end) {
  GPtrArray *parents = outer_parents(boxes->arena, first, end);
  GString *key = g_string_new(first->task ? "tasks" : "items");
  for (guint i = 0; i < parents->len; i++)
    g_string_append_printf(key, " %d", ((const Node *)parents->pdata[i])->index);
  int index = GPOINTER_TO_INT(g_hash_table_lookup(bundles, key->str)) - 1;
  if (index == NO_BOX)
    index = add_box(boxes, (Box){.members = arena_list(boxes->arena), .parents = parents});
  g_hash_table_replace(bundles, g_string_free(key, FALSE), GINT_TO_POINTER(index + 1));
  g_ptr_array_add(box_at(boxes, index)->members, (Node *)first);
  for (const Node *node = first; node < end; node++)
    box_at(boxes, index)->n_items += node->kind == NODE_ITEM;
  return index;
}

static bool stands_alone(const Node *node, Detail detail) {
  if (detail == DETAIL_NODES)
    return true;
  return !node->task &&
         (node->kind == NODE_SKILL || (node->kind == NODE_GROUP && detail == DETAIL_BUNDLES));
}

// A task's nodes stand together among the model's.
static void assign_boxes(Boxes *boxes, const Model *model, int *box_of) {
  g_autoptr(GHashTable) bundles = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  const Node *all_end = model->nodes + model->n_nodes;
  for (const Node *first = model->nodes, *end; first < all_end; first = end) {
    bool single = stands_alone(first, boxes->detail);
    for (end = first + 1; !single && first->task && end < all_end && end->task == first->task;)
      end++;
    int box = NO_BOX;
    if (single)
      box = add_box(boxes, (Box){.node = first});
    else if (boxes->detail == DETAIL_BUNDLES)
      box = join_bundle(boxes, bundles, first, end);
    for (const Node *node = first; node < end; node++)
      box_of[node->index] = box;
  }
}

static void add_arrows(Boxes *boxes, const Model *model, const int *box_of) {
  g_autofree bool *drawn = g_new0(bool, MAX_BOXES *MAX_BOXES);
  for (const Node *node = model->nodes; node < model->nodes + model->n_nodes; node++)
    for (int k = 0; k < node->n_parents; k++) {
      LayoutArrow arrow = {.from = box_of[node->parents[k]->index], .to = box_of[node->index]};
      if (arrow.from == NO_BOX || arrow.from == arrow.to)
        continue;
      if (arrow.to == NO_BOX) {
        box_at(boxes, arrow.from)->n_items += node->kind == NODE_ITEM;
      } else if (!drawn[arrow.from * MAX_BOXES + arrow.to]) {
        drawn[arrow.from * MAX_BOXES + arrow.to] = true;
        g_array_append_val(boxes->arrows, arrow);
      }
    }
}

bool boxes_choose(Boxes *boxes, Arena *arena, const Model *model) {
  g_autofree int *box_of = g_new(int, (size_t)model->n_nodes);
  Detail most = model->n_nodes <= MAX_SINGLE_NODES ? DETAIL_NODES : DETAIL_BUNDLES;
  for (Detail detail = most; detail < DETAIL_COUNT; detail++) {
    *boxes = (Boxes){detail, ARENA_ARRAY(arena, Box), ARENA_ARRAY(arena, LayoutArrow), arena};
    assign_boxes(boxes, model, box_of);
    if (boxes->boxes->len > MAX_BOXES)
      continue;
    add_arrows(boxes, model, box_of);
    if (boxes->arrows->len <= MAX_ARROWS)
      return true;
  }
  return false;
}
