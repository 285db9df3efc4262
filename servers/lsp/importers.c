// Which file imports which. A file does not say who imports it, so its neighbours are asked.
#include "base/lists.h"
#include "base/platform.h"
#include "base/text.h"
#include "servers/lsp/workspace.h"

#include <dirent.h>

typedef struct {
  char *path;
  uint64_t stamp;
  GPtrArray *imports; // keys
} Importer;

static void importer_free(void *data) {
  Importer *importer = data;
  g_free(importer->path);
  g_ptr_array_unref(importer->imports);
  g_free(importer);
}

GHashTable *importers_new(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, importer_free);
}

void importers_update(Workspace *workspace, const char *key, const char *path, const Tree *tree) {
  Importer *importer = g_new(Importer, 1);
  *importer = (Importer){g_strdup(path), file_stamp(workspace, key),
                         g_ptr_array_new_with_free_func(g_free)};
  g_hash_table_replace(workspace->importers, g_strdup(key), importer);
  FOR_STATEMENTS (stmt, tree)
    if (stmt->kind == STMT_IMPORT && !stmt->broken) {
      g_autofree char *imported = named_path(stmt->value);
      g_ptr_array_add(importer->imports, key_of_path(workspace, imported));
    }
}

typedef struct {
  Workspace *workspace;
  GHashTable *files, *folders; // that have been visited
  int entries;
  Arena *arena;
} FolderSurvey;

static void read_imports(Workspace *workspace, const char *key, const char *path) {
  g_autoptr(Source) source = file_read(workspace, key, path, NULL);
  g_auto(Diagnostics) diagnostics = {0};
  bool may_import = source && strstr(source->text, "import");
  importers_update(workspace, key, path,
                   may_import ? syntax_parse(NULL, source, &diagnostics.arena, &diagnostics)
                              : &(Tree){0});
}

static void visit_file(FolderSurvey *survey, const char *key, const char *path) {
  Workspace *workspace = survey->workspace;
  const Importer *known = g_hash_table_lookup(workspace->importers, key);
  if (g_hash_table_add(survey->files, arena_strdup(survey->arena, key)) &&
      !(known && known->stamp == file_stamp(workspace, key)))
    read_imports(workspace, key, path);
}

// Adds the folders inside to `deeper`, unless that is NULL. Links to folders are not followed.
static void visit_folder(FolderSurvey *survey, const char *folder, GPtrArray *deeper) {
  DIR *dir = opendir(folder);
  if (!dir)
    return;
  for (struct dirent *entry; (entry = readdir(dir)) && survey->entries++ < MAX_SURVEYED_ENTRIES;) {
    bool is_model = g_str_has_suffix(entry->d_name, ".pnet");
    EntryKind kind = platform_entry_kind(entry);
    bool may_be_folder = deeper && (kind == ENTRY_FOLDER || kind == ENTRY_UNKNOWN);
    if (entry->d_name[0] == '.' || text_equal(entry->d_name, "node_modules") ||
        !(is_model || may_be_folder))
      continue;
    g_autofree char *path = g_build_filename(folder, entry->d_name, NULL);
    g_autofree char *key = is_model ? key_of_path(survey->workspace, path) : NULL;
    if (key)
      visit_file(survey, key, path);
    else if (may_be_folder && !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
      g_ptr_array_add(deeper, arena_strdup(survey->arena, path));
  }
  closedir(dir);
}

static void visit_neighbours(FolderSurvey *survey, char *path) {
  for (int up = 0; up <= SURVEYED_PARENT_FOLDERS && g_path_is_absolute(path); up++) {
    path = arena_take_text(survey->arena, g_path_get_dirname(path));
    if (g_hash_table_add(survey->folders, path))
      visit_folder(survey, path, NULL);
  }
}

static gboolean is_gone(void *key, G_GNUC_UNUSED void *importer, void *visited) {
  return !g_hash_table_contains(visited, key);
}

// The nearest come first, in case the limit is reached.
void importers_survey(Workspace *workspace) {
  g_auto(Arena) arena = {0};
  g_autoptr(GList) documents = g_hash_table_get_values(workspace->documents);
  FolderSurvey survey = {workspace, arena_by_name(&arena), arena_by_name(&arena), .arena = &arena};
  workspace->survey_due = false;
  for (const GList *link = documents; link; link = link->next)
    visit_file(&survey, ((Document *)link->data)->key, ((Document *)link->data)->path);
  for (const GList *link = documents; link; link = link->next)
    visit_neighbours(&survey, ((Document *)link->data)->path);

  GPtrArray *folders = arena_list(&arena);
  g_ptr_array_extend(folders, workspace->folders, NULL, NULL);
  for (guint i = 0; i < folders->len && survey.entries < MAX_SURVEYED_ENTRIES; i++)
    visit_folder(&survey, folders->pdata[i], folders);
  g_hash_table_foreach_remove(workspace->importers, is_gone, survey.files);
}

// Adds the direct importers that are new to `found`, and returns whether there are any at all.
static bool add_importers(const Workspace *workspace, const char *key, GPtrArray *found) {
  bool any = false;
  GHashTableIter iter;
  g_hash_table_iter_init(&iter, workspace->importers);
  for (void *other, *importer; g_hash_table_iter_next(&iter, &other, &importer);) {
    GPtrArray *imports = ((Importer *)importer)->imports;
    if (!g_ptr_array_find_with_equal_func(imports, key, g_str_equal, NULL) ||
        text_equal(other, key))
      continue;
    any = true;
    if (!g_ptr_array_find_with_equal_func(found, other, g_str_equal, NULL))
      g_ptr_array_add(found, other);
  }
  return any;
}

static char *path_of_importer(const Workspace *workspace, const char *key) {
  return g_strdup(((const Importer *)g_hash_table_lookup(workspace->importers, key))->path);
}

GPtrArray *importers_find(const Workspace *workspace, const char *key) {
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GPtrArray) found = g_ptr_array_new();
  g_ptr_array_add(found, (char *)key);
  for (guint i = 0; i < found->len; i++)
    if (!add_importers(workspace, found->pdata[i], found) && i > 0)
      g_ptr_array_add(paths, path_of_importer(workspace, found->pdata[i]));
  if (paths->len == 0 && found->len > 1) // the imports run in a circle: take the farthest
    g_ptr_array_add(paths, path_of_importer(workspace, found->pdata[found->len - 1]));
  g_ptr_array_sort(paths, compare_texts);
  return paths;
}
