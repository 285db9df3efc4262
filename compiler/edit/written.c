// What a node's or rubric's text says, and where. The text has passed the checker.
#include "compiler/edit/editor.h"

static void declare_definitions(Checker *c, const GPtrArray *declarations) {
  for (guint i = 0; i < declarations->len; i++) {
    const Stmt *stmt = declarations->pdata[i];
    if (stmt->kind != STMT_LET && stmt->kind != STMT_RULE)
      continue;
    Definition *definition = ARENA_NEW(&c->scratch, Definition, 1);
    definition->stmt = stmt;
    g_hash_table_insert(c->definitions, (char *)stmt->name->text, definition);
    g_ptr_array_add(c->all_definitions, definition);
  }
  compile_own_rules(c);
}

void editor_init(Editor *editor, const Compilation *compilation, Diagnostics *refusal) {
  *editor = (Editor){.compilation = compilation,
                     .blocks = g_hash_table_new(NULL, NULL),
                     .rules = g_ptr_array_new(),
                     .edits = g_array_new(FALSE, FALSE, sizeof(TextEdit)),
                     .refusal = refusal};
  Checker *c = &editor->checker;
  *c = (Checker){.compilation = &editor->unused,
                 .diagnostics = &editor->unused.diagnostics,
                 .arena = &editor->arena,
                 .definitions = g_hash_table_new(g_str_hash, g_str_equal),
                 .broken_names = g_hash_table_new(g_str_hash, g_str_equal),
                 .reported = g_hash_table_new(g_str_hash, g_str_equal),
                 .keys = g_hash_table_new(g_str_hash, g_str_equal),
                 .all_definitions = g_ptr_array_new()};
  declare_definitions(c, compilation->declarations);
  for (int i = 0; i < RULE_COUNT; i++)
    g_ptr_array_add(editor->rules, (Rule *)&builtin_rules[i]);
  for (guint i = 0; i < c->all_definitions->len; i++) {
    const Definition *definition = c->all_definitions->pdata[i];
    if (definition->stmt->kind == STMT_RULE)
      g_ptr_array_add(editor->rules, (Rule *)definition->as[0].value.rule);
  }
}

void editor_free(Editor *editor) {
  Checker *c = &editor->checker;
  GHashTable *tables[] = {editor->blocks, c->definitions, c->broken_names, c->reported, c->keys};
  for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
    g_hash_table_unref(tables[i]);
  g_ptr_array_unref(c->all_definitions);
  g_ptr_array_unref(editor->rules);
  g_array_unref(editor->edits);
  diag_free(c->diagnostics);
  arena_free(&c->scratch);
  arena_free(&editor->scratch);
  arena_free(&editor->arena);
}

bool is_defined(const Editor *editor, const char *name) {
  return g_hash_table_contains(editor->checker.definitions, name);
}

bool refuse(const Target *t, const char *format, ...) {
  va_list args;
  va_start(args, format);
  const char *text = arena_vprintf(&t->editor->scratch, format, args);
  va_end(args);
  diag_error(t->editor->refusal, target_stmt(t)->name->span, "edit", "%s %s",
             subject(&t->editor->checker, target_stmt(t)), text);
  return false;
}

// Names

static const Expr *placeholders(const Target *t, Text text) {
  const Stmt *stmt = t->blocks[text]->stmt;
  return stmt->kind == STMT_RUBRIC ? stmt->parents : NULL;
}

static const char *name_in(const Target *t, Text text, int parent) {
  if (!placeholders(t, text))
    return node_parent_name(t->node, parent);
  const Expr *name = placeholders(t, text)->first;
  while (parent-- > 0)
    name = name->next;
  return name->text;
}

const char *parent_label(const Target *t, int parent) {
  return name_in(t, OWN_TEXT, parent);
}

int find_parent(const Target *t, Text text, const Expr *name) {
  for (int k = 0; name->kind == EXPR_NAME && k < t->node->n_parents; k++)
    if (text_equal(name_in(t, text, k), name->text) ||
        (!placeholders(t, text) && text_equal(t->node->parents[k]->name, name->text)))
      return k;
  return -1;
}

static int find_state(const Target *t, const Node *node, const Expr *name) {
  const char *state = expr_state(&t->editor->scratch, unwrap(name));
  return state ? text_find(node->states, node->n_states, state) : -1;
}

// Values

const Value *find_entry(const Target *t, const Value *list, int state) {
  if (!is_named(list))
    return state < list->count ? &list->entries[state] : NULL;
  for (int i = 0; i < list->count; i++) {
    const Value *entry = &list->entries[(state + i) % list->count]; // most are in their order
    if (!g_strcmp0(expr_state(&t->editor->scratch, entry->expr->label), t->node->states[state]))
      return entry;
  }
  return NULL;
}

