// Names and strings, and what word processors do to them.
#include "base/text.h"
#include "grammar/parser.h"
#include "grammar/pnet.tab.h"

static const char *token_copy(Parser *parser, const Token *token) {
  return arena_strndup(tree_arena(parser), span_text(token->span),
                       (size_t)span_length(token->span));
}

// Reports a token that is beyond repair. The grammar's recovery takes it from there.
#define REJECT_TOKEN(parser, token, hint, ...)                                                     \
  (diag_hint((parser)->diagnostics, parser_error(parser, (token)->span, CODE_SYNTAX, __VA_ARGS__), \
             "%s", hint),                                                                          \
   TOKEN_PNET_error)

const char *shared_name(Parser *parser, const char *text, size_t length) {
  size_t hash =
      61 * length + 7 * (size_t)text[0] + 17 * (size_t)text[length / 2] + (size_t)text[length - 1];
  RecentName *recent = &parser->recent_names[hash % RECENT_NAMES];
  if (recent->length != length || memcmp(recent->text, text, length) != 0)
    *recent = (RecentName){arena_strndup(tree_arena(parser), text, length), length};
  return recent->text;
}

int scan_ascii_name(Parser *parser, Token *token) {
  token->text = shared_name(parser, span_text(token->span), (size_t)span_length(token->span));
  return TOKEN_NAME;
}

int scan_word(Parser *parser, Token *token) {
  g_autofree char *name = g_utf8_normalize(token_copy(parser, token), -1, G_NORMALIZE_NFC);
  token->text = arena_strdup(parser->arena, name);
  if (syntax_is_name(name))
    return TOKEN_NAME;
  return REJECT_TOKEN(
      parser, token,
      "a name is a letter, then letters, digits and _; any other state goes in double quotes",
      "'%s' is not a name", name);
}

int scan_string(Parser *parser, Token *token) {
  char *text = arena_strndup(parser->arena, span_text(token->span) + 1,
                             (size_t)span_length(token->span) - 2);
  char *out = text;
  bool reported = false;
  static const char escapes[] = "\"\\nt", meanings[] = "\"\\\n\t";
  for (const char *at = text; *at; at++) {
    if (*at != '\\') {
      *out++ = *at;
    } else if (strchr(escapes, at[1])) {
      *out++ = meanings[strchr(escapes, *++at) - escapes];
    } else if (!reported) {
      uint32_t start = token->span.start + 1 + (uint32_t)(at - text);
      Span backslash = {parser->source, start, start + 1};
      Diagnostic *d = parser_error(parser, backslash, CODE_SYNTAX,
                                   "in a string, \\ is followed by \", \\, n or t");
      diag_hint(parser->diagnostics, d, "for a backslash write \\\\; a path can use / everywhere");
      diag_fix(parser->diagnostics, d, backslash, "\\\\");
      reported = true;
    }
  }
  *out = '\0';
  token->text = text;
  return reported ? TOKEN_PNET_error : TOKEN_STRING;
}

int scan_misquoted_string(Parser *parser, Token *token) {
  const char *quoted = token_copy(parser, token), *start = g_utf8_next_char(quoted);
  const char *end = g_utf8_prev_char(quoted + strlen(quoted));
  token->text = arena_strndup(parser->arena, start, (size_t)(end - start));
  const char *fixed = ARENA_TEXT(parser->arena, syntax_append_string, token->text);
  Diagnostic *d =
      parser_error(parser, token->span, CODE_HABIT, "a string stands in straight double quotes");
  diag_hint(parser->diagnostics, d, "write %s", fixed);
  diag_fix(parser->diagnostics, d, token->span, fixed);
  return TOKEN_STRING;
}

int scan_open_string(Parser *parser, Token *token) {
  token->text = token_copy(parser, token);
  return REJECT_TOKEN(parser, token, "end it with \" on the same line; \\n stands for a line break",
                      "this string has no closing quote");
}

int scan_lookalike(Parser *parser, Token *token, const char *meant) {
  gunichar c = g_utf8_get_char(span_text(token->span));
  Diagnostic *d;
  if (meant[0] == ' ') {
    d = parser_error(parser, token->span, CODE_HABIT, "this is not a plain space, but U+%04X", c);
    diag_hint(parser->diagnostics, d,
              "it comes with text from a word processor or web page; type a space");
  } else {
    d = parser_error(parser, token->span, CODE_HABIT, "'%s' (U+%04X) is a word processor's sign",
                     token_copy(parser, token), c);
    diag_hint(parser->diagnostics, d, "write %s", meant);
  }
  diag_fix(parser->diagnostics, d, token->span, meant);
  return meant[1] ? TOKEN_ARROW : meant[0];
}

int scan_stray(Parser *parser, Token *token) {
  gunichar c = g_utf8_get_char(span_text(token->span));
  if (!g_unichar_isgraph(c))
    return REJECT_TOKEN(parser, token, "remove it",
                        "the invisible character U+%04X has no meaning here", c);
  return REJECT_TOKEN(parser, token, "text goes in double quotes, and a comment after #",
                      "'%s' has no meaning here", token_copy(parser, token));
}
