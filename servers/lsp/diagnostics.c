// The compiler's messages, and their fixes as quick fixes.
#include "base/text.h"
#include "servers/lsp/request.h"
#include "servers/lsp/wire.h"

enum { LONGEST_TITLE = 60 };

// The reader of sheets gives a file and a line.
static Span line_span(const Analysis *analysis, const Diagnostic *d) {
  for (guint i = 0; d->file && i < analysis->compilation->trees->len; i++) {
    const File *file = &analysis->files[i];
    Source *source = file->tree->source;
    if (!file->tree->is_sheet || !text_equal(source->path, d->file))
      continue;
    json_auto_t *start =
        json_pack("{sIsi}", "line", (json_int_t)MAX(d->line, 1) - 1, "character", 0);
    uint32_t offset = lsp_file_offset(file, start);
    return (Span){source, offset, offset + (uint32_t)strcspn(source->text + offset, "\r\n")};
  }
  return (Span){.source = analysis->files[0].tree->source};
}

Span diagnostic_span(const Analysis *analysis, const Diagnostic *d) {
  return d->span.source ? d->span : line_span(analysis, d);
}

const char *place_text(Arena *arena, Span span) {
  g_autofree char *file = g_path_get_basename(span.source->path);
  return arena_printf(arena, "%s:%u", file, span_line(span));
}

static bool is_in_sheet(const Analysis *analysis, Span span) {
  return analysis_file_at(analysis, span)->tree->is_sheet;
}

// A sheet is seldom open in the editor. So a message about one is repeated where the source reads
// the cell, or else where it names the sheet.
static Diagnostic echo_of(const Analysis *analysis, const Diagnostic *d, Arena *arena) {
  Diagnostic echo = *d;
  echo.note = "in the sheet";
  echo.note_span = diagnostic_span(analysis, d);
  echo.message = arena_printf(arena, "%s: %s", place_text(arena, echo.note_span), d->message);
  echo.span =
      d->note_span.source && !is_in_sheet(analysis, d->note_span) ? d->note_span : (Span){0};
  echo.file = NULL;
  const GArray *imports = analysis->compilation->imports;
  for (guint i = 0; !echo.span.source && i < imports->len; i++) {
    const Import *import = &g_array_index(imports, Import, i);
    if (import->tree && import->tree->source == echo.note_span.source)
      echo.span = import->stmt->value->span;
  }
  return echo;
}

static json_t *to_json(const Analysis *analysis, const Diagnostic *d) {
  static const int severities[] = {
      [SEVERITY_ERROR] = 1, [SEVERITY_WARNING] = 2, [SEVERITY_NOTE] = 3};
  Span span = diagnostic_span(analysis, d);
  g_autofree char *text = g_strconcat(d->message, d->hint ? "\nhint: " : NULL, d->hint, NULL);
  json_t *json =
      json_pack("{so si ss ss so}", "range", lsp_range(analysis_file_at(analysis, span), span),
                "severity", severities[d->severity], "code", explanations[d->code].name, "source",
                "pnet", "message", json_text(text));
  if (d->note && d->note_span.source)
    json_object_set_new(
        json, "relatedInformation",
        json_pack("[{soso}]", "location",
                  lsp_location(analysis_file_at(analysis, d->note_span), d->note_span), "message",
                  json_text(d->note)));
  return json;
}

// What several models say about a file that they share is said once.
static bool is_new(GHashTable *seen, const Analysis *analysis, const Diagnostic *d) {
  Span span = diagnostic_span(analysis, d);
  const char *key = analysis_file_at(analysis, span)->key;
  return g_hash_table_add(seen, g_strdup_printf("%u %s %s", span.start, d->message, key));
}

// Returns false if its file has no room for it.
static bool add_item(json_t *by_uri, GHashTable *seen, const Analysis *analysis,
                     const Diagnostic *d) {
  const char *uri = analysis_file_at(analysis, diagnostic_span(analysis, d))->uri;
  json_t *items = json_object_get(by_uri, uri);
  if (!items)
    json_object_set_new(by_uri, uri, items = json_array());
  if (json_array_size(items) >= MAX_DIAGNOSTICS_A_FILE)
    return false;
  if (is_new(seen, analysis, d))
    json_array_append_new(items, to_json(analysis, d));
  return true;
}

static void gather(json_t *by_uri, GHashTable *seen, const Analysis *analysis, bool errors) {
  const Diagnostics *list = &analysis->compilation->diagnostics;
  g_auto(Arena) arena = {0};
  for (size_t i = 0; i < list->count; i++) {
    const Diagnostic *d = list->items[i];
    if ((d->severity == SEVERITY_ERROR) == errors && add_item(by_uri, seen, analysis, d) &&
        is_in_sheet(analysis, diagnostic_span(analysis, d))) {
      Diagnostic echo = echo_of(analysis, d, &arena);
      add_item(by_uri, seen, analysis, &echo);
    }
  }
}

