#include "runtime/tables/links.h"

#include "base/text.h"
#include "base/vmath.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

// Lets a Z that is 0 but for rounding count as mastery.
static const double MASTERY_TOLERANCE = 1e-9;

// Z is held within this, so that a sum over any node's steps is finite.
static const double LARGEST_Z = 1e304;

VECTORIZED static void partial_credit(const Node *node, size_t count, double *columns,
                                      size_t stride) {
  // Logits are kept relative to the likeliest state so far, going up from the lowest. Plain sums
  // would let one huge Z swallow the steps above it.
  double below_best[BLOCK_ROWS], lift[BLOCK_ROWS], total[BLOCK_ROWS];
  int lowest = node->n_states - 1;
  for (size_t i = 0; i < count; i++)
    columns[(size_t)lowest * stride + i] = below_best[i] = lift[i] = total[i] = 0;
  for (int s = lowest - 1; s >= 0; s--) {
    double *column = columns + (size_t)s * stride;
    for (size_t i = 0; i < count; i++) {
      column[i] = below_best[i] + CLAMP(column[i], -LARGEST_Z, LARGEST_Z);
      below_best[i] = MIN(column[i], 0);
    }
  }
  // A positive entry is how far its state raised the best, which lowers all states below it.
  for (int s = 0; s <= lowest; s++) {
    double *column = columns + (size_t)s * stride;
    for (size_t i = 0; i < count; i++) {
      double gain = MAX(column[i], 0);
      column[i] = LOGISTIC_D * (column[i] - gain - lift[i]);
      lift[i] += gain;
    }
    vmath_exp(column, count);
    for (size_t i = 0; i < count; i++)
      total[i] += column[i];
  }
  for (int s = 0; s <= lowest; s++)
    for (size_t i = 0; i < count; i++)
      columns[(size_t)s * stride + i] /= total[i];
}

// A step raises the logit of its own state and of all above it.
static void derive_partial_credit(const Node *node, const LinkBlock *block,
                                  G_GNUC_UNUSED LinkGradient *gradient) {
  size_t count = block->count;
  for (size_t i = 0; i < count; i++) {
    const double *p = block->p + i;
    double *cell_gradient = block->cell_gradient + i, mean = 0, above = 0;
    for (size_t s = 0; s < (size_t)node->n_states; s++)
      mean += cell_gradient[s * count] * p[s * count];
    for (size_t s = 0; s < (size_t)node->n_steps; s++) {
      above += (cell_gradient[s * count] - mean) * p[s * count];
      cell_gradient[s * count] = LOGISTIC_D * above;
    }
  }
}

// P(X >= s) and its complement for a block, each accurate where it is small.
typedef struct {
  double above[BLOCK_ROWS], below[BLOCK_ROWS];
} Curve;

static void start_curve(Curve *curve, size_t count) {
  for (size_t i = 0; i < count; i++) {
    curve->above[i] = 0;
    curve->below[i] = 1;
  }
}

// Moves `curve` down to the next state, and sets `column` to the probability between the two. The
// new curve is `tail` where `side` is negative, else 1 - `tail`. `side` may be `column`.
VECTORIZED static void lower_curve(Curve *restrict curve, size_t count, const double *side,
                                   const double *restrict tail, double *column) {
  for (size_t i = 0; i < count; i++) {
    double rest = 1 - tail[i];
    double above = side[i] < 0 ? tail[i] : rest, below = side[i] < 0 ? rest : tail[i];
    double from_above = above - curve->above[i], from_below = curve->below[i] - below;
    double between = above < curve->below[i] ? from_above : from_below;
    column[i] = between > 0 ? between : 0;
    curve->above[i] = above;
    curve->below[i] = below;
  }
}

VECTORIZED static void graded_response(const Node *node, size_t count, double *columns,
                                       size_t stride) {
  Curve curve;
  double tail[BLOCK_ROWS];
  start_curve(&curve, count);
  for (int s = 0; s < node->n_steps; s++, columns += stride) {
    for (size_t i = 0; i < count; i++)
      tail[i] = -LOGISTIC_D * fabs(columns[i]);
    vmath_exp(tail, count);
    for (size_t i = 0; i < count; i++)
      tail[i] /= 1 + tail[i];
    lower_curve(&curve, count, columns, tail, columns);
  }
  memcpy(columns, curve.below, count * sizeof *columns);
}

