// People drawn from a model, as a response file.
#pragma once

#include "base/outfile.h"
#include "base/run.h"
#include "runtime/model/model.h"

typedef struct {
  const Model *model;
  uint64_t people, seed;
  bool with_skills;
} Simulation;

// The columns: the ids' name, which is no node's, and then the nodes.
GString *simulation_id_name(const Model *model);
GPtrArray *simulation_nodes(const Simulation *simulation);

// Returns false, with an error, if the model's tables are too large to be held together.
bool simulation_write(Run *run, const Simulation *simulation, OutFile *file);
