// What to say about a syntax error, and what to keep of the statement that has it.
#include "base/suggest.h"
#include "base/text.h"
#include "grammar/parser.h"
#include "grammar/pnet.tab.h"

enum { LONGEST_QUOTED_TOKEN = 40 };

static const char *const declaration_keywords[] = {"skill", "item",     "group", "rubric",
                                                   "task",  "template", "for",   "let",
                                                   "rule",  "model",    "import"};

// The state of things at an error, before the rest of the statement is skipped.
typedef struct {
  Token found, previous, head[HEAD_TOKENS];
  int n_head;
  StmtKind owner; // of the braces around the statement
  bool at_top, in_brackets, in_generator;
  const char *const *expected;
  int n_expected;
} Scene;

static bool is_word(const Token *token) {
  return token->text && token->kind != TOKEN_STRING && token->kind != TOKEN_PNET_error;
}

static Scene take_scene(const Parser *parser) {
  Scene scene = {*parser->current, *parser->previous, .n_head = parser->n_head};
  memcpy(scene.head, parser->head, sizeof(Token) * (size_t)parser->n_head);
  int depth = MIN(parser->n_braces - (scene.found.kind == '{'), MAX_BRACES);
  scene.at_top = depth == 0;
  scene.owner = depth > 0 ? parser->braces[depth - 1].owner : STMT_UNKNOWN;
  scene.in_generator = parser->generator > 0;
  scene.in_brackets = parser->brackets > 0;
  return scene;
}

static bool expects(const Scene *scene, const char *name) {
  return text_find(scene->expected, scene->n_expected, name) >= 0;
}

static const char *describe(Parser *parser, const Token *token) {
  if (token->kind == TOKEN_END && span_length(token->span) == 0)
    return parser->ahead->kind == '}' && !parser->ahead->after_line_end ? "'}'"
                                                                        : "the end of the line";
  if (token->kind == TOKEN_STRING)
    return "a string";
  if (span_length(token->span) > LONGEST_QUOTED_TOKEN)
    return token->text ? "a name" : "a number";
  return arena_printf(parser->arena, "'%.*s'", span_length(token->span), span_text(token->span));
}

// Keywords count as names, and operators are not worth listing.
static const char *describe_expected(Parser *parser, const Scene *scene) {
  if (expects(scene, "a number") && expects(scene, "'['"))
    return "a value";
  if (expects(scene, "a number"))
    return expects(scene, "'_'") ? "a state or '_'" : "a state";
  if (expects(scene, "a name"))
    return "a name";
  if (scene->n_expected == 1 && expects(scene, "in"))
    return "'in'";
  bool after_value = expects(scene, "'*'");
  const char *const order[] = {"'='", "'('", "a string", "'{'", "'->'",
                               "'|'", "','", "')'",      "']'", "the end of the line"};
  const char *names[G_N_ELEMENTS(order)];
  int count = 0;
  for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
    if (expects(scene, order[i]) && (!after_value || i >= 6 || text_equal(order[i], "'{'")))
      names[count++] = order[i];
  return text_list(parser->arena, names, count, "or");
}

static bool report_assignment(Parser *parser, const Scene *scene) {
  const Token *arrow = &scene->found;
  if (scene->at_top && scene->found.span.start == scene->head[0].span.start && parser->broken->name)
    arrow = &parser->broken_head[1];
  bool is_arrow = arrow->kind == '<' && span_text(arrow->span)[1] == '-';
  if (is_arrow && expects(scene, "'='")) {
    Span span = {parser->source, arrow->span.start, arrow->span.start + 2};
    Diagnostic *d = parser_error(parser, span, CODE_HABIT, "'<-' is R's way to set a value");
    diag_hint(parser->diagnostics, d, "write %s = ...",
              scene->previous.text ? scene->previous.text : "name");
    diag_fix(parser->diagnostics, d, span, "=");
    return true;
  }
  if (arrow == &scene->found || !(is_arrow || arrow->kind == '='))
    return false;
  const char *name = scene->found.text;
  Span span = {parser->source, scene->found.span.start, arrow->span.end + is_arrow};
  Diagnostic *d = parser_error(parser, span, is_arrow ? CODE_HABIT : CODE_SYNTAX,
                               "'%s' is set outside any braces", name);
  diag_hint(parser->diagnostics, d,
            "a field stands in its node's braces; to name a value, write let %s = ...", name);
  diag_fix(parser->diagnostics, d, span, arena_printf(parser->arena, "let %s =", name));
  return true;
}

