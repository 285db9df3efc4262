#include "runtime/tables/rows.h"

#include "base/vmath.h"

#include <math.h>

// Sets out[i] for `count` combinations of one parent and all slower ones. The first has that parent
// in `state`; slower[j] is the result for the j-th combination of the slower parents.
#define DEFINE_EXPAND(name, combine)                                                               \
  static void name(const double *slower, const double *terms, size_t n_states, size_t state,       \
                   size_t count, double *restrict out) {                                           \
    for (size_t i = 0; i < count; i++) {                                                           \
      double a = *slower, b = terms[state];                                                        \
      out[i] = (combine);                                                                          \
      bool carry = ++state == n_states;                                                            \
      slower += carry;                                                                             \
      state = carry ? 0 : state;                                                                   \
    }                                                                                              \
  }

DEFINE_EXPAND(expand_sum, a + b)
DEFINE_EXPAND(expand_min, a < b ? a : b)
DEFINE_EXPAND(expand_max, a > b ? a : b)

static const struct {
  double identity;
  void (*expand)(const double *, const double *, size_t, size_t, size_t, double *);
} folds[] = {
    [FOLD_SUM] = {0, expand_sum},
    [FOLD_MIN] = {INFINITY, expand_min},
    [FOLD_MAX] = {-INFINITY, expand_max},
};

void rows_fold(const Rows *rows, Fold fold, TermMaker make_terms, const void *context,
               double *out) {
  const Node *node = rows->node;
  // At each rank, the first and last combination of that parent and the slower ones.
  uint32_t first[MAX_PARENTS + 1], last[MAX_PARENTS + 1];
  first[0] = (uint32_t)rows->first;
  last[0] = (uint32_t)(rows->first + rows->count - 1);
  for (int rank = 0; rank < node->n_parents; rank++) {
    uint32_t n_states = (uint32_t)node->parents[rows_parent_at(rows, rank)]->n_states;
    first[rank + 1] = first[rank] / n_states;
    last[rank + 1] = last[rank] / n_states;
  }

  double spare[BLOCK_ROWS], terms[MAX_STATES];
  double *buffers[] = {out, spare}; // they take turns, so that rank 0 lands in `out`
  buffers[node->n_parents % 2][0] = folds[fold].identity;
  for (int rank = node->n_parents; rank-- > 0;) {
    int parent = rows_parent_at(rows, rank);
    uint32_t n_states = (uint32_t)node->parents[parent]->n_states;
    if (!make_terms(context, node, parent, terms))
      for (size_t s = 0; s < n_states; s++)
        terms[s] = folds[fold].identity;
    folds[fold].expand(buffers[(rank + 1) % 2], terms, n_states,
                       first[rank] - first[rank + 1] * n_states, last[rank] - first[rank] + 1,
                       buffers[rank % 2]);
  }
}

VECTORIZED static void spread_runs(const double *by_state, size_t n_states, size_t run,
                                   size_t first, size_t count, double *restrict out) {
  size_t state = first / run % n_states, period = MIN(count, run * n_states);
  for (size_t i = 0, end = run - first % run; i < period; end += run) {
    for (double value = by_state[state]; i < MIN(end, period); i++)
      out[i] = value;
    state = state + 1 == n_states ? 0 : state + 1;
  }
  for (size_t done = period; done < count; done *= 2)
    __builtin_memcpy(out + done, out, MIN(done, count - done) * sizeof *out);
}

void rows_spread(const Rows *rows, int parent, const double *by_state, double *out) {
  size_t run = 1;
  for (int rank = 0; rows_parent_at(rows, rank) != parent; rank++)
    run *= (size_t)rows->node->parents[rows_parent_at(rows, rank)]->n_states;
  spread_runs(by_state, (size_t)rows->node->parents[parent]->n_states, run, rows->first,
              rows->count, out);
}
