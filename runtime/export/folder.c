#include "runtime/export/folder.h"

#include "base/platform.h"
#include "base/text.h"
#include "runtime/export/manifest.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  LARGE_FILE_CELLS = 64 << 10, // such a file has all threads to itself
  FEW_FILES = 200,             // starting threads costs more than writing these
  FOLDER_MODE = 0777,
};

typedef struct {
  const Folder *folder;
  const Export *export;
  const PlannedFile *files;
  size_t n_files;
  int fd;
  Arena *arena;
  const char *source;  // the model's path from the folder
  GHashTable *present; // the names in the folder, each with its EntryKind
  Manifest manifest;
  GPtrArray *orphans;  // of ManifestEntry: the files of nodes and tasks that are gone
  GPtrArray *networks; // likewise: the network files that are to be replaced or removed
  int *causes;         // what came of each file of the inspection or the writing that is under way
  atomic_bool failed, has_new_sums;
} Build;

static const char *full_path(Build *build, const char *name) {
  return arena_printf(build->arena, "%s/%s", build->folder->path, name);
}

static const char *path_from(Arena *arena, const char *folder, const char *file) {
  g_autofree char *real_folder = realpath(folder, NULL), *real_file = realpath(file, NULL);
  if (!real_folder || !real_file)
    return file; // a pipe
  const char *from = arena_printf(arena, "%s/", real_folder[1] ? real_folder : "");
  size_t shared = 0;
  for (size_t i = 0; from[i] && from[i] == real_file[i]; i++)
    if (from[i] == '/')
      shared = i + 1;
  GString *path = g_string_new(NULL);
  for (const char *c = from + shared; *c; c++)
    if (*c == '/')
      g_string_append(path, "../");
  return arena_take(arena, g_string_append(path, real_file + shared));
}

// Notes what the folder, or its subfolder `prefix`, holds, and removes what a killed run left.
static bool list(Build *build, const char *prefix, GError **error) {
  const char *path = full_path(build, prefix);
  DIR *listing = opendir(path);
  if (!listing)
    return errno == ENOENT || file_error(error, "read", path, errno);
  for (const struct dirent *entry; (entry = readdir(listing));) {
    if (g_str_has_prefix(entry->d_name, OUTFILE_TEMP_PREFIX)) {
      unlinkat(dirfd(listing), entry->d_name, 0);
      continue;
    }
    char *name = arena_alloc(build->arena, strlen(prefix) + strlen(entry->d_name) + 1);
    g_stpcpy(g_stpcpy(name, prefix), entry->d_name);
    g_hash_table_insert(build->present, name, GINT_TO_POINTER(platform_entry_kind(entry)));
  }
  closedir(listing);
  return true;
}

static bool make_subfolder(Build *build, GError **error) {
  const char *name = build->export->subfolder;
  return !name || mkdirat(build->fd, name, FOLDER_MODE) == 0 || errno == EEXIST ||
         file_error(error, "create", full_path(build, name), errno);
}

static bool is_input(Build *build, const char *name) {
  for (const char *const *input = build->folder->inputs; *input; input++)
    if (same_file(*input, full_path(build, name)))
      return true;
  return false;
}

static bool is_plain_file(const Build *build, const char *name, EntryKind kind) {
  struct stat status;
  if (kind != ENTRY_UNKNOWN)
    return kind == ENTRY_FILE;
  return fstatat(build->fd, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(status.st_mode);
}

static bool check_overwrite(Build *build, const char *name, GError **error) {
  gpointer kind;
  if (!g_hash_table_lookup_extended(build->present, name, NULL, &kind))
    return true;
  const ManifestEntry *entry = manifest_find(&build->manifest, name);
  const char *owner = entry ? entry->source : NULL;
  bool ours = g_strcmp0(owner, build->source) == 0;
  if (ours && is_plain_file(build, name, GPOINTER_TO_INT(kind)))
    return true;
  const char *path = full_path(build, name), *reason = NULL;
  if (g_file_test(path, G_FILE_TEST_IS_DIR))
    return file_error(error, "write", path, EISDIR);
  if (is_input(build, name))
    reason = "is one of the model's own files";
  else if (ours || build->folder->force)
    return true;
  else if (owner)
    reason = arena_printf(build->arena, "was built from another source, %s; --force overwrites it",
                          owner);
  else
    reason = "exists and was not written by pnet; --force overwrites it";
  g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_EXIST, "'%s' %s", path, reason);
  return false;
}

