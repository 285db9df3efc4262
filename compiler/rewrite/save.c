// A file is replaced by a new one under its name, so a lock on it would be lost with it. Runs of
// pnet lock the folders instead, from the comparison with what was read until the last rename.
#include "compiler/rewrite/edit.h"

#include "base/outfile.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
  dev_t device;
  ino_t inode;
  int fd;
} Lock;

static int compare_locks(const void *first, const void *second) {
  const Lock *a = first, *b = second;
  return a->device != b->device ? (a->device > b->device) - (a->device < b->device)
                                : (a->inode > b->inode) - (a->inode < b->inode);
}

static void close_lock(void *lock) {
  close(((Lock *)lock)->fd);
}

static void add_lock(GArray *locks, const char *path) {
  g_autofree char *real = file_identity(path), *folder = g_path_get_dirname(real);
  struct stat status;
  if (stat(folder, &status) < 0)
    return;
  Lock lock = {status.st_dev, status.st_ino, -1};
  for (guint i = 0; i < locks->len; i++)
    if (compare_locks(&lock, &g_array_index(locks, Lock, i)) == 0)
      return;
  if ((lock.fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) >= 0)
    g_array_append_val(locks, lock);
}

// All runs lock in one order, so that none waits for another that waits for it. Where a file system
// has no locks, the comparison alone must serve. Freeing the result unlocks.
static GArray *lock_folders(const Replacement *files, size_t count) {
  GArray *locks = g_array_new(FALSE, FALSE, sizeof(Lock));
  g_array_set_clear_func(locks, close_lock);
  for (size_t i = 0; i < count; i++)
    add_lock(locks, files[i].read->path);
  g_array_sort(locks, compare_locks);
  for (guint i = 0; i < locks->len; i++)
    while (flock(g_array_index(locks, Lock, i).fd, LOCK_EX) < 0 && errno == EINTR)
      continue;
  return locks;
}

bool source_is_on_disk(const Source *read, GError **error) {
  g_autoptr(GError) failure = NULL;
  g_autoptr(Source) now = file_read_plain(read->path, &failure);
  if (now && span_equal(source_span(now), source_span(read)))
    return true;
  if (g_error_matches(failure, G_FILE_ERROR, G_FILE_ERROR_INVAL)) {
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
  }
  g_set_error(error, EDIT_ERROR, EDIT_ERROR_STALE,
              "'%s' has changed since it was read, so nothing was saved", read->path);
  return false;
}

static bool is_as_read(const Replacement *file, GError **error) {
  if (!file->is_new)
    return source_is_on_disk(file->read, error);
  if (lstat(file->read->path, &(struct stat){0}) < 0)
    return true;
  g_set_error(error, EDIT_ERROR, EDIT_ERROR_STALE,
              "'%s' has appeared since the model was read, so nothing was saved", file->read->path);
  return false;
}

static bool prepare(OutFile *out, const Replacement *file, GError **error) {
  const char *path = file->read->path;
  outfile_open(out, path, OUTFILE_DURABLE);
  outfile_write(out, file->text, file->length);
  return !out->cause || file_error(error, "write", path, out->cause);
}

static bool restore(const Replacement *file) {
  const Source *old = file->read;
  return file->is_new ? unlink(old->path) == 0
                      : outfile_save(old->path, old->text, old->length, OUTFILE_DURABLE, NULL);
}

static void put_back(const Replacement *files, size_t count, GError **error) {
  for (const Replacement *file = files; file < files + count; file++)
    if (file->text && !restore(file))
      g_prefix_error(error, "'%s' is saved and could not be put back; ", file->read->path);
}

// The new texts are all written before the first takes its name, so a full disk changes nothing.
bool sources_replace(const Replacement *files, size_t count, GError **error) {
  g_autoptr(GArray) locks = lock_folders(files, count);
  g_autofree OutFile *outs = g_new(OutFile, count);
  size_t opened = 0;
  bool well = true;
  for (size_t i = 0; i < count && well; i++)
    well = is_as_read(&files[i], error);
  for (; opened < count && well; opened++)
    well = !files[opened].text || prepare(&outs[opened], &files[opened], error);
  for (size_t i = 0; i < count && well; i++) // a text editor takes no lock, and writing takes time
    well = is_as_read(&files[i], error);
  for (size_t i = 0; i < opened; i++) {
    if (files[i].text && !well)
      outfile_abandon(&outs[i]);
    else if (files[i].text && !(well = outfile_commit(&outs[i], error)))
      put_back(files, i, error);
  }
  for (guint i = 0; i < locks->len && well; i++)
    (void)fsync(g_array_index(locks, Lock, i).fd); // makes the new names last too
  return well;
}
