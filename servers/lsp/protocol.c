#include "servers/lsp/protocol.h"

#include "base/text.h"

json_t *lsp_at(const json_t *json, const char *const *keys) {
  json_t *value = json_object_get(json, *keys);
  return keys[1] ? lsp_at(value, keys + 1) : value;
}

static bool is_count(const json_t *number) {
  return json_is_integer(number) && json_integer_value(number) >= 0;
}

bool lsp_is_position(const json_t *position) {
  return is_count(JSON_AT(position, "line")) && is_count(JSON_AT(position, "character"));
}

bool lsp_is_range(const json_t *range) {
  return lsp_is_position(JSON_AT(range, "start")) && lsp_is_position(JSON_AT(range, "end"));
}

// Whether the character that starts with this byte takes two code units.
static bool is_wide(char byte) {
  return (guchar)byte >= 0xF0;
}

static size_t line_end(const char *text, size_t length, size_t at) {
  while ((at += strcspn(text + at, "\r\n")) < length && !text[at])
    at++;
  return at;
}

size_t lsp_offset(const char *text, size_t length, const json_t *position) {
  size_t at = 0;
  for (json_int_t line = json_integer_value(JSON_AT(position, "line")); line > 0; line--) {
    if ((at = line_end(text, length, at)) == length)
      return length;
    at += text[at] == '\r' && text[at + 1] == '\n' ? 2 : 1;
  }
  size_t end = line_end(text, length, at);
  json_int_t units = json_integer_value(JSON_AT(position, "character"));
  while (at < end && (units -= 1 + is_wide(text[at])) >= 0)
    do
      at++;
    while (byte_continues(text[at]));
  return at;
}

// Editors drop a byte-order mark when they open a file; one that sends it counts it.
uint32_t lsp_file_offset(const File *file, const json_t *position) {
  const Source *source = file->tree->source;
  uint32_t start = file->is_open ? 0 : source_bom(source);
  return start + (uint32_t)lsp_offset(source->text + start, source->length - start, position);
}

static bool has_wide_characters(File *file) {
  if (file->width == WIDTH_UNKNOWN) {
    const Source *source = file->tree->source;
    guchar highest = 0;
    for (size_t i = 0; i < source->length; i++)
      highest = MAX(highest, (guchar)source->text[i]);
    file->width = is_wide((char)highest) ? WIDTH_MIXED : WIDTH_NARROW;
  }
  return file->width == WIDTH_MIXED;
}

json_t *lsp_position(File *file, uint32_t offset) {
  Source *source = file->tree->source;
  offset = MIN(offset, source->length);
  Position position = source_position(source, offset);
  json_int_t units = position.column - 1;
  if (position.line == 1 && file->is_open && offset > 0 && source_bom(source))
    units++;
  for (uint32_t left = has_wide_characters(file) ? position.column - 1 : 0; left > 0;) {
    char byte = source->text[--offset];
    left -= !byte_continues(byte);
    units += is_wide(byte);
  }
  return json_pack("{sIsI}", "line", (json_int_t)position.line - 1, "character", units);
}

json_t *lsp_range(File *file, Span span) {
  return json_pack("{soso}", "start", lsp_position(file, span.start), "end",
                   lsp_position(file, span.end));
}

json_t *lsp_location(File *file, Span span) {
  return json_pack("{ssso}", "uri", file->uri, "range", lsp_range(file, span));
}

json_t *lsp_text_edit(File *file, Span span, const char *text) {
  return json_pack("{soso}", "range", lsp_range(file, span), "newText", json_text(text));
}
