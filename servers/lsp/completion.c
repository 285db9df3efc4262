// What may be written at the cursor.
#include "base/text.h"
#include "servers/lsp/offers.h"
#include "servers/lsp/uses.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const Bracket *inner_bracket(const Cursor *cursor) {
  return cursor->n_brackets ? &cursor->brackets[cursor->n_brackets - 1] : NULL;
}

static StmtKind owner_kind(const Cursor *cursor) {
  return cursor->n_blocks ? cursor->blocks[cursor->n_blocks - 1].kind : STMT_UNKNOWN;
}

// The statement of the open block at that depth, if it could be parsed; else NULL.
static const Stmt *block_at(const Offers *offers, int depth) {
  const Tree *tree = analysis_file(offers->analysis, offers->request->file->key)->tree;
  uint32_t start = offers->cursor.blocks[depth].start;
  const Stmt *stmt = spot_at(tree, start).stmt;
  return stmt && stmt->span.start == start && stmt->brace ? stmt : NULL;
}

static NameScope scope_at(const Offers *offers) {
  for (int depth = 0; depth < offers->cursor.n_blocks; depth++) {
    const Stmt *stmt = block_at(offers, depth);
    if (stmt && (stmt_is_node(stmt) || stmt->kind == STMT_RUBRIC))
      return scope_of(offers->analysis, stmt, &offers->request->arena);
  }
  return (NameScope){0};
}

// The depth of the task or template that the cursor is in, or -1.
static int task_depth(const Cursor *cursor) {
  int depth = cursor->n_blocks - 1;
  while (depth >= 0 && cursor->blocks[depth].kind != STMT_TASK &&
         cursor->blocks[depth].kind != STMT_TEMPLATE)
    depth--;
  return depth;
}

static void complete_first_word(Offers *offers) {
  int depth = offers->cursor.n_blocks;
  StmtKind owner = owner_kind(&offers->cursor);
  Place place = place_in_braces(owner);
  const Stmt *block = depth ? block_at(offers, depth - 1) : NULL;
  bool has_template = owner == STMT_TASK && block && block->value;
  if (depth == 0 || owner == STMT_FOR || (place == IN_TASK && !has_template))
    offer_words(offers, OFFER_KEYWORD, WORDS("item", "skill", "group", "for"));
  if (depth == 0)
    offer_words(offers, OFFER_KEYWORD,
                WORDS("rubric", "task", "template", "let", "rule", "import", "model"));
  else if (owner == STMT_FOR && task_depth(&offers->cursor) < 0)
    offer_words(offers, OFFER_KEYWORD, WORDS("task"));
  offer_fields(offers, place, block);
  if (place & (IN_NODE | IN_RUBRIC))
    offer_words(offers, OFFER_KEYWORD, WORDS("level"));
  if (place & (IN_NODE | IN_RUBRIC | IN_GROUP))
    offer_words(offers, OFFER_KEYWORD, WORDS("table"));
}

// Those of the templates and loops around the cursor. Returns the innermost loop over a sheet.
static const Stmt *offer_all_bindings(Offers *offers) {
  const Stmt *over_sheet = NULL;
  for (int depth = offers->cursor.n_blocks - 1; depth >= 0; depth--) {
    const Stmt *stmt = block_at(offers, depth);
    if (!stmt || !kind_is_generator(stmt->kind))
      continue;
    offer_bindings(offers, stmt);
    if (!over_sheet && stmt->kind == STMT_FOR && stmt->name && stmt->value &&
        stmt->value->kind == EXPR_STRING)
      over_sheet = stmt;
  }
  return over_sheet;
}

// Fields

static void offer_numbers(Offers *offers) {
  offer_lets(offers, TAKES_NUMBERS);
  if (span_length(offers->cursor.word) > 0) // unasked, they would bury what is likelier
    offer_functions(offers, false);
}

// The step that the cursor's value is for, or -1 for all.
static int step_at(const Offers *offers, const NameScope *scope) {
  const Cursor *cursor = &offers->cursor;
  const Bracket *list = &cursor->brackets[0];
  if (owner_kind(cursor) == STMT_LEVEL) {
    const Stmt *level = block_at(offers, cursor->n_blocks - 1);
    return level ? scope_level_step(scope, level, &offers->request->arena) : -1;
  }
  if (list->open != '[')
    return -1;
  if (list->label)
    return names_find(scope->steps, list->label);
  return list->index < scope->steps.count ? list->index : -1;
}

