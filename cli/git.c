// git is run with a list of arguments and never through a shell. A revision comes after
// --end-of-options and no file's path is an argument, so neither can be taken for an option.
#include "cli/git.h"

#include "base/text.h"
#include "grammar/syntax.h"

#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_COMPLAINT = 1 << 20 };

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

// What follows `folder` and a slash in `path`: "" for the folder itself, and NULL outside it.
static const char *path_below(const char *folder, const char *path) {
  size_t length = text_equal(folder, "/") ? 0 : strlen(folder);
  if (strncmp(path, folder, length) != 0 || (path[length] && path[length] != '/'))
    return NULL;
  return path + length + (path[length] == '/');
}

static char **environment_for(const GitRevision *revision) {
  static const char *const variables[] = {"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR",
                                          "GIT_OBJECT_DIRECTORY"};
  char **environment = g_get_environ();
  for (size_t i = 0; revision->on_its_own && i < G_N_ELEMENTS(variables); i++)
    environment = g_environ_unsetenv(environment, variables[i]);
  if (revision->git_dir) {
    environment = g_environ_setenv(environment, "GIT_DIR", revision->git_dir, TRUE);
    environment = g_environ_setenv(environment, "GIT_WORK_TREE", revision->top, TRUE);
  }
  return environment;
}

// Returns git's output as a source called `path`. A git that fails without a word, as it does
// where there is no such thing, gives G_FILE_ERROR_NXIO.
static Source *run(const GitRevision *revision, const char *const *words, const char *path,
                   GError **error) {
  g_auto(GStrv) environment = environment_for(revision);
  const char *folder = revision->git_dir ? NULL : revision->top;
  int out, err, status = 0;
  GPid child;
  if (!g_spawn_async_with_pipes(folder, (char **)words, environment,
                                G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &child,
                                NULL, &out, &err, error)) {
    g_prefix_error(error, "--git needs the program git: ");
    return NULL;
  }
  g_autoptr(Source) output = source_read_fd(out, path, MAX_SOURCE_BYTES, error);
  close(out);
  g_autoptr(Source) complaint = source_read_fd(err, path, LONGEST_COMPLAINT, NULL);
  close(err);
  waitpid(child, &status, 0);
  if (!output || status == 0)
    return g_steal_pointer(&output);
  const char *said = complaint ? g_strstrip(complaint->text) : "";
  g_set_error(error, G_FILE_ERROR, *said ? G_FILE_ERROR_FAILED : G_FILE_ERROR_NXIO,
              "git failed for '%s': %s", path, said);
  return NULL;
}

// The one line that git prints about `path`.
static const char *ask(Arena *arena, const GitRevision *revision, const char *const *words,
                       const char *path, GError **error) {
  g_autoptr(Source) line = run(revision, words, path, error);
  return line ? arena_strndup(arena, line->text, MAX(line->length, 1) - 1) : NULL;
}

// Repositories

static GitRevision *find_repository(Arena *arena, const GitRevision *from, const char *folder,
                                    GError **error) {
  GitRevision *found = ARENA_NEW(arena, GitRevision, 1);
  found->top = ask(arena, from, WORDS("git", "rev-parse", "--show-toplevel"), folder, error);
  if (found->top)
    found->git_dir =
        ask(arena, from, WORDS("git", "rev-parse", "--absolute-git-dir"), folder, error);
  return found->git_dir ? found : NULL;
}

// GIT_DIR and GIT_WORK_TREE are relative to the current folder, so git is asked there. But GIT_DIR
// alone, as hooks get it, makes any current folder the top: the top is then the one around the
// model, if that is the same repository's.
static GitRevision *choose_repository(Arena *arena, const char *folder, GError **error) {
  GitRevision around_model = {.top = folder, .on_its_own = true}, as_named = {0};
  if (!g_getenv("GIT_DIR") && !g_getenv("GIT_WORK_TREE"))
    return find_repository(arena, &around_model, folder, error);
  GitRevision *around = find_repository(arena, &around_model, folder, NULL);
  GitRevision *named = find_repository(arena, &as_named, folder, around ? NULL : error);
  if (!named || !around)
    return named ? named : around;
  if (!path_below(named->top, folder))
    return around;
  return !g_getenv("GIT_WORK_TREE") && text_equal(named->git_dir, around->git_dir) ? around : named;
}

