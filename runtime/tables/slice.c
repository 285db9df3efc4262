#include "runtime/tables/slice.h"

size_t slice_next(const Slice *slice, const Node *node, size_t row) {
  while (row < node->n_rows) {
    // Leap over the run of rows in which the slowest unwanted parent keeps its state.
    uint32_t leap = 0, stride = 1, rest = (uint32_t)row;
    for (int k = 0; k < node->n_parents; k++) {
      uint32_t n_states = (uint32_t)node->parents[k]->n_states;
      if (slice->left_out[k][rest % n_states])
        leap = stride;
      rest /= n_states;
      stride *= n_states;
    }
    if (!leap)
      break;
    row = (row / leap + 1) * leap;
  }
  return MIN(row, node->n_rows);
}
