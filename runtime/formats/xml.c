#include "runtime/formats/xml.h"

#include "runtime/formats/format.h"

static bool is_allowed(gunichar c) {
  return c < ' ' ? c == '\t' || c == '\n' || c == '\r' : c != 0xFFFE && c != 0xFFFF;
}

static bool needs_no_escape(const char *text) {
  while (g_ascii_isalnum(*text) || *text == ' ' || *text == '_' || *text == '.')
    text++;
  return !*text;
}

void xml_text(GString *out, const char *text) {
  if (needs_no_escape(text)) {
    APPEND(out, text);
    return;
  }
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_autoptr(GString) allowed = g_string_new(NULL);
  for (const char *at = valid; *at; at = g_utf8_next_char(at))
    g_string_append_unichar(allowed,
                            is_allowed(g_utf8_get_char(at)) ? g_utf8_get_char(at) : 0xFFFD);
  g_autofree char *escaped = g_markup_escape_text(allowed->str, (gssize)allowed->len);
  APPEND(out, escaped);
}

void xml_element(GString *out, const char *indent, const char *tag, const char *text) {
  if (!text)
    return;
  APPEND(out, indent, "<", tag, ">");
  xml_text(out, text);
  APPEND(out, "</", tag, ">\n");
}
