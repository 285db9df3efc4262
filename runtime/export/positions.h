// Where nodes stand on the canvas of an engine that will not place them itself.
#pragma once

#include "runtime/model/model.h"

enum { NODE_WIDTH = 140, NODE_HEIGHT = 40 };

// A node's top left corner, in pixels from the top left of the canvas.
typedef struct {
  int x, y;
} NodePosition;

// By the node's index. Each generation lies below the one before it.
const NodePosition *place_nodes(Arena *arena, const Model *model);