static bool open_folder(Build *build, GError **error) {
  for (size_t i = 0; i < build->n_files; i++) {
    const char *name = build->files[i].name, *slash = strchr(name, '/');
    if (strlen(slash ? slash + 1 : name) > NAME_MAX)
      return file_error(error, "write", full_path(build, name), ENAMETOOLONG);
  }
  const char *path = build->folder->path;
  if (g_mkdir_with_parents(path, FOLDER_MODE) < 0)
    return file_error(error, "create", path, errno);
  build->fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (build->fd < 0)
    return file_error(error, "open", path, errno);
  // NFS cannot lock a folder. Files are whole there too, but two builds at once can mix.
  (void)flock(build->fd, LOCK_EX);
  build->source = path_from(build->arena, path, build->folder->inputs[0]);
  const char *subfolder = build->export->subfolder;
  return list(build, "", error) && (!subfolder || list(build, subfolder, error)) &&
         manifest_read(&build->manifest, build->arena, path, error);
}

// On a Mac, Algebra.csv would replace someone's algebra.csv, although the listing lacks that name.
static void find_under_other_spelling(Build *build, const char *name) {
  if (platform_may_fold_names && !g_hash_table_contains(build->present, name) &&
      faccessat(build->fd, name, F_OK, 0) == 0)
    g_hash_table_insert(build->present, (char *)name, GINT_TO_POINTER(ENTRY_UNKNOWN));
}

static bool claim_files(Build *build, GError **error) {
  for (size_t i = 0; i < build->n_files; i++) {
    const PlannedFile *file = &build->files[i];
    find_under_other_spelling(build, file->name);
    if (!check_overwrite(build, file->name, error))
      return false;
    ManifestEntry *entry = manifest_assign(&build->manifest, file->name, build->source);
    if (file->is_network && g_hash_table_contains(build->present, file->name))
      g_ptr_array_add(build->networks, entry);
  }
  return true;
}

static bool is_unclaimed_part(const Build *build, const ManifestEntry *entry,
                              const Format *format) {
  // Claimed entries hold the very pointer build->source; those that were only read hold a copy.
  return entry->source != build->source && g_strcmp0(entry->source, build->source) == 0 &&
         format->is_part(build->export->model, entry->file);
}

// The files that `format` would write today, whether or not it was asked for.
static GHashTable *current_parts(Build *build, const Format *format) {
  GHashTable *names = arena_by_name(build->arena);
  g_auto(Run) silent = {.threads = 1};
  Export *export = export_new(build->arena, &silent, build->export->model, build->export->digits);
  format->plan(export);
  for (guint i = 0; i < export->files->len; i++)
    g_hash_table_add(names, (char *)g_array_index(export->files, PlannedFile, i).name);
  return silent.diagnostics.errors ? NULL : names;
}

static void find_orphans(Build *build, const Format *format) {
  GHashTable *current = NULL;
  for (guint i = 0; i < build->manifest.entries->len; i++) {
    ManifestEntry *entry = build->manifest.entries->pdata[i];
    if (!is_unclaimed_part(build, entry, format))
      continue;
    if (!current && !(current = current_parts(build, format)))
      return;
    if (g_hash_table_contains(current, entry->file))
      continue;
    g_ptr_array_add(build->orphans, entry);
    if (format->is_network)
      g_ptr_array_add(build->networks, entry);
  }
}

static bool check_orphans(Build *build, GError **error) {
  for (int i = 0; i < n_formats; i++)
    if (formats[i]->is_part)
      find_orphans(build, formats[i]);
  for (guint i = 0; i < build->orphans->len; i++) {
    const ManifestEntry *entry = build->orphans->pdata[i];
    int cause = outfile_check_access(build->fd, entry->file);
    if (cause)
      return file_error(error, "remove", full_path(build, entry->file), cause);
  }
  return true;
}

static void each_file(Build *build, size_t count, void (*work)(void *build, size_t index)) {
  run_each(count > FEW_FILES ? build->export->run : NULL, count, 8, work, build);
}

static void inspect(void *context, size_t index) {
  const Build *build = context;
  build->causes[index] =
      inspect_network(build->export->run, build->fd, build->networks->pdata[index]);
}

