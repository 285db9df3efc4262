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

static char **environment_for(const GitRepository *repository) {
  static const char *const variables[] = {"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR",
                                          "GIT_OBJECT_DIRECTORY"};
  char **environment = g_get_environ();
  for (size_t i = 0; repository->on_its_own && i < G_N_ELEMENTS(variables); i++)
    environment = g_environ_unsetenv(environment, variables[i]);
  if (repository->git_dir) {
    environment = g_environ_setenv(environment, "GIT_DIR", repository->git_dir, TRUE);
    environment = g_environ_setenv(environment, "GIT_WORK_TREE", repository->top, TRUE);
  }
  return environment;
}

// Returns git's output as a source called `path`. A git that fails without a word, as it does
// where there is no such thing, gives G_FILE_ERROR_NXIO.
static Source *run(const GitRepository *repository, const char *const *words, const char *path,
                   GError **error) {
  g_auto(GStrv) environment = environment_for(repository);
  const char *folder = repository->git_dir ? NULL : repository->top;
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
static const char *ask(Arena *arena, const GitRepository *repository, const char *const *words,
                       const char *path, GError **error) {
  g_autoptr(Source) line = run(repository, words, path, error);
  return line ? arena_strndup(arena, line->text, MAX(line->length, 1) - 1) : NULL;
}

// Repositories

static GitRepository *find_repository(Arena *arena, const GitRepository *from, const char *folder,
                                      GError **error) {
  GitRepository *found = ARENA_NEW(arena, GitRepository, 1);
  found->top = ask(arena, from, WORDS("git", "rev-parse", "--show-toplevel"), folder, error);
  if (found->top)
    found->git_dir =
        ask(arena, from, WORDS("git", "rev-parse", "--absolute-git-dir"), folder, error);
  return found->git_dir ? found : NULL;
}

// GIT_DIR and GIT_WORK_TREE are relative to the current folder, so git is asked there. But GIT_DIR
// alone, as hooks get it, makes any current folder the top: the top is then the one around the
// model, if that is the same repository's.
static GitRepository *choose_repository(Arena *arena, const char *folder, GError **error) {
  GitRepository around_model = {.top = folder, .on_its_own = true}, as_named = {0};
  if (!g_getenv("GIT_DIR") && !g_getenv("GIT_WORK_TREE"))
    return find_repository(arena, &around_model, folder, error);
  GitRepository *around = find_repository(arena, &around_model, folder, NULL);
  GitRepository *named = find_repository(arena, &as_named, folder, around ? NULL : error);
  if (!named || !around)
    return named ? named : around;
  if (!path_below(named->top, folder))
    return around;
  return !g_getenv("GIT_WORK_TREE") && text_equal(named->git_dir, around->git_dir) ? around : named;
}

// A suffix could become part of a name such as :/text, so the name is resolved first.
static bool find_tree(Arena *arena, const GitRepository *in, const char *name, GitEntry *top,
                      GError **error) {
  const char *object =
      ask(arena, in, WORDS("git", "rev-parse", "--verify", "--quiet", "--end-of-options", name),
          in->top, error);
  if (!object)
    return false;
  const char *wanted = arena_printf(arena, "%s^{tree}", object);
  const char *tree =
      ask(arena, in, WORDS("git", "rev-parse", "--verify", "--quiet", wanted), in->top, error);
  if (tree)
    *top = (GitEntry){in, tree, GIT_FOLDER, .object = tree};
  return tree != NULL;
}

GitEntry *git_find_revision(Arena *arena, const char *folder, const char *name, GError **error) {
  const GitRepository *repository = choose_repository(arena, folder, error);
  if (!repository)
    return NULL;
  GitEntry *top = ARENA_NEW(arena, GitEntry, 1);
  g_autoptr(GError) failure = NULL;
  if (find_tree(arena, repository, name, top, &failure))
    return top;
  if (g_error_matches(failure, G_FILE_ERROR, G_FILE_ERROR_NXIO))
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "there is no revision '%s' in '%s'", name,
                repository->top);
  else
    g_propagate_error(error, g_steal_pointer(&failure));
  return NULL;
}

// Submodules

// As the revision's own .gitmodules has it, which lists "submodule.NAME.path\nPATH\0".
static const char *submodule_name(Arena *arena, const GitEntry *entry, const char *path) {
  const char *blob = arena_printf(arena, "%s:.gitmodules", entry->root);
  g_autoptr(Source) list =
      run(entry->repository,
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
bool git_enter_submodule(Arena *arena, GitEntry *entry, const char *top, GError **error) {
  const GitRepository *outer = entry->repository;
  const char *path = path_below(outer->top, top), *name = submodule_name(arena, entry, path);
  const char *common = ask(arena, outer, WORDS("git", "rev-parse", "--git-common-dir"), top, NULL);
  const char *places[] = {arena_printf(arena, "%s/modules/%s", outer->git_dir, name),
                          arena_printf(arena, "%s/.git", top),
                          arena_printf(arena, "%s/modules/%s", common ? common : "", name)};
  GitRepository *inner = ARENA_NEW(arena, GitRepository, 1);
  for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
    *inner = (GitRepository){places[i], top, .on_its_own = true};
    if (find_tree(arena, inner, entry->object, entry, NULL))
      return true;
  }
  g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED,
              "the submodule '%s' lacks its commit %s here; 'git submodule update --init' and "
              "then 'git fetch' in it bring that",
              path, entry->object);
  return false;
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
static bool list_folder(Arena *arena, GitEntry *folder, GError **error) {
  const GitRepository *in = folder->repository;
  g_autoptr(Source) list =
      run(in, WORDS("git", "ls-tree", "-z", "--full-tree", folder->object), in->top, error);
  if (!list)
    return false;
  folder->entries = arena_by_name(arena);
  for (size_t at = 0; at < list->length; at += strlen(list->text + at) + 1) {
    char *line = arena_strdup(arena, list->text + at), *tab = strchr(line, '\t');
    if (!tab)
      continue;
    *tab = '\0';
    GitEntry entry = {in, folder->root, kind_of_mode(line), .object = strrchr(line, ' ') + 1};
    g_hash_table_insert(folder->entries, tab + 1, arena_copy(arena, &entry, sizeof entry));
  }
  return true;
}

GitEntry *git_find_entry(Arena *arena, GitEntry *folder, const char *name, GError **error) {
  if (folder->kind == GIT_FOLDER && !folder->entries && !list_folder(arena, folder, error))
    return NULL;
  GitEntry *entry = folder->entries ? g_hash_table_lookup(folder->entries, name) : NULL;
  if (!entry)
    g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_NOENT, name);
  return entry;
}

Source *git_read(const GitEntry *entry, const char *path, GError **error) {
  return run(entry->repository, WORDS("git", "cat-file", "blob", entry->object), path, error);
}
