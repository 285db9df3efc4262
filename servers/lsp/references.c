// Go to definition, references, and the highlights of the word at the cursor.
#include "base/lists.h"
#include "servers/lsp/uses.h"

enum { READ_HIGHLIGHT = 2, WRITE_HIGHLIGHT = 3 };

// The file that a path names, or the head of the column that `row.Column` does; else nowhere.
static Span named_place(const Request *request) {
  const Compilation *compilation = request->analysis->compilation;
  Spot spot = spot_at(request->file->tree, request->at.start);
  SheetColumn column = column_named_by(compilation, spot.stmt, spot.leaf);
  if (column.sheet)
    return source_sheet_span(column.sheet, HEADER_ROW, column.index, NULL);
  const Tree *tree = spot.stmt ? file_named_by(compilation, spot.stmt) : NULL;
  return (Span){.source =
                    tree && (spot.leaf || spot.stmt->kind == STMT_IMPORT) ? tree->source : NULL};
}

json_t *answer_definition(Request *request) {
  g_autoptr(GArray) names = names_at(request);
  if (names->len == 0) {
    Span place = named_place(request);
    return place.source
               ? json_pack("[o]", lsp_location(analysis_file_at(request->analysis, place), place))
               : NULL;
  }
  json_t *locations = json_array();
  for (guint i = 0; i < names->len; i++) {
    const Name *name = &g_array_index(names, Name, i);
    json_array_append_new(locations, lsp_location(name->file, name->span));
  }
  return locations;
}

typedef struct {
  File *file;
  Span span;
  bool declares;
} Reference;

static int compare_references(const void *a, const void *b) {
  const Reference *x = a, *y = b;
  int by_file = strcmp(x->file->key, y->file->key);
  return by_file ? by_file : (x->span.start > y->span.start) - (x->span.start < y->span.start);
}

// A bare rubric names its node's parents without spelling them.
static void find_bare_uses(const Name *name, const Analysis *analysis, GArray *spans) {
  const Compilation *compilation = analysis->compilation;
  for (int i = 0; i < compilation->model.n_nodes; i++) {
    const Node *node = &compilation->model.nodes[i];
    for (int k = 0; binds_by_name(&compilation->origins[i]) && k < node->n_parents; k++)
      if (node->parents[k] &&
          name_is(name, analysis, compilation->origins[node->parents[k]->index].declaration->name))
        g_array_append_val(spans, compilation->origins[i].declaration->value->span);
  }
}

static void add_references(GArray *found, const Name *name, const GPtrArray *analyses) {
  g_array_append_val(found, ((Reference){name->file, name->span, true}));
  for (guint i = 0; i < analyses->len; i++) {
    const Analysis *analysis = analyses->pdata[i];
    g_autoptr(GArray) spans = name_uses(name, analysis);
    find_bare_uses(name, analysis, spans);
    for (guint k = 0; k < spans->len; k++) {
      Span span = g_array_index(spans, Span, k);
      g_array_append_val(found, ((Reference){analysis_file_at(analysis, span), span, false}));
    }
  }
}

// In the order of the text, each once. Unless `everywhere`, only the request's models are searched.
static GArray *find_references(Request *request, bool everywhere) {
  g_autoptr(GArray) names = names_at(request);
  GArray *found = g_array_new(FALSE, FALSE, sizeof(Reference));
  for (guint i = 0; i < names->len; i++) {
    const Name *name = &g_array_index(names, Name, i);
    g_autoptr(GPtrArray) analyses =
        everywhere ? name_analyses(request, name) : g_ptr_array_ref(request->analyses);
    add_references(found, name, analyses);
  }
  return g_array_set_size(
      found, sort_unique(found->data, found->len, sizeof(Reference), compare_references));
}

json_t *answer_references(Request *request) {
  bool with_declaration = json_is_true(JSON_AT(request->params, "context", "includeDeclaration"));
  g_autoptr(GArray) found = find_references(request, true);
  json_t *locations = json_array();
  for (guint i = 0; i < found->len; i++) {
    const Reference *reference = &g_array_index(found, Reference, i);
    if (with_declaration || !reference->declares)
      json_array_append_new(locations, lsp_location(reference->file, reference->span));
  }
  return locations;
}

json_t *answer_highlights(Request *request) {
  g_autoptr(GArray) found = find_references(request, false);
  json_t *highlights = json_array();
  for (guint i = 0; i < found->len; i++) {
    const Reference *reference = &g_array_index(found, Reference, i);
    if (strcmp(reference->file->key, request->file->key) == 0)
      json_array_append_new(
          highlights, json_pack("{sosi}", "range", lsp_range(reference->file, reference->span),
                                "kind", reference->declares ? WRITE_HIGHLIGHT : READ_HIGHLIGHT));
  }
  return highlights;
}
