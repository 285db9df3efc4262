#include "compiler/load/load.h"

static const char *identify(const Loader *loader, const char *path) {
  const FileReader *reader = loader->reader;
  g_autofree char *identity =
      reader->identify ? reader->identify(reader->context, path) : file_identity(path);
  return arena_strdup(&loader->compilation->arena, identity);
}

// The main file may be a pipe.
static Source *read_source(Loader *loader, const char *path, const char *identity, GError **error) {
  const FileReader *reader = loader->reader;
  Source *source;
  if (reader->read)
    source = reader->read(reader->context, path, identity, error);
  else if (loader->compilation->trees->len == 0)
    source = source_read(path, MAX_SOURCE_BYTES, error);
  else
    source = file_read_plain(path, error);
  if (source && (loader->bytes += source->length) > MAX_SOURCE_BYTES) {
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOMEM,
                "with '%s' the model's source is larger than the limit of %d MB", path,
                MAX_SOURCE_BYTES >> 20);
    g_clear_pointer(&source, source_free);
  }
  if (source)
    source->rank = (int)loader->compilation->trees->len;
  return source;
}

static bool is_too_large(const GError *error) {
  return g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOMEM);
}

static Tree *enter(Loader *loader, Tree *tree, const char *identity) {
  ARENA_OWN(&loader->compilation->arena, tree->source, source_free);
  tree->identity = identity;
  g_ptr_array_add(loader->compilation->trees, tree);
  g_hash_table_insert(loader->trees, (char *)identity, tree);
  return tree;
}

static Tree *parse(Loader *loader, Source *source, const char *identity) {
  Compilation *compilation = loader->compilation;
  Tree *tree = syntax_parse(loader->run, source, &compilation->arena, &compilation->diagnostics);
  compilation->incomplete |= tree->incomplete;
  return enter(loader, tree, identity);
}

static bool is_absent(const GError *error) {
  return g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOENT);
}

static void report_unread(Loader *loader, Span span, const GError *error) {
  Diagnostics *diagnostics = &loader->compilation->diagnostics;
  Diagnostic *d = diag_error(diagnostics, span, is_too_large(error) ? CODE_LIMIT : CODE_IMPORT,
                             "%s", error->message);
  if (is_absent(error))
    diag_hint(diagnostics, d, "the path is relative to the file that names it");
}

// Finds where `name` leads. Returns true if that is a file which nothing has led to before.
static bool follow(Loader *loader, const Stmt *stmt, const Expr *name, Import *import) {
  g_autofree char *path = named_path(name);
  *import = (Import){stmt, arena_strdup(&loader->compilation->arena, path),
                     .identity = identify(loader, path)};
  if (g_hash_table_lookup_extended(loader->trees, import->identity, NULL, (void **)&import->tree))
    return false;
  g_hash_table_insert(loader->trees, (char *)import->identity, NULL);
  return true;
}

static Import load_import(Loader *loader, const Stmt *stmt, int depth) {
  Import import;
  if (!follow(loader, stmt, stmt->value, &import))
    return import;
  g_autoptr(GError) error = NULL;
  Source *source = NULL;
  if (depth > MAX_NESTING)
    diag_error(&loader->compilation->diagnostics, stmt->value->span, CODE_LIMIT,
               "imports are nested deeper than the limit of %d", MAX_NESTING);
  else if (g_str_has_suffix(import.path, ".csv"))
    diag_hint(&loader->compilation->diagnostics,
              diag_error(&loader->compilation->diagnostics, stmt->value->span, CODE_IMPORT,
                         "'import' takes a source file, and no sheet"),
              "a loop reads a sheet: for row in \"bank.csv\" { item row.ID(Skill) }");
  else if (!(source = read_source(loader, import.path, import.identity, &error)))
    report_unread(loader, stmt->value->span, error);
  import.is_first = source != NULL;
  import.tree = source ? parse(loader, source, import.identity) : NULL;
  loader->compilation->incomplete |= !source;
  return import;
}

static const Tree *read_sheet(Loader *loader, const Import *import, const GPtrArray *wanted,
                              GError **error) {
  Compilation *compilation = loader->compilation;
  Source *source = read_source(loader, import->path, import->identity, error);
  if (!source)
    return NULL;
  Tree *tree = ARENA_NEW(&compilation->arena, Tree, 1);
  tree->source = source;
  tree->sheet = source_sheet_read(source, wanted, &compilation->arena, &compilation->diagnostics);
  tree->is_sheet = true;
  tree->has_errors = !tree->sheet;
  return enter(loader, tree, import->identity);
}

SourceSheet *load_sheet(Loader *loader, const Stmt *stmt, const Expr *name, const GPtrArray *wanted,
                        bool *absent) {
  Import import;
  g_autoptr(GError) error = NULL;
  if (follow(loader, stmt, name, &import))
    import.tree = read_sheet(loader, &import, wanted, &error);
  else if (import.tree && !import.tree->is_sheet)
    diag_error(&loader->compilation->diagnostics, name->span, CODE_IMPORT,
               "'%s' is one of the model's source files, and no sheet", import.path);
  if (absent && is_absent(error))
    *absent = true;
  else if (error)
    report_unread(loader, name->span, error);
  g_array_append_val(loader->compilation->imports, import);
  return import.tree ? import.tree->sheet : NULL;
}

static void add_declarations(Loader *loader, const Tree *tree, int depth) {
  FOR_STATEMENTS (stmt, tree) {
    g_ptr_array_add(loader->compilation->declarations, (Stmt *)stmt);
    if (stmt->kind != STMT_IMPORT || stmt->broken)
      continue;
    Import import = load_import(loader, stmt, depth + 1);
    g_array_append_val(loader->compilation->imports, import);
    if (import.is_first)
      add_declarations(loader, import.tree, depth + 1);
  }
}

bool load_files(Loader *loader, const char *path, GError **error) {
  Compilation *compilation = loader->compilation;
  const char *identity = identify(loader, path);
  g_autoptr(GError) failure = NULL;
  Source *source = read_source(loader, path, identity, &failure);
  if (is_too_large(failure)) {
    diag_add_at(&compilation->diagnostics, SEVERITY_ERROR, path, 1, CODE_LIMIT, "%s",
                failure->message)
        ->column = 1;
    source = source_new(path, "", 0);
  } else if (!source) {
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
  }
  add_declarations(loader, parse(loader, source, identity), 0);
  return true;
}