// An open bracket swallows the lines after it, which may hold the states or the link. So the model
// is compiled once more, without this statement.
static Analysis *analyse_without_statement(const Offers *offers) {
  const Request *request = offers->request;
  const Source *source = request->at.source;
  const Stmt *stmt = spot_at(request->file->tree, offers->cursor.start).stmt;
  if (!stmt || !stmt->broken)
    return NULL;
  g_autoptr(GString) text = g_string_new_len(source->text, source->length);
  size_t end = request->at.start + strcspn(source->text + request->at.start, "\r\n;}#");
  memset(text->str + offers->cursor.start, ' ', end - offers->cursor.start);
  g_autoptr(GHashTable) texts = g_hash_table_new(g_str_hash, g_str_equal);
  g_hash_table_insert(texts, (char *)request->file->key, text);
  Analysis *variant = analysis_variant(request->workspace, request->analysis, texts);
  if (!analysis_file(variant, request->file->key))
    g_clear_pointer(&variant, analysis_free);
  return variant;
}

static void complete_entry(Offers *offers, const Field *field, const Bracket *bracket) {
  g_autoptr(Analysis) variant = analyse_without_statement(offers);
  offers->analysis = variant ? variant : offers->analysis;
  NameScope scope = scope_at(offers);
  bool by_step = field->setting < STEP_SETTING_COUNT || field->setting == SETTING_Q;
  if (bracket->open == '[' &&
      (field->setting == SETTING_VALUES || field->setting == SETTING_CODES)) {
    offer_labels(offers, bracket, OFFER_STATE, scope.states, "state");
  } else if (bracket->open == '[' && by_step) {
    offer_labels(offers, bracket, OFFER_STATE, scope.steps, "step");
  } else if (field->takes == TAKES_THRESHOLD && bracket->label) {
    NameList states =
        scope_parent_states(offers->analysis, &scope, names_find(scope.parents, bracket->label));
    offer_names(offers, OFFER_STATE, (NameList){states.count - 1, states.names}, bracket->label);
  } else if (by_step && field->takes != TAKES_RULES) {
    int step = field->setting == SETTING_Q ? -1 : step_at(offers, &scope);
    offer_labels(offers, bracket, OFFER_NODE,
                 scope_step_parents(&scope, step, &offers->request->arena), "parent");
  }
  offers->analysis = offers->request->analysis;
}

static void complete_value(Offers *offers, const Field *field) {
  const Bracket *bracket = inner_bracket(&offers->cursor);
  bool may_be_picked = bracket && bracket->open == '[' && field_may_vary(field);
  bool is_picked = may_be_picked && offer_group_states(offers, bracket);
  if (bracket && !bracket->is_call && !is_picked)
    complete_entry(offers, field, bracket);
  if (field->takes == TAKES_RULES)
    offer_rules(offers);
  else if (field->takes == TAKES_LINK)
    offer_links(offers);

  if (field->takes == TAKES_NAMES)
    offer_listed_names(offers, field->setting);
  else if (field->takes <= TAKES_NUMBER_LIST)
    offer_numbers(offers);
  else if (!bracket || field->takes == TAKES_RULES)
    offer_lets(offers, field->takes);
}

// Tables and levels

static void complete_pattern(Offers *offers, const NameScope *scope, const Bracket *bracket) {
  int k = bracket->labels ? names_find(scope->parents, bracket->label) : bracket->index;
  NameList states = scope_parent_states(offers->analysis, scope, k);
  offer_names(offers, OFFER_STATE, states,
              k >= 0 && k < scope->parents.count ? scope->parents.names[k] : NULL);
  if (states.count > 0 && offers->cursor.previous.sign != '|')
    offer_name(offers, OFFER_KEYWORD, "_", "", "any state");
  offer_labels(offers, bracket, OFFER_NODE, scope->parents, "parent");
}

static void complete_line(Offers *offers) {
  const Bracket *bracket = inner_bracket(&offers->cursor);
  NameScope scope = scope_at(offers);
  if (bracket && !offers->cursor.after_arrow)
    complete_pattern(offers, &scope, bracket);
  else if (bracket && bracket->open == '[')
    offer_labels(offers, bracket, OFFER_STATE, scope.states, "state");
  if (offers->cursor.after_arrow && !bracket)
    offer_name(offers, OFFER_KEYWORD, "?", "", "a row that is still to be learnt");
  if (offers->cursor.after_arrow)
    offer_numbers(offers);
}

