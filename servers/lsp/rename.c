// Rename. The edits are tried on a copy of every model that they touch, and are refused unless each
// still means what it did. Sheets are never edited: they are often kept in another program.
#include "base/text.h"
#include "compiler/rewrite/edit.h"
#include "servers/lsp/uses.h"

typedef struct {
  File *file;    // as the first model with an edit there has it
  GArray *edits; // of TextEdit
} FileEdits;

typedef struct {
  Request *request;
  Name name;
  const char *spelling; // the new one, as source text
  GArray *files;        // of FileEdits
} Rename;

static FileEdits *edits_of(Rename *r, File *file) {
  guint i = 0;
  while (i < r->files->len &&
         !text_equal(g_array_index(r->files, FileEdits, i).file->key, file->key))
    i++;
  if (i == r->files->len)
    g_array_append_val(r->files, ((FileEdits){file, ARENA_ARRAY(&r->request->arena, TextEdit)}));
  return &g_array_index(r->files, FileEdits, i);
}

static void add_edit(Rename *r, const Analysis *analysis, Span span, const char *text) {
  FileEdits *target = edits_of(r, analysis_file_at(analysis, span));
  span.source = target->file->tree->source;
  g_array_append_val(target->edits, ((TextEdit){span, text}));
}

// Appends the parent that a placeholder binds by its name, as it is called after the rename.
// Returns whether the rename parts the two.
static bool append_namesake(GString *out, const Rename *r, const Analysis *analysis,
                            const Expr *placeholder, const Node *parent) {
  const Stmt *stmt = analysis->compilation->origins[parent->index].declaration;
  bool is_path = strchr(placeholder->text, '.');
  bool task_renamed = is_path && name_is(&r->name, analysis, stmt->owner->name);
  bool renamed = name_is(&r->name, analysis, stmt->name);
  if (is_path)
    g_string_append_printf(out, "%s.", task_renamed ? r->spelling : parent->task->name);
  g_string_append(out, renamed ? r->spelling : parent->short_name);
  return renamed || task_renamed || name_is(&r->name, analysis, placeholder);
}

// `item X = R` becomes `item X = R(A, B)` where it could no longer find its parents by name.
static void spell_out_binding(Rename *r, const Analysis *analysis, const Node *node) {
  const NodeOrigins *origins = &analysis->compilation->origins[node->index];
  if (!binds_by_name(origins))
    return;
  const Expr *rubric = origins->declaration->value;
  g_autoptr(GString) text = g_string_new_len(span_text(rubric->span), span_length(rubric->span));
  bool parted = false;
  int k = 0;
  FOR_CHILDREN (placeholder, origins->rubric->parents) {
    g_string_append(text, k ? ", " : "(");
    parted |= append_namesake(text, r, analysis, placeholder, node->parents[k++]);
  }
  if (parted)
    add_edit(r, analysis, rubric->span, arena_printf(&r->request->arena, "%s)", text->str));
}

static void add_edits(Rename *r, const Analysis *analysis) {
  g_autoptr(GArray) spans = name_uses(&r->name, analysis);
  for (guint i = 0; i < spans->len; i++)
    add_edit(r, analysis, g_array_index(spans, Span, i), r->spelling);
  const Model *model = &analysis->compilation->model;
  for (int i = 0; i < model->n_nodes; i++)
    spell_out_binding(r, analysis, &model->nodes[i]);
}

static bool refuse_sheet(Rename *r, Span span, bool is_calibration) {
  Arena *arena = &r->request->arena;
  return request_fail(r->request, RPC_FAILED,
                      "the name is also in the %s at %s, and a rename changes only .pnet files; "
                      "replace it in both",
                      is_calibration ? "calibration sheet" : "sheet", place_text(arena, span));
}

// Names that nothing gives a meaning

typedef struct {
  Rename *r;
  Analysis *analysis;
  const char *word;
  Span found;
} Stray;

static bool is_recorded(const Compilation *compilation, Span span) {
  for (guint i = 0; i < compilation->uses->len; i++)
    if (span_contains(span, g_array_index(compilation->uses, Use, i).at))
      return true;
  return false;
}

static bool has_part(const char *path, const char *word) {
  g_auto(GStrv) parts = g_strsplit(path, ".", 2);
  return g_strv_contains((const char *const *)parts, word);
}

