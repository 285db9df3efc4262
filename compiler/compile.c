#include "compiler/compile.h"

#include "compiler/check/checker.h"
#include "compiler/expand/expand.h"

#include <errno.h>

Compilation *compile(const char *path, const CompileOptions *options, GError **error) {
  static const CompileOptions defaults;
  options = options ? options : &defaults;
  g_autoptr(Compilation) compilation = g_new0(Compilation, 1);
  Arena *arena = &compilation->arena;
  compilation->trees = arena_list(arena);
  compilation->instances = compilation->declarations = arena_list(arena);
  compilation->imports = ARENA_ARRAY(arena, Import);
  compilation->definitions = arena_by_name(arena);
  compilation->rubrics = arena_by_name(arena);
  compilation->templates = arena_by_name(arena);
  compilation->rules = arena_list(arena);
  compilation->uses = options->record_uses ? ARENA_ARRAY(arena, Use) : NULL;
  g_auto(Arena) scratch = {0};
  Loader loader = {compilation, &options->reader, options->run, .trees = arena_by_name(&scratch)};
  if (!load_files(&loader, path, error))
    return NULL;
  compilation->model.name = file_stem(arena, path);
  Reporter *reporter = reporter_new(&scratch, &compilation->diagnostics);
  expand_compilation(&loader, reporter);
  check_compilation(&loader, reporter, options);
  reporter_finish(reporter);
  diag_sort(&compilation->diagnostics);
  return g_steal_pointer(&compilation);
}

typedef struct {
  GHashTable *trees; // by each path that led to one
  GString *const *texts;
  const char *new_file; // until it is asked for
} Replay;

static char *identify_again(void *replay, const char *path) {
  const Tree *tree = g_hash_table_lookup(((Replay *)replay)->trees, path);
  return g_strdup(tree ? tree->identity : path);
}

static Source *read_again(void *context, const char *path, G_GNUC_UNUSED const char *identity,
                          GError **error) {
  Replay *replay = context;
  const Tree *tree = g_hash_table_lookup(replay->trees, path);
  if (tree) {
    const GString *text = replay->texts[tree->source->rank];
    return text ? source_new(path, text->str, text->len)
                : source_new(path, tree->source->text, tree->source->length);
  }
  const char *text = g_steal_pointer(&replay->new_file);
  if (!text)
    file_error(error, "read", path, ENOENT);
  return text ? source_new(path, text, strlen(text)) : NULL;
}

static Compilation *replay_files(const char *path, Replay replay, const CompileOptions *options) {
  CompileOptions own = options ? *options : (CompileOptions){0};
  own.reader = (FileReader){identify_again, read_again, &replay};
  return compile(path, &own, NULL);
}

Compilation *compile_again(const Compilation *old, GString *const *texts, const char *new_file,
                           const CompileOptions *options) {
  g_autoptr(GHashTable) trees = g_hash_table_new(g_str_hash, g_str_equal);
  const char *path = compilation_source(old, 0)->path;
  g_hash_table_insert(trees, (char *)path, old->trees->pdata[0]);
  for (guint i = 0; i < old->imports->len; i++) {
    const Import *import = &g_array_index(old->imports, Import, i);
    g_hash_table_insert(trees, (char *)import->path, (Tree *)import->tree);
  }
  return replay_files(path, (Replay){trees, texts, new_file}, options);
}

Compilation *compile_text(const char *path, const char *text, const CompileOptions *options) {
  g_autoptr(GHashTable) none = g_hash_table_new(g_str_hash, g_str_equal);
  return replay_files(path, (Replay){none, .new_file = text}, options);
}

void compilation_free(Compilation *compilation) {
  if (!compilation)
    return;
  diag_free(&compilation->diagnostics);
  arena_free(&compilation->arena);
  g_free(compilation);
}

const char *const *compilation_paths(Compilation *compilation) {
  const char **paths = ARENA_NEW(&compilation->arena, const char *, compilation->trees->len + 1);
  for (guint i = 0; i < compilation->trees->len; i++)
    paths[i] = compilation_source(compilation, i)->path;
  return paths;
}

const Node **compilation_blame(const Compilation *compilation) {
  const Diagnostics *list = &compilation->diagnostics;
  const Node **blamed = g_new0(const Node *, list->count);
  for (int n = 0; n < compilation->model.n_nodes; n++) {
    const Stmt *places[] = {compilation->origins[n].declaration, compilation->origins[n].rubric};
    for (size_t p = 0; p < G_N_ELEMENTS(places) && places[p]; p++)
      for (size_t i = diag_first_from(list, places[p]->span);
           i < list->count && !blamed[i] && span_contains(places[p]->span, list->items[i]->span);
           i++)
        blamed[i] = &compilation->model.nodes[n];
  }
  return blamed;
}
