// A path is followed one name at a time, as the kernel would in a checkout of the revision: on
// disk until it enters the repository, and from there on in git's objects alone.
#include "cli/revision.h"

#include "base/text.h"
#include "cli/git.h"

#include <errno.h>
#include <stdlib.h>

enum { MOST_LINKS = 40 };

// A folder or file that a path leads to.
typedef struct GitPath {
  const struct GitPath *parent; // the root's is itself
  const char *path;             // absolute, and without symbolic links
  GitEntry *entry;              // NULL outside the repository
} GitPath;

typedef struct {
  const char *name;
  GitEntry *top; // of the outermost repository
  GitPath root;
  int links; // that the present path has led through
  Arena *arena;
} RevisionReader;

static const GitPath *follow(RevisionReader *r, const GitPath *from, const char *path,
                             GError **error);

static const GitPath *follow_link(RevisionReader *r, const GitPath *link, const char *target,
                                  GError **error) {
  if (++r->links <= MOST_LINKS)
    return follow(r, link->parent, target, error);
  file_error(error, "read", link->path, ELOOP);
  return NULL;
}

static const GitPath *step_on_disk(RevisionReader *r, GitPath *next, GError **error) {
  g_autofree char *target = g_file_read_link(next->path, NULL);
  if (target)
    return follow_link(r, next, target, error);
  if (text_equal(next->path, r->top->repository->top))
    next->entry = r->top;
  return next;
}

static const GitPath *step_in_revision(RevisionReader *r, GitPath *next, const char *name,
                                       GError **error) {
  GitEntry *entry = next->entry = git_find_entry(r->arena, next->parent->entry, name, error);
  if (!entry ||
      (entry->kind == GIT_SUBMODULE && !git_enter_submodule(r->arena, entry, next->path, error)))
    return NULL;
  if (entry->kind != GIT_LINK)
    return next;
  g_autoptr(Source) target = git_read(entry, next->path, error);
  return target ? follow_link(r, next, target->text, error) : NULL;
}

static const GitPath *step(RevisionReader *r, const GitPath *from, const char *name,
                           GError **error) {
  if (!*name || text_equal(name, "."))
    return from;
  if (text_equal(name, ".."))
    return from->parent;
  GitPath *next = ARENA_NEW(r->arena, GitPath, 1);
  const char *path = arena_printf(r->arena, "%s/%s", from == &r->root ? "" : from->path, name);
  *next = (GitPath){from, .path = path};
  return from->entry ? step_in_revision(r, next, name, error) : step_on_disk(r, next, error);
}

static const GitPath *follow(RevisionReader *r, const GitPath *from, const char *path,
                             GError **error) {
  const GitPath *at = g_path_is_absolute(path) ? &r->root : from;
  g_auto(GStrv) names = g_strsplit(path, "/", -1);
  for (char **name = names; at && *name; name++)
    at = step(r, at, *name, error);
  return at;
}

// The current folder may be one that the revision lacks, so the `..` that leave it are taken first.
static char *absolute_path(const char *path) {
  if (g_path_is_absolute(path))
    return g_strdup(path);
  const char *rest = path;
  while (g_str_has_prefix(rest, "../") || g_str_has_prefix(rest, "./"))
    rest = strchr(rest, '/') + 1;
  g_autofree char *start = g_strdup_printf("./%.*s", (int)(rest - path), path);
  g_autofree char *folder = realpath(start, NULL);
  return g_build_filename(folder ? folder : "/", rest, NULL);
}

static const GitPath *locate(RevisionReader *r, const char *path, GError **error) {
  g_autofree char *whole = absolute_path(path);
  r->links = 0;
  return follow(r, &r->root, whole, error);
}

static char *identify_file(void *context, const char *path) {
  const GitPath *file = locate(context, path, NULL);
  return g_strdup(file ? file->path : path);
}

static Source *read_file(void *context, const char *path, G_GNUC_UNUSED const char *identity,
                         GError **error) {
  RevisionReader *r = context;
  g_autoptr(GError) failure = NULL;
  const GitPath *file = locate(r, path, &failure);
  if (file && file->entry && file->entry->kind == GIT_FILE)
    return git_read(file->entry, path, error);
  if (file && !file->entry)
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                "cannot read '%s' from git: it is not a path in '%s'", path,
                r->top->repository->top);
  else if (file || g_error_matches(failure, G_FILE_ERROR, G_FILE_ERROR_NOENT))
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
                "there is no file '%s' in the revision '%s'", path, r->name);
  else
    g_propagate_error(error, g_steal_pointer(&failure));
  return NULL;
}

static bool find_revision(RevisionReader *r, const char *path, GError **error) {
  g_autofree char *shown = g_path_get_dirname(path), *folder = realpath(shown, NULL);
  if (!folder) {
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "cannot read '%s': %s", path,
                g_strerror(errno));
    return false;
  }
  r->top = git_find_revision(r->arena, folder, r->name, error);
  bool is_at_root = r->top && text_equal(r->top->repository->top, "/");
  r->root = (GitPath){&r->root, "/", is_at_root ? r->top : NULL};
  return r->top != NULL;
}

Compilation *revision_compile(const char *revision, const char *path, CompileOptions options,
                              GError **error) {
  g_auto(Arena) arena = {0};
  RevisionReader r = {revision, .arena = &arena};
  options.reader = (FileReader){identify_file, read_file, &r};
  return find_revision(&r, path, error) ? compile(path, &options, error) : NULL;
}
