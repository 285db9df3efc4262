// Between scanner and grammar. Every statement gets one END: at a line end that counts, at `;`, on
// either side of `}`, and at the end of the file. A lost bracket or brace is closed at the next
// declaration, so that one slip does not swallow the file.
#include "grammar/parser.h"
#include "grammar/pnet.tab.h"

// Whether a keyword is followed by what only its own kind of statement can have there.
static bool begins_statement(const Token *token) {
  const char *after = token->span.source->text + token->span.end;
  after += strspn(after, " \t");
  bool name = g_ascii_isalpha(*after) || (guchar)*after >= 0x80;
  switch (token->kind) {
  case TOKEN_IMPORT:
    return *after == '"';
  case TOKEN_LEVEL:
    return name || *after == '"' || g_ascii_isdigit(*after);
  case TOKEN_RULE: // without the bracket, it is a field that has lost its =
    return name && after[strcspn(after, "(\n;}#")] == '(';
  case TOKEN_MODEL:
  case TOKEN_LET:
  case TOKEN_RUBRIC:
  case TOKEN_TEMPLATE:
  case TOKEN_FOR:
  case TOKEN_TASK:
  case TOKEN_GROUP:
  case TOKEN_SKILL:
  case TOKEN_ITEM:
    return name;
  default:
    return false;
  }
}

// A token that was not written: it goes right after the last one, and `next` waits.
static Token *insert(Parser *parser, int kind, Token *next) {
  Token *token = &parser->inserted[parser->n_inserted++ % G_N_ELEMENTS(parser->inserted)];
  uint32_t at = parser->current->span.end;
  *token = (Token){.kind = kind, .span = {parser->source, at, at}};
  parser->ahead = next;
  return token;
}

static bool continues_line(int kind) {
  return kind == TOKEN_ARROW || kind == TOKEN_LESS_EQUAL || kind == TOKEN_GREATER_EQUAL ||
         kind == TOKEN_EQUAL || kind == TOKEN_NOT_EQUAL ||
         (kind > 0 && kind < 128 && strchr("=+-*/^<>", kind));
}

static bool is_in_field(const Parser *parser) {
  return parser->head[0].plain || (parser->n_head > 1 && parser->head[1].kind == '=');
}

static bool ends_statement(Parser *parser, const Token *next) {
  if (next->kind == '}' || next->kind == TOKEN_YYEOF)
    return true;
  if (parser->current->kind == '}')
    return next->kind != ';';
  if (!next->after_line_end)
    return false;
  if (parser->brackets > 0 || continues_line(parser->current->kind))
    return begins_statement(next);
  if (next->kind != '{' || parser->current->kind == '{' || is_in_field(parser))
    return true;
  Diagnostic *d =
      parser_error(parser, next->span, CODE_SYNTAX, "'{' stands on its declaration's line");
  diag_hint(parser->diagnostics, d, "move it to the end of line %u",
            span_line(parser->current->span));
  return false;
}

// Braces beyond MAX_BRACES are an error, and are merely counted.
static const Brace *innermost_brace(const Parser *parser) {
  return &parser->braces[MIN(parser->n_braces, MAX_BRACES) - 1];
}

static bool field_may_follow(const Parser *parser) {
  if (parser->brackets > 0 || parser->n_braces == 0 || parser->n_braces > MAX_BRACES ||
      parser->skipping)
    return false;
  StmtKind owner = innermost_brace(parser)->owner;
  return owner != STMT_TABLE && owner != STMT_FOR && !continues_line(parser->current->kind);
}

// Makes a token of a ring of plain statements, if there are any, and goes on after them.
static bool pass_plain(Parser *parser, Token *token, int kind, Stmt *last) {
  if (!last)
    return false;
  *token =
      (Token){kind, span_join(last->next->span, last->span), .plain = last, .after_line_end = true};
  scanner_skip_to(parser, last->span.end);
  return true;
}

static Token *take(Parser *parser) {
  if (parser->ahead)
    return g_steal_pointer(&parser->ahead);
  Token *token = &parser->scanned[parser->n_scanned++ % G_N_ELEMENTS(parser->scanned)];
  if (!field_may_follow(parser) ||
      !pass_plain(parser, token, TOKEN_PLAIN_FIELDS, read_plain_fields(parser)))
    scanner_next(parser, token);
  return token;
}

static bool in_task(const Parser *parser) {
  for (const Brace *brace = parser->braces; brace <= innermost_brace(parser); brace++)
    if (brace->owner == STMT_TASK || brace->owner == STMT_TEMPLATE)
      return true;
  return false;
}

// A declaration that cannot stand in the open brace, and is not indented under it, ends it.
static bool ends_brace(const Parser *parser, const Token *next) {
  if (parser->n_braces == 0)
    return false;
  if (next->kind == TOKEN_YYEOF)
    return true;
  const Brace *brace = innermost_brace(parser);
  if (!next->after_line_end || parser->indent > brace->indent || !begins_statement(next))
    return false;
  if (next->kind == TOKEN_LEVEL)
    return brace->owner == STMT_LEVEL || brace->owner == STMT_TABLE;
  if (next->kind == TOKEN_TASK)
    return brace->owner != STMT_FOR || in_task(parser);
  bool declares_nodes = next->kind == TOKEN_SKILL || next->kind == TOKEN_ITEM ||
                        next->kind == TOKEN_GROUP || next->kind == TOKEN_FOR;
  return !declares_nodes || (brace->owner != STMT_TASK && !kind_is_generator(brace->owner));
}

