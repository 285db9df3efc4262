// Where a model's files come from: the disk, an editor's unsaved texts, or a git revision.
#pragma once

#include "grammar/syntax.h"

// A zeroed one reads the disk. A `path` is the main file's as given, or an import's joined to its
// importer's folder. Paths are for showing; only identities say whether two files are one.
typedef struct {
  // Returns a new string that is equal for the paths that lead to one file. NULL stands for
  // file_identity.
  char *(*identify)(void *context, const char *path);

  // Returns a file's text, or NULL and an error.
  Source *(*read)(void *context, const char *path, const char *identity, GError **error);
  void *context;
} FileReader;

// The path without symbolic links. A file that is not there gets the one that it will have.
char *file_identity(const char *path);

// The file's name without its folder and extension, as UTF-8.
const char *file_stem(Arena *arena, const char *path);

// Refuses a pipe or device, which could block or never end.
Source *file_read_plain(const char *path, GError **error);

// The path of the file that a string names, as in an `import`: relative to the file that holds it.
char *named_path(const Expr *string);
