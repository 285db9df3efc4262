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

// The groups of nodes without a rubric that agree in `settings`, in the order of their first nodes.
static GPtrArray *find_groups(const Script *script, unsigned settings) {
  GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GString) key = g_string_new(NULL);
  for (guint i = 0; i < script->nodes->len; i++) {
    NodeText *text = member(script->nodes, i);
    // A comment on parameters, such as a regression, belongs right above them.
    if (text->rubric || text->node->kind == NODE_GROUP || (text->node->link && text->node->comment))
      continue;
    GPtrArray *group = g_hash_table_lookup(by_key, group_key(text, settings, key));
    if (!group) {
      g_ptr_array_add(groups, group = g_ptr_array_new());
      g_hash_table_insert(by_key, g_strdup(key->str), group);
    }
    g_ptr_array_add(group, text);
  }
  return groups;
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
                       .first = node};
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

static void make_rubrics(const Sharing *s, unsigned settings) {
  g_autoptr(GPtrArray) groups = find_groups(s->script, settings);
  for (guint i = 0; i < groups->len; i++)
    if (((GPtrArray *)groups->pdata[i])->len > 1)
      make_rubric(s, groups->pdata[i], settings == WHOLE_BLOCK);
}

// A block that is written, and a node that it speaks for.
typedef struct {
  BlockText *block;
  const SketchNode *node;
} Occurrence;

static GArray *find_sites(const Script *script) {
  GArray *sites = g_array_new(FALSE, FALSE, sizeof(Occurrence));
  for (guint i = 0; i < script->nodes->len; i++) {
    NodeText *text = member(script->nodes, i);
    g_array_append_vals(sites, &(Occurrence){&text->block, text->node}, 1);
    if (text->rubric && text->rubric->first == text->node)
      g_array_append_vals(sites, &(Occurrence){&text->rubric->block, text->node}, 1);
  }
  return sites;
}

static void make_lets(const Sharing *s, const GArray *sites, Setting setting) {
  Arena *arena = &s->sketch->arena;
  g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) lets = g_hash_table_new(g_str_hash, g_str_equal);
  const Occurrence *first = (Occurrence *)sites->data, *end = first + sites->len;
  for (const Occurrence *site = first; site < end; site++) {
    char *value = (char *)site->block->values[setting];
    if (block_states(site->block, setting))
      g_hash_table_insert(uses, value,
                          GINT_TO_POINTER(GPOINTER_TO_INT(g_hash_table_lookup(uses, value)) + 1));
  }
  for (const Occurrence *site = first; site < end; site++) {
    char *value = (char *)site->block->values[setting];
    if (!block_states(site->block, setting) || strlen(value) <= SHORT_LIST ||
        GPOINTER_TO_INT(g_hash_table_lookup(uses, value)) < 2)
      continue;
    const char *name = g_hash_table_lookup(lets, value);
    if (!name) {
      name = name_let(arena, s->names, site->node, setting);
      g_hash_table_insert(lets, value, (char *)name);
      g_string_append_printf(s->script->lets, "let %s = %s\n", name, value);
    }
    site->block->values[setting] = name;
  }
}

void share_blocks(Sketch *sketch, const Script *script) {
  g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
  Sharing s = {sketch, script, names};
  make_rubrics(&s, FORM);
  make_rubrics(&s, WHOLE_BLOCK);

  g_autoptr(GArray) sites = find_sites(script);
  g_hash_table_remove_all(names);
  make_lets(&s, sites, SETTING_STATES);
  make_lets(&s, sites, SETTING_VALUES);
  make_lets(&s, sites, SETTING_BOUNDS);
}