void find_leaves(const Target *t, Text text, const Value *value, const Listing *order,
                 const Value **leaves) {
  for (int k = 0; k < MAX_PARENTS; k++)
    leaves[k] = value->kind == VALUE_VECTOR ? NULL : value;
  for (int i = 0; value->kind == VALUE_VECTOR && i < value->count; i++) {
    int k = is_named(value)                ? find_parent(t, text, value->entries[i].expr->label)
            : value->count == order->count ? order->parents[i]
                                           : -1;
    if (k >= 0)
      leaves[k] = &value->entries[i];
  }
}

double leaf_number(const Target *t, const Field *field, const Value *leaf, int parent) {
  guint rule;
  if (field && field->setting == SETTING_THRESHOLD)
    return find_state(t, t->node->parents[parent], leaf->expr);
  if (leaf->kind == VALUE_RULE && g_ptr_array_find(t->editor->rules, leaf->rule, &rule))
    return rule;
  return field ? field_to_setting(field, leaf->number) : leaf->number;
}

double default_number(const Target *t, Setting setting, int step) {
  return setting == SETTING_RULE    ? RULE_COMPENSATORY
         : setting == SETTING_ALPHA ? 1
         : setting == SETTING_BETA  ? effective_theta(step, t->values.n_steps)
                                    : NO_THRESHOLD;
}

const Given *find_given(const Target *t, Setting setting) {
  const Given *own = t->blocks[OWN_TEXT]->given[setting];
  return own || !t->blocks[RUBRIC_TEXT] ? own : t->blocks[RUBRIC_TEXT]->given[setting];
}

static void take_from_list(const Target *t, Written *w, int *step, const Link *written_for) {
  const Value *list = &w->given->value;
  const Values *values = &t->values;
  w->in_list = true;
  w->misfit = written_for->one_step != values->link->one_step || list->count != values->n_steps ||
              (values->link->one_step && is_named(list));
  *step = w->misfit ? 0 : *step;
  w->value = find_entry(t, list, *step);
}

static bool find_in_text(const Target *t, Setting setting, int step, Written *w) {
  const Level *level = t->values.link->one_step ? NULL : t->levels[w->text][step];
  const Link *written_for = w->text == OWN_TEXT ? t->link : t->values.link;
  w->in_level = level && level->given[setting];
  w->given = w->in_level ? level->given[setting] : t->blocks[w->text]->given[setting];
  if (!w->given)
    return false;
  w->value = &w->given->value;
  if (w->value->kind == VALUE_LIST)
    take_from_list(t, w, &step, written_for);
  Listing order = (w->in_level || w->in_list) && !written_for->one_step
                      ? t->listings[w->text][step]
                      : listing_of(all_parents_of(t->node));
  if (w->value)
    find_leaves(t, w->text, w->value, &order, w->leaves);
  return true;
}

Written find_written(const Target *t, Text first, Setting setting, int step) {
  Written w = {0};
  for (w.text = first; w.text < TEXTS && t->blocks[w.text]; w.text++)
    if (find_in_text(t, setting, step, &w))
      return w;
  return (Written){.text = RUBRIC_TEXT};
}

// The steps' parents

Listing listing_of(uint32_t bits) {
  Listing listing = {0};
  FOR_BITS (k, bits)
    listing.parents[listing.count++] = (int)k;
  return listing;
}

uint32_t listing_bits(const Listing *listing) {
  uint32_t bits = 0;
  for (int i = 0; i < listing->count; i++)
    bits |= 1U << listing->parents[i];
  return bits;
}

static Listing read_level_parents(const Target *t, Text text, const Stmt *level) {
  Listing listing = {.stmt = level, .text = text, .by_level = true};
  FOR_CHILDREN (name, level->parents)
    if (listing.count < MAX_PARENTS && find_parent(t, text, name) >= 0)
      listing.parents[listing.count++] = find_parent(t, text, name);
  return listing;
}

static Listing read_q_row(const Target *t, Text text, const Given *q, const Value *row) {
  Listing all = listing_of(all_parents_of(t->node)), listing = {.stmt = q->stmt, .text = text};
  const Value *marks[MAX_PARENTS];
  find_leaves(t, text, row, &all, marks);
  for (int k = 0; k < all.count; k++)
    if (marks[k] && marks[k]->number != 0)
      listing.parents[listing.count++] = k;
  return listing;
}

// As a link with several steps would have them.
static Listing *read_listings(const Target *t) {
  Listing *listings = ARENA_NEW(&t->editor->scratch, Listing, t->node->n_states);
  for (int s = 0; s < t->node->n_states - 1; s++) {
    listings[s] = listing_of(all_parents_of(t->node));
    for (Text text = OWN_TEXT; text < TEXTS && t->blocks[text]; text++) {
      const Level *level = t->levels[text][s];
      const Given *q = t->blocks[text]->given[SETTING_Q];
      const Value *row = q && q->value.kind == VALUE_LIST ? find_entry(t, &q->value, s) : NULL;
      if (level && level->stmt->parents)
        listings[s] = read_level_parents(t, text, level->stmt);
      else if (row)
        listings[s] = read_q_row(t, text, q, row);
    }
  }
  return listings;
}

