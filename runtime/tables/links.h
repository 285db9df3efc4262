// Links turn the steps' Zs into rows of probabilities.
#pragma once

#include "runtime/tables/rows.h"

#include <math.h>

// The logistic links multiply Z by it, which makes their curve nearly the normal ogive.
#define LOGISTIC_D 1.7

// Derivatives by the parameters that belong to a node and not to a step, in the order of its
// numbers.
typedef struct {
  double scale, guess, slip;
} LinkGradient;

// A block of rows on the way back through a link. Each column has `count` entries.
typedef struct {
  size_t count;
  const double *z; // by step
  const double *p; // by state, before guess and slip
  double
      *cell_gradient; // a derivative by each state's probability before, and by each step's Z after
} LinkBlock;

struct Link {
  const char *name, *summary;

  // Works in place on a block of `count` rows, stored by column: column s starts at
  // columns[s * stride]. It holds step s's Z before, and state s's probability after.
  void (*apply)(const Node *node, size_t count, double *columns, size_t stride);

  // The derivative of `apply`; NULL where the probabilities move only in jumps.
  void (*derive)(const Node *node, const LinkBlock *block, LinkGradient *gradient);

  bool one_step;   // one unnamed step and a scale, whatever the number of states
  bool two_states; // takes no more
  bool parallel;   // the steps differ in beta alone, and their curves may not cross
};

typedef enum {
  LINK_PARTIAL_CREDIT,
  LINK_GRADED_RESPONSE,
  LINK_NORMAL,
  LINK_MASTERY,
  LINK_DIRECT,
  LINK_COUNT,
} LinkId;

extern const Link builtin_links[LINK_COUNT];

// Under directLink Z is a probability, but for rounding.
static inline bool link_takes_z(const Link *link, double z) {
  return link == &builtin_links[LINK_DIRECT] ? z >= -1e-12 && z <= 1 + 1e-12 : fabs(z) < INFINITY;
}

// The link of that name, or NULL.
const Link *link_find(const char *name);

// The link of a node that names none.
const Link *link_default(NodeKind kind);

// Whether a list of betas that rises throughout gives a valid table, so that it could be one that
// was written lowest step first, as most IRT programs have it. Such a list must name its steps.
bool link_hides_step_order(const Link *link, const double *betas, int count);

// The lower edge of a state, where a standard normal variable gives all states the same share.
double normal_cut(int state, int n_states);

// What follows the link's `apply`, on the same columns.
void link_guess_and_slip(const Node *node, size_t count, double *columns, size_t stride);

// The derivative of both together.
void link_derive(const Node *node, const LinkBlock *block, LinkGradient *gradient);