// A curve that rises takes probability from the state below it, and gives it to its own.
static void derive_graded_response(const Node *node, const LinkBlock *block,
                                   G_GNUC_UNUSED LinkGradient *gradient) {
  size_t count = block->count;
  double odds[BLOCK_ROWS];
  for (size_t s = 0; s < (size_t)node->n_steps; s++) {
    double *cell_gradient = block->cell_gradient + s * count;
    for (size_t i = 0; i < count; i++)
      odds[i] = -LOGISTIC_D * fabs(block->z[s * count + i]);
    vmath_exp(odds, count);
    for (size_t i = 0; i < count; i++)
      cell_gradient[i] = (cell_gradient[i] - cell_gradient[count + i]) * LOGISTIC_D * odds[i] /
                         ((1 + odds[i]) * (1 + odds[i]));
  }
}

double normal_cut(int state, int n_states) {
  int above = state + 1, below = n_states - above;
  double cut = gsl_cdf_ugaussian_Pinv((double)MIN(above, below) / n_states);
  return above < below ? -cut : cut;
}

// Logarithms are taken relative to the point that is nearest the mean, so that no row underflows.
VECTORIZED static void normal_on_grid(const Node *node, size_t count, double *columns,
                                      size_t stride) {
  double mean[BLOCK_ROWS], nearest[BLOCK_ROWS], total[BLOCK_ROWS];
  double last = node->n_states - 1, scale = node->scale;
  for (size_t i = 0; i < count; i++) {
    mean[i] = CLAMP(columns[i], -LARGEST_Z, LARGEST_Z);
    double place = (1 - mean[i] / node->span) * last / 2;
    nearest[i] = node->values[place > 0 ? (int)(MIN(place, last) + 0.5) : 0];
    total[i] = 0;
  }
  for (int s = 0; s < node->n_states; s++) {
    double *column = columns + (size_t)s * stride, value = node->values[s];
    for (size_t i = 0; i < count; i++) {
      double excess = (value - nearest[i]) * (value + nearest[i] - 2 * mean[i]);
      column[i] = -MAX(excess, 0) / scale / scale / 2;
    }
    vmath_exp(column, count);
    for (size_t i = 0; i < count; i++)
      total[i] += column[i];
  }
  for (int s = 0; s < node->n_states; s++)
    for (size_t i = 0; i < count; i++)
      columns[(size_t)s * stride + i] /= total[i];
}

static void derive_normal_on_grid(const Node *node, const LinkBlock *block,
                                  LinkGradient *gradient) {
  size_t count = block->count, cells = count * (size_t)node->n_states;
  for (size_t i = 0; i < count; i++) {
    double mean = 0, by_z = 0, by_scale = 0;
    for (size_t at = i; at < cells; at += count)
      mean += block->cell_gradient[at] * block->p[at];
    for (size_t at = i, s = 0; at < cells; at += count, s++) {
      double weight = (block->cell_gradient[at] - mean) * block->p[at];
      double distance = (node->values[s] - block->z[i]) / node->scale;
      by_z += weight * distance;
      by_scale += weight * distance * distance;
    }
    block->cell_gradient[i] = by_z / node->scale;
    gradient->scale += by_scale / node->scale;
  }
}

VECTORIZED static void normal_in_bands(const Node *node, size_t count, double *columns,
                                       size_t stride) {
  Curve curve;
  double mean[BLOCK_ROWS], tail[BLOCK_ROWS];
  start_curve(&curve, count);
  memcpy(mean, columns, count * sizeof *columns);
  for (int s = 0; s < node->n_states - 1; s++, columns += stride) {
    double cut = normal_cut(s, node->n_states), scale = node->scale;
    for (size_t i = 0; i < count; i++) {
      columns[i] = mean[i] - cut;
      tail[i] = fabs(columns[i]) / scale * M_SQRT1_2;
    }
    vmath_erfc(tail, count);
    for (size_t i = 0; i < count; i++)
      tail[i] /= 2;
    lower_curve(&curve, count, columns, tail, columns);
  }
  memcpy(columns, curve.below, count * sizeof *columns);
}

static void derive_normal_in_bands(const Node *node, const LinkBlock *block,
                                   LinkGradient *gradient) {
  size_t count = block->count;
  double mean_gradient[BLOCK_ROWS], distance[BLOCK_ROWS], density[BLOCK_ROWS];
  memset(mean_gradient, 0, count * sizeof *mean_gradient);
  for (int s = 0; s < node->n_states - 1; s++) {
    const double *cell_gradient = block->cell_gradient + (size_t)s * count;
    double cut = normal_cut(s, node->n_states);
    for (size_t i = 0; i < count; i++) {
      distance[i] = CLAMP((block->z[i] - cut) / node->scale, -LARGEST_Z, LARGEST_Z);
      density[i] = -distance[i] * distance[i] / 2;
    }
    vmath_exp(density, count);
    for (size_t i = 0; i < count; i++) {
      double change = (cell_gradient[i] - cell_gradient[count + i]) * density[i] /
                      (sqrt(2 * M_PI) * node->scale);
      mean_gradient[i] += change;
      gradient->scale -= change * distance[i];
    }
  }
  memcpy(block->cell_gradient, mean_gradient, count * sizeof *mean_gradient);
}

