#include "base/text.h"

enum { LONGEST_LIST = 12, REPLACEMENT_CHARACTER = 0xFFFD };

void text_append_joined(GString *out, const char *const *texts, int count, const char *between) {
  for (int i = 0; i < count; i++) {
    text_append(out, between, i ? strlen(between) : 0);
    text_append(out, texts[i], strlen(texts[i]));
  }
}

void text_append_csv(GString *out, const char *cell) {
  size_t plain = strcspn(cell, ",\"\r\n");
  if (!cell[plain]) {
    text_append(out, cell, plain);
    return;
  }
  g_string_append_c(out, '"');
  for (const char *c = cell; *c; c++) {
    if (*c == '"')
      g_string_append_c(out, '"');
    g_string_append_c(out, *c);
  }
  g_string_append_c(out, '"');
}

static bool is_xml_character(gunichar c) {
  return c < ' ' ? c == '\t' || c == '\n' || c == '\r' : c != 0xFFFE && c != 0xFFFF;
}

void text_append_xml_part(GString *out, const char *text, size_t length) {
  size_t plain = 0;
  while (plain < length && (g_ascii_isalnum(text[plain]) || text[plain] == ' ' ||
                            text[plain] == '_' || text[plain] == '.'))
    plain++;
  text_append(out, text, plain);
  if (plain == length)
    return;
  g_autofree char *valid = g_utf8_make_valid(text + plain, (gssize)(length - plain));
  g_autoptr(GString) allowed = g_string_new(NULL);
  for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
    gunichar c = g_utf8_get_char(at);
    g_string_append_unichar(allowed, is_xml_character(c) ? c : REPLACEMENT_CHARACTER);
  }
  g_autofree char *escaped = g_markup_escape_text(allowed->str, (gssize)allowed->len);
  g_string_append(out, escaped);
}

void text_append_xml(GString *out, const char *text) {
  text_append_xml_part(out, text, strlen(text));
}

void text_append_printable(GString *out, const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
    gunichar c = g_utf8_get_char(at);
    if (g_unichar_iscntrl(c))
      c = g_unichar_isspace(c) ? ' ' : REPLACEMENT_CHARACTER;
    g_string_append_unichar(out, c);
  }
}

int text_width(const char *text) {
  int width = 0;
  for (const char *at = text; *at; at = g_utf8_next_char(at)) {
    gunichar c = (guchar)*at < 0x80 ? 'x' : g_utf8_get_char(at);
    if (c == 'x')
      width++;
    else if (!g_unichar_iszerowidth(c))
      width += g_unichar_iswide(c) ? 2 : 1;
  }
  return width;
}

const char *text_fold(Arena *arena, const char *text) {
  if (g_str_is_ascii(text)) {
    char *key = arena_strdup(arena, text);
    for (char *c = key; *c; c++)
      *c = g_ascii_tolower(*c);
    return key;
  }
  g_autofree char *folded = g_utf8_casefold(text, -1);
  return arena_take_text(arena, g_utf8_normalize(folded, -1, G_NORMALIZE_NFC));
}

const char *text_list(Arena *arena, const char *const *names, int count, const char *conjunction) {
  GString *out = g_string_new(NULL);
  int before = count > 1 ? MIN(count, LONGEST_LIST) - 1 : count; // the conjunction
  text_append_joined(out, names, before, ", ");
  if (count > LONGEST_LIST)
    g_string_append_printf(out, " %s %d more", conjunction, count - before);
  else if (count > 1)
    g_string_append_printf(out, " %s %s", conjunction, names[before]);
  return arena_take(arena, out);
}

int text_find(const char *const *names, int count, const char *name) {
  for (int i = 0; i < count; i++)
    if (text_equal(names[i], name))
      return i;
  return -1;
}

enum { TERMINAL_WIDTH = 80 };

void text_append_flowing(GString *out, const char *text, int column, int indent) {
  g_auto(GStrv) words = g_strsplit(text, " ", -1);
  for (char **word = words; *word; word++) {
    int width = text_width(*word);
    if (word > words && column + 1 + width > TERMINAL_WIDTH) {
      g_string_append_printf(out, "\n%*s", indent, "");
      column = indent;
    } else if (word > words) {
      g_string_append_c(out, ' ');
      column++;
    }
    g_string_append(out, *word);
    column += width;
  }
  g_string_append_c(out, '\n');
}

void text_append_wrapped(GString *out, const char *text, int indent) {
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  for (char **line = lines; *line; line++) {
    g_string_append_printf(out, "%*s", **line ? indent : 0, "");
    text_append_flowing(out, *line, indent, indent);
  }
}
