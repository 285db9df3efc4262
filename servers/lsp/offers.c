#include "servers/lsp/offers.h"

#include "base/text.h"
#include "compiler/functions.h"
#include "runtime/tables/rules.h"
#include "servers/lsp/generators.h"

enum { MAX_OFFERS = 1000, LONGEST_DETAIL = 200 };

// Editors do the filtering. But a list that may be cut short must hold what has been begun.
static bool is_begun(const Offers *offers, const char *name) {
  return g_ascii_strncasecmp(name, span_text(offers->replaced),
                             (size_t)span_length(offers->replaced)) == 0;
}

static bool has_suffix_already(const Offers *offers, const char *suffix) {
  const char *after = offers->replaced.source->text + offers->replaced.end;
  return *suffix && after[strspn(after, " \t")] == suffix[strspn(suffix, " ")];
}

void offer_name(Offers *offers, OfferKind kind, const char *name, const char *suffix,
                const char *detail) {
  size_t count = json_array_size(offers->items);
  offers->incomplete |= count >= MAX_OFFERS / 2;
  if (!name || count >= MAX_OFFERS || (offers->incomplete && !is_begun(offers, name)))
    return;
  g_autoptr(GString) text = g_string_new(kind == OFFER_STATE ? NULL : name);
  if (kind == OFFER_STATE)
    syntax_append_state(text, name);
  json_t *item = json_pack("{so si so}", "label", json_text(text->str), "kind", kind, "sortText",
                           json_sprintf("%04zu", count));
  if (text->str[0] == '"' && *span_text(offers->replaced) != '"')
    json_object_set_new(item, "filterText", json_text(name));
  if (detail)
    json_object_set_new(item, "detail", json_text(detail));
  g_string_append(text, has_suffix_already(offers, suffix) ? "" : suffix);
  json_object_set_new(item, "textEdit",
                      lsp_text_edit(offers->request->file, offers->replaced, text->str));
  json_array_append_new(offers->items, item);
}

void offer_words(Offers *offers, OfferKind kind, const char *const *words) {
  for (const char *const *word = words; *word; word++)
    offer_name(offers, kind, *word, "", NULL);
}

void offer_names(Offers *offers, OfferKind kind, NameList names, const char *detail) {
  for (int i = 0; i < names.count; i++)
    offer_name(offers, kind, names.names[i], "", detail);
}

void offer_labels(Offers *offers, const Bracket *bracket, OfferKind kind, NameList names,
                  const char *detail) {
  char before = offers->cursor.previous.sign;
  if ((before != bracket->open && before != ',') || (bracket->index > 0 && !bracket->labels))
    return;
  for (int i = 0; i < names.count; i++)
    if (!g_slist_find_custom(bracket->labels, names.names[i], (GCompareFunc)g_strcmp0))
      offer_name(offers, kind, names.names[i], ": ", detail);
}

static bool is_set(const Offers *offers, const Stmt *block, Setting setting) {
  FOR_STATEMENTS (member, block) {
    const Field *field = member->kind == STMT_FIELD ? field_find(member->name->text) : NULL;
    if (field && field->setting == setting && member->span.start != offers->cursor.word.start)
      return true;
  }
  return false;
}

void offer_fields(Offers *offers, Place place, const Stmt *block) {
  for (const Field *field = fields; field < fields + n_fields; field++)
    if (field->places & place && !(block && is_set(offers, block, field->setting)))
      offer_name(offers, OFFER_FIELD, field->name, " = ", field->meaning);
}

void offer_nodes(Offers *offers, const char *task, const char *child) {
  const Model *model = &offers->analysis->compilation->model;
  for (int rank = 0; rank < 4; rank++)
    for (const Node *node = model->nodes; node < model->nodes + model->n_nodes; node++) {
      bool is_near = g_strcmp0(node->task ? node->task->name : NULL, task) == 0;
      int own_rank = node->kind == NODE_SKILL ? 1 : 2;
      if (node->task)
        own_rank = is_near ? 0 : 3;
      if (own_rank == rank && !(is_near && g_strcmp0(node->short_name, child) == 0))
        offer_name(offers, OFFER_NODE, is_near ? node->short_name : node->name, "",
                   node->title ? node->title : node_kind_name(node->kind));
    }
}

void offer_declarations(Offers *offers, StmtKind kind, OfferKind offered) {
  const GPtrArray *declarations = offers->analysis->compilation->declarations;
  for (guint i = 0; i < declarations->len; i++) {
    const Stmt *stmt = declarations->pdata[i];
    if (stmt->kind == kind && stmt->name)
      offer_name(offers, offered, stmt->name->text, "",
                 stmt->title ? stmt->title->text : stmt_keyword(kind));
  }
}

