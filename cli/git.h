// Asking the program git about a repository's objects.
#pragma once

#include "base/arena.h"
#include "base/source.h"

typedef enum { GIT_FILE, GIT_FOLDER, GIT_LINK, GIT_SUBMODULE } GitKind;

typedef struct {
  const char *git_dir; // NULL while it is being looked for, from `top` or else the current folder
  const char *top;     // the folder that its files belong in, without symbolic links
  bool on_its_own;     // git runs without the variables that name a repository
} GitRepository;

// One of the files or folders of a revision.
typedef struct {
  const GitRepository *repository;
  const char *root; // the object of that revision's top folder
  GitKind kind;
  const char *object;
  GHashTable *entries; // private: a folder's by name, once it has been listed
} GitEntry;

// The top folder in the revision `name` of the repository that holds `folder`, which has no
// symbolic links.
GitEntry *git_find_revision(Arena *arena, const char *folder, const char *name, GError **error);

// Turns a submodule at the absolute path `top` into the top folder of its commit.
bool git_enter_submodule(Arena *arena, GitEntry *entry, const char *top, GError **error);

// G_FILE_ERROR_NOENT says that it has none of that name, or is no folder.
GitEntry *git_find_entry(Arena *arena, GitEntry *folder, const char *name, GError **error);

// A file's bytes or a link's target, as a source called `path`.
Source *git_read(const GitEntry *entry, const char *path, GError **error);
