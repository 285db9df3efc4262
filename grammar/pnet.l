/* Raw tokens of .pnet. The text is valid UTF-8 without NUL bytes or bare CRs by the time it is here. */

%option reentrant prefix="scanner_" extra-type="Parser *"
%option 8bit full never-interactive noyywrap nounput noinput nodefault warn
%option noyyalloc noyyrealloc noyyfree

%top{
#include "grammar/parser.h"
#include "grammar/pnet.tab.h"
#include "grammar/scanner.h"
}

%{
#define YY_DECL static int scan(Token *token, yyscan_t yyscanner)
#define YY_USER_ACTION \
  token->span.start = yyextra->offset; \
  token->span.end = yyextra->offset += (uint32_t)yyleng;
#define KEYWORD(kind, word) token->text = word; return kind
%}

TAIL     [\x80-\xBF]
 /* Characters beyond ASCII that can be in a word: all but U+0080-00A9, 00D7, 2000-20BF, 2140-2BFF,
    3000-3003 and the byte-order mark, which are spaces, signs and punctuation. */
LETTER   \xC2[\xAA\xB5\xBA]|\xC3[\x80-\x96\x98-\xBF]|[\xC4-\xDF]{TAIL}|\xE2[\x83-\x85\xB0-\xBF]{TAIL}|\xE3\x80[\x84-\xBF]|\xE3[\x81-\xBF]{TAIL}|[\xE0\xE1\xE4-\xEE]{TAIL}{2}|\xEF[\x80-\xBA\xBD-\xBF]{TAIL}|\xEF\xBB[\x80-\xBE]|\xEF\xBC[\xA1-\xBA]|[\xF0-\xF4]{TAIL}{3}
NUMBER   ([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?
IN_STRING [^"\\\r\n]|\\[^\r\n]
CURLY    \xE2\x80[\x9C-\x9F]|\xC2[\xAB\xBB]
APOSTROPHE '|\xE2\x80[\x98-\x9B]
NOT_CURLY [^"\r\n\xE2\xC2]|\xE2[^\x80]|\xE2\x80[^\x9C-\x9F]|\xC2[^\xAB\xBB]
NOT_APOSTROPHE [^'\r\n\xE2]|\xE2[^\x80]|\xE2\x80[^\x98-\x9B]

%%

[ \t\r]+   ;
#[^\r\n]*  g_array_append_val(yyextra->comments, token->span);
\n[ \t]*   yyextra->indent = (uint32_t)yyleng - 1; token->after_line_end = true;

"import"   KEYWORD(TOKEN_IMPORT, "import");
"model"    KEYWORD(TOKEN_MODEL, "model");
"let"      KEYWORD(TOKEN_LET, "let");
"rule"     KEYWORD(TOKEN_RULE, "rule");
"rubric"   KEYWORD(TOKEN_RUBRIC, "rubric");
"task"     KEYWORD(TOKEN_TASK, "task");
"skill"    KEYWORD(TOKEN_SKILL, "skill");
"item"     KEYWORD(TOKEN_ITEM, "item");
"level"    KEYWORD(TOKEN_LEVEL, "level");
"table"    KEYWORD(TOKEN_TABLE, "table");
"group"    KEYWORD(TOKEN_GROUP, "group");
"template" KEYWORD(TOKEN_TEMPLATE, "template");
"for"      KEYWORD(TOKEN_FOR, "for");
"in"       KEYWORD(TOKEN_IN, "in");

[A-Za-z][A-Za-z0-9_]*        return scan_ascii_name(yyextra, token);
"_"                          return '_';
{NUMBER}                     return TOKEN_NUMBER;
([A-Za-z_]|{LETTER})([A-Za-z0-9_]|{LETTER})*  return scan_word(yyextra, token);

\"({IN_STRING})*\"                            return scan_string(yyextra, token);
\"({IN_STRING})*\\?                           return scan_open_string(yyextra, token);
({CURLY})({NOT_CURLY})*({CURLY}|\")           |
({APOSTROPHE})({NOT_APOSTROPHE})*({APOSTROPHE}) return scan_misquoted_string(yyextra, token);

"->"       return TOKEN_ARROW;
"<="       return TOKEN_LESS_EQUAL;
">="       return TOKEN_GREATER_EQUAL;
"=="       return TOKEN_EQUAL;
"!="       return TOKEN_NOT_EQUAL;
", "       token->span.end--; return ','; /* these two spare a third of all matches */
" = "      token->span.start++; token->span.end--; return '=';
[-+*/^<>=(){}\[\],;:.|?]  return yytext[0];

\xE2\x88\x92|\xE2\x80[\x90-\x94]            return scan_lookalike(yyextra, token, "-");
\xC3\x97|\xC2\xB7                           return scan_lookalike(yyextra, token, "*");
\xE2\x86\x92                                return scan_lookalike(yyextra, token, "->");
(\xC2\xA0|\xE2\x80[\x80-\x8B\xAF]|\xE3\x80\x80|\xEF\xBB\xBF)+  scan_lookalike(yyextra, token, " ");
[\xC0-\xFF]{TAIL}*|.                        return scan_stray(yyextra, token);

<<EOF>> {
  token->span.start = token->span.end = yyextra->offset;
  return TOKEN_YYEOF;
}

%%

DEFINE_SCANNER_MEMORY

enum { BUFFER_END = 2 }; // NULs

void scanner_open(Parser *parser, Location part) {
  parser->inserted[1] = (Token){TOKEN_END, .span = {parser->source, part.start, part.start}};
  parser->current = parser->previous = &parser->inserted[1];
  parser->part = part;
  parser->copy = g_malloc0(part.end - part.start + BUFFER_END);
  memcpy(parser->copy, parser->source->text + part.start, part.end - part.start);
  scanner_lex_init_extra(parser, &parser->scanner);
  scanner_skip_to(parser, part.start);
}

void scanner_close(Parser *parser) {
  scanner_lex_destroy(parser->scanner);
  g_free(parser->copy);
}

void scanner_skip_to(Parser *parser, uint32_t offset) {
  struct yyguts_t *yyg = parser->scanner;
  YY_BUFFER_STATE old = YY_CURRENT_BUFFER;
  parser->offset = offset;
  scanner__scan_buffer(parser->copy + (offset - parser->part.start),
                       parser->part.end - offset + BUFFER_END, parser->scanner);
  scanner__delete_buffer(old, parser->scanner);
}

void scanner_next(Parser *parser, Token *token) {
  *token = (Token){.span.source = parser->source};
  token->kind = scan(token, parser->scanner);
}