void offer_rules(Offers *offers) {
  for (int i = 0; i < RULE_COUNT; i++)
    offer_name(offers, OFFER_FUNCTION, builtin_rules[i].name, "", builtin_rules[i].summary);
  offer_declarations(offers, STMT_RULE, OFFER_FUNCTION);
}

void offer_links(Offers *offers) {
  for (int i = 0; i < LINK_COUNT; i++)
    offer_name(offers, OFFER_FUNCTION, builtin_links[i].name, "", builtin_links[i].summary);
}

void offer_functions(Offers *offers, bool in_rule) {
  for (int i = 0; i < n_functions; i++)
    if (in_rule ? !functions[i].values_only : !functions[i].rules_only)
      offer_name(offers, OFFER_FUNCTION, functions[i].name, "", NULL);
  offer_name(offers, OFFER_VALUE, "inf", "", "infinity");
}

// Judges a value by its first entry. A `let` or rule that it names counts as it was judged itself.
static Takes guess_takes(GHashTable *judged, const Expr *value) {
  const Expr *leaf = value;
  while ((leaf->kind == EXPR_VECTOR || leaf->kind == EXPR_LIST) && leaf->count)
    leaf = leaf->first;
  void *known;
  if (leaf->kind != EXPR_NAME && leaf->kind != EXPR_STRING)
    return TAKES_NUMBERS;
  if (leaf->kind == EXPR_NAME && g_hash_table_lookup_extended(judged, leaf->text, NULL, &known))
    return GPOINTER_TO_INT(known);
  if (leaf == value && leaf->kind == EXPR_STRING)
    return TAKES_STRING;
  if (rule_find(leaf->text) || link_find(leaf->text))
    return rule_find(leaf->text) ? TAKES_RULES : TAKES_LINK;
  if (leaf == value || text_equal(leaf->text, "inf"))
    return TAKES_NUMBERS;
  return leaf->label ? TAKES_THRESHOLD : TAKES_STATES;
}

void offer_lets(Offers *offers, Takes takes) {
  const GPtrArray *declarations = offers->analysis->compilation->declarations;
  g_autoptr(GHashTable) judged = g_hash_table_new(g_str_hash, g_str_equal);
  takes = takes == TAKES_NUMBER || takes == TAKES_NUMBER_LIST ? TAKES_NUMBERS : takes;
  for (guint i = 0; i < declarations->len; i++) {
    const Stmt *stmt = declarations->pdata[i];
    if ((stmt->kind != STMT_LET && stmt->kind != STMT_RULE) || stmt->broken)
      continue;
    Takes guess = stmt->kind == STMT_RULE ? TAKES_RULES : guess_takes(judged, stmt->value);
    g_hash_table_insert(judged, (char *)stmt->name->text, GINT_TO_POINTER(guess));
    if (stmt->kind == STMT_LET && guess == takes && !span_touches(stmt->span, offers->replaced))
      offer_name(offers, OFFER_LET, stmt->name->text, "",
                 arena_strndup(&offers->request->arena, span_text(stmt->value->span),
                               (size_t)MIN(span_length(stmt->value->span), LONGEST_DETAIL)));
  }
}

static void offer_labels_in_use(Offers *offers) {
  const Model *model = &offers->analysis->compilation->model;
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  for (const Node *node = model->nodes; node < model->nodes + model->n_nodes; node++)
    for (int i = 0; i < node->n_labels; i++)
      if (g_hash_table_add(seen, (char *)node->labels[i]))
        offer_name(offers, OFFER_VALUE, node->labels[i], "", "label");
}

void offer_listed_names(Offers *offers, Setting setting) {
  if (setting == SETTING_FIXED)
    offer_names(offers, OFFER_VALUE, (NameList){FIXED_NAME_COUNT, parameter_names}, NULL);
  for (int i = 0; setting == SETTING_ALLOW && i < CHECK_COUNT; i++)
    offer_name(offers, OFFER_VALUE, explanations[i].name, "", explanations[i].summary);
  if (setting == SETTING_LABELS)
    offer_labels_in_use(offers);
}

void offer_paths(Offers *offers, bool sheets) {
  Span word = offers->cursor.word;
  g_autofree char *typed = g_strndup(span_text(word) + 1, (size_t)span_length(word) - 1);
  size_t length = strrchr(typed, '/') ? (size_t)(strrchr(typed, '/') + 1 - typed) : 0;
  typed[length] = '\0';
  offers->replaced = (Span){word.source, word.start + 1 + (uint32_t)length, word.end};
  g_autofree char *here = g_path_get_dirname(word.source->path);
  g_autofree char *folder = g_build_filename(*typed == '/' ? "" : here, typed, NULL);
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
  for (const char *name; dir && (name = g_dir_read_name(dir));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (name[0] == '.' || strpbrk(name, "\"\\\n") || text_equal(path, word.source->path))
      continue;
    if (sheets ? is_named_as_sheet(name) : g_str_has_suffix(name, ".pnet"))
      offer_name(offers, OFFER_FILE, name, "", NULL);
    else if (g_file_test(path, G_FILE_TEST_IS_DIR))
      offer_name(offers, OFFER_FOLDER, name, "/", NULL);
  }
}

