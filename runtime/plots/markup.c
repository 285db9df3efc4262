#include "runtime/plots/markup.h"

#include "base/number.h"
#include "base/text.h"

#include <math.h>

enum { PARAMETER_DIGITS = 4, PAPER_WIDTH = 700 /* in pixels */ };

// Appends `units` / 10^decimals with all of its decimals.
static void append_scaled(GString *out, long long units, int decimals) {
  char digits[NUMBER_ROOM], *end = digits + sizeof digits, *at = end;
  for (long long rest = llabs(units), place = 0; rest || place <= decimals; rest /= 10, place++) {
    if (place == decimals && decimals)
      *--at = '.';
    *--at = (char)('0' + rest % 10);
  }
  if (units < 0)
    *--at = '-';
  text_append(out, at, (size_t)(end - at));
}

static void append_coordinate(GString *out, double value) {
  long long tenths = llround(value * 10);
  append_scaled(out, tenths % 10 ? tenths : tenths / 10, tenths % 10 != 0);
}

static void append_parameter(GString *out, double value, int digits) {
  if (value < 0)
    g_string_append(out, "−");
  if (isinf(value))
    g_string_append(out, "∞");
  else
    number_append(out, fabs(value), digits);
}

static void append_theta(GString *out, double theta) {
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  g_ascii_formatd(text, sizeof text, fabs(theta) < 1e6 ? "%.2f" : "%.3g", fabs(theta));
  g_string_append(g_string_append(out, theta <= -0.005 ? "−" : ""), text);
}

static void append_probability(GString *out, double p) {
  long long thousandths = llround(p * 1000);
  if (thousandths == 0 && p > 0)
    g_string_append(out, "&lt;0.001");
  else if (thousandths == 1000 && p < 1)
    g_string_append(out, "&gt;0.999");
  else
    append_scaled(out, thousandths, 3);
}

void markup(GString *out, const char *format, ...) {
  va_list args;
  va_start(args, format);
  for (const char *at = format;; at += 2) {
    const char *mark = at + strcspn(at, "%");
    text_append(out, at, (size_t)(mark - at));
    if (!*(at = mark))
      break;
    const char *text = at[1] == 's' || at[1] == 'm' ? va_arg(args, const char *) : "%";
    switch (at[1]) {
    case 's':
      text_append_xml(out, text);
      break;
    case 'd':
      append_scaled(out, va_arg(args, int), 0);
      break;
    case 'z':
      append_scaled(out, (long long)va_arg(args, size_t), 0);
      break;
    case 'f':
      append_coordinate(out, va_arg(args, double));
      break;
    case 'g':
    case 'G':
      append_parameter(out, va_arg(args, double),
                       at[1] == 'g' ? PARAMETER_DIGITS : NUMBER_DEFAULT_DIGITS);
      break;
    case 't':
      append_theta(out, va_arg(args, double));
      break;
    case 'p':
      append_probability(out, va_arg(args, double));
      break;
    default:
      text_append(out, text, strlen(text));
    }
  }
  va_end(args);
}

// In ems: the most in each class of DejaVu Sans, which many Linux machines fall back on, and which
// is wider than Helvetica and Arial.
static double character_width(const char *at) {
  if (strchr(" .,:;|'/ijlI", *at))
    return 0.33;
  if (strchr("!-()[]ftr", *at))
    return 0.42;
  if (strchr("mwMW@%&#+<=>^~", *at))
    return 0.98;
  if ((guchar)*at < 0x80)
    return g_ascii_isupper(*at) ? 0.78 : 0.63;
  gunichar c = g_utf8_get_char(at);
  if (g_unichar_iszerowidth(c))
    return 0;
  if (g_unichar_iswide(c) || !g_unichar_isalnum(c) ||
      g_utf8_strchr("æœωжмфшщыюљњ", -1, g_unichar_tolower(c)))
    return g_unichar_isupper(c) ? 1.14 : 1.04;
  return g_unichar_isupper(c) ? 0.8 : 0.66;
}

double markup_width(const char *text, double size) {
  double width = 0;
  for (const char *at = text; *at; at = g_utf8_next_char(at))
    width += character_width(at);
  return width * size;
}