static void normal(const Node *node, size_t count, double *columns, size_t stride) {
  (node->span > 0 ? normal_on_grid : normal_in_bands)(node, count, columns, stride);
}

static void derive_normal(const Node *node, const LinkBlock *block, LinkGradient *gradient) {
  (node->span > 0 ? derive_normal_on_grid : derive_normal_in_bands)(node, block, gradient);
}

static void direct(G_GNUC_UNUSED const Node *node, size_t count, double *columns, size_t stride) {
  for (size_t i = 0; i < count; i++) {
    columns[i] = CLAMP(columns[i], 0, 1);
    columns[stride + i] = 1 - columns[i];
  }
}

static void derive_direct(G_GNUC_UNUSED const Node *node, const LinkBlock *block,
                          G_GNUC_UNUSED LinkGradient *gradient) {
  for (size_t i = 0; i < block->count; i++)
    block->cell_gradient[i] -= block->cell_gradient[block->count + i];
}

static void mastery(G_GNUC_UNUSED const Node *node, size_t count, double *columns, size_t stride) {
  for (size_t i = 0; i < count; i++) {
    columns[i] = columns[i] > -MASTERY_TOLERANCE;
    columns[stride + i] = 1 - columns[i];
  }
}

const Link builtin_links[] = {
    [LINK_PARTIAL_CREDIT] =
        {"partialCredit",
         "Generalised partial credit: each step compares a state with the one below it",
         .apply = partial_credit, .derive = derive_partial_credit},
    [LINK_GRADED_RESPONSE] =
        {"gradedResponse",
         "Graded response: each step gives the chance of its state or a higher one",
         .apply = graded_response, .derive = derive_graded_response, .parallel = true},
    [LINK_NORMAL] = {"normalLink",
                     "A regression: a normal variable with mean Z, cut into the states",
                     .apply = normal, .derive = derive_normal, .one_step = true},
    [LINK_MASTERY] = {"masteryLink",
                      "All or nothing: the higher state where Z is 0 or more, as in DINA and DINO",
                      .apply = mastery, .two_states = true},
    [LINK_DIRECT] = {"directLink",
                     "Z is the chance of the higher state, as in noisy-and and the reduced RUM",
                     .apply = direct, .derive = derive_direct, .two_states = true},
};

const Link *link_find(const char *name) {
  for (int i = 0; i < LINK_COUNT; i++)
    if (text_equal(builtin_links[i].name, name))
      return &builtin_links[i];
  return NULL;
}

const Link *link_default(NodeKind kind) {
  return &builtin_links[kind == NODE_SKILL ? LINK_NORMAL : LINK_PARTIAL_CREDIT];
}

bool link_hides_step_order(const Link *link, const double *betas, int count) {
  bool rising = link == &builtin_links[LINK_PARTIAL_CREDIT] && count > 1;
  for (int s = 1; rising && s < count; s++)
    rising = betas[s] > betas[s - 1];
  return rising;
}

void link_guess_and_slip(const Node *node, size_t count, double *columns, size_t stride) {
  if (node->guess == 0 && node->slip == 0)
    return;
  double range = 1 - node->guess - node->slip;
  for (size_t i = 0; i < count; i++) {
    columns[i] = node->guess + range * columns[i];
    columns[stride + i] = node->slip + range * columns[stride + i];
  }
}

void link_derive(const Node *node, const LinkBlock *block, LinkGradient *gradient) {
  size_t count = block->count;
  const double *p = block->p;
  double *cell_gradient = block->cell_gradient;
  for (size_t i = 0; node->n_states == 2 && i < count; i++) {
    gradient->guess += (cell_gradient[i] - cell_gradient[count + i]) * p[count + i];
    gradient->slip -= (cell_gradient[i] - cell_gradient[count + i]) * p[i];
    cell_gradient[i] *= 1 - node->guess - node->slip;
    cell_gradient[count + i] *= 1 - node->guess - node->slip;
  }
  if (node->link->derive)
    node->link->derive(node, block, gradient);
  else
    memset(cell_gradient, 0, count * (size_t)node->n_steps * sizeof *cell_gradient);
}
