// From parameters to a node's numbers, in each of its variants, and derivatives on the way back.
#pragma once

#include "runtime/model/parameters.h"
#include "runtime/tables/formula.h"

typedef enum { TERM_NUMBER, TERM_OPERATION, TERM_PICK } TermKind;

// How a number follows from shared parameters, or from the states of groups.
struct Term {
  TermKind kind;
  Opcode op;
  int parameter; // TERM_NUMBER: in the model's table, or NO_PARAMETER for a constant
  double value;  // TERM_NUMBER: as written
  int group;     // TERM_PICK: among the node's groups
  int count;     // of the operands: one or two, or one for each of the group's states
  const Term *const *operands;
};

// Bit 1 << g for each of the node's groups that picks in a term, which may be NULL.
unsigned term_groups(const Term *term);

// The state of each of a node's groups in one of its variants.
void variant_states(const Node *node, int variant, int states[MAX_PARENTS]);

// Appends "Country: Japan, Rater: Ann".
void variant_append(GString *out, const Node *node, int variant);

// Gives a copy of a linked node steps and variants of its own, which may then be set.
void node_own_numbers(Node *node, Arena *arena);

// A copy whose parameters and nodes' numbers may be set. It needs the original to live on.
Model model_copy(const Model *model, Arena *arena);

// Such a copy, without its calibration.
Model model_as_written(const Model *model, Arena *arena);

// Sets all of a linked node's numbers from the values in the model's table of parameters, or in a
// copy of that.
void node_set_numbers(Node *node, const Parameter *table);

// The same for one variant, which leaves the node's own steps as they were unless it has no groups.
void variant_set_numbers(Node *node, int variant, const Parameter *table);

// For a node without parameters yet. `written` has its numbers, the betas without the shift, and
// is overwritten where they have terms.
void node_set_written_numbers(Node *node, double *written);

// Gets each parameter that a number depends on, with the derivative by it times some weight. One
// may come several times.
typedef void (*SlopeSink)(void *context, int parameter, double slope);

// Passes back `slopes`, the derivatives of something by each of a variant's numbers as its steps
// have them, so with no entry for the shift. They are overwritten.
void variant_pass_back(const Node *node, int variant, const Parameter *table, double *slopes,
                       SlopeSink sink, void *context);

// The parameter that a number is in a variant, but for its spelling. NO_PARAMETER if the number is
// a constant, or follows from arithmetic.
int variant_plain_parameter(const Node *node, int variant, int number, const Parameter *table);

// Calls `visit` for each TERM_NUMBER that a variant uses, or with EVERY_VARIANT that any does.
enum { EVERY_VARIANT = -1 };
typedef void (*LeafVisitor)(void *context, const Term *leaf, int number);
void node_visit_leaves(const Node *node, int variant, LeafVisitor visit, void *context);

// The index in the model's table of the parameter that is this number, or NO_PARAMETER.
static inline int node_number_parameter(const Node *node, int number) {
  int own = node->parameter_of[number];
  return own == NO_PARAMETER ? NO_PARAMETER : node->first_parameter + own;
}
