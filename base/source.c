#include "base/source.h"

#include "base/platform.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MARK_SPACING = 128, READ_SIZE = 64 << 10 };

static Source *source_adopt(const char *path, GString *text) {
  Source *source = g_new0(Source, 1);
  source->path = g_strdup(path);
  source->length = (uint32_t)text->len;
  source->text = g_string_free(text, FALSE);
  return source;
}

Source *source_new(const char *path, const char *text, size_t length) {
  return source_adopt(path, g_string_new_len(text, (gssize)length));
}

static Source *too_large(const char *path, size_t limit, GError **error) {
  g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOMEM, "'%s' is larger than the limit of %zu MB",
              path, (limit + (1 << 19)) >> 20);
  return NULL;
}

// g_file_get_contents has no limit, and would read an endless device until memory ran out.
Source *source_read_fd(int fd, const char *path, size_t limit, GError **error) {
  struct stat status;
  size_t expected = fstat(fd, &status) == 0 && status.st_size > 0 ? (size_t)status.st_size : 0;
  if (expected > limit)
    return too_large(path, limit, error);
  g_autoptr(GString) text = g_string_sized_new(expected + 1);
  platform_prefer_huge_pages(text->str, expected);
  while (text->len <= limit) {
    size_t length = text->len, room = length <= expected ? expected + 1 - length : READ_SIZE;
    ssize_t got = read(fd, g_string_set_size(text, length + room)->str + length, room);
    if (got < 0) {
      file_error(error, "read", path, errno);
      return NULL;
    }
    g_string_truncate(text, length + (size_t)got);
    if (got == 0)
      return source_adopt(path, g_steal_pointer(&text));
  }
  return too_large(path, limit, error);
}

Source *source_read(const char *path, size_t limit, GError **error) {
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) {
    file_error(error, "read", path, errno);
    return NULL;
  }
  Source *source = source_read_fd(fd, path, limit, error);
  close(fd);
  return source;
}

void source_free(Source *source) {
  if (!source)
    return;
  g_free(source->path);
  g_free(source->text);
  g_free(source->marks);
  g_free(source);
}

uint32_t source_bom(const Source *source) {
  return strncmp(source->text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
}

static Position advance(const Source *source, Position position, uint32_t from, uint32_t to) {
  const char *text = source->text;
  for (uint32_t i = MAX(from, source_bom(source)); i < to; i++) {
    if (text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n'))
      position = (Position){position.line + 1, 1};
    else if (!byte_continues(text[i]))
      position.column++;
  }
  return position;
}

Position source_position(Source *source, uint32_t offset) {
  if (g_once_init_enter(&source->marks)) {
    uint32_t count = source->length / MARK_SPACING + 1;
    Position *marks = g_new0(Position, count);
    marks[0] = (Position){1, 1};
    for (uint32_t i = 1; i < count; i++)
      marks[i] = advance(source, marks[i - 1], (i - 1) * MARK_SPACING, i * MARK_SPACING);
    g_once_init_leave(&source->marks, marks);
  }
  offset = MIN(offset, source->length);
  uint32_t mark = offset / MARK_SPACING;
  return advance(source, source->marks[mark], mark * MARK_SPACING, offset);
}
