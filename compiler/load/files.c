#include "compiler/load/files.h"

#include <stdlib.h>

enum { LONGEST_PATH = 4096 };

char *file_identity(const char *path) {
  char *real = realpath(path, NULL);
  if (real)
    return real;
  // A file that is not saved yet lies where its nearest folder that exists does.
  g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
  if (strcmp(folder, path) == 0 || strlen(path) > LONGEST_PATH)
    return g_strdup(path);
  g_autofree char *real_folder = file_identity(folder);
  return g_canonicalize_filename(name, g_path_is_absolute(real_folder) ? real_folder : "/");
}

const char *file_stem(Arena *arena, const char *path) {
  g_autofree char *base = g_path_get_basename(path);
  char *name = arena_take_text(arena, g_utf8_make_valid(base, -1)), *dot = strrchr(name, '.');
  if (dot && dot > name)
    *dot = '\0';
  return name;
}

Source *file_read_plain(const char *path, GError **error) {
  if (!g_file_test(path, G_FILE_TEST_EXISTS) || g_file_test(path, G_FILE_TEST_IS_REGULAR))
    return source_read(path, MAX_SOURCE_BYTES, error);
  g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "cannot use '%s': it is not a plain file",
              path);
  return NULL;
}

char *named_path(const Expr *string) {
  const char *importer = string->span.source->path, *slash = strrchr(importer, '/');
  const char *name = string->text;
  if (!slash || g_path_is_absolute(name))
    return g_strdup(name);
  return g_strdup_printf("%.*s/%s", (int)(slash - importer), importer, name);
}
