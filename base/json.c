#include "base/json.h"

#include "base/text.h"

#include <math.h>

json_t *json_text(const char *text) {
  json_t *string = text ? json_string(text) : json_null();
  g_autofree char *valid = string ? NULL : g_utf8_make_valid(text, -1);
  return string ? string : json_string(valid);
}

json_t *json_texts(const char *const *texts, int count) {
  json_t *list = json_array();
  for (int i = 0; i < count; i++)
    json_array_append_new(list, json_text(texts[i]));
  return list;
}

json_t *json_double(double number) {
  if (!isfinite(number))
    return json_null();
  return number == trunc(number) && fabs(number) < 1e15 ? json_integer((json_int_t)number)
                                                        : json_real(number);
}

static int append_bytes(const char *bytes, size_t size, void *out) {
  g_string_append_len(out, bytes, (gssize)size);
  return 0;
}

void json_append(GString *out, json_t *value, size_t flags) {
  json_dump_callback(value, append_bytes, out, flags | JSON_ENCODE_ANY);
  json_decref(value);
}

void json_append_lines(GString *out, size_t count,
                       json_t *(*entry)(const void *context, size_t index), const void *context) {
  g_string_append_c(out, '[');
  for (size_t i = 0; i < count; i++)
    json_append(g_string_append(out, i ? ",\n  " : "\n  "), entry(context, i), 0);
  g_string_append(out, count ? "\n]" : "]");
}

void json_append_text(GString *out, const char *text) {
  if (!text) {
    text_append(out, "null", strlen("null"));
    return;
  }
  g_string_append_c(out, '"');
  for (const char *c = text; *c; c++) {
    if (*c == '"' || *c == '\\')
      g_string_append_c(out, '\\');
    if (*c == '\n')
      g_string_append(out, "\\n");
    else if ((guchar)*c < ' ')
      g_string_append_printf(out, "\\u%04x", *c);
    else
      g_string_append_c(out, *c);
  }
  g_string_append_c(out, '"');
}