// Templates and loops

static void offer_cells(Offers *offers, const char *variable, const SourceSheet *sheet) {
  const char *before = offers->cursor.previous.text;
  bool is_quoted = *span_text(offers->replaced) == '"' && span_length(offers->replaced) > 0;
  if (is_quoted && g_strcmp0(before, arena_printf(&offers->request->arena, "%s.", variable)) != 0)
    return;
  g_autoptr(GString) text = g_string_new(NULL);
  for (int column = 0; column < sheet->n_columns; column++) {
    const char *name = sheet->cells[column];
    g_string_printf(text, "%s%s", is_quoted ? "" : variable, is_quoted ? "" : ".");
    if (syntax_is_name(name) && !is_quoted)
      g_string_append(text, name);
    else
      syntax_append_string(text, name);
    if (*name)
      offer_name(offers, OFFER_FIELD, text->str, "",
                 sheet->n_rows ? source_sheet_cell(sheet, 0, column) : NULL);
  }
}

// A loop in a template that no task uses yet has not read its sheet.
static void offer_unread_cells(Offers *offers, const Stmt *loop) {
  const Workspace *workspace = offers->request->workspace;
  g_autofree char *path = named_path(loop->value), *key = key_of_path(workspace, path);
  g_autoptr(Source) source = file_read(workspace, key, path, NULL);
  g_autoptr(GPtrArray) wanted = g_ptr_array_new();
  Diagnostics unheard = {0};
  const SourceSheet *sheet =
      source ? source_sheet_read(source, wanted, &offers->request->arena, &unheard) : NULL;
  if (sheet)
    offer_cells(offers, loop->name->text, sheet);
  diag_free(&unheard);
}

void offer_bindings(Offers *offers, const Stmt *generator) {
  const Tree *read = file_named_by(offers->analysis->compilation, generator);
  if (generator->kind == STMT_TEMPLATE)
    offer_names(offers, OFFER_FIELD, placeholders_of(generator, &offers->request->arena),
                "placeholder");
  else if (!generator->name || !generator->value)
    return;
  else if (read && read->sheet)
    offer_cells(offers, generator->name->text, read->sheet);
  else if (generator->value->kind == EXPR_STRING)
    offer_unread_cells(offers, generator);
  else
    offer_name(offers, OFFER_FIELD, generator->name->text, "", "variable");
}

void offer_members(Offers *offers, const Stmt *task, const char *child) {
  FOR_STATEMENTS (member, task)
    if (stmt_is_node(member) && member->name && member->name->kind == EXPR_NAME &&
        g_strcmp0(member->name->text, child) != 0)
      offer_name(offers, OFFER_NODE, member->name->text, "", stmt_keyword(member->kind));
}

// Groups

void offer_groups(Offers *offers) {
  const Model *model = &offers->analysis->compilation->model;
  for (const Node *node = model->nodes; node < model->nodes + model->n_nodes; node++)
    if (node->kind == NODE_GROUP)
      offer_name(offers, OFFER_NODE, node->name, "", node->title ? node->title : "group");
}

// What stands in the brackets after the list that the cursor is in, or NULL.
static const char *picking_group(const Offers *offers) {
  const char *at = span_text(offers->replaced);
  at += strcspn(at, "[]{}");
  if (*at++ != ']' || *(at += strspn(at, ") ")) != '[')
    return NULL;
  return g_strstrip(arena_strndup(&offers->request->arena, at + 1, strcspn(at + 1, "]\n")));
}

static bool has_states(const Node *group, const GSList *names) {
  for (; names; names = names->next)
    if (text_find(group->states, group->n_states, names->data) < 0)
      return false;
  return true;
}

bool offer_group_states(Offers *offers, const Bracket *list) {
  const Model *model = &offers->analysis->compilation->model;
  const char *name = picking_group(offers);
  for (const Node *node = model->nodes; node < model->nodes + model->n_nodes; node++)
    if (node->kind == NODE_GROUP &&
        (name ? text_equal(name, node->name) || text_equal(name, node->short_name)
              : has_states(node, list->labels)))
      offer_labels(offers, list, OFFER_STATE, (NameList){node->n_states, node->states}, node->name);
  return name;
}