static bool report_lost_bracket(Parser *parser, const Scene *scene) {
  Span open = parser->lost_bracket;
  bool at_end =
      scene->found.kind == TOKEN_END || scene->found.kind == '{' || scene->found.kind == ';';
  if (!open.source || open.start > scene->found.span.start ||
      !(at_end || scene->found.after_line_end))
    return false;
  char closer = *span_text(open) == '(' ? ')' : ']';
  Diagnostic *d =
      parser_error(parser, open, CODE_SYNTAX, "this '%c' is never closed", *span_text(open));
  if (expects(scene, (char[]){'\'', closer, '\'', '\0'})) {
    uint32_t end = scene->previous.span.end;
    diag_hint(parser->diagnostics, d, "add '%c' after %s", closer,
              describe(parser, &scene->previous));
    diag_fix(parser->diagnostics, d, (Span){parser->source, end, end}, (char[]){closer, '\0'});
  }
  return true;
}

// A statement that cannot stand where it does.
static bool report_misplaced(Parser *parser, const Scene *scene) {
  const Token *first = &scene->head[0];
  StmtKind kind = is_word(first) ? stmt_kind_of(first->text) : STMT_UNKNOWN;
  bool is_member = kind == STMT_LEVEL || kind == STMT_TABLE;
  if (scene->n_head != (scene->at_top ? 1 : 2) || kind == STMT_UNKNOWN ||
      (scene->at_top && !is_member) ||
      (!scene->at_top && (kind == STMT_RULE || expects(scene, "a name") || expects(scene, "'{'"))))
    return false;
  if (scene->at_top)
    parser_error(parser, first->span, CODE_SYNTAX, "'%s' stands in the braces of a node or rubric",
                 first->text);
  else
    diag_hint(parser->diagnostics,
              parser_error(parser, first->span, CODE_SYNTAX, "'%s' cannot stand in these braces",
                           first->text),
              is_member ? "it belongs directly in the braces of a node or rubric"
                        : "move it out, or close the braces before it");
  return true;
}

// Whether a word such as that in `row.Item` and then spaces stand right before the token.
static bool follows_cell(const Token *token) {
  const char *start = token->span.source->text, *at = span_text(token->span);
  while (at > start && at[-1] == ' ')
    at--;
  const char *end = at;
  while (at > start && (g_ascii_isalnum(at[-1]) || at[-1] == '_'))
    at--;
  return at > start && at < end && at[-1] == '.' && !g_ascii_isdigit(*at);
}

static bool breaks_column(const Scene *scene) {
  const Token *found = &scene->found, *previous = &scene->previous;
  if (found->kind == TOKEN_NUMBER && is_word(previous) && *span_text(found->span) == '.')
    return previous->span.end == found->span.start;
  if (found->kind == '(' || found->kind == '=') // the second word was taken for a title
    return is_word(previous) && follows_cell(previous);
  return (is_word(found) || found->kind == TOKEN_NUMBER) && follows_cell(found);
}

static bool spells(const Token *token, const char *word) {
  return is_word(token) && text_equal(token->text, word);
}

