// One person's posteriors of any sets of nodes, each set together.
#pragma once

#include "runtime/inference/plan.h"

enum { MAX_JOINT_CELLS = 1 << 22 };

#define MAX_PERSON_WORK 0x1p32 // cells that are passed through, from joints_start on

typedef struct Joints Joints;

// The network must use all nodes that are asked about.
Joints *joints_new(Arena *owner, const Network *network);

// Turns to a person, who must last. Returns their log-likelihood as an Inference has it; the rest
// needs it to be finite.
double joints_start(Joints *joints, const Person *person);

// The probabilities have the first node varying fastest, and may be changed. They are NULL for a
// joint that passes MAX_JOINT_CELLS or makes the tree too dense.
typedef void (*JointReader)(void *context, size_t index, double *probabilities);

// Calls `read` for each in turn. Neighbours share a pass where that is cheaper, so like ones should
// lie together. It stops once the work has run out.
void joints_each(Joints *joints, const Joint *list, size_t count, JointReader read, void *context);

// Counts a reader's own work.
void joints_spend(Joints *joints, double work);
bool joints_ran_out(const Joints *joints);

// The combinations of the nodes' states; infinite if they are too many to be a joint.
double joint_cells(const Model *model, Joint joint);
