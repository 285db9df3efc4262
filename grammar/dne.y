/* Two grammars, chosen by the first token: Netica's DNET files, and the R that dput writes for
   Peanut's parameters. Both stop at the first error. A location is a line. */

%require "3.7"
%define api.pure full
%define api.prefix {dne_}
%define api.token.prefix {DNE_}
%define api.value.type union
%define api.location.type {size_t}
%define parse.error detailed
%locations
%param {void *scanner}
%parse-param {DneParser *parser}
%expect 0

%code requires {
#include "grammar/dne_parser.h"
}

%code provides {
int dne_lex(DNE_STYPE *value, size_t *line, void *scanner);
}

%code {
#define YYLLOC_DEFAULT(result, parts, count) ((result) = YYRHSLOC(parts, (count) ? 1 : 0))
#define YYMALLOC g_malloc
#define YYFREE g_free
#define HEAD(...) arena_copy(parser->arena, &(DneBlock){__VA_ARGS__}, sizeof(DneBlock))
#define R(...) arena_copy(parser->arena, &(RExpr){__VA_ARGS__}, sizeof(RExpr))

static void dne_error(const size_t *line, void *scanner, DneParser *parser, const char *message);
}

%token START_FILE START_R
%token <double> NUMBER "number"
%token <const char *> WORD "name" STRING "string"

%type <DneBlock *> members head
%type <DneShape> list entries entry
%type <const char *> name
%type <RExpr *> expression number argument arguments

%%

start
  : START_FILE members  { parser->blocks = $members->blocks; }
  | START_R expression  { parser->expression = $expression; }
  ;

members
  : %empty                                  { $$ = ARENA_NEW(parser->arena, DneBlock, 1); }
  | members[old] WORD '=' value ';'         { dne_add_field(parser, $$ = $old, $WORD, @WORD); }
  | members[old] head '{' members[new] '}'  { dne_add_block($$ = $old, $head, $new); }
  | members[old] ';'                        { $$ = $old; }
  ;

head
  : WORD name             { $$ = HEAD($WORD, $name, .line = @1); }
  | WORD name bases       { $$ = HEAD($WORD, $name, .line = @1, .inherits = true); }
  | WORD WORD name        { $$ = HEAD($2, $name, .line = @1, .inherits = true); }
  | WORD WORD name bases  { $$ = HEAD($2, $name, .line = @1, .inherits = true); }
  ;

name: WORD | NUMBER { $$ = ""; } ;
bases: '(' base_names ')' ;
base_names: WORD | base_names ',' WORD ;

value
  : %empty
  | atom
  | list
  | WORD '{' members '}'
  ;

atom
  : NUMBER  { dne_add_number(parser, $NUMBER); }
  | WORD    { dne_add_text(parser, $WORD); }
  | STRING  { dne_add_text(parser, $STRING); }
  ;

list
  : '(' ')'          { $$ = (DneShape){0}; }
  | '(' entries ')'  { $$ = $entries; }
  ;

/* Any slot may be empty, but `()` has none. */
entries
  : entry
  | gap ',' entry           { $$ = (DneShape){2, $entry.nested}; }
  | gap ',' gap             { $$ = (DneShape){2, false}; }
  | entries[old] ',' entry  { $$ = (DneShape){$old.count + 1, $old.nested || $entry.nested}; }
  | entries[old] ',' gap    { $$ = (DneShape){$old.count + 1, $old.nested}; }
  ;

entry
  : atom  { $$ = (DneShape){1, false}; }
  | list  { $$ = dne_add_inner_list(parser, $list); }
  ;

gap: %empty { dne_add_text(parser, ""); } ;

expression
  : number
  | number ':' number            { $1->next = $3; $$ = R(R_CALL, .text = ":", .arguments = $1); }
  | STRING                       { $$ = R(R_STRING, .text = $STRING); }
  | WORD                         { $$ = R(R_SYMBOL, .text = $WORD); }
  | WORD '(' ')'                 { $$ = R(R_CALL, .text = $WORD); }
  | WORD '(' arguments ')'       { ($$ = $arguments)->text = $WORD; }
  ;

number
  : NUMBER      { $$ = R(R_NUMBER, .number = $NUMBER); }
  | '+' NUMBER  { $$ = R(R_NUMBER, .number = $NUMBER); }
  | '-' NUMBER  { $$ = R(R_NUMBER, .number = -$NUMBER); }
  ;

arguments
  : argument                     { r_add_argument($$ = R(.kind = R_CALL), $argument); }
  | arguments[old] ',' argument  { r_add_argument($$ = $old, $argument); }
  ;

argument: expression | label expression { $$ = $expression; } ;
label: WORD '=' {} | STRING '=' {} ;

%%

static void dne_error(G_GNUC_UNUSED const size_t *line, G_GNUC_UNUSED void *scanner,
                      DneParser *parser, const char *message) {
  const char *found = strstr(message, "unexpected");
  if (strstr(message, "unexpected end of file"))
    dne_fail(parser, CODE_DAMAGED, "the file ends in the middle of the network");
  else
    dne_fail(parser, CODE_DAMAGED, "%s", found ? found : message);
}
