// The parser's entry point, and the checks of the file as a whole.
#include "grammar/parser.h"
#include "grammar/pnet.tab.h"

#include <string.h>

static const char *find_bare_cr(const Source *source) {
  const char *cr = strchr(source->text, '\r');
  while (cr && (cr[1] == '\n' || cr[1] == '\0'))
    cr = strchr(cr + 1, '\r');
  return cr;
}

static void refuse(Parser *parser, const char *at, const char *message, const char *hint) {
  uint32_t offset = (uint32_t)(at - parser->source->text);
  Span span = {parser->source, offset, offset + 1};
  diag_hint(parser->diagnostics, parser_error(parser, span, "encoding", "%s", message), "%s", hint);
  parser->tree->incomplete = true;
}

static bool is_plain_text(Parser *parser) {
  const char *text = parser->source->text, *fault = memchr(text, 0, parser->source->length);
  if (fault)
    refuse(parser, fault, "the file holds a NUL byte, so it is not UTF-8 text",
           "if it was saved as UTF-16 (\"Unicode\" in Windows), save it as UTF-8");
  else if (!g_utf8_validate_len(text, parser->source->length, &fault))
    refuse(parser, fault, "the file is not UTF-8 text", "save it with the encoding UTF-8");
  else if ((fault = find_bare_cr(parser->source)))
    refuse(parser, fault, "this line ends in a carriage return alone",
           "save the file with Unix (LF) or Windows (CRLF) line ends");
  return !parser->tree->incomplete;
}

Tree *syntax_parse(Source *source, Arena *arena, Diagnostics *diagnostics) {
  Tree *tree = ARENA_NEW(arena, Tree, 1);
  tree->source = source;
  const Token start = {TOKEN_END, .span.source = source};
  Parser parser = {source, arena, diagnostics, tree, .current = &start, .previous = &start};
  if (!is_plain_text(&parser))
    return tree;

  g_autoptr(GArray) comments = parser.comments = g_array_new(FALSE, FALSE, sizeof(Span));
  scanner_open(&parser);
  tree->incomplete |= pnet_parse(&parser) != 0;
  scanner_close(&parser);
  tree->first = parser.declarations.first;
  tree->n_comments = comments->len;
  tree->comments = arena_copy(arena, comments->data, comments->len * sizeof(Span));
  if (parser.saw_habit)
    report_habits(&parser);
  return tree;
}
