#include "base/outfile.h"

#include "base/platform.h"
#include "base/source.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { COMPARE_SIZE = 64 << 10, MOST_LINKS = 40, NEW_FILE_MODE = 0666, PERMISSION_BITS = 07777 };

// Notes errno if `result`, from a system call, is a failure. Returns whether all is still well.
static bool succeeded(OutFile *file, ssize_t result) {
  if (result < 0 && !file->cause)
    file->cause = errno;
  return !file->cause;
}

static const char *target(const OutFile *file) {
  return file->resolved ? file->resolved : file->path;
}

// The path of `name` in the target's folder.
static char *beside_target(const OutFile *file, const char *name) {
  const char *path = target(file), *slash = strrchr(path, '/');
  return slash ? g_strdup_printf("%.*s/%s", (int)(slash - path), path, name) : g_strdup(name);
}

// Unlike realpath, this also follows a link whose target does not exist yet.
static void follow_links(OutFile *file) {
  char link[PATH_MAX];
  for (int i = 0; i < MOST_LINKS; i++) {
    ssize_t length = readlinkat(file->folder, target(file), link, sizeof link - 1);
    if (length < 0)
      return;
    link[length] = '\0';
    char *next = link[0] == '/' ? g_strdup(link) : beside_target(file, link);
    g_free(file->resolved);
    file->resolved = next;
  }
}

