// Writing text fast, and keeping users' text as text in other formats.
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <string.h>

// For inner loops: write up to `size` bytes at the pointer that text_reserve returns, then pass
// the end of what was written to text_commit.
static inline char *text_reserve(GString *text, size_t size) {
  size_t length = text->len;
  if (text->allocated_len - length <= size)
    g_string_set_size(text, length + size)->len = length;
  return text->str + length;
}

static inline void text_commit(GString *text, char *end) {
  *end = '\0';
  text->len = (size_t)(end - text->str);
}

// Copies `size` bytes, and returns the end of the copy.
static inline char *text_put(char *at, const void *bytes, size_t size) {
  return (char *)memcpy(at, bytes, size) + size;
}

static inline void text_append(GString *out, const char *bytes, size_t size) {
  text_commit(out, text_put(text_reserve(out, size), bytes, size));
}

// Whether it is ASCII without NUL. That is much faster than validating, and enough for most files.
static inline bool text_is_plain_ascii(const char *text, size_t length) {
  unsigned char odd = 0;
  for (size_t i = 0; i < length; i++)
    odd |= (signed char)text[i] <= 0;
  return !odd;
}

// Whether a byte of UTF-8 is not the first of its character.
static inline bool byte_continues(char byte) {
  return (byte & 0xC0) == 0x80;
}

// These append text for an element or attribute of XML or HTML. What XML 1.0 cannot hold becomes
// U+FFFD.
void text_append_xml(GString *out, const char *text);
void text_append_xml_part(GString *out, const char *text, size_t length);

// Appends `texts` with `between` between them.
void text_append_joined(GString *out, const char *const *texts, int count, const char *between);

// Appends a CSV cell, in quotes where RFC 4180 needs them.
void text_append_csv(GString *out, const char *cell);

// Appends text for a terminal: a tab or line end becomes a space, and other control characters
// and bytes that are not UTF-8 become U+FFFD.
void text_append_printable(GString *out, const char *text);

// The columns that valid UTF-8 takes on a terminal.
int text_width(const char *text);

// Appends a paragraph broken into lines for a terminal, each indented by `indent`.
void text_append_wrapped(GString *out, const char *text, int indent);

// The same for one that continues the current line, which has `column` characters.
void text_append_flowing(GString *out, const char *text, int column, int indent);

// A key under which valid UTF-8 texts that differ in letter case alone are equal.
const char *text_fold(Arena *arena, const char *text);

// "A", "A and B", "A, B and C" with `conjunction` for "and". A long list is cut short.
const char *text_list(Arena *arena, const char *const *names, int count, const char *conjunction);

// The index of `name`, or -1.
int text_find(const char *const *names, int count, const char *name);

static inline bool text_equal(const char *a, const char *b) {
  return a[0] == b[0] && strcmp(a, b) == 0;
}

static inline bool texts_equal(const char *const *a, const char *const *b, int count) {
  for (int i = 0; i < count; i++)
    if (a[i] != b[i] && !text_equal(a[i], b[i]))
      return false;
  return true;
}

// "" for 1, else "s".
static inline const char *plural(size_t count) {
  return count == 1 ? "" : "s";
}
