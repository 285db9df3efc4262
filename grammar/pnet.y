/* The grammar of .pnet. tokens.c ends every statement with END, and on an error skips to the END of
   the statement that holds it; so each list of statements recovers with `error END`. */

%require "3.7"
%define api.pure full
%define api.prefix {pnet_}
%define api.token.prefix {TOKEN_}
%define api.value.type union
%define api.location.type {Location}
%define parse.error custom
/* Errors are found with just the tokens that could stand there, as with LAC but at no cost. */
%define lr.type canonical-lr
%define lr.default-reduction consistent
%locations
%param {Parser *parser}
%expect 0

%code requires {
#include "grammar/parser.h"
}

%code {
#define YYMALLOC g_malloc
#define YYFREE g_free
#define YYLLOC_DEFAULT(result, parts, count) \
  ((result) = (Location){(count) ? YYRHSLOC(parts, 1).start : YYRHSLOC(parts, 0).end, \
                         YYRHSLOC(parts, count).end})

#define STMT(kind, at, name, block) build_stmt(parser, kind, at, name, block)
#define BINARY(op, span, left, right) build_operation(parser, EXPR_BINARY, op, span, left, right)

static int pnet_lex(PNET_STYPE *value, Location *at, Parser *parser);
static void pnet_error(const Location *at, Parser *parser, const char *message);
}

%token END "the end of the line"
%token NUMBER "a number"
%token <const char *> NAME "a name" STRING "a string"
%token <const char *> IMPORT "import" MODEL "model" LET "let" RULE "rule" RUBRIC "rubric"
%token <const char *> TASK "task" SKILL "skill" ITEM "item" LEVEL "level" TABLE "table"
%token <const char *> GROUP "group" TEMPLATE "template" FOR "for" IN "in"
/* A name in a template or loop. Only there can one be a title, so elsewhere a second word after a
   node's name is an error at once. */
%token <const char *> INNER_NAME "a name in a template or loop"
%token ARROW "'->'" LESS_EQUAL "'<='" GREATER_EQUAL "'>='" EQUAL "'=='" NOT_EQUAL "'!='"
%token ';'
%token <Stmt *> PLAIN_FIELDS "some lines of fields" PLAIN_ITEMS "some items"

%type <const char *> keyword
%type <StmtKind> node_kind
%type <Expr *> name path string number state title parents opt_parents opt_vector
%type <Expr *> variable column cell declared node_parents bindings binding_list binding row
%type <Expr *> expr vector named label pattern choice options
%type <Expr *> values paths path_list entries entry_list choices choice_list states
%type <Stmt *> declaration node field level table line member task_member
%type <Stmt *> task task_block loop inner_loop loop_member inner_member loop_members inner_members
%type <Stmt *> block opt_block level_block
%type <Stmt *> members task_members fields lines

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
  | file declaration END  { parser->declarations = stmts_add(parser->declarations, $declaration); }
  | file error END        { parser->declarations = stmts_add(parser->declarations, parser->broken); yyerrok; }
  ;

declaration
  : "import" string       { $$ = STMT(STMT_IMPORT, @$, NULL, NULL); $$->value = $string; }
  | "model" name title opt_block
      { $$ = STMT(STMT_MODEL, @$, $name, $opt_block); $$->title = $title; }
  | "let" name '=' expr   { $$ = STMT(STMT_LET, @$, $name, NULL); $$->value = $expr; }
  | "rule" name vector '=' expr
      { $$ = STMT(STMT_RULE, @$, $name, NULL); $$->parents = $vector; $$->value = $expr; }
  | "rubric" name opt_parents title block
      { $$ = STMT(STMT_RUBRIC, @$, $name, $block); $$->parents = $opt_parents; $$->title = $title; }
  | "template" name opt_vector title task_block
      { $$ = STMT(STMT_TEMPLATE, @$, $name, $task_block); $$->parents = $opt_vector; $$->title = $title; }
  | loop_member
  | PLAIN_ITEMS
  ;

node
  : node_kind declared node_parents title opt_block
      { $$ = STMT($node_kind, @$, $declared, $opt_block); $$->parents = $node_parents; $$->title = $title; }
  | node_kind declared[own] '=' declared[rubric] opt_vector title opt_block
      { $$ = STMT($node_kind, @$, $own, $opt_block);
        $$->value = $rubric; $$->parents = $opt_vector; $$->title = $title; }
  ;

