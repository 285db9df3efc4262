// Diagnostics as text for a terminal, and as JSON.
#include "base/diag.h"
#include "base/json.h"
#include "base/text.h"

#include <string.h>

// How many bytes of a long line are shown on either side of the place's start.
enum { CONTEXT_BEFORE = 80, CONTEXT_AFTER = 120 };

typedef struct {
  const char *bold, *accent, *margin, *plain;
} Palette;

static Palette palette_for(Severity severity, bool colour) {
  static const char *const accents[] = {"\033[1;31m", "\033[1;35m", "\033[1;36m"};
  return colour ? (Palette){"\033[1m", accents[severity], "\033[34m", "\033[0m"}
                : (Palette){"", "", "", ""};
}

typedef struct {
  const char *file;
  size_t line, column, end_line, end_column;
} Whereabouts;

static Whereabouts place_of(const Diagnostic *d) {
  if (!d->span.source)
    return (Whereabouts){d->file, d->line, d->column, d->line, d->column};
  Position start = source_position(d->span.source, d->span.start);
  Position end = source_position(d->span.source, d->span.end);
  return (Whereabouts){d->span.source->path, start.line, start.column, end.line, end.column};
}

static bool ends_line(char c) {
  return c == '\n' || c == '\r';
}

// The part of the span's first line that is shown.
static Span excerpt(Span span) {
  const char *text = span.source->text;
  uint32_t start = span.start, end = span.start, first = source_bom(span.source);
  while (start > first && !ends_line(text[start - 1]) && span.start - start < CONTEXT_BEFORE)
    start--;
  while (start < span.start && byte_continues(text[start]))
    start++;
  while (end < span.source->length && !ends_line(text[end]) && end - span.start < CONTEXT_AFTER)
    end++;
  while (end > span.start && byte_continues(text[end]))
    end--;
  return (Span){span.source, start, end};
}

// Appends the bytes in printable form, and returns the width that they take.
static int append_shown(GString *out, const char *from, const char *to) {
  size_t start = out->len;
  g_autofree char *valid = g_utf8_make_valid(from, to - from);
  text_append_printable(out, valid);
  return text_width(out->str + start);
}

static void render_line(GString *out, Span span, size_t line, const Palette *p) {
  Span shown = excerpt(span);
  const char *text = span.source->text;
  uint32_t stop = MIN(span.end, shown.end);
  bool cut_before = shown.start > source_bom(span.source) && !ends_line(text[shown.start - 1]);
  bool cut_after = shown.end < span.source->length && !ends_line(text[shown.end]);
  int gutter = MAX(5, g_snprintf(NULL, 0, "%zu", line));

  g_string_append_printf(out, "%s%*zu |%s %s", p->margin, gutter, line, p->plain,
                         cut_before ? "..." : "");
  int indent = append_shown(out, text + shown.start, text + span.start) + (cut_before ? 3 : 0);
  int width = append_shown(out, text + span.start, text + stop);
  append_shown(out, text + stop, text + shown.end);
  g_string_append_printf(out, "%s\n%s%*s |%s %*s%s^", cut_after ? "..." : "", p->margin, gutter, "",
                         p->plain, indent, "", p->accent);
  for (int i = 1; i < width; i++)
    g_string_append_c(out, '~');
  g_string_append_printf(out, "%s\n", p->plain);
}

static Diagnostic note_of(const Diagnostic *d) {
  return (Diagnostic){.severity = SEVERITY_NOTE, .message = d->note, .span = d->note_span};
}

static void render_message(GString *out, const Diagnostic *d, const char *code, bool colour) {
  Palette p = palette_for(d->severity, colour);
  Whereabouts place = place_of(d);
  g_string_append(out, p.bold);
  text_append_printable(out, place.file ? place.file : "pnet");
  if (place.line)
    g_string_append_printf(out, ":%zu", place.line);
  if (place.column)
    g_string_append_printf(out, ":%zu", place.column);
  g_string_append_printf(out, ": %s%s:%s%s ", p.accent, severity_name(d->severity), p.plain,
                         p.bold);
  text_append_printable(out, d->message);
  g_string_append(out, p.plain);
  if (code)
    g_string_append_printf(out, " [%s]", code);
  g_string_append_c(out, '\n');
  if (d->span.source)
    render_line(out, d->span, place.line, &p);
  if (d->hint) {
    g_string_append_printf(out, "  %shint:%s ", p.bold, p.plain);
    text_append_printable(out, d->hint);
    g_string_append_c(out, '\n');
  }
  Diagnostic note = note_of(d);
  if (d->note)
    render_message(out, &note, NULL, colour);
}

void diag_render(GString *out, const Diagnostics *list, bool colour) {
  size_t room_for_errors = MIN(list->errors, MAX_SHOWN_DIAGNOSTICS);
  size_t room_for_others = MAX_SHOWN_DIAGNOSTICS - room_for_errors;
  for (size_t i = 0; i < list->count; i++) {
    size_t *room = list->items[i]->severity == SEVERITY_ERROR ? &room_for_errors : &room_for_others;
    if (*room > 0) {
      render_message(out, list->items[i], explanations[list->items[i]->code].name, colour);
      --*room;
    }
  }
  if (diag_is_flooded(list))
    g_string_append_printf(out, "... and %zu more\n", list->count - MAX_SHOWN_DIAGNOSTICS);
}

static json_t *place_json(const Diagnostic *d) {
  Whereabouts place = place_of(d);
  return json_pack("{so sI sI sI sI}", "file", json_text(place.file), "line",
                   (json_int_t)place.line, "column", (json_int_t)place.column, "end_line",
                   (json_int_t)place.end_line, "end_column", (json_int_t)place.end_column);
}

static json_t *diagnostic_json(const void *list, size_t index) {
  const Diagnostic *d = ((const Diagnostics *)list)->items[index];
  json_t *entry = place_json(d);
  json_object_update_new(entry, json_pack("{ss ss so so}", "severity", severity_name(d->severity),
                                          "code", explanations[d->code].name, "message",
                                          json_text(d->message), "hint", json_text(d->hint)));
  if (d->note) {
    Diagnostic note = note_of(d);
    json_t *other = place_json(&note);
    json_object_set_new(other, "message", json_text(d->note));
    json_object_set_new(entry, "note", other);
  }
  return entry;
}

void diag_render_json(GString *out, const Diagnostics *list) {
  json_append_lines(out, list->count, diagnostic_json, list);
  g_string_append_c(out, '\n');
}
