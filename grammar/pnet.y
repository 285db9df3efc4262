/* The grammar of .pnet. tokens.c ends every statement with END, and on an error skips to the END of
   the statement that holds it; so each list of statements recovers with `error END`. */

%require "3.7"
%define api.pure full
%define api.prefix {pnet_}
%define api.token.prefix {TOKEN_}
%define api.value.type union
%define api.location.type {Span}
%define parse.error custom
%define parse.lac full
%locations
%param {Parser *parser}
%expect 0

%code requires {
#include "grammar/parser.h"
}

%code {
#define YYLLOC_DEFAULT(result, parts, count) \
  ((result) = (count) ? span_join(YYRHSLOC(parts, 1), YYRHSLOC(parts, count)) \
                      : (Span){parser->source, YYRHSLOC(parts, 0).end, YYRHSLOC(parts, 0).end})

#define STMT(...) build_stmt(parser, (Stmt){__VA_ARGS__})
#define HEAD(block, ...) build_head(parser, block, (Stmt){__VA_ARGS__})
#define BINARY(op, span, left, right) build_operation(parser, EXPR_BINARY, op, span, left, right)

static int pnet_lex(PNET_STYPE *value, Span *span, Parser *parser);
static void pnet_error(const Span *span, Parser *parser, const char *message);
}

%token END "the end of the line"
%token NUMBER "a number"
%token <const char *> NAME "a name" STRING "a string"
%token <const char *> IMPORT "import" MODEL "model" LET "let" RULE "rule" RUBRIC "rubric"
%token <const char *> TASK "task" SKILL "skill" ITEM "item" LEVEL "level" TABLE "table"
%token ARROW "'->'" LESS_EQUAL "'<='" GREATER_EQUAL "'>='" EQUAL "'=='" NOT_EQUAL "'!='"
%token ';'

%type <const char *> word
%type <StmtKind> node_kind
%type <Expr *> name path string number state title parents opt_parents opt_vector
%type <Expr *> expr vector entry label pattern choice options
%type <Exprs> values paths path_list entries entry_list choices choice_list states
%type <Stmt *> declaration node field level table line member task_member
%type <Stmt *> block opt_block level_block
%type <Stmts> members task_members fields lines

%nonassoc '<' '>' LESS_EQUAL GREATER_EQUAL EQUAL NOT_EQUAL
%left '+' '-'
%left '*' '/'
%precedence SIGN
%right '^'
%precedence '['

%%

file
  : %empty
  | file END
  | file declaration END  { build_declaration(parser, $declaration); }
  | file error END        { build_declaration(parser, parser->broken); yyerrok; }
  ;

declaration
  : "import" string       { $$ = STMT(STMT_IMPORT, .span = @$, .value = $string); }
  | "model" name title opt_block
      { $$ = HEAD($opt_block, STMT_MODEL, .span = @$, .name = $name, .title = $title); }
  | "let" name '=' expr   { $$ = STMT(STMT_LET, .span = @$, .name = $name, .value = $expr); }
  | "rule" name vector '=' expr
      { $$ = STMT(STMT_RULE, .span = @$, .name = $name, .parents = $vector, .value = $expr); }
  | "rubric" name opt_parents title block
      { $$ = HEAD($block, STMT_RUBRIC, .span = @$, .name = $name, .parents = $opt_parents, .title = $title); }
  | "task" name title '{'[open] task_members '}'[close]
      { Stmt *block = build_block(parser, @open, $task_members);
        $$ = HEAD(block, STMT_TASK, .span = @$, .name = $name, .title = $title); }
  | node
  ;

node
  : node_kind name opt_parents title opt_block
      { $$ = HEAD($opt_block, $node_kind, .span = @$, .name = $name, .parents = $opt_parents, .title = $title); }
  | node_kind name[own] '=' name[rubric] opt_vector title opt_block
      { $$ = HEAD($opt_block, $node_kind, .span = @$, .name = $own, .value = $rubric,
                  .parents = $opt_vector, .title = $title); }
  ;

