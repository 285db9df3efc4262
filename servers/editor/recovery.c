#include "servers/editor/recovery.h"

#include "base/lists.h"
#include "base/outfile.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILE_NAME "draft-1" // the number is that of its format

enum { PRIVATE_FOLDER = 0700, PRIVATE_FILE = 0600 };

struct Recovery {
  const char *model_path;
  char *home;   // of all models' folders
  char *prefix; // of this model's; the time of making follows it
  char *folder; // that is ours, or NULL
  int lock;
};

static char *find_home(void) {
  const char *state = g_getenv("XDG_STATE_HOME");
  if (state && g_path_is_absolute(state))
    return g_build_filename(state, "pnet", "unsaved", NULL);
  return g_build_filename(g_get_home_dir(), ".local", "state", "pnet", "unsaved", NULL);
}

static void let_go(Recovery *r) {
  if (r->folder)
    close(r->lock);
  g_clear_pointer(&r->folder, g_free);
}

Recovery *recovery_new(Arena *arena, const char *model_path) {
  g_autofree char *identity = file_identity(model_path);
  char *prefix = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
  Recovery r = {model_path, arena_take_text(arena, find_home()), arena_take_text(arena, prefix),
                .lock = -1};
  return ARENA_OWN(arena, arena_copy(arena, &r, sizeof r), let_go);
}

// Fails if another editor owns it. Where a file system has no locks, any folder can be had.
static bool own_folder(Recovery *r, const char *folder) {
  r->lock = open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (r->lock < 0)
    return false;
  r->folder = g_strdup(folder);
  if (flock(r->lock, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK)
    let_go(r);
  return r->folder;
}

// The latest comes last.
static GPtrArray *list_folders(const Recovery *r) {
  GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GDir) home = g_dir_open(r->home, 0, NULL);
  for (const char *name; home && (name = g_dir_read_name(home));)
    if (g_str_has_prefix(name, r->prefix))
      g_ptr_array_add(folders, g_build_filename(r->home, name, NULL));
  g_ptr_array_sort(folders, compare_texts);
  return folders;
}

static Draft *read_draft(const Recovery *r, Run *run, const char *path) {
  char *contents;
  size_t size;
  if (!g_file_get_contents(path, &contents, &size, NULL))
    return NULL;
  g_autoptr(GBytes) bytes = g_bytes_new_take(contents, size);
  return draft_unpack(run, r->model_path, bytes);
}

Draft *recovery_take(Recovery *r, Run *run, GError **error) {
  g_autoptr(GPtrArray) folders = list_folders(r);
  g_autofree char *unreadable = NULL;
  for (guint i = folders->len; i-- > 0;) {
    g_autofree char *path = g_build_filename(folders->pdata[i], FILE_NAME, NULL);
    struct stat status;
    if (stat(path, &status) < 0 || status.st_size == 0 || !own_folder(r, folders->pdata[i]))
      continue;
    Draft *draft = read_draft(r, run, path);
    if (draft)
      return draft;
    let_go(r);
    unreadable = unreadable ?: g_steal_pointer(&path);
  }
  if (unreadable)
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                "cannot recover the unsaved changes in '%s'", unreadable);
  return NULL;
}

// The file begins empty, so that each that replaces it takes its permissions.
static bool make_folder(Recovery *r, GError **error) {
  g_autofree char *folder = g_strdup_printf("%s/%s-%020" G_GINT64_FORMAT "-XXXXXX", r->home,
                                            r->prefix, g_get_real_time());
  if (g_mkdir_with_parents(r->home, PRIVATE_FOLDER) < 0 ||
      !g_mkdtemp_full(folder, PRIVATE_FOLDER) || !own_folder(r, folder))
    return file_error(error, "write in", r->home, errno);
  int fd = openat(r->lock, FILE_NAME, O_WRONLY | O_CREAT | O_CLOEXEC, PRIVATE_FILE);
  return (fd >= 0 && close(fd) == 0) || file_error(error, "write in", folder, errno);
}

static void remove_folder(Recovery *r) {
  if (r->folder && unlinkat(r->lock, FILE_NAME, 0) == 0)
    rmdir(r->folder);
  let_go(r);
}

bool recovery_keep(Recovery *r, const Draft *draft, GError **error) {
  if (!draft_is_changed(draft)) {
    remove_folder(r);
    return true;
  }
  if (!r->folder && !make_folder(r, error))
    return false;
  g_autofree char *path = g_build_filename(r->folder, FILE_NAME, NULL);
  g_autoptr(GBytes) bytes = draft_pack(draft);
  if (outfile_save(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), OUTFILE_DURABLE,
                   error))
    return true;
  if (!g_file_test(r->folder, G_FILE_TEST_IS_DIR)) // the next try makes another
    let_go(r);
  return false;
}