task
  : "task" declared title task_block  { $$ = STMT(STMT_TASK, @$, $declared, $task_block); $$->title = $title; }
  | "task" declared[own] '=' declared[template] opt_vector title level_block
      { $$ = STMT(STMT_TASK, @$, $own, $level_block);
        $$->value = $template; $$->parents = $opt_vector; $$->title = $title; }
  ;

/* A loop holds what may stand in its place: in a task or template, no tasks. */
loop
  : "for" name "in" expr '{'[open] loop_members '}'
      { $$ = STMT(STMT_FOR, @$, $name, build_block(parser, @open, $loop_members)); $$->value = $expr; }
  ;
inner_loop
  : "for" name "in" expr '{'[open] inner_members '}'
      { $$ = STMT(STMT_FOR, @$, $name, build_block(parser, @open, $inner_members)); $$->value = $expr; }
  ;

node_kind   : "skill" { $$ = STMT_SKILL; } | "item" { $$ = STMT_ITEM; } | "group" { $$ = STMT_GROUP; } ;
declared    : name | cell ;
title       : %empty { $$ = NULL; } | string | variable | cell ;
opt_parents : %empty { $$ = NULL; } | parents ;
opt_vector  : %empty { $$ = NULL; } | vector ;
opt_block   : %empty { $$ = NULL; } | block ;

parents   : '(' paths ')'  { $$ = build_group(parser, EXPR_VECTOR, @$, $paths); } ;
paths     : %empty { $$ = NULL; } | path_list | path_list ',' ;
path_list : path { $$ = exprs_add(NULL, $1); } | path_list ',' path { $$ = exprs_add($1, $3); } ;

node_parents : %empty { $$ = NULL; } | '(' bindings ')' { $$ = build_group(parser, EXPR_VECTOR, @$, $bindings); } ;
bindings     : %empty { $$ = NULL; } | binding_list | binding_list ',' ;
binding_list : binding { $$ = exprs_add(NULL, $1); } | binding_list ',' binding { $$ = exprs_add($1, $3); } ;
binding      : path | variable '(' name ')' { $$ = build_call(parser, @$, $variable, exprs_add(NULL, $name)); } ;

/* Blocks */

block      : '{' members '}'       { $$ = build_block(parser, @1, $members); } ;
task_block : '{' task_members '}'  { $$ = build_block(parser, @1, $task_members); } ;

members
  : %empty              { $$ = NULL; }
  | members END
  | members member END  { $$ = stmts_add($1, $2); }
  | members error END   { $$ = stmts_add($1, parser->broken); yyerrok; }
  ;

task_members
  : %empty                        { $$ = NULL; }
  | task_members END
  | task_members task_member END  { $$ = stmts_add($1, $2); }
  | task_members error END        { $$ = stmts_add($1, parser->broken); yyerrok; }
  ;

loop_members
  : %empty  { $$ = NULL; }
  | loop_members END
  | loop_members loop_member END  { $$ = stmts_add($1, $2); }
  | loop_members error END  { $$ = stmts_add($1, parser->broken); yyerrok; }
  ;

inner_members
  : %empty  { $$ = NULL; }
  | inner_members END
  | inner_members inner_member END  { $$ = stmts_add($1, $2); }
  | inner_members error END  { $$ = stmts_add($1, parser->broken); yyerrok; }
  ;

fields
  : %empty            { $$ = NULL; }
  | fields END
  | fields field END  { $$ = stmts_add($1, $2); }
  | fields error END  { $$ = stmts_add($1, parser->broken); yyerrok; }
  ;

lines
  : %empty           { $$ = NULL; }
  | lines END
  | lines line END   { $$ = stmts_add($1, $2); }
  | lines error END  { $$ = stmts_add($1, parser->broken); yyerrok; }
  ;

member       : field | level | table ;
task_member  : field | inner_member ;
inner_member : node | inner_loop ;
loop_member  : node | task | loop ;

field
  : name '=' values  { $$ = STMT(STMT_FIELD, @$, $name, NULL); $$->value = exprs_open($values); }
  | PLAIN_FIELDS
  ;

