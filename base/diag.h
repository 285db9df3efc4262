// Diagnostics are data: the terminal, JSON, the editor and the language server all show the same.
#pragma once

#include "base/arena.h"
#include "base/codes.h"
#include "base/source.h"

enum { MAX_SHOWN_DIAGNOSTICS = 100 };

typedef struct {
  Severity severity;
  Code code;
  const char *message; // one line, with no full stop
  const char *hint;    // or NULL

  // The place. Without a span's source, `file`, and `line` and `column` where above 0, stand in.
  Span span;
  const char *file;
  size_t line, column;

  // Another place that has a part in it, such as the source that reads a cell. NULL without one.
  const char *note;
  Span note_span;

  // A likely fix: put `fix` in place of `fix_span`. NULL where there is none.
  const char *fix;
  Span fix_span;
} Diagnostic;

// A zeroed Diagnostics is an empty list. The sources that its spans point to must outlive it.
typedef struct {
  Diagnostic **items;
  size_t count, errors, warnings;
  Arena arena;      // holds the diagnostics and their texts
  GPtrArray *array; // private: holds `items`
} Diagnostics;

Diagnostic *diag_error(Diagnostics *list, Span span, Code code, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
Diagnostic *diag_add(Diagnostics *list, Severity severity, Span span, Code code,
                     const char *message);

// For a file that is not held in memory. `file` may be NULL and `line` 0.
Diagnostic *diag_add_at(Diagnostics *list, Severity severity, const char *file, size_t line,
                        Code code, const char *format, ...) G_GNUC_PRINTF(6, 7);

// These two do nothing where `diagnostic` is NULL.
void diag_hint(Diagnostics *list, Diagnostic *diagnostic, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void diag_fix(Diagnostics *list, Diagnostic *diagnostic, Span span, const char *replacement);

// Whether more messages would only be counted, so that costly hints can be left out.
static inline bool diag_is_flooded(const Diagnostics *list) {
  return list->count > MAX_SHOWN_DIAGNOSTICS;
}

// Or NULL.
const Diagnostic *diag_first_error(const Diagnostics *list);

// Moves all of `other` to the end of the list.
void diag_absorb(Diagnostics *list, Diagnostics *other);

// Takes out those that are in the set.
void diag_drop(Diagnostics *list, GHashTable *set);

// Puts the list in the order of the sources' ranks and offsets. Ties keep their order.
void diag_sort(Diagnostics *list);

// The index of the first in a sorted list that does not begin before `span`.
size_t diag_first_from(const Diagnostics *list, Span span);

void diag_free(Diagnostics *list);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Diagnostics, diag_free)

const char *severity_name(Severity severity);

// Appends the first MAX_SHOWN_DIAGNOSTICS messages, errors before all others if some must be left
// out, with their source lines; then a count of the rest.
void diag_render(GString *out, const Diagnostics *list, bool colour);

// Appends all messages as one JSON array.
void diag_render_json(GString *out, const Diagnostics *list);