node_kind   : "skill" { $$ = STMT_SKILL; } | "item" { $$ = STMT_ITEM; } ;
title       : %empty { $$ = NULL; } | string ;
opt_parents : %empty { $$ = NULL; } | parents ;
opt_vector  : %empty { $$ = NULL; } | vector ;
opt_block   : %empty { $$ = NULL; } | block ;

parents   : '(' paths ')'  { $$ = build_group(parser, EXPR_VECTOR, @$, $paths); } ;
paths     : %empty { $$ = (Exprs){0}; } | path_list | path_list ',' ;
path_list : path { $$ = exprs_add((Exprs){0}, $1); } | path_list ',' path { $$ = exprs_add($1, $3); } ;

/* Blocks */

block : '{' members '}'  { $$ = build_block(parser, @1, $members); } ;

members
  : %empty              { $$ = (Stmts){0}; }
  | members END
  | members member END  { $$ = stmts_add($1, $2); }
  | members error END   { $$ = stmts_add($1, parser->broken); yyerrok; }
  ;

task_members
  : %empty                        { $$ = (Stmts){0}; }
  | task_members END
  | task_members task_member END  { $$ = stmts_add($1, $2); }
  | task_members error END        { $$ = stmts_add($1, parser->broken); yyerrok; }
  ;

fields
  : %empty            { $$ = (Stmts){0}; }
  | fields END
  | fields field END  { $$ = stmts_add($1, $2); }
  | fields error END  { $$ = stmts_add($1, parser->broken); yyerrok; }
  ;

lines
  : %empty           { $$ = (Stmts){0}; }
  | lines END
  | lines line END   { $$ = stmts_add($1, $2); }
  | lines error END  { $$ = stmts_add($1, parser->broken); yyerrok; }
  ;

member      : field | level | table ;
task_member : field | node ;

field  : name '=' values  { $$ = STMT(STMT_FIELD, .span = @$, .name = $name, .value = $values.first); } ;
values : expr { $$ = exprs_add((Exprs){0}, $1); } | values ',' expr { $$ = exprs_add($1, $3); } ;

level
  : "level" state opt_parents title level_block
      { $$ = HEAD($level_block, STMT_LEVEL, .span = @$, .name = $state, .parents = $opt_parents, .title = $title); }
  ;

level_block : %empty { $$ = NULL; } | '{' fields '}' { $$ = build_block(parser, @1, $fields); } ;

table
  : "table" '{' lines '}'
      { $$ = HEAD(build_block(parser, @2, $lines), STMT_TABLE, .span = @$,
                  .name = build_leaf(parser, EXPR_NAME, @1, $1)); }
  ;

/* Written tables */

line    : pattern ARROW expr  { $$ = STMT(STMT_LINE, .span = @$, .parents = $pattern, .value = $expr); } ;
pattern : '(' choices ')'     { $$ = build_group(parser, EXPR_VECTOR, @$, $choices); } ;
choices : %empty { $$ = (Exprs){0}; } | choice_list | choice_list ',' ;

choice_list
  : choice                  { $$ = exprs_add((Exprs){0}, $1); }
  | choice_list ',' choice  { $$ = exprs_add($1, $3); }
  ;

choice : options | path ':' options  { $$ = build_entry($path, $options); } ;

options
  : '_'     { $$ = build_leaf(parser, EXPR_ANY, @$, NULL); }
  | states  { $$ = build_group(parser, EXPR_CHOICE, @$, $states); }
  ;

states : state { $$ = exprs_add((Exprs){0}, $1); } | states '|' state { $$ = exprs_add($1, $3); } ;

/* Values */