// Only a task or a row shows what a name in a template, a loop, a default or an argument means.
static void find_stray(void *context, const Stmt *stmt, const Expr *name, const Expr *binder) {
  Stray *stray = context;
  if (binder || stray->found.source || !has_part(name->text, stray->word) ||
      (name == stmt->name && stmt->kind != STMT_LEVEL) ||
      name_is(&stray->r->name, stray->analysis, name))
    return;
  const Stmt *node = stmt;
  while (node && !stmt_is_node(node))
    node = node->owner;
  bool is_unread = node ? analysis_count(stray->analysis, node) == 0 : stmt->kind != STMT_FIELD;
  if (is_unread && !is_recorded(stray->analysis->compilation, name->span))
    stray->found = name->span;
}

static bool has_no_strays(Rename *r, Analysis *analysis) {
  const Name *name = &r->name;
  if (name->stmt->kind == STMT_FOR ||
      (name->stmt->kind == STMT_TEMPLATE && name->kind == NAME_OF_PLACEHOLDER))
    return true;
  Stray stray = {r, analysis, .word = expr_state(&r->request->arena, name->expr)};
  if (stray.word)
    generators_visit(analysis->compilation, find_stray, &stray);
  if (stray.found.source)
    request_fail(r->request, RPC_FAILED,
                 "the name also stands at %s, where no task or row uses it, so its meaning there "
                 "is not known",
                 place_text(&r->request->arena, stray.found));
  return !stray.found.source;
}

// The trial

static bool are_free_of_errors(Request *request, const GPtrArray *analyses) {
  for (guint i = 0; i < analyses->len; i++) {
    const Analysis *analysis = analyses->pdata[i];
    const Diagnostic *error = diag_first_error(&analysis->compilation->diagnostics);
    if (error)
      return request_fail(
          request, RPC_FAILED, "a model with errors may hide uses of the name; first fix %s: %s",
          place_text(&request->arena, diagnostic_span(analysis, error)), error->message);
  }
  return true;
}

static bool same_node(const Node *a, const Node *b, bool states_renamed) {
  bool same = a->n_parents == b->n_parents && node_same_numbers(a, b) &&
              ARRAYS_EQUAL(a->values, b->values, a->n_states) &&
              ARRAYS_EQUAL(a->bounds, b->bounds, a->n_states + 1) &&
              a->prior_weight == b->prior_weight &&
              (states_renamed || texts_equal(a->states, b->states, a->n_states));
  for (int k = 0; same && k < a->n_parents; k++)
    same = a->parents[k]->index == b->parents[k]->index;
  return same;
}

static const Node *find_changed_node(const Model *before, const Model *after, bool states_renamed) {
  for (int i = 0; i < before->n_nodes; i++)
    if (i >= after->n_nodes || !same_node(&before->nodes[i], &after->nodes[i], states_renamed))
      return &before->nodes[i];
  return NULL;
}

static guint count_bound_names(const Analysis *analysis) {
  g_autoptr(GArray) uses = g_array_new(FALSE, FALSE, sizeof(Use));
  generators_add_uses(analysis->compilation, uses);
  return uses->len;
}

static bool keeps_meaning(Rename *r, const Analysis *before, GHashTable *texts) {
  Request *request = r->request;
  g_autoptr(Analysis) after = analysis_variant(request->workspace, before, texts);
  const Diagnostic *error = diag_first_error(&after->compilation->diagnostics);
  const SourceSheet *calibration = after->compilation->calibration;
  if (error && calibration && error->span.source == calibration->source)
    return refuse_sheet(r, error->span, true);
  if (error)
    return request_fail(request, RPC_FAILED, "the name %s would cause an error: %s: %s",
                        r->spelling, place_text(&request->arena, diagnostic_span(after, error)),
                        error->message);
  if (count_bound_names(before) != count_bound_names(after))
    return request_fail(request, RPC_FAILED,
                        "a placeholder or variable would hide another use of the name %s",
                        r->spelling);
  const Node *changed = find_changed_node(&before->compilation->model, &after->compilation->model,
                                          r->name.kind == NAME_OF_STATE);
  if (changed)
    request_fail(request, RPC_FAILED,
                 "the name %s would change %s '%s', for which one of the two names has another "
                 "meaning as well",
                 r->spelling, node_kind_name(changed->kind), changed->name);
  return !changed;
}

