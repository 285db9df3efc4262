// The entry points of the .dne and R parsers, and their actions.
#include "base/text.h"
#include "grammar/dne.tab.h"

#include <math.h>

void dne_fail(DneParser *parser, Code code, const char *format, ...) {
  if (!parser->diagnostics)
    return;
  diag_add_at(parser->diagnostics, SEVERITY_ERROR, parser->source->path, parser->line, code, "%s",
              ARENA_FORMATTED(parser->arena, format));
}

void dne_count_lines(DneParser *parser, const char *text, size_t length) {
  for (size_t i = 0; i < length; i++)
    parser->line += text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
}

// Appends what the escape after a backslash stands for, and returns its end.
static const char *unescape(const char *at, char **out) {
  static const char letters[] = "ntr\"\\", meanings[] = "\n\t\r\"\\";
  const char *letter = strchr(letters, *at);
  if (*at == '\r' || *at == '\n')
    return at + strspn(at, "\r\n \t");
  if (g_ascii_isxdigit(at[0]) && g_ascii_isxdigit(at[1])) {
    *(*out)++ = (char)(g_ascii_xdigit_value(at[0]) << 4 | g_ascii_xdigit_value(at[1]));
    return at + 2;
  }
  if (*at == '|')
    return at + 1;
  *(*out)++ = *(letter ? &meanings[letter - letters] : "\\");
  return letter ? at + 1 : at;
}

static const char *as_utf8(DneParser *parser, const char *bytes, size_t length) {
  g_autofree char *text = NULL;
  if (g_str_has_prefix(bytes, "\xFF\xFE"))
    text = g_convert(bytes + 2, (gssize)length - 2, "UTF-8", "UTF-16LE", NULL, NULL, NULL);
  else if (parser->converter)
    text = g_convert_with_iconv(bytes, (gssize)length, parser->converter, NULL, NULL, NULL);
  else
    return g_utf8_validate_len(bytes, length, NULL) ? bytes : NULL;
  return arena_strdup(parser->arena, text);
}

const char *dne_decode(DneParser *parser, const char *text, size_t length) {
  dne_count_lines(parser, text, length);
  char *bytes = arena_alloc(parser->arena, length + 1), *out = bytes;
  for (const char *at = text; at < text + length;)
    if (*at == '\\')
      at = unescape(at + 1, &out);
    else
      *out++ = *at++;
  const char *decoded = as_utf8(parser, bytes, (size_t)(out - bytes));
  parser->misencoded |= !decoded;
  return decoded ? decoded : "";
}

void dne_add_number(DneParser *parser, double number) {
  g_array_append_val(parser->numbers, number);
}

void dne_add_text(DneParser *parser, const char *text) {
  g_ptr_array_set_size(parser->texts, (int)parser->numbers->len);
  g_ptr_array_add(parser->texts, (char *)text);
  dne_add_number(parser, NAN);
}

DneShape dne_add_inner_list(DneParser *parser, DneShape inner) {
  if (!inner.nested)
    parser->row_length =
        !parser->row_length || parser->row_length == inner.count ? inner.count : SIZE_MAX;
  return (DneShape){1, true};
}

void dne_add_field(DneParser *parser, DneBlock *block, const char *name, size_t line) {
  size_t count = parser->numbers->len;
  DneField *field = ARENA_NEW(parser->arena, DneField, 1);
  *field = (DneField){name, line, count, .row_length = parser->row_length,
                      .misencoded = parser->misencoded};
  field->numbers = arena_copy(parser->arena, parser->numbers->data, count * sizeof(double));
  if (parser->texts->len > 0) {
    g_ptr_array_set_size(parser->texts, (int)count);
    field->texts = arena_copy(parser->arena, parser->texts->pdata, count * sizeof(char *));
    g_ptr_array_set_size(parser->texts, 0);
  }
  g_array_set_size(parser->numbers, 0);
  parser->row_length = 0;
  parser->misencoded = false;
  *(block->last_field ? &block->last_field->next : &block->fields) = field;
  block->last_field = field;
}

void dne_add_block(DneBlock *outer, DneBlock *block, const DneBlock *inside) {
  block->fields = inside->fields;
  block->blocks = inside->blocks;
  *(outer->last_block ? &outer->last_block->next : &outer->blocks) = block;
  outer->last_block = block;
}

DneBlock *dne_parse_file(const Source *source, GIConv converter, Arena *arena,
                         Diagnostics *diagnostics) {
  g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(double));
  g_autoptr(GPtrArray) texts = g_ptr_array_new();
  DneParser parser = {arena,
                      .start_token = DNE_START_FILE,
                      .line = 1,
                      .source = source,
                      .converter = converter,
                      .diagnostics = diagnostics,
                      .numbers = numbers,
                      .texts = texts};
  size_t length = strlen(source->text), mark = source_bom(source);
  if (length < source->length) {
    dne_count_lines(&parser, source->text, length);
    dne_fail(&parser, CODE_DAMAGED, "the file holds a NUL byte, so it is not a .dne text");
    return NULL;
  }
  if (!dne_run(&parser, source->text + mark, length - mark))
    return NULL;
  if (!parser.blocks)
    dne_fail(&parser, CODE_DAMAGED, "the file holds no network");
  return parser.blocks;
}

const DneField *dne_field(const DneBlock *block, const char *name) {
  const DneField *field = block->fields;
  while (field && !text_equal(field->name, name))
    field = field->next;
  return field;
}

void r_add_argument(RExpr *call, RExpr *value) {
  *(call->last_argument ? &call->last_argument->next : &call->arguments) = value;
  call->last_argument = value;
}

RExpr *dne_parse_r(const char *text, Arena *arena) {
  DneParser parser = {arena, .start_token = DNE_START_R};
  return dne_run(&parser, text, strlen(text)) ? parser.expression : NULL;
}