// Where the levels declare the states, a new level has a new name.
static void complete_level(Offers *offers) {
  NameScope scope = scope_at(offers);
  if (offers->cursor.n_brackets == 1)
    offer_names(offers, OFFER_NODE, scope.parents, "parent");
  else if (offers->cursor.n_tokens == 1 && scope.stmt &&
           (scope.stmt->value || stmt_field(scope.stmt, "states")))
    offer_names(offers, OFFER_STATE, scope.states, "state");
}

// Declarations

static void offer_parents(Offers *offers) {
  int depth = task_depth(&offers->cursor);
  const Stmt *task = depth < 0 ? NULL : block_at(offers, depth);
  const char *child = offers->cursor.head[1].text;
  bool is_plain = task && task->kind == STMT_TASK && task->name && !task->owner;
  if (task && !is_plain)
    offer_members(offers, task, child);
  offer_nodes(offers, is_plain ? task->name->text : NULL, child);
}

static void complete_node(Offers *offers) {
  const Cursor *cursor = &offers->cursor;
  bool binds = cursor->head[2].sign == '=';
  if (binds && cursor->n_tokens == 3)
    offer_declarations(offers, STMT_RUBRIC, OFFER_RUBRIC);
  if (cursor->n_brackets != 1)
    return;
  const Rubric *rubric =
      binds && cursor->head[3].text
          ? g_hash_table_lookup(offers->analysis->compilation->rubrics, cursor->head[3].text)
          : NULL;
  const Bracket *bracket = inner_bracket(cursor);
  if (rubric)
    offer_labels(offers, bracket, OFFER_FIELD,
                 names_in(rubric->stmt->parents, &offers->request->arena), "placeholder");
  if (bracket->label || !bracket->labels)
    offer_parents(offers);
}

static void complete_task(Offers *offers) {
  const Cursor *cursor = &offers->cursor;
  if (cursor->head[2].sign == '=' && cursor->n_tokens == 3)
    offer_declarations(offers, STMT_TEMPLATE, OFFER_RUBRIC);
  const Stmt *template =
      g_hash_table_lookup(offers->analysis->compilation->templates, cursor->head[3].text ?: "");
  if (cursor->n_brackets == 0)
    return;
  if (template && cursor->n_brackets == 1) {
    Bracket named = cursor->brackets[0]; // names may follow arguments without them
    NameList names = placeholders_of(template, &offers->request->arena);
    int taken = MIN(names.count, named.index - (int)g_slist_length(named.labels));
    named.index = 0;
    if (taken >= 0 && taken < names.count)
      offer_labels(offers, &named, OFFER_FIELD,
                   (NameList){names.count - taken, names.names + taken}, "placeholder");
  }
  offer_nodes(offers, NULL, NULL);
  offer_declarations(offers, STMT_RUBRIC, OFFER_RUBRIC);
  offer_declarations(offers, STMT_LET, OFFER_LET);
}

static void complete_loop(Offers *offers) {
  if (offers->cursor.n_tokens == 2)
    offer_words(offers, OFFER_KEYWORD, WORDS("in"));
  else if (offers->cursor.n_tokens == 3)
    offer_lets(offers, TAKES_STATES);
  else if (offers->cursor.n_brackets == 1)
    offer_parents(offers);
}

static void complete_rule(Offers *offers) {
  const Cursor *cursor = &offers->cursor;
  if (!cursor->after_equals) {
    if (cursor->n_brackets == 1 && cursor->previous.sign == ':')
      offer_words(offers, OFFER_KEYWORD, WORDS("vector", "scalar"));
    else if (cursor->n_brackets == 1)
      offer_name(offers, OFFER_FIELD, cursor->brackets[0].index ? "beta" : "alpha", ": ", NULL);
    return;
  }
  offer_words(offers, OFFER_VALUE, WORDS("theta", "alpha", "beta", "K"));
  offer_lets(offers, TAKES_NUMBER);
  offer_functions(offers, true);
}

static void complete_let(Offers *offers) {
  const Bracket *bracket = inner_bracket(&offers->cursor);
  if (bracket && bracket->open == '[')
    offer_group_states(offers, bracket);
  offer_numbers(offers);
  if (span_length(offers->cursor.word) > 0) {
    offer_rules(offers);
    offer_links(offers);
  }
}

