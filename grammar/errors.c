// How any part of the parser reports.
#include "grammar/parser.h"

Diagnostic *parser_error(Parser *parser, Span span, Code code, const char *format, ...) {
  parser->tree->has_errors = true;
  if (parser->skipping)
    return NULL;
  g_autofree char *message = FORMATTED(format);
  return diag_add(parser->diagnostics, SEVERITY_ERROR, span, code, message);
}

void parser_too_deep(Parser *parser, Location at) {
  Span span = {parser->source, at.start, at.end};
  Diagnostic *d =
      parser_error(parser, span, CODE_LIMIT,
                   "this expression is nested deeper than the limit of %d", MAX_NESTING);
  diag_hint(parser->diagnostics, d,
            "a chain of operators counts as nesting; name its parts with 'let'");
}