static bool same_inode(const struct stat *a, const struct stat *b) {
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

// With `-o /dev/stdout >> log`, the log is to be added to and not replaced.
static bool is_standard_output(const OutFile *file) {
  struct stat out;
  return file->folder == AT_FDCWD && fstat(STDOUT_FILENO, &out) == 0 &&
         same_inode(&out, &file->old);
}

static void open_existing(OutFile *file) {
  if (fstatat(file->folder, file->path, &file->old, 0) < 0) {
    file->cause = errno == ENOENT ? 0 : errno;
  } else if (is_standard_output(file)) {
    file->direct = true;
    succeeded(file, file->fd = dup(STDOUT_FILENO));
  } else if (S_ISREG(file->old.st_mode)) {
    file->replaces = true;
    file->old_fd = openat(file->folder, file->path, O_RDONLY | O_CLOEXEC);
  } else {
    file->direct = true;
    succeeded(file, file->fd = openat(file->folder, file->path, O_WRONLY | O_CLOEXEC));
  }
}

void outfile_open_at(OutFile *file, int folder, const char *path, unsigned flags) {
  *file = (OutFile){.folder = folder, .fd = -1, .old_fd = -1, .path = path, .flags = flags};
  if (!path) {
    file->direct = true;
    file->fd = STDOUT_FILENO;
  } else if (!(flags & OUTFILE_NEW)) {
    open_existing(file);
  }
}

void outfile_open(OutFile *file, const char *path, unsigned flags) {
  outfile_open_at(file, AT_FDCWD, path, flags);
}

void outfile_open_memory(OutFile *file, GString *text) {
  *file = (OutFile){.memory = text, .fd = -1, .old_fd = -1, .direct = true};
}

static void choose_temp_name(OutFile *file) {
  char name[sizeof OUTFILE_TEMP_PREFIX + 16];
  g_snprintf(name, sizeof name, OUTFILE_TEMP_PREFIX "%08x%08x", g_random_int(), g_random_int());
  file->temp = beside_target(file, name);
}

// As far as they can be kept: only root can give a file away, and FAT has no permissions.
static void keep_permissions(const OutFile *file) {
  if (fchown(file->fd, file->old.st_uid, file->old.st_gid) < 0)
    (void)!fchown(file->fd, (uid_t)-1, file->old.st_gid);
  (void)fchmod(file->fd, file->old.st_mode & PERMISSION_BITS);
}

// A rename would get round a file's being read-only, which is how people protect one. The mode
// counts for root too.
static int check_access(int folder, const char *path, mode_t mode) {
  if (!(mode & (S_IWUSR | S_IWGRP | S_IWOTH)))
    return EACCES;
  return faccessat(folder, path, W_OK, AT_EACCESS) < 0 && errno != ENOENT ? errno : 0;
}

int outfile_check_access(int folder, const char *path) {
  struct stat status;
  return fstatat(folder, path, &status, 0) == 0 ? check_access(folder, path, status.st_mode) : 0;
}

static void create(OutFile *file) {
  if (file->replaces && (file->cause = check_access(file->folder, file->path, file->old.st_mode)))
    return;
  if (!(file->flags & OUTFILE_NEW))
    follow_links(file);
  mode_t mode = file->replaces ? file->old.st_mode & PERMISSION_BITS : NEW_FILE_MODE;
  g_autofree char *folder = beside_target(file, ".");
  file->fd = platform_open_nameless(file->folder, folder, mode);
  if (file->fd < 0) { // only Linux has nameless files, and not on network file systems
    choose_temp_name(file);
    file->fd = openat(file->folder, file->temp, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
  }
  if (succeeded(file, file->fd) && file->replaces)
    keep_permissions(file);
}

static void write_all(OutFile *file, const char *bytes, size_t size) {
  while (size > 0 && !file->cause) {
    ssize_t written = write(file->fd, bytes, size);
    if (written < 0 && errno == EINTR)
      continue;
    if (!succeeded(file, written))
      return;
    bytes += written;
    size -= (size_t)written;
  }
}

// Starts the new file with the part that has matched the old one so far.
static void diverge(OutFile *file) {
  create(file);
  char chunk[COMPARE_SIZE];
  for (off_t done = 0; done < file->matched && !file->cause;) {
    ssize_t got = pread(file->old_fd, chunk, (size_t)MIN(file->matched - done, COMPARE_SIZE), done);
    if (got == 0)
      file->cause = EIO; // someone has cut the old file short
    if (succeeded(file, got))
      write_all(file, chunk, (size_t)got);
    done += got;
  }
}

static bool matches_old(const OutFile *file, const char *bytes, size_t size) {
  if (file->old_fd < 0 || (off_t)size > file->old.st_size - file->matched)
    return false;
  char chunk[COMPARE_SIZE];
  for (size_t done = 0; done < size; done += COMPARE_SIZE) {
    size_t part = MIN(size - done, COMPARE_SIZE);
    if (pread(file->old_fd, chunk, part, file->matched + (off_t)done) != (ssize_t)part ||
        memcmp(chunk, bytes + done, part) != 0)
      return false;
  }
  return true;
}

void outfile_write(OutFile *file, const void *bytes, size_t size) {
  if (file->cause)
    return;
  if (file->checksum)
    checksum_add(file->checksum, bytes, size);
  if (file->memory) {
    g_string_append_len(file->memory, bytes, (gssize)size);
    return;
  }
  if (file->fd < 0 && matches_old(file, bytes, size)) {
    file->matched += (off_t)size;
    return;
  }
  if (file->fd < 0)
    diverge(file);
  write_all(file, bytes, size);
}

void outfile_drain(OutFile *file, GString *text) {
  outfile_write(file, text->str, text->len);
  g_string_truncate(text, 0);
}

// Renaming over a file makes ext4 write the new one out at once, which takes several times as long
// as the rest. Exchanging the two does not; the old one is then removed under the temporary name.
static bool exchange(const OutFile *file) {
  return file->replaces && !(file->flags & OUTFILE_DURABLE) &&
         platform_exchange(file->folder, file->temp, target(file)) == 0;
}

static void take_name(OutFile *file) {
  if (file->flags & OUTFILE_DURABLE && !succeeded(file, fsync(file->fd)))
    return;
  if (!file->temp) {
    if (!file->replaces && platform_give_name(file->fd, file->folder, target(file)) == 0)
      return;
    choose_temp_name(file);
    succeeded(file, platform_give_name(file->fd, file->folder, file->temp));
  }
  succeeded(file, close(file->fd)); // a network file system reports a full disk only now
  file->fd = -1;
  if (!file->cause && !exchange(file) &&
      succeeded(file, renameat(file->folder, file->temp, file->folder, target(file))))
    g_clear_pointer(&file->temp, g_free);
}

bool outfile_commit(OutFile *file, GError **error) {
  bool unchanged = file->fd < 0 && file->old_fd >= 0 && file->matched == file->old.st_size;
  if (!file->cause && !file->direct && !unchanged) {
    if (file->fd < 0)
      diverge(file);
    if (!file->cause)
      take_name(file);
  }
  outfile_abandon(file);
  return !file->cause ||
         file_error(error, "write", file->path ? file->path : "standard output", file->cause);
}

void outfile_abandon(OutFile *file) {
  if (file->fd >= 0 && file->path)
    close(file->fd);
  if (file->old_fd >= 0)
    close(file->old_fd);
  if (file->temp)
    unlinkat(file->folder, file->temp, 0);
  g_clear_pointer(&file->temp, g_free);
  g_clear_pointer(&file->resolved, g_free);
  file->fd = file->old_fd = -1;
}

bool outfile_save(const char *path, const void *bytes, size_t size, unsigned flags,
                  GError **error) {
  OutFile file;
  outfile_open(&file, path, flags);
  outfile_write(&file, bytes, size);
  return outfile_commit(&file, error);
}

bool same_file(const char *a, const char *b) {
  struct stat first, second;
  return stat(a, &first) == 0 && stat(b, &second) == 0 && same_inode(&first, &second);
}
