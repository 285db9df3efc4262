// The compiled models. One is compiled again when the stamp of any file that it read has changed.
#include "servers/lsp/workspace.h"

#include "base/text.h"
#include "servers/lsp/generators.h"

static GHashTable *by_name(Arena *owner, GDestroyNotify free_value) {
  return ARENA_OWN(owner, g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_value),
                   g_hash_table_unref);
}

Workspace workspace_new(Arena *owner, Run *run) {
  return (Workspace){
      .run = run,
      .documents = by_name(owner, (GDestroyNotify)document_free),
      .open = arena_by_name(owner),
      .folders = ARENA_OWN(owner, g_ptr_array_new_with_free_func(g_free), g_ptr_array_unref),
      .importers = ARENA_OWN(owner, importers_new(), g_hash_table_unref),
      .analyses = by_name(owner, (GDestroyNotify)analysis_free),
  };
}

typedef struct {
  const Workspace *workspace;
  const char *main_key;
  GHashTable *read;
} WorkspaceReader;

static char *identify_file(void *context, const char *path) {
  const WorkspaceReader *reader = context;
  return g_hash_table_size(reader->read) ? key_of_path(reader->workspace, path)
                                         : g_strdup(reader->main_key);
}

static Source *read_file(void *context, const char *path, const char *key, GError **error) {
  WorkspaceReader *reader = context;
  uint64_t stamp = file_stamp(reader->workspace, key);
  g_hash_table_insert(reader->read, g_strdup(key), g_memdup2(&stamp, sizeof stamp));
  return file_read(reader->workspace, key, path, error);
}

// An editor takes `..` out of a path by its text, which behind a link leads to another file.
static char *uri_of(const Workspace *workspace, const Tree *tree) {
  const Document *document = g_hash_table_lookup(workspace->open, tree->identity);
  if (document)
    return g_strdup(document->uri);
  g_autofree char *path = g_canonicalize_filename(tree->source->path, NULL);
  g_autofree char *identity = file_identity(path);
  return g_filename_to_uri(text_equal(identity, tree->identity) ? path : tree->identity, NULL,
                           NULL);
}

static Analysis *describe(const Workspace *workspace, Compilation *compilation, GHashTable *read) {
  File *files = ARENA_NEW(&compilation->arena, File, compilation->trees->len);
  for (guint i = 0; i < compilation->trees->len; i++) {
    const Tree *tree = compilation->trees->pdata[i];
    g_autofree char *uri = uri_of(workspace, tree);
    files[i] = (File){tree->identity, arena_strdup(&compilation->arena, uri), tree,
                      .is_open = g_hash_table_contains(workspace->open, tree->identity)};
  }
  Analysis analysis = {
      compilation, files,
      .read = ARENA_OWN(&compilation->arena, g_hash_table_ref(read), g_hash_table_unref)};
  return arena_copy(&compilation->arena, &analysis, sizeof analysis);
}

static Analysis *analyse(const Workspace *workspace, const char *key, const char *path) {
  g_autoptr(GHashTable) read = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  CompileOptions options = {{identify_file, read_file, &(WorkspaceReader){workspace, key, read}},
                            .record_uses = true,
                            .run = workspace->run,
                            .tables_only = true};
  Compilation *compilation = compile(path, &options, NULL);
  if (compilation)
    generators_add_uses(compilation, compilation->uses);
  return compilation ? describe(workspace, compilation, read) : NULL;
}

Analysis *analysis_variant(const Workspace *workspace, const Analysis *analysis,
                           GHashTable *texts) {
  guint count = analysis->compilation->trees->len;
  g_autofree GString **by_rank = g_new(GString *, count);
  for (guint i = 0; i < count; i++)
    by_rank[i] = g_hash_table_lookup(texts, analysis->files[i].key);
  CompileOptions options = {.run = workspace->run, .tables_only = true};
  return describe(workspace, compile_again(analysis->compilation, by_rank, NULL, &options),
                  analysis->read);
}

void analysis_free(Analysis *analysis) {
  compilation_free(analysis->compilation);
}

File *analysis_file(const Analysis *analysis, const char *key) {
  for (guint i = 0; i < analysis->compilation->trees->len; i++)
    if (text_equal(analysis->files[i].key, key))
      return &analysis->files[i];
  return NULL;
}

const Node *analysis_node(Analysis *analysis, const Expr *name) {
  const Compilation *compilation = analysis->compilation;
  if (!analysis->nodes) {
    analysis->nodes = arena_by_pointer(&analysis->compilation->arena);
    for (int i = compilation->model.n_nodes - 1; i >= 0; i--) {
      const NodeOrigins *origins = &compilation->origins[i];
      Node *node = &compilation->model.nodes[i];
      g_hash_table_insert(analysis->nodes, origins->declaration->name, node);
      if (instance_of(origins->declaration))
        g_hash_table_insert(analysis->nodes, stmt_written(origins->declaration)->name, node);
      if (origins->rubric &&
          (origins->complete || !g_hash_table_contains(analysis->nodes, origins->rubric->name)))
        g_hash_table_insert(analysis->nodes, origins->rubric->name, node);
    }
  }
  return g_hash_table_lookup(analysis->nodes, name);
}