// For what authors expect of loops, templates and groups from other languages; or NULL.
static const char *generator_hint(const Scene *scene) {
  const Token *first = &scene->head[0], *found = &scene->found;
  bool is_node = first->kind == TOKEN_ITEM || first->kind == TOKEN_SKILL;
  if (scene->in_generator && breaks_column(scene))
    return "a column whose name is not one word goes in double quotes: row.\"Item ID\"";
  if (scene->in_generator && is_node && !scene->in_brackets &&
      (found->kind == '+' || (found->kind == TOKEN_STRING && scene->n_head == 2)))
    return "a name or title is never put together; give it a column, or put the nodes in a task";
  if (scene->n_head <= 2 && spells(first, "if"))
    return "there are no conditions; a cell can choose a rubric or template, or be empty";
  if (scene->n_head <= 2 && spells(first, "shared"))
    return "shared stands around a value: beta = shared(0), or let Easy = shared(-1)";
  if (found->kind == '(' && spells(&scene->previous, "marked"))
    return "marked(row) stands among the parents of a node in a loop over a sheet";
  if (first->kind == TOKEN_TASK && scene->n_head == 3 &&
      scene->previous.span.start == scene->head[1].span.start &&
      (found->kind == '(' || is_word(found)))
    return "a task holds nodes in braces, or uses a template: task Name = Template(Skill)";
  if (first->kind == TOKEN_RUBRIC && (found->kind == ':' || found->kind == '=') &&
      scene->in_brackets)
    return "a rubric's placeholders are parents; a node overrides its values, or a template takes "
           "them";
  if (first->kind == TOKEN_GROUP && found->kind == '[')
    return "a group reads group Rater { states = [Ann, Bob] }";
  if (found->kind == ':' && expects(scene, "']'") && !expects(scene, "','"))
    return "the list comes first, and then the group that picks from it: [Ann: 0, Bob: 1][Rater]";
  return NULL;
}

static void report_no_declaration(Parser *parser, const Scene *scene) {
  const Token *first = &scene->head[0];
  Diagnostic *d = parser_error(parser, first->span, CODE_SYNTAX,
                               "expected a declaration, but found %s", describe(parser, first));
  const char *meant = is_word(first) ? suggest_among(first->text, declaration_keywords,
                                                     G_N_ELEMENTS(declaration_keywords))
                                     : NULL;
  if (meant) {
    diag_hint(parser->diagnostics, d, "did you mean '%s'?", meant);
    diag_fix(parser->diagnostics, d, first->span, meant);
  } else if (generator_hint(scene)) {
    diag_hint(parser->diagnostics, d, "%s", generator_hint(scene));
  } else if (first->kind == '}') {
    diag_hint(parser->diagnostics, d, "no '{' is open here");
  } else {
    diag_hint(
        parser->diagnostics, d, "a declaration begins with %s; a comment begins with #",
        text_list(parser->arena, declaration_keywords, G_N_ELEMENTS(declaration_keywords), "or"));
  }
}

static void report_in_loop(Parser *parser, const Scene *scene, const char *found) {
  diag_hint(parser->diagnostics,
            parser_error(parser, scene->found.span, CODE_SYNTAX,
                         "expected a node, a loop or '}', but found %s", found),
            "%s",
            generator_hint(scene) ? generator_hint(scene)
                                  : "a loop holds nodes and loops, and at the top level tasks; "
                                    "declare all else outside it");
}

static void add_hint(Parser *parser, const Scene *scene, Diagnostic *d) {
  Diagnostics *list = parser->diagnostics;
  const Token *found = &scene->found, *previous = &scene->previous;
  bool is_value = found->text || found->kind == TOKEN_NUMBER;
  bool lacks_equals = scene->n_head == 2 && expects(scene, "'='") && is_word(previous);
  static const char *const in_task[] = {"skill", "item"}, *const in_node[] = {"level", "table"};
  const char *const *keywords =
      scene->owner == STMT_TASK || scene->owner == STMT_TEMPLATE ? in_task : in_node;
  const char *keyword = lacks_equals ? suggest_among(previous->text, keywords, 2) : NULL;
  if (generator_hint(scene)) {
    diag_hint(list, d, "%s", generator_hint(scene));
  } else if (keyword) {
    diag_hint(list, d, "did you mean '%s' for '%s'?", keyword, previous->text);
    diag_fix(parser->diagnostics, d, previous->span, keyword);
  } else if (lacks_equals && found->kind != '{') {
    diag_hint(list, d, "a field is written %s = value", previous->text);
    Span gap = {parser->source, previous->span.end,
                found->kind == ':' ? found->span.end : previous->span.end};
    diag_fix(parser->diagnostics, d, gap, " =");
  } else if (scene->head[0].kind == TOKEN_FOR && scene->n_head > 1) {
    diag_hint(list, d,
              "a loop reads for row in \"bank.csv\" { ... }, or for Name in [A, B] { ... }");
  } else if (found->kind == '?') {
    diag_hint(list, d, "? stands for a whole row of a table: (High) -> ?");
  } else if (found->kind == ';' && scene->in_brackets) {
    diag_hint(list, d, "entries are separated by commas, and decimals have a point: (0.5, 1.5)");
  } else if (is_value && previous->span.end == found->span.start &&
             previous->kind == TOKEN_NUMBER) {
    diag_hint(list, d, "a name begins with a letter; a state like this goes in double quotes");
  } else if (is_value && scene->in_brackets && expects(scene, "','")) {
    diag_hint(list, d,
              "entries are separated by commas; a state of several words goes in double quotes");
  } else if (found->kind == '=' && expects(scene, "the end of the line")) {
    diag_hint(list, d, "each field has its own line, or ends with ';'");
  } else if (is_value && expects(scene, "the end of the line")) {
    diag_hint(list, d,
              expects(scene, "a string") ? "a name is one word; a title goes in double quotes"
                                         : "two statements on one line need ';' between them");
  } else if (scene->owner == STMT_TABLE) {
    diag_hint(list, d, "a line of a table reads (High, Low) -> [0.7, 0.3]");
  }
}

