#include "runtime/export/manifest.h"

#include "base/outfile.h"
#include "base/source.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

static const char HEADER[] = "pnet-manifest 2", HEADER_WITHOUT_SUMS[] = "pnet-manifest 1";
enum { LARGEST_MANIFEST = 1 << 30, SUM_DIGITS = 16 };

ManifestEntry *manifest_find(const Manifest *manifest, const char *file) {
  return g_hash_table_lookup(manifest->by_file, file);
}

ManifestEntry *manifest_assign(Manifest *manifest, const char *file, const char *source) {
  ManifestEntry *entry = manifest_find(manifest, file);
  if (!entry) {
    entry = ARENA_NEW(manifest->arena, ManifestEntry, 1);
    entry->file = file;
    g_ptr_array_add(manifest->entries, entry);
    g_hash_table_insert(manifest->by_file, (char *)file, entry);
  }
  entry->source = source;
  return entry;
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
  return arena_strdup(manifest->arena, plain);
}

static bool parse_sum(Manifest *manifest, const char *text) {
  char *end;
  uint64_t sum = g_ascii_strtoull(text, &end, 16);
  if (end != text + SUM_DIGITS || *end != ' ')
    return false;
  ManifestEntry *entry = manifest_find(manifest, end + 1);
  if (entry) {
    entry->earlier_sum = entry->sum;
    entry->sum = sum;
  }
  return true;
}

// A full disk can cut the sum that was added last. Its file was then not replaced.
static void drop_unfinished_sum(char *text) {
  char *last = strrchr(text, '\n');
  if (last && last[1] && strncmp(last + 1, "sum ", MIN(strlen(last + 1), strlen("sum "))) == 0)
    *last = '\0';
}

static bool parse(Manifest *manifest, char *text) {
  drop_unfinished_sum(text);
  char *rest = NULL;
  const char *line = strtok_r(text, "\r\n", &rest), *source = NULL;
  bool sound = !line || text_equal(line, HEADER) || text_equal(line, HEADER_WITHOUT_SUMS);
  while (sound && line && (line = strtok_r(NULL, "\r\n", &rest))) {
    const char *file = argument(manifest, line, "file "), *sum = argument(manifest, line, "sum ");
    if (file && source && stays_inside(file))
      manifest_assign(manifest, file, source);
    else if (sum)
      sound = parse_sum(manifest, sum);
    else
      sound = (source = argument(manifest, line, "source ")) != NULL;
  }
  return sound;
}

bool manifest_read(Manifest *manifest, Arena *arena, const char *folder, GError **error) {
  *manifest = (Manifest){arena, arena_list(arena), arena_by_name(arena)};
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

static void append_sum(GString *out, const char *file, uint64_t sum) {
  if (sum == NO_CHECKSUM)
    return;
  char keyword[sizeof "sum  " + SUM_DIGITS];
  g_snprintf(keyword, sizeof keyword, "sum %0*" PRIx64 " ", SUM_DIGITS, sum);
  append_line(out, keyword, file);
}

int manifest_append_sum(int folder, const char *file, uint64_t sum) {
  int fd = openat(folder, MANIFEST_NAME, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (fd < 0)
    return errno;
  g_autoptr(GString) line = g_string_new(NULL);
  append_sum(line, file, sum);
  errno = ENOSPC; // what a short write means
  int cause = write(fd, line->str, line->len) == (ssize_t)line->len ? 0 : errno;
  close(fd);
  return cause;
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
    append_sum(text, entry->file, entry->earlier_sum);
    append_sum(text, entry->file, entry->sum);
  }
  g_autofree char *path = g_build_filename(folder, MANIFEST_NAME, NULL);
  return outfile_save(path, text->str, text->len, 0, error);
}

// A manifest of version 1 has no sums. What can still be seen is the mark that Netica, GeNIe or
// Hugin leaves on a file that it saves.
static bool was_saved_by_another_program(int fd) {
  static const char *const marks[] = {" using Netica ", " app=\"GeNIe", "    HR_Desc = "};
  g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(fd, FALSE, NULL);
  const char *text = mapped ? g_mapped_file_get_contents(mapped) : NULL;
  for (size_t i = 0; text && i < G_N_ELEMENTS(marks); i++)
    if (g_strstr_len(text, (gssize)g_mapped_file_get_length(mapped), marks[i]))
      return true;
  return false;
}

int inspect_network(Run *run, int folder, ManifestEntry *entry) {
  const ManifestEntry built = *entry;
  entry->sum = entry->earlier_sum = NO_CHECKSUM;
  int fd = openat(folder, entry->file, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (fd < 0)
    return errno == ENOENT ? 0 : errno;
  struct stat status;
  int cause = 0;
  bool edited = false;
  if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
      !(cause = checksum_read(run, fd, status.st_size, &entry->sum)))
    edited = built.sum == NO_CHECKSUM ? was_saved_by_another_program(fd)
                                      : entry->sum != built.sum && entry->sum != built.earlier_sum;
  close(fd);
  return edited ? NETWORK_EDITED : cause;
}
