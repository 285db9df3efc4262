// Which controls a node has, as JSON. The page draws what it is told, and knows no rule or link.
#pragma once

#include "compiler/compile.h"

#include "base/json.h"

// Adds to `out`, for a node that has a link:
//   groups    [{title, note, controls: [{label, symbol, origin, change, value, range or options}]}]
//   grid      the inner Q-matrix, {in_rubric, rows: [{label, step, marks}]}, if there is a choice
//   steps_differ, can_tie   whether they differ in more than beta; whether `apart` has an effect
//   keeps_shape   whether its link, rules, thresholds and parents are only shown
// A control may also be `read_only`. One whose value is from a calibration has the `written` one.
// One that changes a site has its `source` (see sources.h), and a `name` if it is one of several.
// A control's `change` is what the page sends back with a new value: see changes.h.
// The request may ask for `apart`: slopes and rules for each step, even where all steps agree; and
// for `in_rubric`: to change the rubric wherever the node has no value of its own.
// A node with a written table gets `groups` with the link's menu alone, if it can be given a link.
void controls_describe(json_t *out, const Compilation *compilation, const Node *node,
                       const json_t *request);
