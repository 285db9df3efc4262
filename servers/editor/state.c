#include "servers/editor/state.h"

#include "runtime/plots/chart.h"
#include "servers/editor/controls.h"
#include "servers/editor/sources.h"

enum { MAX_MESSAGES = 1000 };

json_t *describe_nodes(const Model *model) {
  json_t *list = json_array();
  for (const Node *node = model->nodes; node < model->nodes + model->n_nodes; node++)
    json_array_append_new(list, json_pack("{ss ss ss? ss ss?}", "name", node->name, "short_name",
                                          node->short_name, "title", node->title, "kind",
                                          node_kind_name(node->kind), "task",
                                          node->task ? node->task->name : NULL));
  return list;
}

json_t *describe_messages(const Diagnostics *diagnostics, const Node *const *blamed) {
  json_t *list = json_array();
  for (size_t i = 0; i < MIN(diagnostics->count, MAX_MESSAGES); i++) {
    const Diagnostic *d = diagnostics->items[i];
    json_array_append_new(list,
                          json_pack("{ss so so ss?}", "severity", severity_name(d->severity),
                                    "message", json_text(d->message), "hint", json_text(d->hint),
                                    "node", blamed && blamed[i] ? blamed[i]->name : NULL));
  }
  return list;
}

static json_t *describe_parents(const Excerpt *excerpt) {
  const Node *node = excerpt->node;
  json_t *list = json_array();
  for (int k = 0; k < node->n_parents; k++)
    json_array_append_new(
        list, json_pack("{ss so si}", "name", node_parent_name(node, k), "states",
                        json_texts(node->parents[k]->states, node->parents[k]->n_states), "held",
                        excerpt->kept[k].count == 1 ? excerpt->kept[k].states[0] : -1));
  return list;
}

// Null also for a node of a loop or template, which has no choice between itself and its rubric.
static json_t *describe_rubric(const Compilation *compilation, const Node *node) {
  const NodeOrigins *origins = &compilation->origins[node->index];
  if (!origins->rubric || origins->declaration->is_instance)
    return json_null();
  json_t *users = reach_new();
  for (int i = 0; i < compilation->model.n_nodes; i++) {
    const NodeOrigins *other = &compilation->origins[i];
    if (other->rubric == origins->rubric && (!other->table || other->table->owner == other->rubric))
      reach_add(users, &compilation->model.nodes[i]);
  }
  return json_pack("{ss so}", "name", node->rubric, "users", users);
}

// {row, given, p, unlearnt, calibrated}, where `given` has the number of each parent's state.
static json_t *describe_row(const Excerpt *excerpt, size_t i) {
  const WrittenTable *table = &excerpt->node->table;
  size_t row = excerpt->rows[i];
  json_t *given = json_array(), *p = json_array();
  for (int k = 0; k < excerpt->node->n_parents; k++)
    json_array_append_new(given, json_integer(excerpt_state(excerpt, i, k)));
  for (size_t s = 0; s < (size_t)excerpt->node->n_states; s++)
    json_array_append_new(p, json_real(excerpt->p[s * excerpt->count + i]));
  return json_pack("{sI so so sb sb}", "row", (json_int_t)row, "given", given, "p", p, "unlearnt",
                   table_is_unlearnt(table, row), "calibrated",
                   table->source && table->calibrated[row]);
}

// A row of a node from a loop or template gets its line's `source`, or else is `read_only`.
static void describe_line(json_t *out, SiteList *list, const Node *node, size_t row) {
  g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(Site));
  if (row_sites(list->compilation, node, row, sites))
    json_object_set_new(out, "source", site_list_add(list, ARRAY_ITEMS(sites, Site)));
  else
    json_object_set_new(out, "read_only", json_true());
}

// {in_rubric, rows}
static json_t *describe_cells(const Compilation *compilation, const Excerpt *excerpt,
                              bool in_rubric) {
  const NodeOrigins *origins = &compilation->origins[excerpt->node->index];
  SiteList list = site_list_new(compilation);
  json_t *rows = json_array();
  for (size_t i = 0; i < excerpt->count; i++) {
    json_t *row = describe_row(excerpt, i);
    if (origins->declaration->is_instance)
      describe_line(row, &list, excerpt->node, excerpt->rows[i]);
    json_array_append_new(rows, row);
  }
  site_list_finish(&list);
  in_rubric &= origins->table && origins->table->owner == origins->rubric;
  return json_pack("{sb so}", "in_rubric", in_rubric, "rows", rows);
}

static Excerpt choose_rows(const Node *node, const json_t *held) {
  g_autofree Slice *slice = g_new0(Slice, 1);
  for (int k = 0; k < node->n_parents; k++) {
    const json_t *choice = json_array_get(held, (size_t)k);
    json_int_t state = json_is_integer(choice) ? json_integer_value(choice) : -1;
    int n_states = node->parents[k]->n_states;
    for (int s = 0; state >= 0 && state < n_states && s < n_states; s++)
      slice->left_out[k][s] = s != state;
  }
  return excerpt_of(node, slice);
}

json_t *describe_node(const Compilation *compilation, const Node *node, const json_t *request) {
  g_auto(Excerpt) excerpt = choose_rows(node, json_object_get(request, "held"));
  g_autoptr(GString) chart = g_string_new(NULL);
  g_autoptr(GString) table = g_string_new(NULL);
  chart_append(chart, &excerpt, DEFAULT_COLOUR, false);
  excerpt_append_table(table, &excerpt, false);
  json_t *out =
      json_pack("{ss ss? ss? ss so so sI so ss ss}", "name", node->name, "title", node->title,
                "description", node->description, "kind", node_kind_name(node->kind), "states",
                json_texts(node->states, node->n_states), "parents", describe_parents(&excerpt),
                "n_rows", (json_int_t)node->n_rows, "rubric", describe_rubric(compilation, node),
                "chart", chart->str, "table", table->str);
  bool in_rubric = json_is_true(json_object_get(request, "in_rubric"));
  controls_describe(out, compilation, node, request);
  if (!node->link)
    json_object_set_new(out, "cells", describe_cells(compilation, &excerpt, in_rubric));
  return out;
}
