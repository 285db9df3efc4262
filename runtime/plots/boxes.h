// What a picture of the network shows: the most detail that stays readable.
#pragma once

#include "runtime/model/model.h"
#include "runtime/plots/layout.h"

enum { MAX_BOXES = 200, MAX_ARROWS = 500 };

typedef enum {
  DETAIL_NODES,   // a box a node, and a frame a task
  DETAIL_BUNDLES, // a box a skill or group; items, and whole tasks, share one if they have the same
                  // parents
  DETAIL_SKILLS,  // the skills outside tasks, and nothing else
  DETAIL_COUNT,
} Detail;

typedef struct {
  const Node *node;   // for a box of one node; NULL for a bundle
  GPtrArray *members; // of Node: a bundle's items, or the first node of each of its tasks
  GPtrArray *parents; // of Node: those that a bundle's members have outside it
  int n_items;        // in a bundle; under DETAIL_SKILLS, the items that have this parent
} Box;

typedef struct {
  Detail detail;
  GArray *boxes;  // of Box
  GArray *arrows; // of LayoutArrow
  Arena *arena;
} Boxes;

// Returns false if even the least detail passes MAX_BOXES or MAX_ARROWS.
bool boxes_choose(Boxes *boxes, Arena *arena, const Model *model);