// An edited file may also belong to models that do not hold the declaration.
static bool try_edits(Rename *r) {
  g_autoptr(GHashTable) texts = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GPtrArray) touched = g_ptr_array_new();
  for (guint i = 0; i < r->files->len; i++) {
    FileEdits *target = &g_array_index(r->files, FileEdits, i);
    const Source *source = target->file->tree->source;
    if (target->file->tree->is_sheet)
      return refuse_sheet(r, g_array_index(target->edits, TextEdit, 0).span, false);
    if (!text_edits_sort(target->edits))
      return request_fail(r->request, RPC_FAILED,
                          "the models or tasks that share %s need different edits", source->path);
    GString *text = arena_string(&r->request->arena);
    text_edits_apply(target->edits, source_span(source), text);
    g_hash_table_insert(texts, (char *)target->file->key, text);
    g_autoptr(GPtrArray) analyses =
        workspace_analyses(r->request->workspace, target->file->key, source->path);
    for (guint k = 0; k < analyses->len; k++)
      if (!g_ptr_array_find(touched, analyses->pdata[k], NULL))
        g_ptr_array_add(touched, analyses->pdata[k]);
  }
  bool kept = are_free_of_errors(r->request, touched);
  for (guint i = 0; kept && i < touched->len; i++)
    kept = keeps_meaning(r, touched->pdata[i], texts);
  return kept;
}

static json_t *workspace_edit(const Rename *r) {
  json_t *changes = json_object();
  for (guint i = 0; i < r->files->len; i++) {
    const FileEdits *target = &g_array_index(r->files, FileEdits, i);
    json_t *edits = json_array();
    for (guint k = 0; k < target->edits->len; k++) {
      const TextEdit *edit = &g_array_index(target->edits, TextEdit, k);
      json_array_append_new(edits, lsp_text_edit(target->file, edit->span, edit->text));
    }
    json_object_set_new(changes, target->file->uri, edits);
  }
  return json_pack("{so}", "changes", changes);
}

static bool find_name(Request *request, Name *name) {
  g_autoptr(GArray) names = names_at(request);
  if (!are_free_of_errors(request, request->analyses))
    return false;
  if (names->len == 1)
    *name = g_array_index(names, Name, 0);
  else if (names->len > 1)
    request_fail(request, RPC_FAILED,
                 "this name means different declarations for different nodes or models");
  else
    request_fail(
        request, RPC_FAILED,
        "only what the model declares can be renamed: no field, column, built-in or default state");
  return names->len == 1;
}

// A state may be given with or without its quotes.
static const char *spell_state(Request *request, char *state) {
  size_t length = strlen(state);
  if (length >= 2 && state[0] == '"' && state[length - 1] == '"') {
    state[length - 1] = '\0';
    g_autofree char *unquoted = g_strcompress(state + 1);
    state = arena_strdup(&request->arena, unquoted);
  }
  const char *fault = g_utf8_validate(state, -1, NULL) ? syntax_state_fault(state) : "is not text";
  if (fault) {
    request_fail(request, RPC_FAILED, "the state \"%s\" %s", state, fault);
    return NULL;
  }
  return ARENA_TEXT(&request->arena, syntax_append_state, state);
}

static const char *spell(Request *request, NameKind kind, const char *given) {
  g_autofree char *name = g_utf8_normalize(given, -1, G_NORMALIZE_NFC);
  if (kind == NAME_OF_STATE)
    return spell_state(request, name);
  if (syntax_is_name(name))
    return arena_strdup(&request->arena, name);
  request_fail(request, RPC_FAILED,
               "'%s' is not a name: that is a letter, then letters, digits and _", name);
  return NULL;
}

json_t *answer_rename(Request *request) {
  const char *given = json_string_value(JSON_AT(request->params, "newName"));
  if (!given)
    return request_fail(request, RPC_INVALID_PARAMS, "newName is not a string");
  Rename r = {request, .files = ARENA_ARRAY(&request->arena, FileEdits)};
  if (!find_name(request, &r.name) || !(r.spelling = spell(request, r.name.kind, given)))
    return NULL;
  g_autoptr(GPtrArray) analyses = name_analyses(request, &r.name);
  if (!are_free_of_errors(request, analyses))
    return NULL;
  add_edit(&r, r.name.analysis, r.name.span, r.spelling);
  for (guint i = 0; i < analyses->len; i++) {
    if (!has_no_strays(&r, analyses->pdata[i]))
      return NULL;
    add_edits(&r, analyses->pdata[i]);
  }
  return try_edits(&r) ? workspace_edit(&r) : NULL;
}

json_t *answer_prepare_rename(Request *request) {
  Name name;
  if (!find_name(request, &name))
    return NULL;
  return json_pack("{soss%}", "range", lsp_range(request->file, name.seen_at), "placeholder",
                   span_text(name.seen_at), (size_t)span_length(name.seen_at));
}
