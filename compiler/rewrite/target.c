// What a node's or rubric's text says, and where. The text has passed the checker.
#include "compiler/rewrite/editor.h"

const Rule *step_rule(const Target *t, const StepValues *step) {
  return t->editor->compilation->rules->pdata[(int)step->numbers[SETTING_RULE][0]];
}

bool takes_vector(const Target *t, Setting setting, const StepValues *step) {
  if (setting == SETTING_RULE || setting == SETTING_THRESHOLD)
    return setting == SETTING_THRESHOLD;
  const Rule *rule = step_rule(t, step);
  return (setting == SETTING_ALPHA ? rule->alpha : rule->beta) == SHAPE_VECTOR;
}

uint32_t gates_of(const StepValues *step) {
  uint32_t gates = 0;
  FOR_BITS (k, step->parents)
    gates |= (uint32_t)(step->numbers[SETTING_THRESHOLD][k] != NO_THRESHOLD) << k;
  return gates;
}

uint32_t needed_places(const Target *t, Setting setting, const StepValues *step) {
  if (!takes_vector(t, setting, step))
    return 1;
  return setting == SETTING_THRESHOLD ? gates_of(step) : step->parents & ~gates_of(step);
}

Editor editor_open(const Compilation *compilation, Diagnostics *refusal) {
  Editor editor = {compilation, .refusal = refusal};
  editor.edits = ARENA_ARRAY(&editor.arena, TextEdit);
  editor.unnamed = arena_list(&editor.arena);
  editor.new_names = arena_by_name(&editor.arena);
  return editor;
}

void editor_close(Editor *editor) {
  arena_free(&editor->scratch);
  arena_free(&editor->arena);
}

bool is_defined(const Editor *editor, const char *name) {
  return g_hash_table_contains(editor->compilation->definitions, name);
}

int find_rule(const Target *t, const char *name) {
  const GPtrArray *rules = t->editor->compilation->rules;
  for (int i = (int)rules->len - 1; i >= 0; i--) // the model's own hide the built-in ones
    if (text_equal(((const Rule *)rules->pdata[i])->name, name))
      return i;
  return -1;
}

bool refuse(const Target *t, const char *format, ...) {
  const char *text = ARENA_FORMATTED(&t->editor->scratch, format);
  diag_error(t->editor->refusal, target_stmt(t)->name->span, CODE_EDIT, "%s %s",
             stmt_subject(&t->editor->scratch, target_stmt(t)), text);
  return false;
}

// Names

static const Expr *placeholders_in(const Target *t, Layer text) {
  return t->blocks[text]->stmt->kind == STMT_RUBRIC ? t->blocks[text]->stmt->parents : NULL;
}

static const char *name_in(const Target *t, Layer text, int parent) {
  const Expr *placeholders = placeholders_in(t, text);
  return placeholders ? expr_child(placeholders, parent)->text : node_parent_name(t->node, parent);
}

const char *parent_label(const Target *t, int parent) {
  return name_in(t, OWN, parent);
}

int find_parent(const Target *t, Layer text, const Expr *name) {
  for (int k = 0; name->kind == EXPR_NAME && k < t->node->n_parents - t->node->n_groups; k++)
    if (text_equal(name_in(t, text, k), name->text) ||
        (!placeholders_in(t, text) && text_equal(t->node->parents[k]->name, name->text)))
      return k;
  return -1;
}

// Values

const Value *find_state_entry(Arena *arena, const Node *node, const Value *list, int state) {
  if (!is_named(list))
    return state < list->count ? &list->entries[state] : NULL;
  for (int i = 0; i < list->count; i++) {
    const Value *entry = &list->entries[(state + i) % list->count]; // most are in their order
    if (!g_strcmp0(expr_state(arena, entry->expr->label), node->states[state]))
      return entry;
  }
  return NULL;
}

void find_leaves(const Target *t, Layer text, const Value *value, const Listing *order,
                 const Value **leaves) {
  for (int k = 0; k < MAX_PARENTS; k++)
    leaves[k] = value->kind == VALUE_VECTOR ? NULL : value;
  for (int i = 0; value->kind == VALUE_VECTOR && i < value->count; i++) {
    int k = -1;
    if (is_named(value))
      k = find_parent(t, text, value->entries[i].expr->label);
    else if (value->count == order->count)
      k = order->parents[i];
    if (k >= 0)
      leaves[k] = &value->entries[i];
  }
}

double leaf_number(const Target *t, const Field *field, const Value *leaf, int parent) {
  if (field && field->setting == SETTING_THRESHOLD)
    return node_find_state(&t->editor->scratch, t->node->parents[parent], leaf->expr);
  if (leaf->kind == VALUE_RULE)
    return find_rule(t, leaf->rule->name);
  if (leaf->derivation && field && (int)field->setting < STEP_SETTING_COUNT)
    return stand_in(t, leaf->derivation);
  return field ? spelling_to_setting(field->spelling, leaf->number) : leaf->number;
}