expr
  : number
  | string
  | path
  | vector
  | '[' entries ']'          { $$ = build_group(parser, EXPR_LIST, @$, $entries); }
  | name '(' entries ')'     { $$ = build_call(parser, @$, $name, $entries); }
  | expr '[' expr ']'        { $$ = build_operation(parser, EXPR_INDEX, OP_INDEX, @$, $1, $3); }
  | '-' expr %prec SIGN      { $$ = build_operation(parser, EXPR_UNARY, OP_NEGATE, @$, $2, NULL); }
  | '+' expr %prec SIGN      { $$ = build_operation(parser, EXPR_UNARY, OP_ADD, @$, $2, NULL); }
  | expr '+' expr            { $$ = BINARY(OP_ADD, @$, $1, $3); }
  | expr '-' expr            { $$ = BINARY(OP_SUBTRACT, @$, $1, $3); }
  | expr '*' expr            { $$ = BINARY(OP_MULTIPLY, @$, $1, $3); }
  | expr '/' expr            { $$ = BINARY(OP_DIVIDE, @$, $1, $3); }
  | expr '^' expr            { $$ = BINARY(OP_POWER, @$, $1, $3); }
  | expr '<' expr            { $$ = BINARY(OP_LESS, @$, $1, $3); }
  | expr '>' expr            { $$ = BINARY(OP_GREATER, @$, $1, $3); }
  | expr LESS_EQUAL expr     { $$ = BINARY(OP_LESS_EQUAL, @$, $1, $3); }
  | expr GREATER_EQUAL expr  { $$ = BINARY(OP_GREATER_EQUAL, @$, $1, $3); }
  | expr EQUAL expr          { $$ = BINARY(OP_EQUAL, @$, $1, $3); }
  | expr NOT_EQUAL expr      { $$ = BINARY(OP_NOT_EQUAL, @$, $1, $3); }
  ;

vector  : '(' entries ')'  { $$ = build_group(parser, EXPR_VECTOR, @$, $entries); } ;
entries : %empty { $$ = (Exprs){0}; } | entry_list | entry_list ',' ;

entry_list
  : entry                 { $$ = exprs_add((Exprs){0}, $1); }
  | entry_list ',' entry  { $$ = exprs_add($1, $3); }
  ;

entry
  : expr
  | label ':' expr  { $$ = build_entry($label, $expr); }
  | label '=' expr  { $$ = build_entry($label, $expr); $label->op = OP_EQUAL; parser->saw_habit = true; }
  ;

label  : path | number | string ;
state  : name | number | string ;
path   : name | name '.' name  { $$ = build_path(parser, $1, $3); } ;
number : NUMBER  { $$ = build_number(parser, @1); } ;
string : STRING  { $$ = build_leaf(parser, EXPR_STRING, @1, $1); } ;
name   : word    { $$ = build_leaf(parser, EXPR_NAME, @1, $1); } ;

word : NAME | "import" | "model" | "let" | "rule" | "rubric" | "task" | "skill" | "item" | "level" | "table" ;

%%

static int pnet_lex(PNET_STYPE *value, Span *span, Parser *parser) {
  const Token *token = tokens_next(parser);
  int kind = token->kind;
  value->TOKEN_NAME = token->text;
  *span = (Span){parser->source, token->span.start, token->span.end};
  if (kind == TOKEN_PNET_error)
    parser_abandon_statement(parser);
  return kind;
}

static int yyreport_syntax_error(const yypcontext_t *context, Parser *parser) {
  yysymbol_kind_t kinds[YYNTOKENS];
  const char *names[YYNTOKENS];
  int count = yypcontext_expected_tokens(context, kinds, YYNTOKENS);
  for (int i = 0; i < count; i++)
    names[i] = yysymbol_name(kinds[i]);
  parser_unexpected(parser, names, count);
  return 0;
}

// With custom messages, bison calls this only when its stack is full.
static void pnet_error(const Span *span, Parser *parser, G_GNUC_UNUSED const char *message) {
  parser_too_deep(parser, *span);
  parser->tree->incomplete = true;
}
