// The report's outer Q-matrix. Neighbouring items of a task share a row if their parents agree.
#include "base/text.h"
#include "runtime/model/qmatrix.h"
#include "runtime/plots/markup.h"
#include "runtime/plots/sections.h"

enum { MAX_COLUMNS = 40 }; // with more skills, each row lists its own

typedef struct {
  QMatrix q;
  bool *marks;
  int *totals;
  bool as_grid;
} QGrid;

static bool shares_row(const Node *first, const Node *next) {
  return first->task && next->task == first->task && next->kind == NODE_ITEM &&
         next->n_parents == first->n_parents &&
         (!first->n_parents ||
          !memcmp(first->parents, next->parents, (size_t)first->n_parents * sizeof(Node *)));
}

static void append_title(GString *out, const char *title) {
  if (title)
    markup(out, "<small>%s</small>", title);
}

static void append_items(GString *out, const Node *first, const Node *end) {
  markup(out, "<tr data-find=\"");
  for (const Node *item = first; item < end; item++)
    section_search_text(out, item);
  markup(out, "\"><th scope=\"row\">");
  if (first->task)
    markup(out, "<a class=\"task\" href=\"#task-%s\">%s</a> ", first->task->name,
           first->task->name);
  for (const Node *item = first; item < end; item++)
    markup(out, "%m<a href=\"#%s\">%s</a>", item > first ? ", " : "", item->name, item->short_name);
  const char *own = end == first + 1 ? first->title : NULL;
  append_title(out, !own && first->task ? first->task->title : own);
}

static void append_marks(GString *out, QGrid *grid, const Node *item, int n_items) {
  qmatrix_row(&grid->q, item, grid->marks);
  for (int c = 0; c < grid->q.n_skills; c++) {
    markup(out, grid->marks[c] ? "<td title=\"%s\">●" : "<td>", grid->q.skills[c]->name);
    grid->totals[c] += grid->marks[c] * n_items;
  }
  if (!grid->q.has_others)
    return;
  g_autoptr(GString) others = g_string_new(NULL);
  qmatrix_append_others(others, &grid->q, item);
  markup(out, "<td class=\"names\">%s", others->str);
}

static void append_list(GString *out, const Node *item) {
  markup(out, "<td class=\"names\">");
  section_links(out, (const Node *const *)item->parents, item->n_parents);
}

static void append_head(GString *out, const QGrid *grid) {
  markup(out, "<thead><tr><th>Item");
  for (int c = 0; grid->as_grid && c < grid->q.n_skills; c++) {
    const Node *skill = grid->q.skills[c];
    markup(out, "<th scope=\"col\" class=\"skill\"><a href=\"#%s\">%s", skill->name, skill->name);
    append_title(out, skill->title);
    markup(out, "</a>");
  }
  if (!grid->as_grid || grid->q.has_others)
    markup(out, grid->as_grid ? "<th>Also depends on" : "<th>Depends on");
  markup(out, "</thead>\n");
}

void section_qmatrix(GString *out, const Model *model) {
  g_auto(Arena) arena = {0};
  QGrid grid = {.q = qmatrix_new(&arena, model)};
  grid.marks = ARENA_NEW(&arena, bool, grid.q.n_skills);
  grid.totals = ARENA_NEW(&arena, int, grid.q.n_skills);
  grid.as_grid = grid.q.n_skills <= MAX_COLUMNS;
  const Node *all_end = model->nodes + model->n_nodes;

  markup(out, "<div class=\"scroll tall\"><table class=\"qmatrix%m\">",
         grid.q.n_skills > 5 ? " narrow" : "");
  append_head(out, &grid);
  for (const Node *first = model->nodes, *end; first < all_end; first = end) {
    for (end = first + 1; first->kind == NODE_ITEM && end < all_end && shares_row(first, end);)
      end++;
    if (first->kind != NODE_ITEM)
      continue;
    append_items(out, first, end);
    if (grid.as_grid)
      append_marks(out, &grid, first, (int)(end - first));
    else
      append_list(out, first);
  }
  for (int c = 0; grid.as_grid && c < grid.q.n_skills; c++)
    markup(out, "%m<td>%d", c ? "" : "<tr class=\"totals\"><th>Items in the whole model",
           grid.totals[c]);
  markup(out, "</table></div>\n");
}
