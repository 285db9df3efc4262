// git is run with a list of arguments and never through a shell. A revision comes after
// --end-of-options, and a path on standard input, so neither can be taken for an option.
#include "cli/revision.h"

#include "runtime/base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HEADER_ROOM = 4096 };

typedef struct {
  const char *name;
  char *shown_folder; // the model's, as its path begins
  char *folder;       // the same without symbolic links
  char *top, *tree;   // the repository's folder, and the revision's object name
  char **environment;
} Revision;

static bool G_GNUC_PRINTF(3, 4) fail(GError **error, GFileError code, const char *format, ...) {
  va_list args;
  va_start(args, format);
  g_propagate_error(error, g_error_new_valist(G_FILE_ERROR, code, format, args));
  va_end(args);
  return false;
}

// Returns the line that `git rev-parse` prints, or NULL and what git said.
static char *rev_parse(const Revision *r, const char *const *arguments, GError **error) {
  const char *words[8] = {"git", "rev-parse"};
  for (int i = 0; arguments[i]; i++)
    words[2 + i] = arguments[i];
  g_autofree char *out = NULL, *complaint = NULL;
  int status;
  if (!g_spawn_sync(r->folder, (char **)words, r->environment, G_SPAWN_SEARCH_PATH, NULL, NULL,
                    &out, &complaint, &status, error)) {
    g_prefix_error(error, "--git needs the program git: ");
    return NULL;
  }
  if (status == 0 && g_str_has_suffix(out, "\n"))
    return g_strndup(out, strlen(out) - 1);
  if (*g_strstrip(complaint))
    fail(error, G_FILE_ERROR_FAILED, "git failed in '%s': %s", r->folder, complaint);
  else
    fail(error, G_FILE_ERROR_NOENT, "there is no revision '%s' in '%s'", r->name, r->top);
  return NULL;
}

// The path from the repository's top, or NULL if it lies outside.
static char *path_in_repository(const Revision *r, const char *path) {
  size_t skip = g_str_has_prefix(path, r->shown_folder) ? strlen(r->shown_folder) : 0;
  g_autofree char *whole = g_canonicalize_filename(path + skip, r->folder);
  size_t length = text_equal(r->top, "/") ? 0 : strlen(r->top);
  return strncmp(whole, r->top, length) == 0 && whole[length] == '/' ? g_strdup(whole + length + 1)
                                                                     : NULL;
}

// What `git cat-file --batch` answers: a line "OBJECT blob SIZE", the bytes, and a line end.
static Source *ask_for(const Revision *r, const char *inner, const char *path, GError **error) {
  const char *words[] = {"git", "cat-file", "--batch", "--follow-symlinks", NULL};
  g_autofree char *question = g_strdup_printf("%s:%s\n", r->tree, inner);
  int in[2], out;
  GPid child;
  if (pipe(in) < 0) {
    file_error(error, "read", path, errno);
    return NULL;
  }
  // The question waits in the pipe before git starts, so that a git that dies cannot break it.
  bool asked =
      write(in[1], question, strlen(question)) >= 0 || file_error(error, "read", path, errno);
  close(in[1]);
  asked = asked && g_spawn_async_with_pipes_and_fds(
                       r->folder, words, (const char *const *)r->environment,
                       G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, in[0], -1, -1,
                       NULL, NULL, 0, &child, NULL, &out, NULL, error);
  close(in[0]);
  if (!asked)
    return NULL;
  Source *answer = source_read_fd(out, path, MAX_SOURCE_BYTES + HEADER_ROOM, error);
  close(out);
  waitpid(child, NULL, 0);
  return answer;
}

static Source *read_file(void *context, const char *path, GError **error) {
  const Revision *r = context;
  g_autofree char *inner = path_in_repository(r, path);
  if (!inner || strchr(inner, '\n') || strlen(inner) > HEADER_ROOM) {
    fail(error, G_FILE_ERROR_INVAL, "cannot read '%s' from git: it is not a path in '%s'", path,
         r->top);
    return NULL;
  }
  g_autoptr(Source) answer = ask_for(r, inner, path, error);
  if (!answer)
    return NULL;
  char *end = answer->text + strspn(answer->text, "0123456789abcdef");
  bool is_file = g_str_has_prefix(end, " blob ");
  size_t size = is_file ? g_ascii_strtoull(end + strlen(" blob "), &end, 10) : 0;
  if (is_file && *end == '\n' && size + 2 == answer->length - (size_t)(end - answer->text))
    return source_new(path, end + 1, size);
  fail(error, G_FILE_ERROR_NOENT, "there is no file '%s' in the revision '%s'", inner, r->name);
  return NULL;
}

static bool find_revision(Revision *r, const char *path, GError **error) {
  const char *slash = strrchr(path, '/');
  r->shown_folder = g_strndup(path, slash ? (size_t)(slash + 1 - path) : 0);
  if (!(r->folder = realpath(slash ? r->shown_folder : ".", NULL)))
    return file_error(error, "read", path, errno);
  // In a hook, git sets GIT_DIR alone, which would make any folder the top of the repository.
  r->environment = g_get_environ();
  if (!g_getenv("GIT_WORK_TREE"))
    r->environment = g_environ_unsetenv(r->environment, "GIT_DIR");
  if (!(r->top = rev_parse(r, (const char *[]){"--show-toplevel", NULL}, error)))
    return false;
  // A suffix could become part of a name such as :/text, so the name is resolved first.
  g_autofree char *object = rev_parse(
      r, (const char *[]){"--verify", "--quiet", "--end-of-options", r->name, NULL}, error);
  g_autofree char *tree = object ? g_strconcat(object, "^{tree}", NULL) : NULL;
  return tree &&
         (r->tree = rev_parse(r, (const char *[]){"--verify", "--quiet", tree, NULL}, error));
}

Compilation *revision_compile(const char *revision, const char *path, GError **error) {
  Revision r = {.name = revision};
  Compilation *compilation =
      find_revision(&r, path, error)
          ? compile(path, &(CompileOptions){.read = read_file, .context = &r}, error)
          : NULL;
  g_free(r.shown_folder);
  g_free(r.folder);
  g_free(r.top);
  g_free(r.tree);
  g_strfreev(r.environment);
  return compilation;
}