// Whether `row.` has been typed, after which only a column can follow.
static bool is_cell_of(const Offers *offers, const Stmt *loop) {
  const char *start = arena_printf(&offers->request->arena, "%s.", loop->name->text);
  return g_strcmp0(offers->cursor.previous.text, start) == 0 ||
         ((size_t)span_length(offers->replaced) >= strlen(start) &&
          g_str_has_prefix(span_text(offers->replaced), start));
}

static void complete(Offers *offers) {
  static void (*const by_keyword[STMT_LINE + 1])(Offers *) = {
      [STMT_RULE] = complete_rule, [STMT_RUBRIC] = complete_node, [STMT_SKILL] = complete_node,
      [STMT_ITEM] = complete_node, [STMT_LEVEL] = complete_level, [STMT_TASK] = complete_task,
      [STMT_FOR] = complete_loop};
  const Cursor *cursor = &offers->cursor;
  const char *first = cursor->head[0].text;
  const Stmt *loop = cursor->n_tokens > 0 ? offer_all_bindings(offers) : NULL;
  if (loop && is_cell_of(offers, loop))
    return;
  if (loop && cursor->n_brackets == 1 && first &&
      (text_equal(first, "item") || text_equal(first, "skill")))
    offer_name(offers, OFFER_FUNCTION,
               arena_printf(&offers->request->arena, "marked(%s)", loop->name->text), "",
               "the skills that the row marks");
  StmtKind kind = first ? stmt_kind_of(first) : STMT_UNKNOWN;
  bool is_field = first && cursor->n_blocks > 0 && cursor->head[1].sign == '=' && field_find(first);
  bool in_value = is_field || (kind == STMT_LET && cursor->after_equals);
  if (owner_kind(cursor) == STMT_TABLE)
    complete_line(offers);
  else if (cursor->n_tokens == 0)
    complete_first_word(offers);
  else if (in_value && inner_bracket(cursor) && inner_bracket(cursor)->is_index)
    offer_groups(offers);
  else if (is_field)
    complete_value(offers, field_find(first));
  else if (in_value)
    complete_let(offers);
  else if (by_keyword[kind])
    by_keyword[kind](offers);
}

// Of all that is offered, only a state in quotes can go on from an open string.
static void keep_strings(json_t *items) {
  for (size_t i = json_array_size(items); i-- > 0;)
    if (json_string_value(JSON_AT(json_array_get(items, i), "label"))[0] != '"')
      json_array_remove(items, i);
}

static void complete_string(Offers *offers) {
  const char *first = offers->cursor.head[0].text;
  int n_tokens = offers->cursor.n_tokens;
  bool is_sheet = (n_tokens == 3 && g_strcmp0(first, "for") == 0) ||
                  (n_tokens == 2 && g_strcmp0(first, "calibration") == 0);
  if (is_sheet || (n_tokens == 1 && g_strcmp0(first, "import") == 0)) {
    offer_paths(offers, is_sheet);
    return;
  }
  offers->replaced.end += offers->replaced.source->text[offers->replaced.end] == '"';
  complete(offers);
  keep_strings(offers->items);
}

// '.' and '/' ask for completion because of paths; in a number they must not.
static bool is_in_arithmetic(const Offers *offers) {
  Span word = offers->cursor.word;
  const char *trigger =
      json_string_value(JSON_AT(offers->request->params, "context", "triggerCharacter"));
  return g_strcmp0(trigger, "/") == 0 ||
         (!g_unichar_isalpha(g_utf8_get_char_validated(span_text(word), span_length(word))) &&
          memchr(span_text(word), '.', (size_t)span_length(word)));
}

json_t *answer_completion(Request *request) {
  Offers offers = {request, request->analysis, .items = json_array()};
  if (!request->file->tree->is_sheet &&
      cursor_read(&offers.cursor, request->file->tree, request->at.start, &request->arena)) {
    offers.replaced = offers.cursor.word;
    if (span_length(offers.replaced) > 0 && *span_text(offers.replaced) == '"')
      complete_string(&offers);
    else if (!is_in_arithmetic(&offers))
      complete(&offers);
  }
  return json_pack("{sbso}", "isIncomplete", offers.incomplete, "items", offers.items);
}
