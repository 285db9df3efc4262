// Options and arguments that name the parts of a model. Lists end with NULL, or are NULL.
#pragma once

#include "jobs/job.h"
#include "runtime/inference/history.h"
#include "runtime/tables/slice.h"

// By full name. NULL after a failure.
const Node *job_find_node(Job *job, const Model *model, const char *name);

// Adds the nodes that texts of the form A,B name, each once.
void job_find_nodes(Job *job, const Model *model, char **lists, GPtrArray *nodes);

// Reads the value of an option of the form SKILL=STATE.
Hypothesis job_read_hypothesis(Job *job, const Model *model, const char *option, const char *text);

// Reads texts of the form PARENT=STATE[,STATE] into a slice.
bool job_read_where(Job *job, const Node *node, char **where, Slice *slice);
