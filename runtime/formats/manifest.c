#include "runtime/formats/manifest.h"

#include "runtime/base/outfile.h"
#include "runtime/base/source.h"
#include "runtime/base/text.h"

static const char HEADER[] = "pnet-manifest 1";
enum { LARGEST_MANIFEST = 1 << 30 };

const char *manifest_owner(const Manifest *manifest, const char *file) {
  const ManifestEntry *entry = g_hash_table_lookup(manifest->by_file, file);
  return entry ? entry->source : NULL;
}

void manifest_assign(Manifest *manifest, const char *file, const char *source) {
  ManifestEntry *entry = g_hash_table_lookup(manifest->by_file, file);
  if (!entry) {
    entry = ARENA_NEW(&manifest->arena, ManifestEntry, 1);
    g_ptr_array_add(manifest->entries, entry);
    g_hash_table_insert(manifest->by_file, (char *)file, entry);
  }
  *entry = (ManifestEntry){file, source};
}

// A manifest can come with someone else's folder, and must not reach outside it.
static bool stays_inside(const char *file) {
  return file[0] && file[0] != '/' && !g_str_has_prefix(file, "../") && !strstr(file, "/../");
}

// What follows `keyword` on the line, or NULL.
static const char *argument(Manifest *manifest, const char *line, const char *keyword) {
  if (!g_str_has_prefix(line, keyword) || g_str_has_suffix(line, "\\"))
    return NULL;
  g_autofree char *plain = g_strcompress(line + strlen(keyword));
  return arena_strdup(&manifest->arena, plain);
}

static bool parse(Manifest *manifest, char *text) {
  char *rest = NULL;
  const char *line = strtok_r(text, "\r\n", &rest), *source = NULL;
  if (line && !text_equal(line, HEADER))
    return false;
  while (line && (line = strtok_r(NULL, "\r\n", &rest))) {
    const char *file = argument(manifest, line, "file ");
    if (file && source && stays_inside(file))
      manifest_assign(manifest, file, source);
    else if (!(source = argument(manifest, line, "source ")))
      return false;
  }
  return true;
}

bool manifest_read(Manifest *manifest, const char *folder, GError **error) {
  *manifest = (Manifest){.entries = g_ptr_array_new(),
                         .by_file = g_hash_table_new(g_str_hash, g_str_equal)};
  g_autofree char *path = g_build_filename(folder, MANIFEST_NAME, NULL);
  if (!g_file_test(path, G_FILE_TEST_EXISTS))
    return true;
  g_autoptr(Source) source = source_read(path, LARGEST_MANIFEST, error);
  if (!source)
    return false;
  if (parse(manifest, source->text))
    return true;
  g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
              "'%s' is damaged, or is from a newer pnet; remove it and build with --force", path);
  return false;
}

static void append_line(GString *out, const char *keyword, const char *text) {
  g_string_append(out, keyword);
  for (const char *c = text; *c; c++) {
    if (*c == '\\' || (guchar)*c < ' ')
      g_string_append_printf(out, "\\%03o", *c);
    else
      g_string_append_c(out, *c);
  }
  g_string_append_c(out, '\n');
}

bool manifest_write(const Manifest *manifest, const char *folder, GError **error) {
  g_autoptr(GString) text = g_string_new(NULL);
  append_line(text, HEADER, "");
  const char *source = NULL;
  for (guint i = 0; i < manifest->entries->len; i++) {
    const ManifestEntry *entry = manifest->entries->pdata[i];
    if (!entry->source)
      continue;
    if (g_strcmp0(source, entry->source) != 0)
      append_line(text, "source ", source = entry->source);
    append_line(text, "file ", entry->file);
  }
  g_autofree char *path = g_build_filename(folder, MANIFEST_NAME, NULL);
  return outfile_save(path, text->str, text->len, 0, error);
}

void manifest_free(Manifest *manifest) {
  g_clear_pointer(&manifest->entries, g_ptr_array_unref);
  g_clear_pointer(&manifest->by_file, g_hash_table_unref);
  arena_free(&manifest->arena);
}
