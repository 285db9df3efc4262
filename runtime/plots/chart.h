// A table in SVG: as stacked bars, or as curves where the node or a parent has a grid.
// A group has a bar for each state.
#pragma once

#include "runtime/plots/colour.h"
#include "runtime/plots/excerpt.h"

// A chart that stands `alone` is a whole SVG file, with the node's name on top.
void chart_append(GString *out, const Excerpt *excerpt, Colour colour, bool alone);
