// A text held in memory, and places in it.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

// Lines and columns count from 1, columns in characters.
typedef struct {
  uint32_t line, column;
} Position;

typedef struct {
  char *path;      // as it is shown to the user
  char *text;      // the file's bytes, byte-order mark included, with a NUL after them
  uint32_t length; // in bytes
  int rank;        // orders the messages of several files
  Position *marks; // private: made when the first position is asked for
} Source;

// The bytes from `start` up to, not including, `end`. A span without a source is nowhere.
typedef struct {
  Source *source;
  uint32_t start, end;
} Span;

// Copies `path` and `text`.
Source *source_new(const char *path, const char *text, size_t length);

// Reads a file or pipe. One of more than `limit` bytes (below 4 GB) is G_FILE_ERROR_NOMEM.
Source *source_read(const char *path, size_t limit, GError **error);
Source *source_read_fd(int fd, const char *path, size_t limit, GError **error);

void source_free(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)

// The length of the byte-order mark: 0 or 3.
uint32_t source_bom(const Source *source);

// Takes constant time, however long the line. LF, CRLF and a bare CR each end a line.
Position source_position(Source *source, uint32_t offset);

static inline uint32_t span_line(Span span) {
  return source_position(span.source, span.start).line;
}

static inline const char *span_text(Span span) {
  return span.source->text + span.start;
}

static inline int span_length(Span span) {
  return (int)(span.end - span.start);
}

// Whether the two hold the same bytes.
static inline bool span_equal(Span a, Span b) {
  return span_length(a) == span_length(b) &&
         memcmp(span_text(a), span_text(b), (size_t)span_length(a)) == 0;
}

static inline Span source_span(const Source *source) {
  return (Span){(Source *)source, 0, source->length};
}

static inline Span span_join(Span first, Span last) {
  return (Span){first.source, first.start, last.end};
}

static inline bool span_contains(Span outer, Span inner) {
  return outer.source == inner.source && outer.start <= inner.start && inner.end <= outer.end;
}

// By file, and then by start. What has no source comes last.
static inline int span_compare(Span a, Span b) {
  int rank_a = a.source ? a.source->rank : G_MAXINT, rank_b = b.source ? b.source->rank : G_MAXINT;
  return rank_a != rank_b ? rank_a - rank_b : (a.start > b.start) - (a.start < b.start);
}

// Sets `error` to "cannot VERB 'PATH': CAUSE" for an errno value, and returns false.
static inline bool file_error(GError **error, const char *verb, const char *path, int cause) {
  g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(cause), "cannot %s '%s': %s", verb, path,
              g_strerror(cause));
  return false;
}
