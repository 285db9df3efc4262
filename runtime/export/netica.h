// One network as a Netica file, in the form that Netica itself saves, with Peanut's user fields.
// Fields that start with `pnet` keep what neither has a place for: see docs/formats.md.
#pragma once

#include "runtime/export/names.h"

extern const NameRule netica_names;       // of nodes and networks
extern const NameRule netica_state_names; // Peanut takes these as they are

// What all files of one format share.
typedef struct {
  Names names;
  const char *const **sets;  // by the node's index: the NodeSet of each of its labels
  const Node **task_leaders; // by task: its first node, which carries the task's own fields

  // NULL for the whole network in one file. For a hub and its spokes, by the node's index: NULL,
  // or for each parent the name of its stub, which is NULL for a parent in the same file.
  const char *const **stubs;
  const char *const *outside_names; // by the node's index: what other files call it
} NeticaPlan;

typedef struct {
  const NeticaPlan *plan;
  NodeList list;    // parents first
  const Task *task; // for a spoke, else NULL
  const char *name; // the network's, fitted
  const char *file; // without its folder
} NeticaNet;

// Fits the names for the whole network.
NeticaPlan *netica_plan_new(Export *export, const char *where);

// Notes the names that were changed, and warns of nodes that Peanut would take for others.
void netica_report_names(Export *export, const NeticaPlan *plan, const char *where);

// A PlannedFile's `write`, for a NeticaNet.
void netica_write(const Export *export, const void *net, OutFile *file);
