#include "servers/editor/sources.h"

#include "runtime/tables/rules.h"

enum { MOST_NAMED = 40 };

json_t *reach_new(void) {
  return json_pack("{si s[]}", "count", 0, "names");
}

void reach_add(json_t *reach, const Node *node) {
  json_t *count = json_object_get(reach, "count");
  json_integer_set(count, json_integer_value(count) + 1);
  if (json_integer_value(count) <= MOST_NAMED)
    json_array_append_new(json_object_get(reach, "names"), json_string(node->name));
}

json_t *describe_changed_nodes(const Draft *draft) {
  const Model *now = &draft_compilation(draft)->model, *saved = &draft_saved(draft)->model;
  json_t *reach = reach_new();
  for (int i = 0; now != saved && i < MIN(now->n_nodes, saved->n_nodes); i++)
    if (!node_same_numbers(&now->nodes[i], &saved->nodes[i]))
      reach_add(reach, &now->nodes[i]);
  return reach;
}

const Node **blame_messages(const Compilation *compilation) {
  const Node **blamed = compilation_blame(compilation);
  const Model *model = &compilation->model;
  g_autoptr(GHashTable) readers = g_hash_table_new(NULL, NULL); // by where a value's text begins
  for (size_t i = compilation->calibration ? model->n_parameters : 0; i-- > 0;)
    if (model->parameters[i].written.source)
      g_hash_table_insert(readers, (char *)span_text(model->parameters[i].written),
                          &model->nodes[model->parameters[i].node]);
  for (size_t i = 0; i < compilation->diagnostics.count; i++) {
    const Diagnostic *d = compilation->diagnostics.items[i];
    if (d->code == CODE_STALE_CALIBRATION && d->span.source)
      blamed[i] = g_hash_table_lookup(readers, span_text(d->span)) ?: blamed[i];
  }
  return blamed;
}

SiteList site_list_new(const Compilation *compilation) {
  return (SiteList){compilation, g_array_new(FALSE, FALSE, sizeof(Site)), g_ptr_array_new()};
}

json_t *site_list_add(SiteList *list, const Site *site) {
  g_auto(Arena) arena = {0};
  json_t *reach = reach_new();
  bool adds = site->kind == SITE_FIELD ||
              (site->kind == SITE_CELL &&
               cell_is_empty(source_sheet_cell(site->sheet, site->row, site->column)));
  json_t *source =
      json_pack("{so sb so}", "place", json_text(site_describe(&arena, list->compilation, site)),
                "adds", adds, "reach", reach);
  g_array_append_val(list->sites, *site);
  g_ptr_array_add(list->reaches, reach);
  return source;
}

// The rows of one line have the same sites.
static void find_table_sites(const Compilation *compilation, const Node *node, GArray *sites) {
  const Stmt *table = compilation->origins[node->index].table;
  if (!table)
    return;
  const WrittenTable *written = table_as_written(&node->table);
  g_autofree bool *seen = g_new0(bool, stmt_count(table));
  for (size_t row = 0; row < node->n_rows; row++) {
    if (!seen[written->line_of_row[row]])
      row_sites(compilation, node, row, sites);
    seen[written->line_of_row[row]] = true;
  }
}

static bool holds_site(const GArray *sites, const Site *site) {
  for (guint i = 0; i < sites->len; i++)
    if (site_equal(&g_array_index(sites, Site, i), site))
      return true;
  return false;
}

void site_list_finish(SiteList *list) {
  const Model *model = &list->compilation->model;
  g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(Site));
  for (const Node *node = model->nodes; list->sites->len && node < model->nodes + model->n_nodes;
       node++) {
    g_array_set_size(own, 0);
    for (int at = 0; node->link && at < node_number_count(node); at++)
      number_sites(list->compilation, node, at, own);
    if (!node->link)
      find_table_sites(list->compilation, node, own);
    for (guint i = 0; i < list->sites->len; i++)
      if (holds_site(own, &g_array_index(list->sites, Site, i)))
        reach_add(list->reaches->pdata[i], node);
  }
  g_array_unref(list->sites);
  g_ptr_array_unref(list->reaches);
}