void parser_unexpected(Parser *parser, const char *const *expected, int n_expected) {
  Scene scene = take_scene(parser);
  scene.expected = expected;
  scene.n_expected = n_expected;
  const char *found = describe(parser, &scene.found);
  parser_abandon_statement(parser);
  if (report_lost_bracket(parser, &scene) || report_assignment(parser, &scene) ||
      report_misplaced(parser, &scene)) {
    // said
  } else if (scene.at_top && scene.n_head == 1 && scene.found.kind != TOKEN_END) {
    report_no_declaration(parser, &scene);
  } else if (scene.owner == STMT_FOR && scene.n_head == 1 && scene.found.kind != TOKEN_END) {
    report_in_loop(parser, &scene, found);
  } else {
    bool is_member =
        scene.n_head == 1 && scene.found.kind != TOKEN_END && scene.owner != STMT_TABLE;
    add_hint(parser, &scene,
             parser_error(parser, scene.found.span, CODE_SYNTAX, "expected %s, but found %s",
                          is_member ? "a field or '}'" : describe_expected(parser, &scene), found));
  }
  parser->lost_bracket = (Span){0};
}

// Keeps the name that the statement would have declared, so that its users raise no more errors.
static void guess_declaration(Parser *parser, Stmt *stmt, const Token *head, bool at_top) {
  if (!is_word(&head[0]))
    return;
  bool declares = is_word(&head[1]) || (head[1].kind == TOKEN_STRING && at_top);
  stmt->kind = at_top ? STMT_UNKNOWN : STMT_FIELD;
  if (declares)
    stmt->kind = stmt_kind_of(head[0].text);
  // The name in `item row.ID` is not known.
  bool is_cell = declares && span_text(head[1].span)[span_length(head[1].span)] == '.';
  parser->tree->incomplete |= is_cell && parser->generator;
  if (is_cell && parser->generator) {
    stmt->kind = STMT_UNKNOWN;
    return;
  }
  const Token *name = is_word(&head[1]) ? &head[1] : &head[0];
  stmt->name = build_leaf(parser, EXPR_NAME, location_of(name->span), name->text);
  if (at_top && stmt->kind == STMT_UNKNOWN)
    parser->tree->incomplete |= suggest_among(head[0].text, (const char *[]){"import"}, 1) != NULL;
  parser->tree->incomplete |= stmt->kind == STMT_IMPORT;
}

void parser_abandon_statement(Parser *parser) {
  Scene scene = take_scene(parser);
  memcpy(parser->broken_head, scene.head, sizeof scene.head);
  if (scene.n_head == 1 && scene.found.kind != TOKEN_END)
    parser->broken_head[1] = tokens_peek(parser);
  tokens_skip_statement(parser);
  Span start = scene.n_head ? scene.head[0].span : scene.found.span;
  parser->broken = build_stmt(parser, STMT_UNKNOWN,
                              (Location){start.start, parser->current->span.end}, NULL, NULL);
  parser->broken->broken = true;
  guess_declaration(parser, parser->broken, parser->broken_head, scene.at_top);
  if (scene.found.kind == TOKEN_PNET_error)
    parser->lost_bracket = (Span){0};
}