double default_number(const Target *t, Setting setting, int step) {
  if (setting == SETTING_BETA)
    return effective_theta(step, t->values.n_steps);
  static const double defaults[] = {
      [SETTING_RULE] = RULE_COMPENSATORY, [SETTING_ALPHA] = 1, [SETTING_THRESHOLD] = NO_THRESHOLD};
  return defaults[setting];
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
  const Link *written_for = w->text == OWN ? t->link : t->values.link;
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

Written find_written(const Target *t, Layer first, Setting setting, int step) {
  Written w = {0};
  for (w.text = first; w.text < LAYERS && t->blocks[w.text]; w.text++)
    if (find_in_text(t, setting, step, &w))
      return w;
  return (Written){.text = INHERITED};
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

static Listing read_level_parents(const Target *t, Layer text, const Stmt *level) {
  Listing listing = {.text = text, .by_level = true};
  FOR_CHILDREN (name, level->parents)
    if (listing.count < MAX_PARENTS && find_parent(t, text, name) >= 0)
      listing.parents[listing.count++] = find_parent(t, text, name);
  return listing;
}

static Listing read_q_row(const Target *t, Layer text, const Value *row) {
  Listing all = listing_of(all_parents_of(t->node)), listing = {.text = text};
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
    for (Layer text = OWN; text < LAYERS && t->blocks[text]; text++) {
      const Level *level = t->levels[text][s];
      const Given *q = t->blocks[text]->given[SETTING_Q];
      const Value *row = q && q->value.kind == VALUE_LIST ? find_entry(t, &q->value, s) : NULL;
      if (level && level->stmt->parents)
        listings[s] = read_level_parents(t, text, level->stmt);
      else if (row)
        listings[s] = read_q_row(t, text, row);
    }
  }
  return listings;
}

// Targets

static void take_block(Target *t, Layer text, const Block *block) {
  t->blocks[text] = block;
  t->levels[text] = ARENA_NEW(&t->editor->scratch, const Level *, t->node->n_states);
  for (const Level *level = block->levels; level < block->levels + block->n_levels; level++) {
    int s = node_find_state(&t->editor->scratch, t->node, level->stmt->name);
    if (s >= 0)
      t->levels[text][s] = level;
  }
}

static void read_step(Target *t, int s) {
  StepValues *step = &t->values.steps[s];
  step->parents = t->link->one_step ? all_parents_of(t->node) : listing_bits(&t->listings[OWN][s]);
  static const Setting order[] = {SETTING_RULE, SETTING_THRESHOLD, SETTING_ALPHA, SETTING_BETA};
  for (const Setting *setting = order; setting < order + G_N_ELEMENTS(order); setting++) {
    bool is_threshold = *setting == SETTING_THRESHOLD;
    double *numbers = step->numbers[*setting];
    for (int k = 0; k < MAX_PARENTS; k++)
      numbers[k] = is_threshold ? NO_THRESHOLD : OPEN;
    Written w = find_written(t, OWN, *setting, s);
    uint32_t places = 0;
    if (!is_threshold)
      places = needed_places(t, *setting, step);
    else if (step_rule(t, step)->gated)
      places = step->parents;
    FOR_BITS (k, places)
      if (w.leaves[k])
        numbers[k] = leaf_number(t, w.given->field, w.leaves[k], (int)k);
      else if (!w.given || *setting == SETTING_RULE)
        numbers[k] = default_number(t, *setting, s);
  }
}

static void read_values(Target *t) {
  Values *values = &t->values;
  bool has_table = t->blocks[OWN]->table || (t->blocks[INHERITED] && t->blocks[INHERITED]->table);
  t->link = has_table || t->node->kind == NODE_GROUP ? NULL : link_in(t->blocks, t->node->kind);
  *values = (Values){.link = t->link,
                     .shift = given_number(given_in(t->blocks, SETTING_SHIFT), 0),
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

static Target target_new(Editor *editor, const Node *node) {
  arena_reset(&editor->scratch);
  return (Target){.editor = editor,
                  .node = node,
                  .stand_ins = stand_ins_new(&editor->scratch),
                  .edits = ARENA_ARRAY(&editor->scratch, TextEdit),
                  .numbers = ARENA_ARRAY(&editor->scratch, TextEdit),
                  .removed = arena_list(&editor->scratch),
                  .added = ARENA_NEW(&editor->scratch, GPtrArray *, node->n_states + 1),
                  .added_parents = ARENA_NEW(&editor->scratch, const char *, node->n_states)};
}

Target target_of_statement(Editor *editor, const Stmt *stmt) {
  static const Node stateless;
  Target t = target_new(editor, &stateless);
  t.blocks[OWN] = arena_copy(&editor->scratch, &(Block){.stmt = stmt}, sizeof(Block));
  return t;
}

Target target_open(Editor *editor, const Node *node, bool in_rubric) {
  const Block *const *blocks = editor->compilation->origins[node->index].blocks;
  Target t = target_new(editor, node);
  take_block(&t, OWN, blocks[in_rubric ? INHERITED : OWN]);
  if (blocks[INHERITED] && !in_rubric)
    take_block(&t, INHERITED, blocks[INHERITED]);
  t.listings[OWN] = t.listings[INHERITED] = read_listings(&t);
  read_values(&t);
  t.unwritten_shift = node->link ? change_shift(node) - t.values.shift : 0;
  if (node->table.source) { // changes are to what is written, and not to its calibration
    Node *written = arena_copy(&editor->scratch, node, sizeof *node);
    written->table = *node->table.source;
    t.node = written;
  }
  return t;
}

void target_inherit(Target *t, const Block *rubric) {
  take_block(t, INHERITED, rubric);
  t->listings[INHERITED] = read_listings(t);
  t->has_new_rubric = true;
}

bool can_add_levels(const Target *t) {
  bool declared = false;
  for (Layer text = OWN; text < LAYERS && t->blocks[text]; text++)
    declared |= t->blocks[text]->given[SETTING_STATES] || t->blocks[text]->n_levels > 0;
  return declared && !t->values.link->one_step;
}