// A suffix could become part of a name such as :/text, so the name is resolved first.
static bool find_tree(Arena *arena, GitRevision *revision, const char *name, GError **error) {
  const char *object = ask(
      arena, revision, WORDS("git", "rev-parse", "--verify", "--quiet", "--end-of-options", name),
      revision->top, error);
  if (!object)
    return false;
  const char *tree = arena_printf(arena, "%s^{tree}", object);
  revision->tree = ask(arena, revision, WORDS("git", "rev-parse", "--verify", "--quiet", tree),
                       revision->top, error);
  return revision->tree != NULL;
}

const GitRevision *git_find_revision(Arena *arena, const char *folder, const char *name,
                                     GError **error) {
  GitRevision *revision = choose_repository(arena, folder, error);
  g_autoptr(GError) failure = NULL;
  if (!revision || find_tree(arena, revision, name, &failure))
    return revision;
  if (g_error_matches(failure, G_FILE_ERROR, G_FILE_ERROR_NXIO))
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "there is no revision '%s' in '%s'", name,
                revision->top);
  else
    g_propagate_error(error, g_steal_pointer(&failure));
  return NULL;
}

// Submodules

// As the revision's own .gitmodules has it, which lists "submodule.NAME.path\nPATH\0".
static const char *submodule_name(Arena *arena, const GitRevision *outer, const char *path) {
  const char *blob = arena_printf(arena, "%s:.gitmodules", outer->tree);
  g_autoptr(Source) list =
      run(outer,
          WORDS("git", "config", "-z", "--blob", blob, "--get-regexp", "^submodule\\..*\\.path$"),
          path, NULL);
  const char *wanted = arena_printf(arena, ".path\n%s", path);
  for (size_t at = 0; list && at < list->length; at += strlen(list->text + at) + 1) {
    const char *name = list->text + at + strlen("submodule.");
    if (g_str_has_suffix(name, wanted))
      return arena_strndup(arena, name, strlen(name) - strlen(wanted));
  }
  return path;
}

// git keeps a submodule's objects under its name, even once it is moved or removed; but one that
// was cloned by hand has them in its own folder. Any place that has the commit will do.
const GitRevision *git_find_submodule(Arena *arena, const GitRevision *outer, const char *top,
                                      const char *commit, GError **error) {
  const char *path = path_below(outer->top, top), *name = submodule_name(arena, outer, path);
  const char *common = ask(arena, outer, WORDS("git", "rev-parse", "--git-common-dir"), top, NULL);
  const char *places[] = {arena_printf(arena, "%s/modules/%s", outer->git_dir, name),
                          arena_printf(arena, "%s/.git", top),
                          arena_printf(arena, "%s/modules/%s", common ? common : "", name)};
  GitRevision *inner = ARENA_NEW(arena, GitRevision, 1);
  for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
    *inner = (GitRevision){places[i], top, .on_its_own = true};
    if (find_tree(arena, inner, commit, NULL))
      return inner;
  }
  g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED,
              "the submodule '%s' lacks its commit %s here; 'git submodule update --init' and "
              "then 'git fetch' in it bring that",
              path, commit);
  return NULL;
}

// Objects

static GitKind kind_of_mode(const char *mode) {
  if (g_str_has_prefix(mode, "040"))
    return GIT_FOLDER;
  if (g_str_has_prefix(mode, "120"))
    return GIT_LINK;
  return g_str_has_prefix(mode, "160") ? GIT_SUBMODULE : GIT_FILE;
}

// git lists "MODE TYPE OBJECT\tNAME\0".
GHashTable *git_list(Arena *arena, const GitRevision *revision, const char *object,
                     GError **error) {
  g_autoptr(Source) list =
      run(revision, WORDS("git", "ls-tree", "-z", "--full-tree", object), revision->top, error);
  if (!list)
    return NULL;
  GHashTable *entries = arena_by_name(arena);
  for (size_t at = 0; at < list->length; at += strlen(list->text + at) + 1) {
    char *line = arena_strdup(arena, list->text + at), *tab = strchr(line, '\t');
    if (!tab)
      continue;
    *tab = '\0';
    GitEntry entry = {kind_of_mode(line), strrchr(line, ' ') + 1};
    g_hash_table_insert(entries, tab + 1, arena_copy(arena, &entry, sizeof entry));
  }
  return entries;
}

Source *git_read(const GitRevision *revision, const char *object, const char *path,
                 GError **error) {
  return run(revision, WORDS("git", "cat-file", "blob", object), path, error);
}