values : expr { $$ = exprs_add(NULL, $1); } | values ',' expr { $$ = exprs_add($1, $3); } ;

level
  : "level" state opt_parents title level_block
      { $$ = STMT(STMT_LEVEL, @$, $state, $level_block); $$->parents = $opt_parents; $$->title = $title; }
  ;

level_block : %empty { $$ = NULL; } | '{' fields '}' { $$ = build_block(parser, @1, $fields); } ;

table
  : "table" '{' lines '}'
      { $$ = STMT(STMT_TABLE, @$, build_leaf(parser, EXPR_NAME, @1, $1), build_block(parser, @2, $lines)); }
  ;

/* Written tables */

line    : pattern ARROW row   { $$ = STMT(STMT_LINE, @$, NULL, NULL); $$->parents = $pattern; $$->value = $row; } ;
row     : expr | '?'          { $$ = build_leaf(parser, EXPR_UNLEARNT, @1, NULL); } ;
pattern : '(' choices ')'     { $$ = build_group(parser, EXPR_VECTOR, @$, $choices); } ;
choices : %empty { $$ = NULL; } | choice_list | choice_list ',' ;

choice_list
  : choice                  { $$ = exprs_add(NULL, $1); }
  | choice_list ',' choice  { $$ = exprs_add($1, $3); }
  ;

choice : options | path ':' options  { $$ = build_entry($path, $options); } ;

options
  : '_'     { $$ = build_leaf(parser, EXPR_ANY, @$, NULL); }
  | states  { $$ = build_group(parser, EXPR_CHOICE, @$, $states); }
  ;

states : state { $$ = exprs_add(NULL, $1); } | states '|' state { $$ = exprs_add($1, $3); } ;

/* Values */

/* Names and numbers are most of any file, so they do not go by way of `name` and `number`. */
expr
  : NUMBER                   { $$ = build_number(parser, @1); }
  | NAME                     { $$ = build_leaf(parser, EXPR_NAME, @1, $1); }
  | INNER_NAME               { $$ = build_leaf(parser, EXPR_NAME, @1, $1); }
  | keyword                  { $$ = build_leaf(parser, EXPR_NAME, @1, $1); }
  | name '.' column          { $$ = build_path(parser, $1, $3); }
  | string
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
entries : %empty { $$ = NULL; } | entry_list | entry_list ',' ;

entry_list
  : expr                  { $$ = exprs_add(NULL, $1); }
  | named                 { $$ = exprs_add(NULL, $1); }
  | entry_list ',' expr   { $$ = exprs_add($1, $3); }
  | entry_list ',' named  { $$ = exprs_add($1, $3); }
  ;

named
  : label ':' expr  { $$ = build_entry($label, $expr); }
  | label '=' expr  { $$ = build_entry($label, $expr); $label->op = OP_EQUAL; parser->saw_habit = true; }
  ;

label  : path | number | string ;
state  : path | number | string ;
path   : name | name '.' column  { $$ = build_path(parser, $1, $3); } ;
cell   : variable '.' column     { $$ = build_path(parser, $1, $3); } ;
column : name | string ;
number : NUMBER  { $$ = build_number(parser, @1); } ;
string : STRING  { $$ = build_leaf(parser, EXPR_STRING, @1, $1); } ;
name   : NAME { $$ = build_leaf(parser, EXPR_NAME, @1, $1); } | variable ;

variable
  : INNER_NAME  { $$ = build_leaf(parser, EXPR_NAME, @1, $1); }
  | keyword     { $$ = build_leaf(parser, EXPR_NAME, @1, $1); }
  ;

keyword
  : "import" | "model" | "let" | "rule" | "rubric" | "template" | "for" | "in" | "task"
  | "skill" | "item" | "group" | "level" | "table"
  ;

%%

static int pnet_lex(PNET_STYPE *value, Location *at, Parser *parser) {
  const Token *token = tokens_next(parser);
  int kind = token->kind;
  if (token->plain)
    value->TOKEN_PLAIN_FIELDS = token->plain;
  else
    value->TOKEN_NAME = token->text;
  *at = location_of(token->span);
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
static void pnet_error(const Location *at, Parser *parser, G_GNUC_UNUSED const char *message) {
  parser_too_deep(parser, *at);
  parser->tree->incomplete = true;
}