// Afterwards each has the one sum that it has on disk, which holds if the build is cut short.
static bool check_networks(Build *build, GError **error) {
  const int *causes = build->causes = ARENA_NEW(build->arena, int, build->networks->len);
  each_file(build, build->networks->len, inspect);
  GPtrArray *edited = arena_list(build->arena);
  for (guint i = 0; i < build->networks->len && !build->folder->force; i++) {
    const ManifestEntry *entry = build->networks->pdata[i];
    if (causes[i] == NETWORK_EDITED)
      g_ptr_array_add(edited, arena_printf(build->arena, "'%s'", full_path(build, entry->file)));
    else if (causes[i])
      return file_error(error, "read", full_path(build, entry->file), causes[i]);
  }
  const char *them = edited->len == 1 ? "it" : "them";
  if (edited->len > 0)
    g_set_error(
        error, G_FILE_ERROR, G_FILE_ERROR_EXIST,
        "%s %s been edited since pnet wrote %s; move %s away, or --force discards the edits",
        text_list(build->arena, (const char *const *)edited->pdata, (int)edited->len, "and"),
        edited->len == 1 ? "has" : "have", them, them);
  return edited->len == 0;
}

static bool remove_orphans(Build *build, GError **error) {
  for (guint i = 0; i < build->orphans->len; i++) {
    ManifestEntry *entry = build->orphans->pdata[i];
    if (unlinkat(build->fd, entry->file, 0) < 0 && errno != ENOENT)
      return file_error(error, "remove", full_path(build, entry->file), errno);
    entry->source = NULL;
  }
  return true;
}

// The manifest learns a network's new sum before the file is replaced.
static void record_sum(Build *build, OutFile *file, const char *name) {
  ManifestEntry *entry = manifest_find(&build->manifest, name);
  uint64_t sum = checksum_value(file->checksum);
  if (file->cause || (sum == entry->sum && entry->earlier_sum == NO_CHECKSUM))
    return;
  file->cause = manifest_append_sum(build->fd, name, sum);
  entry->sum = sum;
  entry->earlier_sum = NO_CHECKSUM;
  build->has_new_sums = true;
}

// Returns 0 or an errno.
static int write_file(Build *build, const PlannedFile *planned) {
  OutFile file;
  outfile_open_at(&file, build->fd, planned->name,
                  g_hash_table_contains(build->present, planned->name) ? 0 : OUTFILE_NEW);
  g_autoptr(Checksum) checksum = file.checksum = planned->is_network ? checksum_new() : NULL;
  planned->write(build->export, planned->data, &file);
  if (checksum)
    record_sum(build, &file, planned->name);
  outfile_commit(&file, NULL);
  return file.cause;
}

static void write_if_small(void *context, size_t index) {
  Build *build = context;
  if (!build->failed && build->files[index].cells < LARGE_FILE_CELLS &&
      (build->causes[index] = write_file(build, &build->files[index])))
    build->failed = true;
}

static bool write_files(Build *build, GError **error) {
  int *causes = build->causes = ARENA_NEW(build->arena, int, build->n_files);
  each_file(build, build->n_files, write_if_small);
  for (size_t i = 0; i < build->n_files; i++) {
    if (!build->failed && build->files[i].cells >= LARGE_FILE_CELLS)
      causes[i] = write_file(build, &build->files[i]);
    if (causes[i])
      return file_error(error, "write", full_path(build, build->files[i].name), causes[i]);
  }
  return true;
}

// Wherever this is cut short, the manifest on disk covers every file, as it was or as it will be.
static bool change_folder(Build *build, GError **error) {
  return remove_orphans(build, error) &&
         manifest_write(&build->manifest, build->folder->path, error) &&
         make_subfolder(build, error) && write_files(build, error) &&
         (!build->has_new_sums || manifest_write(&build->manifest, build->folder->path, error));
}

bool folder_write(const Folder *folder, const Export *export, GError **error) {
  g_auto(Arena) arena = {0};
  Build build = {folder,
                 export,
                 ARRAY_ITEMS(export->files, PlannedFile),
                 export->files->len,
                 .fd = -1,
                 &arena,
                 .present = arena_by_name(&arena),
                 .orphans = arena_list(&arena),
                 .networks = arena_list(&arena)};
  bool done = open_folder(&build, error) && claim_files(&build, error) &&
              check_orphans(&build, error) && check_networks(&build, error) &&
              change_folder(&build, error);
  if (build.fd >= 0)
    close(build.fd);
  return done;
}
