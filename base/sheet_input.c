// From bytes to whole rows. This is the part of reading that threads cannot share, so it does no
// more than find line ends and count quotes.
#include "base/sheet_reader.h"
#include "base/text.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum { READ_SIZE = 128 << 10, MOST_UTF8_PER_BYTE = 8 };

// Whether nothing arrives in that time. A failure is left for `read` to find.
static bool stays_silent(const SheetInput *input, int milliseconds) {
  return poll(&(struct pollfd){input->fd, POLLIN, 0}, 1, milliseconds) == 0;
}

void input_resume(SheetInput *input) {
  stays_silent(input, -1);
  input->paused = false;
}

static void read_bytes(SheetInput *input, GString *out, size_t wanted) {
  char *at = text_reserve(out, wanted), *end = at + wanted;
  gint64 start = g_get_monotonic_time();
  while (at < end && !input->ended) {
    int waited = (int)MIN((g_get_monotonic_time() - start) / 1000, input->patience);
    if (input->patience && (input->paused = stays_silent(input, input->patience - waited)))
      break;
    size_t room = (size_t)(end - at);
    ssize_t got = input->fd < 0 ? (ssize_t)MIN(room, input->size - input->consumed)
                                : read(input->fd, at, room);
    if (got < 0 && errno == EINTR)
      continue;
    input->cause = got < 0 ? errno : 0;
    input->ended = got <= 0;
    if (input->ended)
      break;
    if (input->fd < 0)
      memcpy(at, input->bytes + input->consumed, (size_t)got);
    input->consumed += (size_t)got;
    at += got;
  }
  text_commit(out, at);
}

// Bytes that do not fit the encoding end the text with one that is never UTF-8, so that they are
// reported in their turn and with their line.
static void decode(SheetInput *input) {
  char *from = input->undecoded->str;
  gsize left = input->undecoded->len, room = (left + 1) * MOST_UTF8_PER_BYTE;
  char *to = text_reserve(input->text, room + 1);
  bool stuck = g_iconv(input->converter, &from, &left, &to, &room) == (gsize)-1;
  if (stuck && (errno == EILSEQ || input->ended)) {
    *to++ = '\xFF';
    input->ended = true;
  } else if (input->ended) {
    g_iconv(input->converter, NULL, NULL, &to, &room); // a letter may be waiting for its accent
  }
  text_commit(input->text, to);
  g_string_erase(input->undecoded, 0, from - input->undecoded->str);
}

static void read_more(SheetInput *input, size_t wanted) {
  g_string_erase(input->text, 0, (gssize)input->start);
  input->start = 0;
  read_bytes(input, input->converter ? input->undecoded : input->text, MAX(wanted, READ_SIZE));
  if (input->converter)
    decode(input);
}

void input_begin(SheetInput *input, Arena *arena) {
  input->text = arena_string(arena);
  input->undecoded = arena_string(arena);
  input->line = 1;
  read_more(input, 0);
  while (input->paused && input->text->len < 3) {
    input_resume(input);
    read_more(input, 0);
  }
  if (strncmp(input->text->str, "\xEF\xBB\xBF", 3) == 0)
    input->start = 3;
}

static const char *line_end(const char *at, const char *end) {
  for (at += strcspn(at, "\r\n"); at < end && !*at; at += strcspn(at, "\r\n"))
    at++;
  return at;
}

static uint32_t count_quotes(const char *at, const char *end) {
  at = memchr(at, '"', (size_t)(end - at));
  uint32_t count = 0;
  while (at && at < end) {
    uint8_t some = 0; // sums of bytes fill the vector lanes
    for (const char *stop = at + MIN(end - at, 240); at < stop; at++)
      some += *at == '"';
    count += some;
  }
  return count;
}

// Whether some cell starts with a quote. Other quotes, as in `5" disk`, are just text.
static bool opens_quote(const char *at, const char *end) {
  for (bool starting = true; at < end; at++) {
    if (*at == '"' && starting)
      return true;
    if (*at != ' ')
      starting = strchr(SHEET_SEPARATORS, *at) != NULL;
  }
  return false;
}

// Measures the row at `start` as far as the text goes, and returns what follows its line end.
static const char *measure_row(const char *start, const char *end, bool comment, RawRow *row) {
  for (const char *at = start;;) {
    const char *stop = line_end(at, end);
    row->quotes += comment ? 0 : count_quotes(at, stop);
    row->length = (uint32_t)(stop - start);
    bool open = row->quotes % 2 && (row->lines > 0 || opens_quote(start, stop));
    row->lines++;
    row->unended = stop == end;
    row->damage = open ? DAMAGE_OPEN_QUOTE : DAMAGE_NONE;
    at = stop == end ? end : stop + 1 + (stop[0] == '\r' && stop[1] == '\n');
    if (!open || at == end)
      return at;
  }
}

// A fence of Markdown comes along when a table is copied from a page, and is never data.
static bool is_fence(const char *line) {
  if (strncmp(line, "```", 3) != 0)
    return false;
  for (line += 3; g_ascii_isalpha(*line);)
    line++;
  return *line == '\0' || *line == '\r' || *line == '\n';
}

RawRow input_cut(SheetInput *input, GArray *rows, size_t max_rows, size_t max_bytes, bool netica) {
  g_array_set_size(rows, 0);
  RawRow next = {.line = input->line};
  while (rows->len < max_rows && next.start < max_bytes && !input->cause) {
    const char *at = input_text(input) + next.start, *end = input->text->str + input->text->len;
    if (at == end && input->ended)
      break;
    RawRow row = next;
    bool skipped = is_fence(at) || (netica && strncmp(at, "//", 2) == 0);
    const char *after = measure_row(at, end, skipped, &row);
    if (row.length > SHEET_MAX_ROW_BYTES) {
      row.damage = row.damage ? row.damage : DAMAGE_LONG_ROW;
    } else if (after == end && !input->ended && !input->paused) {
      read_more(input, row.length); // doubling, as the row is measured again from its start
      continue;
    } else if (after == end && !input->ended && (row.unended || row.damage || end[-1] == '\r')) {
      break; // the rest of it is still to come
    }
    next = (RawRow){.start = (uint32_t)(after - input_text(input)), .line = row.line + row.lines};
    if (!skipped || row.damage)
      g_array_append_val(rows, row);
    if (row.damage)
      break;
  }
  return next;
}

void input_skip_to(SheetInput *input, RawRow row) {
  input->start += row.start;
  input->line = row.line;
}