int analysis_count(Analysis *analysis, const Stmt *stmt) {
  const Compilation *compilation = analysis->compilation;
  if (!analysis->counts) {
    analysis->counts = arena_by_pointer(&analysis->compilation->arena);
    for (int i = 0; compilation->is_generated && i < compilation->model.n_nodes; i++) {
      const Instance *instance = instance_of(compilation->origins[i].declaration);
      if (instance && instance->scope)
        g_hash_table_insert(analysis->counts, (Stmt *)instance->written,
                            GINT_TO_POINTER(analysis_count(analysis, instance->written) + 1));
    }
  }
  return GPOINTER_TO_INT(g_hash_table_lookup(analysis->counts, stmt));
}

static gboolean has_changed(void *key, void *stamp, void *workspace) {
  return file_stamp(workspace, key) != *(uint64_t *)stamp;
}

// Compiles a main file, unless that has been done.
static Analysis *load(Workspace *workspace, const char *key, const char *path) {
  Analysis *analysis = g_hash_table_lookup(workspace->analyses, key);
  if (analysis || !(analysis = analyse(workspace, key, path)))
    return analysis;
  g_hash_table_insert(workspace->analyses, (char *)analysis->files->key, analysis);
  for (guint i = 0; i < analysis->compilation->trees->len; i++)
    importers_update(workspace, analysis->files[i].key,
                     compilation_source(analysis->compilation, i)->path, analysis->files[i].tree);
  return analysis;
}

static void add_readers(const Workspace *workspace, const char *key, GPtrArray *analyses) {
  g_autoptr(GList) loaded = g_hash_table_get_values(workspace->analyses);
  for (const GList *link = loaded; link; link = link->next) {
    const File *file = analysis_file(link->data, key);
    if (file && file->tree->is_sheet)
      g_ptr_array_add(analyses, link->data);
  }
}

bool is_named_as_sheet(const char *path) {
  const char *dot = strrchr(path, '.');
  return dot && (g_ascii_strcasecmp(dot, ".csv") == 0 || g_ascii_strcasecmp(dot, ".tsv") == 0);
}

GPtrArray *workspace_analyses(Workspace *workspace, const char *key, const char *path) {
  GPtrArray *analyses = g_ptr_array_new();
  g_autoptr(GPtrArray) paths = importers_find(workspace, key);
  for (guint i = 0; i < paths->len; i++) {
    g_autofree char *main_key = key_of_path(workspace, paths->pdata[i]);
    Analysis *analysis = load(workspace, main_key, paths->pdata[i]);
    if (analysis && analysis_file(analysis, key))
      g_ptr_array_add(analyses, analysis);
  }
  if (analyses->len == 0)
    add_readers(workspace, key, analyses);
  Analysis *own = analyses->len || is_named_as_sheet(path) ? NULL : load(workspace, key, path);
  if (own)
    g_ptr_array_add(analyses, own);
  return analyses;
}

// The old one goes first, so that the new one can have its memory.
static void reload_if_changed(Workspace *workspace, Analysis *analysis) {
  if (!g_hash_table_find(analysis->read, has_changed, workspace))
    return;
  g_autofree char *key = g_strdup(analysis->files->key);
  g_autofree char *path = g_strdup(analysis->files->tree->source->path);
  g_hash_table_remove(workspace->analyses, key);
  load(workspace, key, path);
}

static gboolean is_unwanted(G_GNUC_UNUSED void *key, void *analysis, void *wanted) {
  return !g_ptr_array_find(wanted, analysis, NULL);
}

// What is loaded is compiled first, because a change to its imports can move a file to another
// model.
void workspace_refresh(Workspace *workspace) {
  if (workspace->survey_due)
    importers_survey(workspace);
  g_autoptr(GList) loaded = g_hash_table_get_values(workspace->analyses);
  for (const GList *link = loaded; link; link = link->next)
    reload_if_changed(workspace, link->data);
  g_autoptr(GList) documents = g_hash_table_get_values(workspace->documents);
  g_autoptr(GPtrArray) wanted = g_ptr_array_new();
  for (const GList *link = documents; link; link = link->next) {
    const Document *document = link->data;
    g_ptr_array_extend_and_steal(wanted,
                                 workspace_analyses(workspace, document->key, document->path));
  }
  g_hash_table_foreach_remove(workspace->analyses, is_unwanted, wanted);
}
