#include "runtime/model/qmatrix.h"

#include <string.h>

QMatrix qmatrix_new(Arena *arena, const Model *model) {
  QMatrix q = {0, ARENA_NEW(arena, const Node *, model->n_nodes),
               .column = ARENA_NEW(arena, int, model->n_nodes)};
  for (int i = 0; i < model->n_nodes; i++) {
    const Node *node = &model->nodes[i];
    bool has_column = node_is_top_level_skill(node);
    q.column[i] = has_column ? q.n_skills : -1;
    if (has_column)
      q.skills[q.n_skills++] = node;
    for (int k = 0; node->kind == NODE_ITEM && k < node->n_parents; k++)
      q.has_others |= !node_is_top_level_skill(node->parents[k]);
  }
  return q;
}

void qmatrix_row(const QMatrix *q, const Node *item, bool *marks) {
  memset(marks, 0, (size_t)q->n_skills);
  for (int k = 0; k < item->n_parents; k++)
    if (q->column[item->parents[k]->index] >= 0)
      marks[q->column[item->parents[k]->index]] = true;
}

void qmatrix_append_others(GString *out, const QMatrix *q, const Node *item) {
  size_t start = out->len;
  for (int k = 0; k < item->n_parents; k++)
    if (q->column[item->parents[k]->index] < 0)
      g_string_append_printf(out, "%s%s", out->len > start ? " " : "", node_parent_name(item, k));
}
