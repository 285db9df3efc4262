#include "servers/lsp/cursor.h"

#include "grammar/parser.h"
#include "grammar/pnet.tab.h"

#include <string.h>

static uint32_t find_word_start(const Source *source, uint32_t offset) {
  const char *start = source->text + offset;
  for (const char *before; (before = g_utf8_find_prev_char(source->text, start)); start = before) {
    gunichar c = g_utf8_get_char_validated(before, start - before);
    if (c != '_' && c != '.' && !g_unichar_isalnum(c) && !g_unichar_ismark(c))
      break;
  }
  return (uint32_t)(start - source->text);
}

static uint32_t find_declaration_start(const Tree *tree, uint32_t offset) {
  uint32_t start = 0;
  for (const Stmt *stmt = tree->first; stmt && stmt->span.start <= offset; stmt = stmt->next)
    start = stmt->span.start;
  return start;
}

static void begin_statement(Cursor *cursor) {
  memset(cursor->head, 0, sizeof cursor->head);
  cursor->previous = cursor->head[0];
  cursor->n_tokens = cursor->n_brackets = 0;
  cursor->after_arrow = cursor->after_equals = false;
}

static void open_block(Cursor *cursor) {
  const char *keyword = cursor->head[0].text;
  if (cursor->n_blocks < CURSOR_DEPTH) {
    cursor->blocks[cursor->n_blocks].kind = keyword ? stmt_kind_of(keyword) : STMT_UNKNOWN;
    cursor->blocks[cursor->n_blocks].start = cursor->start;
  }
  cursor->n_blocks++;
}

static bool follows_value(const Cursor *cursor) {
  return cursor->previous.text || cursor->previous.sign == ']' || cursor->previous.sign == ')';
}

static void follow_brackets(Cursor *cursor, int kind, Arena *arena) {
  int depth = cursor->n_brackets;
  Bracket *inner = depth > 0 && depth <= CURSOR_DEPTH ? &cursor->brackets[depth - 1] : NULL;
  if (kind == '(' || kind == '[') {
    if (cursor->n_brackets++ < CURSOR_DEPTH)
      cursor->brackets[depth] = (Bracket){(char)kind, .is_call = cursor->previous.text != NULL,
                                          .is_index = kind == '[' && follows_value(cursor)};
  } else if (kind == ')' || kind == ']') {
    cursor->n_brackets = MAX(depth - 1, 0);
  } else if (inner && kind == ',') {
    inner->index++;
    inner->label = NULL;
  } else if (inner && kind == ':' && cursor->previous.text) {
    inner->label = cursor->previous.text;
    inner->labels =
        arena_copy(arena, &(GSList){(char *)inner->label, inner->labels}, sizeof(GSList));
  }
}

// The scanner gives a path as three tokens; here they become one name.
static bool extend_path(Cursor *cursor, const Token *token, Arena *arena) {
  const char *before = cursor->previous.text;
  const char *more = token->kind == '.' ? "." : token->text;
  if (!before || !more || g_str_has_suffix(before, ".") == (token->kind == '.') ||
      strlen(before) > UINT8_MAX)
    return false;
  cursor->previous.text = arena_printf(arena, "%s%s", before, more);
  return true;
}

static void follow(Cursor *cursor, const Token *token, uint32_t base, Arena *arena) {
  if (token->kind == '{')
    open_block(cursor);
  cursor->n_blocks -= token->kind == '}' && cursor->n_blocks > 0;
  if (token->kind == '{' || token->kind == TOKEN_END) {
    begin_statement(cursor);
    return;
  }
  if (extend_path(cursor, token, arena))
    return;
  follow_brackets(cursor, token->kind, arena);
  cursor->after_arrow |= token->kind == TOKEN_ARROW;
  cursor->after_equals |= token->kind == '=';
  cursor->previous.sign = (char)(token->kind < 128 ? token->kind : 0);
  cursor->previous.text =
      token->kind == TOKEN_NUMBER
          ? arena_strndup(arena, span_text(token->span), (size_t)span_length(token->span))
          : token->text;
  if (cursor->n_tokens == 0)
    cursor->start = base + token->span.start;
  if (cursor->n_tokens < CURSOR_HEAD)
    cursor->head[cursor->n_tokens] = cursor->previous;
  cursor->n_tokens++;
}

// The text is cut at the word, and ends with a name in its place: the token that holds that name is
// the cursor's, and no token does if it falls into a comment.
bool cursor_read(Cursor *cursor, const Tree *tree, uint32_t offset, Arena *arena) {
  Source *source = tree->source;
  *cursor = (Cursor){.word = {source, find_word_start(source, offset), offset}};
  uint32_t base = find_declaration_start(tree, cursor->word.start);
  uint32_t length = cursor->word.start - base;
  if (!g_utf8_validate_len(source->text + base, length, NULL))
    return false;
  g_autoptr(Source) cut = source_new("", source->text + base, length + 1);
  cut->text[length] = 'x';

  g_autoptr(GArray) comments = g_array_new(FALSE, FALSE, sizeof(Span));
  g_auto(Diagnostics) unheard = {0};
  const Token *token;
  Parser parser = {cut, arena, arena, &unheard, &(Tree){0}, .comments = comments, .skipping = true};
  scanner_open(&parser, (Location){source_bom(cut), cut->length});
  while ((token = tokens_next(&parser))->kind != TOKEN_YYEOF && token->span.end <= length)
    follow(cursor, token, base, arena);
  scanner_close(&parser);
  if (token->kind == TOKEN_YYEOF)
    return false;
  cursor->word.start = base + token->span.start;
  return cursor->n_blocks <= CURSOR_DEPTH && cursor->n_brackets <= CURSOR_DEPTH;
}
