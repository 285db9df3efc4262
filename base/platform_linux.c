#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): the C library asks for this name
#include "base/platform.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

// A nameless file gets its name through /proc, which a bare root may lack.
static bool can_name_later(void) {
  static atomic_int known;
  if (!known)
    known = access("/proc/self/fd", X_OK) == 0 ? 1 : -1;
  return known > 0;
}

int platform_open_nameless(int folder, const char *path, mode_t mode) {
  if (can_name_later())
    return openat(folder, path, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
  errno = ENOTSUP;
  return -1;
}

int platform_give_name(int fd, int folder, const char *name) {
  // Before Linux 6.10, only root may take the short way.
  int result = linkat(fd, "", folder, name, AT_EMPTY_PATH);
  if (result == 0 || errno != ENOENT)
    return result;
  char path[32];
  g_snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
  return linkat(AT_FDCWD, path, folder, name, AT_SYMLINK_FOLLOW);
}

int platform_exchange(int folder, const char *a, const char *b) {
  return renameat2(folder, a, folder, b, RENAME_EXCHANGE);
}

int platform_open_scratch(void) {
  return memfd_create("pnet", MFD_CLOEXEC);
}

int platform_open_socket(void) {
  return socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

EntryKind platform_entry_kind(const struct dirent *entry) {
  switch (entry->d_type) {
  case DT_UNKNOWN:
    return ENTRY_UNKNOWN;
  case DT_REG:
    return ENTRY_FILE;
  case DT_DIR:
    return ENTRY_FOLDER;
  default:
    return ENTRY_OTHER;
  }
}

const bool platform_may_fold_names = false;

struct timespec platform_change_time(const struct stat *status) {
  return status->st_ctim;
}

size_t platform_memory_limit(void) {
  g_autofree char *text = NULL; // a number, or "max"
  bool limited =
      g_file_get_contents("/sys/fs/cgroup/memory.max", &text, NULL, NULL) && g_ascii_isdigit(*text);
  return limited ? MIN(g_ascii_strtoull(text, NULL, 10), SIZE_MAX) : SIZE_MAX;
}

void platform_prefer_huge_pages(void *start, size_t size) {
  size_t skip = -(uintptr_t)start % HUGE_PAGE;
  if (size >= skip + HUGE_PAGE)
    (void)madvise((char *)start + skip, (size - skip) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}

void platform_keep_freed_memory(void) {
#ifdef M_TRIM_THRESHOLD
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
#endif
}

const char *platform_find_last(const char *bytes, char byte, size_t size) {
  return memrchr(bytes, byte, size);
}

const char platform_opener[] = "xdg-open";

void *platform_open_library(const char *name, int version) {
  g_autofree char *file = g_strdup_printf("lib%s.so.%d", name, version);
  return dlopen(file, RTLD_NOW);
}