// Targets

static void read_text(Target *t, Text text, const Stmt *stmt) {
  Editor *editor = t->editor;
  Block *block = stmt->kind == STMT_RUBRIC ? g_hash_table_lookup(editor->blocks, stmt) : NULL;
  block = block ? block : read_block(&editor->checker, stmt);
  if (stmt->kind == STMT_RUBRIC)
    g_hash_table_insert(editor->blocks, (Stmt *)stmt, block);
  t->blocks[text] = block;
  t->levels[text] = ARENA_NEW(&editor->scratch, const Level *, t->node->n_states);
  for (const Level *level = block->levels; level < block->levels + block->n_levels; level++) {
    int s = find_state(t, t->node, level->stmt->name);
    if (s >= 0)
      t->levels[text][s] = level;
  }
}

static void read_step(Target *t, int s) {
  StepValues *step = &t->values.steps[s];
  step->parents =
      t->link->one_step ? all_parents_of(t->node) : listing_bits(&t->listings[OWN_TEXT][s]);
  static const Setting order[] = {SETTING_RULE, SETTING_THRESHOLD, SETTING_ALPHA, SETTING_BETA};
  for (const Setting *setting = order; setting < order + G_N_ELEMENTS(order); setting++) {
    bool is_threshold = *setting == SETTING_THRESHOLD;
    double *numbers = step->numbers[*setting];
    for (int k = 0; k < MAX_PARENTS; k++)
      numbers[k] = is_threshold ? NO_THRESHOLD : OPEN;
    Written w = find_written(t, OWN_TEXT, *setting, s);
    uint32_t places = !is_threshold               ? needed_places(t, *setting, step)
                      : step_rule(t, step)->gated ? step->parents
                                                  : 0;
    FOR_BITS (k, places)
      if (w.leaves[k])
        numbers[k] = leaf_number(t, w.given->field, w.leaves[k], (int)k);
      else if (!w.given || *setting == SETTING_RULE)
        numbers[k] = default_number(t, *setting, s);
  }
}

static const Link *read_link(const Target *t) {
  const Block *own = t->blocks[OWN_TEXT], *rubric = t->blocks[RUBRIC_TEXT];
  const Given *given = find_given(t, SETTING_LINK);
  if (own->table || (rubric && rubric->table))
    return NULL;
  bool is_normal =
      t->node->kind == NODE_SKILL || (own->stmt->kind == STMT_RUBRIC && own->given[SETTING_SCALE]);
  return given ? given->value.link : &builtin_links[is_normal ? LINK_NORMAL : LINK_PARTIAL_CREDIT];
}

static void read_values(Target *t) {
  Values *values = &t->values;
  *values = (Values){.link = t->link = read_link(t),
                     .shift = given_number(find_given(t, SETTING_SHIFT), 0),
                     .scale = OPEN,
                     .r2 = OPEN,
                     .guess = OPEN,
                     .slip = OPEN};
  if (!t->link)
    return;
  values->n_steps = t->link->one_step ? 1 : t->node->n_states - 1;
  values->steps = ARENA_NEW(&t->editor->scratch, StepValues, t->node->n_states - 1);
  for (int s = 0; s < values->n_steps; s++)
    read_step(t, s);
}

void target_open(Target *t, Editor *editor, const Node *node, bool in_rubric) {
  const NodeOrigins *origins = &editor->compilation->origins[node->index];
  arena_reset(&editor->scratch);
  *t = (Target){.editor = editor,
                .node = node,
                .edits = g_array_new(FALSE, FALSE, sizeof(TextEdit)),
                .removed = g_ptr_array_new(),
                .added = ARENA_NEW(&editor->scratch, GPtrArray *, node->n_states + 1),
                .added_parents = ARENA_NEW(&editor->scratch, const char *, node->n_states)};
  read_text(t, OWN_TEXT, in_rubric ? origins->rubric : origins->declaration);
  if (origins->rubric && !in_rubric)
    read_text(t, RUBRIC_TEXT, origins->rubric);
  t->listings[OWN_TEXT] = t->listings[RUBRIC_TEXT] = read_listings(t);
  read_values(t);
}

void target_inherit(Target *t, const Stmt *rubric) {
  read_text(t, RUBRIC_TEXT, rubric);
  t->listings[RUBRIC_TEXT] = read_listings(t);
  t->has_new_rubric = true;
}

void target_close(Target *t) {
  for (int s = 0; s <= t->node->n_states; s++)
    g_clear_pointer(&t->added[s], g_ptr_array_unref);
  g_ptr_array_unref(t->removed);
  g_array_unref(t->edits);
}
