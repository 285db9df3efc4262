// Saying once what many nodes have in common.
//
// Nodes of one form (states, link, rule, levels, table) get a rubric, which also takes each other
// setting that most of them agree on; the rest override it. Where that would share too little,
// nodes with wholly equal blocks get one.
#include "compiler/import/writer.h"

enum {
  FORM = 1 << SETTING_STATES | 1 << SETTING_LINK | 1 << SETTING_RULE,
  WHOLE_BLOCK = ((1 << SETTING_COUNT) - 1) & ~(1 << SETTING_COLUMN),
  LEAST_SHARED_LINES = 2,
  SHORT_LIST = 12, // bytes; such a list is as short as a let's name
};

typedef struct {
  Sketch *sketch;
  const Script *script;
  GHashTable *names; // of rubrics, or of lets
} Sharing;

static const char *group_key(const NodeText *text, unsigned settings, GString *key) {
  const SketchNode *node = text->node;
  const BlockText *block = &text->block;
  const char *beta = block->values[SETTING_BETA];
  const char *levels = block->placeholder_levels ? block->placeholder_levels : block->levels;
  int n_parents =
      block->placeholder_levels ? node->n_parents : -(node->link && node->n_parents > 0);
  // A single beta may not override a list, and an override cannot take a setting away.
  g_string_printf(key, "%p %d %d %d %d %d\n", (const void *)block->table, node->kind, n_parents,
                  beta && *beta == '[', !block->values[SETTING_VALUES],
                  !block->values[SETTING_BOUNDS]);
  for (Setting setting = 0; setting < SETTING_COUNT; setting++) {
    const char *value = settings >> setting & 1 ? block->values[setting] : NULL;
    g_string_append_c(g_string_append(key, value ? value : ""), '\n');
  }
  return g_string_append(key, levels ? levels : "")->str;
}

// The value that a rubric should give the group, or NULL.
static const char *common_value(const GPtrArray *group, Setting setting) {
  g_autofree const char **values = g_new(const char *, group->len);
  for (guint i = 0; i < group->len; i++)
    if (!(values[i] = member(group, i)->block.values[setting]))
      return NULL;
  int winner = majority(values, group->len);
  return winner >= 0 && block_states(&member(group, (guint)winner)->block, setting) ? values[winner]
                                                                                    : NULL;
}

// Two nodes that share two lines and differ in others are easier to read apart.
static bool is_worth_sharing(const BlockText *block, guint n_nodes, bool is_whole) {
  int lines = block->levels || block->table ? LEAST_SHARED_LINES : 0;
  for (Setting setting = 0; setting < SETTING_COUNT; setting++)
    if (block->values[setting])
      lines++;
  return n_nodes == 2 && !is_whole ? lines > LEAST_SHARED_LINES : lines >= LEAST_SHARED_LINES;
}

static void keep_overrides(BlockText *block, const BlockText *rubric) {
  for (Setting setting = 0; setting < SETTING_COUNT; setting++)
    if (rubric->values[setting]) {
      block->defaults &= ~(1U << setting);
      if (text_equal(block->values[setting], rubric->values[setting]))
        block->values[setting] = NULL;
    }
  block->levels = block->table = NULL;
}

static void make_rubric(const Sharing *s, const GPtrArray *group, bool is_whole) {
  Arena *arena = &s->sketch->arena;
  const SketchNode *node = member(group, 0)->node;
  const BlockText *first = &member(group, 0)->block;
  RubricText rubric = {.n_placeholders = first->placeholder_levels ? node->n_parents : 0,
                       .block.node = node};
  rubric.block.levels = first->placeholder_levels ? first->placeholder_levels : first->levels;
  rubric.block.table = first->table;
  for (Setting setting = 0; setting < SETTING_COUNT; setting++)
    rubric.block.values[setting] = common_value(group, setting);
  if (!is_worth_sharing(&rubric.block, group->len, is_whole))
    return;
  rubric.name = name_rubric(s->sketch, s->names, group);
  RubricText *kept = arena_copy(arena, &rubric, sizeof rubric);
  g_ptr_array_add(s->script->rubrics, kept);
  for (guint i = 0; i < group->len; i++) {
    member(group, i)->rubric = kept;
    keep_overrides(&member(group, i)->block, &kept->block);
  }
}

// For the nodes without a rubric that agree in `settings`.
static void make_rubrics(const Sharing *s, unsigned settings) {
  g_auto(Buckets) groups = buckets_new();
  g_autoptr(GString) key = g_string_new(NULL);
  for (guint i = 0; i < s->script->nodes->len; i++) {
    NodeText *text = member(s->script->nodes, i);
    // A comment on parameters, such as a regression, belongs right above them.
    bool has_comment = text->node->link && text->node->comment;
    if (!text->rubric && text->node->kind != NODE_GROUP && !has_comment)
      buckets_add(&groups, group_key(text, settings, key), text);
  }
  for (guint i = 0; i < groups.lists->len; i++)
    if (((GPtrArray *)groups.lists->pdata[i])->len > 1)
      make_rubric(s, groups.lists->pdata[i], settings == WHOLE_BLOCK);
}

static void add_list(Buckets *lists, BlockText *block, Setting setting) {
  if (block_states(block, setting) && strlen(block->values[setting]) > SHORT_LIST)
    buckets_add(lists, block->values[setting], block);
}

static void make_lets(const Sharing *s, Setting setting) {
  g_auto(Buckets) lists = buckets_new();
  for (guint i = 0; i < s->script->nodes->len; i++) {
    NodeText *text = member(s->script->nodes, i);
    add_list(&lists, &text->block, setting);
    if (text->rubric && text->rubric->block.node == text->node)
      add_list(&lists, &text->rubric->block, setting);
  }
  for (guint i = 0; i < lists.keys->len; i++) {
    const GPtrArray *uses = lists.lists->pdata[i];
    BlockText **blocks = (BlockText **)uses->pdata;
    if (uses->len < 2)
      continue;
    const char *name = name_let(&s->sketch->arena, s->names, blocks[0]->node, setting);
    APPEND(s->script->lets, "let ", name, " = ", lists.keys->pdata[i], "\n");
    for (guint k = 0; k < uses->len; k++)
      blocks[k]->values[setting] = name;
  }
}

void share_blocks(Sketch *sketch, const Script *script) {
  g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
  Sharing s = {sketch, script, names};
  make_rubrics(&s, FORM);
  make_rubrics(&s, WHOLE_BLOCK);

  g_hash_table_remove_all(names);
  make_lets(&s, SETTING_STATES);
  make_lets(&s, SETTING_VALUES);
  make_lets(&s, SETTING_BOUNDS);
}
