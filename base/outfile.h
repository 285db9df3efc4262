// A file that is replaced whole or not at all.
//
// Bytes go to a nameless or hidden file in the target's folder, which takes the target's name and
// permissions on commit. A symbolic link is followed. While the bytes equal the target's own,
// nothing is written, so an unchanged file keeps its time stamp. A read-only file is not replaced.
// A pipe or device is written directly.
#pragma once

#include "base/checksum.h"

#include <glib.h>
#include <stdbool.h>
#include <sys/stat.h>

// What a killed run can leave behind begins with this.
#define OUTFILE_TEMP_PREFIX ".pnet-tmp-"

typedef enum {
  OUTFILE_DURABLE = 1, // on disk before it takes the name: for what cannot be made again
  OUTFILE_NEW = 2,     // the caller knows that nothing has this name
} OutFileFlags;

typedef struct {
  int cause;          // the errno of the first failure, or 0; after one, writes do nothing
  Checksum *checksum; // NULL, or set after opening: it is given all that is written

  // The rest is private.
  GString *memory;
  int folder, fd, old_fd;
  const char *path;
  char *resolved, *temp;
  unsigned flags;
  bool direct, replaces;
  struct stat old; // of the file that it replaces
  off_t matched;
} OutFile;

// `path` must outlive the file; NULL means standard output. Failures show when it is committed.
void outfile_open(OutFile *file, const char *path, unsigned flags);

// The same, for a path that is relative to the open `folder`.
void outfile_open_at(OutFile *file, int folder, const char *path, unsigned flags);

// In place of a file, appends to `text`. It needs no commit.
void outfile_open_memory(OutFile *file, GString *text);

void outfile_write(OutFile *file, const void *bytes, size_t size);

// Writes the text and empties it.
void outfile_drain(OutFile *file, GString *text);

// Each of these two ends the file's life. After a failure or outfile_abandon the target is as it
// was.
bool outfile_commit(OutFile *file, GError **error);
void outfile_abandon(OutFile *file);

// Opens, writes and commits.
bool outfile_save(const char *path, const void *bytes, size_t size, unsigned flags, GError **error);

// The errno for which an existing file could not be replaced, such as for being read-only; else 0.
int outfile_check_access(int folder, const char *path);

// Whether both paths lead to one existing file.
bool same_file(const char *a, const char *b);
