#include "runtime/inference/labels.h"

#include "runtime/base/text.h"

const Label *labels_new(Arena *arena, const Node *node, size_t *longest_row) {
  Label *labels = ARENA_NEW(arena, Label, node->n_states);
  g_autoptr(GString) cell = g_string_new(NULL);
  size_t longest = 0;
  for (int s = 0; s < node->n_states; s++) {
    text_append_csv(g_string_assign(cell, ","), node->states[s]);
    char *text = arena_alloc(arena, MAX(cell->len, LABEL_ROOM));
    labels[s] = (Label){memcpy(text, cell->str, cell->len), cell->len};
    longest = MAX(longest, cell->len);
  }
  *longest_row += longest;
  return labels;
}
