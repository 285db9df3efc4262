// All that differs from system to system. platform_linux.c uses what only Linux and glibc have, and
// platform_posix.c is its twin for any other system. The Makefile picks one, and defines PNET_LINUX
// with the first. No other file asks for more than POSIX, flock and getentropy.
#pragma once

#include <dirent.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>
#include <time.h>

// Files. Each returns what the system call would, with errno.

// Opens a file for writing that has no name yet, in the folder `path` from the open `folder`. It
// fails where the system or the file system has no such files.
int platform_open_nameless(int folder, const char *path, mode_t mode);
int platform_give_name(int fd, int folder, const char *name);

// Swaps two files in one step, where the system can.
int platform_exchange(int folder, const char *a, const char *b);

// An empty file to read and write, which goes when it is closed.
int platform_open_scratch(void);

// A TCP socket that does not block, and that child processes do not inherit.
int platform_open_socket(void);

typedef enum { ENTRY_UNKNOWN, ENTRY_FILE, ENTRY_FOLDER, ENTRY_OTHER } EntryKind;

// As far as the listing itself tells.
EntryKind platform_entry_kind(const struct dirent *entry);

// Whether a name can lead to a file that is listed in another letter case or Unicode form.
extern const bool platform_may_fold_names;

// When the file's text or status last changed.
struct timespec platform_change_time(const struct stat *status);

// Memory

// The bytes to which a container holds the process, or SIZE_MAX.
size_t platform_memory_limit(void);

enum { HUGE_PAGE = 2 << 20 };

// Advice that saves page faults, and that a system may ignore.
void platform_prefer_huge_pages(void *start, size_t size);
void platform_keep_freed_memory(void);

// The last `byte` among `size` bytes, or NULL.
const char *platform_find_last(const char *bytes, char byte, size_t size);

// Programs and libraries

// The program that shows an address in the user's browser.
extern const char platform_opener[];

// dlopen for the library `name`, such as "z", with the major `version` of its interface.
void *platform_open_library(const char *name, int version);

// Whether the loader can pick one of a function's versions by the processor.
#if defined(PNET_LINUX) && defined(__GLIBC__)
#define PLATFORM_PICKS_VERSIONS 1
#else
#define PLATFORM_PICKS_VERSIONS 0
#endif

// Assembly that makes a file's bytes, and a NUL, the constant that C calls `name`. Both are
// strings.
#ifdef __APPLE__
#define PLATFORM_EMBED(name, path) EMBED_IN("__TEXT,__const", "_" name, path)
#else
#define PLATFORM_EMBED(name, path) EMBED_IN(".rodata", name, path)
#endif
#define EMBED_IN(section, symbol, path)                                                            \
  ".pushsection " section "\n.globl " symbol "\n" symbol ": .incbin \"" path                       \
  "\"\n.byte 0\n.popsection"
