// Asking the program git about a repository's objects.
#pragma once

#include "base/arena.h"
#include "base/source.h"

// A repository, and the files of one of its revisions.
typedef struct {
  const char *git_dir; // NULL while it is being looked for, from `top` or else the current folder
  const char *top;     // the folder that those files belong in, without symbolic links
  const char *tree;    // their object's name
  bool on_its_own;     // git runs without the variables that name a repository
} GitRevision;

typedef enum { GIT_FILE, GIT_FOLDER, GIT_LINK, GIT_SUBMODULE } GitKind;

typedef struct {
  GitKind kind;
  const char *object;
} GitEntry;

// The revision `name` of the repository that holds `folder`, which has no symbolic links.
const GitRevision *git_find_revision(Arena *arena, const char *folder, const char *name,
                                     GError **error);

// The revision `commit` of the submodule that `outer` has at the absolute path `top`.
const GitRevision *git_find_submodule(Arena *arena, const GitRevision *outer, const char *top,
                                      const char *commit, GError **error);

// A folder's GitEntry by name.
GHashTable *git_list(Arena *arena, const GitRevision *revision, const char *object, GError **error);

// A file's bytes or a link's target, as a source called `path`.
Source *git_read(const GitRevision *revision, const char *object, const char *path, GError **error);