// Errors come first, so that the limit drops warnings.
static json_t *gather_all(const Workspace *workspace) {
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GList) keys =
      g_list_sort(g_hash_table_get_keys(workspace->analyses), (GCompareFunc)strcmp);
  json_t *by_uri = json_object();
  for (int errors = 1; errors >= 0; errors--)
    for (const GList *link = keys; link; link = link->next)
      gather(by_uri, seen, g_hash_table_lookup(workspace->analyses, link->data), errors);
  return by_uri;
}

static void send(const Workspace *workspace, const char *uri, json_t *items, GString *out) {
  Document *document = g_hash_table_lookup(workspace->documents, uri);
  json_t *params =
      json_pack("{ssso}", "uri", uri, "diagnostics", items ? json_incref(items) : json_array());
  if (document) {
    json_object_set_new(params, "version", json_integer(document->version));
    document->unpublished = false;
  }
  wire_notify(out, "textDocument/publishDiagnostics", params);
}

void publish_diagnostics(Workspace *workspace, json_t *published, GString *out) {
  json_auto_t *current = gather_all(workspace);
  const char *uri;
  json_t *items;
  json_object_foreach(published, uri, items) {
    if (!json_object_get(current, uri))
      send(workspace, uri, NULL, out);
  }
  json_object_foreach(current, uri, items) {
    if (!json_equal(items, json_object_get(published, uri)))
      send(workspace, uri, items, out);
  }
  g_autoptr(GList) documents = g_hash_table_get_values(workspace->documents);
  for (const GList *link = documents; link; link = link->next) {
    const Document *document = link->data;
    if (document->unpublished)
      send(workspace, document->uri, json_object_get(current, document->uri), out);
  }
  json_object_clear(published);
  json_object_update(published, current);
}

static json_t *title_of(const Diagnostic *d) {
  g_autofree char *fix = g_strstrip(g_strdelimit(g_utf8_make_valid(d->fix, -1), "\r\n", ' '));
  if (!*fix)
    return json_string(*d->fix ? "Write a plain space" : "Remove it");
  g_autofree char *head = g_utf8_substring(fix, 0, MIN(g_utf8_strlen(fix, -1), LONGEST_TITLE));
  return json_sprintf("%s %s%s", span_length(d->fix_span) ? "Write" : "Insert", head,
                      text_equal(head, fix) ? "" : "...");
}

static json_t *quick_fix(const Analysis *analysis, const Diagnostic *d) {
  File *file = analysis_file_at(analysis, d->fix_span);
  return json_pack("{so ss s[o] sb s{s{s[o]}}}", "title", title_of(d), "kind", "quickfix",
                   "diagnostics", to_json(analysis, d), "isPreferred", true, "edit", "changes",
                   file->uri, lsp_text_edit(file, d->fix_span, d->fix));
}

static bool wants_quick_fixes(const Request *request) {
  const json_t *only = JSON_AT(request->params, "context", "only");
  for (size_t i = 0; i < json_array_size(only); i++) {
    const char *kind = json_string_value(json_array_get(only, i));
    if (kind && (!*kind || text_equal(kind, "quickfix")))
      return true;
  }
  return json_array_size(only) == 0;
}

// The fixes on the lines that are asked about or, with `exact`, at that very place.
static void add_fixes(const Request *request, json_t *actions, bool exact) {
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  Span at = request->at;
  while (!exact && at.start > 0 && at.source->text[at.start - 1] != '\n')
    at.start--;
  at.end += exact ? 0 : (uint32_t)strcspn(at.source->text + at.end, "\n");
  for (guint i = 0; i < request->analyses->len; i++) {
    const Analysis *analysis = request->analyses->pdata[i];
    const Diagnostics *list = &analysis->compilation->diagnostics;
    at.source = analysis_file(analysis, request->file->key)->tree->source;
    for (size_t k = 0; k < list->count && json_array_size(actions) < MAX_DIAGNOSTICS_A_FILE; k++) {
      const Diagnostic *d = list->items[k];
      if (d->fix && (span_touches(d->span, at) || span_touches(d->fix_span, at)) &&
          is_new(seen, analysis, d))
        json_array_append_new(actions, quick_fix(analysis, d));
    }
  }
}

json_t *answer_code_actions(Request *request) {
  json_t *actions = json_array();
  if (!wants_quick_fixes(request))
    return actions;
  add_fixes(request, actions, true);
  if (json_array_size(actions) == 0)
    add_fixes(request, actions, false);
  return actions;
}