static Token *close_lost_brace(Parser *parser, Token *next) {
  const Brace *brace = innermost_brace(parser);
  Token *token = insert(parser, '}', next);
  if (!brace->excused) {
    Diagnostic *d = parser_error(parser, brace->span, CODE_SYNTAX, "this '{' is never closed");
    diag_hint(parser->diagnostics, d, "add '}' after line %u", span_line(token->span));
    diag_fix(parser->diagnostics, d, token->span, "\n}");
  }
  return token;
}

// Kept apart from tokens_next, so that the usual token does not pay for all that is here.
G_GNUC_NO_INLINE static Token *decide(Parser *parser, Token *next) {
  bool between = parser->current->kind == TOKEN_END;
  parser->ended_in_braces |= next->kind == TOKEN_YYEOF && parser->n_braces > 0;
  if (!between && ends_statement(parser, next))
    return insert(parser, TOKEN_END, next);
  if (between && ends_brace(parser, next))
    return close_lost_brace(parser, next);
  if (next->kind == ';' && parser->brackets == 0)
    next->kind = TOKEN_END;
  if (between && next->kind == TOKEN_ITEM && parser->n_braces == 0 && !parser->skipping)
    pass_plain(parser, next, TOKEN_PLAIN_ITEMS, read_plain_items(parser, next->span.start));
  return next;
}

static void open_brace(Parser *parser, Span span) {
  const char *keyword = parser->n_head > 0 ? parser->head[0].text : NULL;
  StmtKind owner = keyword ? stmt_kind_of(keyword) : STMT_UNKNOWN;
  if (parser->n_braces < MAX_BRACES)
    parser->braces[parser->n_braces] = (Brace){span, owner, parser->indent, parser->skipping};
  else if (parser->n_braces == MAX_BRACES && !parser->tree->incomplete)
    parser->tree->incomplete = parser_error(
        parser, span, CODE_LIMIT, "braces are nested deeper than the limit of %d", MAX_BRACES);
  parser->n_braces++;
  if (!parser->generator && kind_is_generator(owner))
    parser->generator = parser->n_braces;
}

static void track(Parser *parser, const Token *token) {
  if (parser->current->kind == TOKEN_END || parser->current->kind == '{')
    parser->n_head = 0;
  if (parser->n_head < HEAD_TOKENS && token->kind != TOKEN_END)
    parser->head[parser->n_head++] = *token;
  switch (token->kind) {
  case '(':
  case '[':
    if (parser->brackets++ == 0)
      parser->outer_bracket = token->span;
    return;
  case ')':
  case ']':
    parser->brackets -= parser->brackets > 0;
    return;
  case '}':
    if (parser->n_braces == parser->generator)
      parser->generator = 0;
    parser->n_braces -= parser->n_braces > 0;
    return;
  case '{':
    open_brace(parser, token->span);
    G_GNUC_FALLTHROUGH;
  case TOKEN_END:
    if (parser->brackets > 0 && !parser->lost_bracket.source)
      parser->lost_bracket = parser->outer_bracket;
    parser->brackets = 0;
    return;
  case TOKEN_PNET_error: // an open string may have swallowed the line's closing brace or bracket
    if (token->text && token->text[0] == '"') {
      parser->brackets = 0;
      if (strchr(token->text, '}') && parser->n_braces > 0 && parser->n_braces <= MAX_BRACES)
        parser->braces[parser->n_braces - 1].excused = true;
    }
    return;
  default:
    return;
  }
}

const Token *tokens_next(Parser *parser) {
  if (parser->repeat_end) {
    parser->repeat_end = false;
    return parser->current;
  }
  Token *token = take(parser);
  if (token->after_line_end || token->kind == TOKEN_ITEM || token->kind == '}' ||
      token->kind == ';' || token->kind == TOKEN_YYEOF || parser->current->kind == '}')
    token = decide(parser, token);
  if (parser->generator && token->kind == TOKEN_NAME)
    token->kind = TOKEN_INNER_NAME;
  track(parser, token);
  parser->previous = parser->current;
  return parser->current = token;
}

Token tokens_peek(Parser *parser) {
  parser->skipping = true;
  parser->ahead = take(parser);
  parser->skipping = false;
  return parser->ahead->after_line_end ? (Token){.kind = TOKEN_END} : *parser->ahead;
}

void tokens_skip_statement(Parser *parser) {
  if (parser->current->kind == TOKEN_END)
    return;
  int depth = parser->n_braces - (parser->current->kind == '{');
  parser->skipping = true;
  while (tokens_next(parser)->kind != TOKEN_END || parser->n_braces > depth)
    continue;
  parser->skipping = false;
  parser->repeat_end = true;
}