// The end of the longest start of `text` that fits in `ems`.
static const char *fitting_end(const char *text, double ems) {
  while (*text && (ems -= character_width(text)) >= -1e-6)
    text = g_utf8_next_char(text);
  return text;
}

// Returns whether it fits whole.
static bool append_shortened(GString *out, const char *text, double ems) {
  if (!*fitting_end(text, ems)) {
    markup(out, "%s", text);
    return true;
  }
  double half = (ems - 1) / 2;
  const char *tail = text + strlen(text);
  for (double left = half; tail > text && (left -= character_width(g_utf8_prev_char(tail))) >= 0;)
    tail = g_utf8_prev_char(tail);
  text_append_xml_part(out, text, (size_t)(fitting_end(text, half) - text));
  markup(out, "…%s", tail);
  return false;
}

void markup_fitted(GString *out, const char *text, double size, double room) {
  if (!append_shortened(out, text, room / size))
    markup(out, "<title>%s</title>", text);
}

double markup_telling_room(const char *const *texts, int count, double size, double room) {
  g_autoptr(GHashTable) seen = NULL;
  for (int i = 0; i < count; i++) {
    if (!*fitting_end(texts[i], room / size))
      continue;
    GString *label = g_string_new(NULL);
    append_shortened(label, texts[i], room / size);
    seen = seen ?: g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const char *twin = g_hash_table_lookup(seen, label->str);
    g_hash_table_insert(seen, g_string_free(label, FALSE), (char *)texts[i]);
    if (twin && !text_equal(twin, texts[i]))
      return markup_telling_room(texts, count, size, 2 * room);
  }
  return room;
}

// Unicode keeps these blocks for the scripts that run from right to left.
static bool runs_leftwards(gunichar c) {
  return (c >= 0x590 && c <= 0x8ff) || (c >= 0xfb1d && c <= 0xfdff) ||
         (c >= 0xfe70 && c <= 0xfefe) || (c >= 0x10800 && c <= 0x10fff) ||
         (c >= 0x1e800 && c <= 0x1efff);
}

const char *markup_isolated(Arena *arena, const char *text) {
  enum { FIRST_STRONG_ISOLATE = 0x2068, POP_ISOLATE = 0x2069 };
  for (const char *at = text; *at; at = g_utf8_next_char(at))
    if (runs_leftwards(g_utf8_get_char(at))) {
      GString *isolated = g_string_prepend_unichar(g_string_new(text), FIRST_STRONG_ISOLATE);
      return arena_take(arena, g_string_append_unichar(isolated, POP_ISOLATE));
    }
  return text;
}

void markup_text(GString *out, double x, double y, const char *attributes, const char *text,
                 double size, double room) {
  markup(out, "<text x=\"%f\" y=\"%f\"%m>", x, y, attributes);
  markup_fitted(out, text, size, room);
  markup(out, "</text>");
}

size_t markup_line_length(const char *text, double size, double room) {
  const char *end = fitting_end(text, room / size);
  const char *space = *end ? platform_find_last(text, ' ', (size_t)(end - text) + 1) : NULL;
  if (space)
    end = space + 1;
  else if (end == text && *end)
    end = g_utf8_next_char(text);
  return (size_t)(end - text);
}

void markup_open_svg(GString *out, const char *class, double width, double height, bool alone) {
  width = ceil(width);
  height = ceil(height);
  markup(out,
         "<svg %mclass=\"%m\" width=\"%f\" height=\"%f\" viewBox=\"0 0 %f %f\" font-family=\"%m\" "
         "font-size=\"12\" fill=\"currentColor\">",
         alone ? "xmlns=\"http://www.w3.org/2000/svg\" color=\"#1c2530\" " : "", class, width,
         height, width, height, MARKUP_FONT);
  if (alone)
    markup(out, "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n");
  if (alone && width > PAPER_WIDTH) // a browser shrinks it a little, and cuts off the rest
    markup(out, "<style>@media print { svg:root { max-width: 100%%; height: auto } }</style>\n");
}
