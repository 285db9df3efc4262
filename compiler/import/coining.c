// Names for what an import makes up: rubrics, lets, templates and their placeholders. Each has
// several candidates, from the plainest to the most particular, and takes the first that is free.
#include "compiler/import/writer.h"

enum {
  LEAST_STEM = 3,       // letters that names must share for something to be named after them
  LONGEST_MADE_UP = 32, // bytes in a name made of states
};

// Joins two names, each with a capital. NULL if either is.
static const char *compound(Arena *arena, const char *head, const char *tail) {
  if (!head || !tail)
    return NULL;
  char *name = arena_printf(arena, "%s%s", head, tail);
  name[0] = g_ascii_toupper(name[0]);
  name[strlen(head)] = g_ascii_toupper(*tail);
  return name;
}

// Candidates may be NULL, but not the last, which gets a number if it is taken too.
static const char *claim_first(Arena *arena, GHashTable *taken, const char *const *candidates,
                               size_t count) {
  size_t i = 0;
  while (i + 1 < count &&
         (!candidates[i] || g_hash_table_contains(taken, text_fold(arena, candidates[i]))))
    i++;
  return name_claim(arena, taken, NULL, candidates[i], 0);
}

int majority(const char *const *texts, guint count) {
  guint leader = 0, lead = 0, votes = 0;
  for (guint i = 0; i < count; i++) { // Boyer and Moore's vote
    leader = lead == 0 ? i : leader;
    lead = text_equal(texts[i], texts[leader]) ? lead + 1 : lead - 1;
  }
  for (guint i = 0; i < count; i++)
    if (text_equal(texts[i], texts[leader]))
      votes++;
  return 2 * votes > count ? (int)leader : -1;
}

// The name that most have; or the whole words that all begin with, without a number; or NULL.
static const char *common_name(Arena *arena, const char *const *names, guint count) {
  int winner = majority(names, count);
  if (winner >= 0)
    return compound(arena, names[winner], "");
  const char *first = names[0];
  size_t length = strlen(first);
  for (guint i = 1; i < count; i++) {
    size_t same = 0;
    while (same < length && first[same] == names[i][same])
      same++;
    length = same;
  }
  while (length > 0 && (g_ascii_isdigit(first[length - 1]) || first[length - 1] == '_' ||
                        g_ascii_islower(first[length]) || byte_continues(first[length])))
    length--;
  const char *stem = compound(arena, arena_strndup(arena, first, length), "");
  static const char *const plain[] = {"item", "skill", "task", "node"};
  bool says_nothing = text_find(plain, G_N_ELEMENTS(plain), text_fold(arena, stem)) >= 0;
  return length >= LEAST_STEM && !says_nothing ? stem : NULL;
}

// "TwoSkill", or NULL.
static const char *name_of_count(int n_skills) {
  static const char *const names[] = {NULL,        "OneSkill",  "TwoSkill", "ThreeSkill",
                                      "FourSkill", "FiveSkill", "SixSkill"};
  return n_skills < (int)G_N_ELEMENTS(names) ? names[n_skills] : NULL;
}

// "YesOrNo", "GoldToNone".
static const char *name_of_states(Arena *arena, const SketchNode *node) {
  const char *last = node->states[node->n_states - 1].name;
  const char *text = compound(
      arena, arena_printf(arena, "%s%s", node->states[0].name, node->n_states == 2 ? "Or" : "To"),
      last);
  return strlen(text) > LONGEST_MADE_UP ? "Levels" : name_from_text(arena, text, "From");
}

// Rubrics and lets

// "GradedConjunctive", "Dina", "Free": what is not the default.
static const char *name_of_form(Arena *arena, const NodeText *text) {
  static const char *const links[LINK_COUNT] = {[LINK_PARTIAL_CREDIT] = "Partial",
                                                [LINK_GRADED_RESPONSE] = "Graded",
                                                [LINK_NORMAL] = "Normal",
                                                [LINK_MASTERY] = "Mastery",
                                                [LINK_DIRECT] = "Direct"};
  const SketchNode *node = text->node;
  const BlockText *block = &text->block;
  if (!node->link)
    return node->table ? "" : "Free";
  const char *rule = block_states(block, SETTING_RULE) ? block->values[SETTING_RULE] : "";
  if (node->link == &builtin_links[LINK_MASTERY] && text_equal(rule, "Conjunctive"))
    return "Dina";
  if (node->link == &builtin_links[LINK_MASTERY] && text_equal(rule, "Disjunctive"))
    return "Dino";
  return compound(arena, block_states(block, SETTING_LINK) ? links[node->link - builtin_links] : "",
                  rule);
}

// The first parent of all, or NULL.
static const char *common_parent(const GPtrArray *group) {
  const SketchNode *first = member(group, 0)->node;
  for (guint i = 0; i < group->len; i++) {
    const SketchNode *node = member(group, i)->node;
    if (node->n_parents == 0 || node->parents[0] != first->parents[0])
      return NULL;
  }
  return first->parents[0]->name;
}

// -1 if they differ.
static int common_parent_count(const GPtrArray *group) {
  for (guint i = 1; i < group->len; i++)
    if (member(group, i)->node->n_parents != member(group, 0)->node->n_parents)
      return -1;
  return member(group, 0)->node->n_parents;
}

static const char *name_of_kind(const SketchNode *node, const char *form) {
  if (node->kind == NODE_ITEM)
    return "Item";
  if (*form)
    return "Skill";
  return node->n_parents > 0 ? "Subskill" : "RootSkill";
}

static const char *own_name(const SketchNode *node) {
  return node->task ? node->task->name : node->name;
}

const char *name_rubric(Sketch *sketch, GHashTable *taken, const GPtrArray *group) {
  Arena *arena = &sketch->arena;
  const SketchNode *node = member(group, 0)->node;
  g_autofree const char **names = g_new(const char *, group->len);
  for (guint i = 0; i < group->len; i++)
    names[i] = member(group, i)->node->name;
  const char *common = common_name(arena, names, group->len);
  const char *form = name_of_form(arena, member(group, 0)), *kind = name_of_kind(node, form);
  bool by_states = node->kind == NODE_ITEM && !has_usual_states(sketch, node, NODE_ITEM);
  const char *noun = common ? common : by_states ? name_of_states(arena, node) : kind;
  const char *plain = compound(arena, form, noun);
  const char *const candidates[] = {
      common,
      text_equal(plain, "Item") ? "RightOrWrong" : plain,
      has_usual_states(sketch, node, node->kind) || by_states
          ? NULL
          : compound(arena, name_of_states(arena, node), noun),
      compound(arena, common_parent(group), plain),
      node->kind == NODE_ITEM
          ? compound(arena, name_of_count(MAX(0, common_parent_count(group))), plain)
          : NULL,
      compound(arena, noun, compound(arena, "Like", own_name(node))),
  };
  return claim_first(arena, taken, candidates, G_N_ELEMENTS(candidates));
}

const char *name_let(Arena *arena, GHashTable *taken, const SketchNode *node, Setting setting) {
  const char *noun = setting == SETTING_STATES ? "States" : "Bounds";
  if (setting == SETTING_VALUES)
    noun = node->kind == NODE_SKILL ? "Thetas" : "Scores";
  const char *particular = compound(arena, node->name, noun);
  const char *const candidates[] = {
      setting == SETTING_STATES ? name_of_states(arena, node) : NULL,
      setting == SETTING_VALUES ? noun : NULL,
      particular,
      compound(arena, node->task ? node->task->name : "", particular),
  };
  return claim_first(arena, taken, candidates, G_N_ELEMENTS(candidates));
}

// Templates

static bool has_word(const char *text, const char *word) {
  size_t length = strlen(word);
  for (const char *at = text; at && (at = strstr(at, word)); at++)
    if ((at == text || !g_ascii_isalnum(at[-1])) && !g_ascii_isalnum(at[length]))
      return true;
  return false;
}

// A placeholder would hide it.
static bool is_spoken(const TemplateText *template, const char *name) {
  for (const NodeText *text = template->nodes; text < template->nodes + template->n_nodes; text++) {
    bool found = text_equal(text->node->name, name) || has_word(text->block.levels, name) ||
                 has_word(text->block.table, name) ||
                 (text->rubric && text_equal(text->rubric->name, name));
    for (int k = 0; k < text->node->n_parents; k++)
      found |= has_word(text->parents[k], name);
    for (Setting setting = 0; setting < SETTING_DESCRIPTION; setting++)
      found |= has_word(text->block.values[setting], name);
    if (found)
      return true;
  }
  return false;
}

static const char *name_of_part(int part) {
  static const char *const names[] = {[SETTING_ALPHA] = "Slope",
                                      [SETTING_BETA] = "Difficulty",
                                      [SETTING_SCALE] = "Scale",
                                      [SETTING_GUESS] = "Guess",
                                      [SETTING_SLIP] = "Slip",
                                      [SETTING_VALUES] = "Values",
                                      [SETTING_BOUNDS] = "Bounds",
                                      [SETTING_CODES] = "Codes",
                                      [SETTING_PRIOR_WEIGHT] = "Weight",
                                      [SETTING_COLUMN] = "Column",
                                      [SLOT_TITLE] = "Title",
                                      [SETTING_DESCRIPTION] = "Description",
                                      [SLOT_PARENT] = "Skill"};
  return names[part];
}

// Skills are numbered, and one of several that serves a single node is named after it.
static const char *plain_placeholder(Arena *arena, const TemplateText *template, int index) {
  const Placeholder *own = &template->placeholders[index];
  int before = 0, alike = 0;
  for (int k = 0; k < template->n_placeholders; k++)
    if (template->placeholders[k].slot.part == own->slot.part) {
      before += k < index;
      alike++;
    }
  const char *noun = name_of_part(own->slot.part);
  if (alike == 1)
    return noun;
  if (own->slot.part == SLOT_PARENT)
    return placeholder_name(arena, before);
  return own->n_uses > 1 && before == 0
             ? noun
             : compound(arena, template->nodes[own->slot.node].node->name, noun);
}

void name_placeholders(Arena *arena, TemplateText *template) {
  g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
  for (int k = 0; k < template->n_placeholders; k++) {
    const char *name = plain_placeholder(arena, template, k);
    while (is_spoken(template, name) || !g_hash_table_add(taken, (char *)name))
      name = compound(arena, "Task", name);
    template->placeholders[k].name = name;
  }
}

// The first of the items that the fewest tasks of other templates have.
static const char *rarest_item(const TemplateText *template, GHashTable *counts) {
  const char *rarest = template->nodes[0].node->name;
  for (int i = 1; i < template->n_nodes; i++) {
    const SketchNode *node = template->nodes[i].node;
    if (node->kind == NODE_ITEM && GPOINTER_TO_INT(g_hash_table_lookup(counts, node->name)) <
                                       GPOINTER_TO_INT(g_hash_table_lookup(counts, rarest)))
      rarest = node->name;
  }
  return rarest;
}

static int count_skills(const TemplateText *template) {
  int most = 0;
  for (const NodeText *text = template->nodes; text < template->nodes + template->n_nodes; text++) {
    int count = 0;
    for (int k = 0; k < text->node->n_parents; k++)
      count += text->node->parents[k]->task != text->node->task;
    most = MAX(most, count);
  }
  return most;
}

static int by_use(const void *a, const void *b) {
  return (*(TemplateText *const *)b)->n_tasks - (*(TemplateText *const *)a)->n_tasks;
}

// Those with the most tasks come first, and so get the plainest names.
void name_templates(Arena *arena, GPtrArray *templates) {
  g_ptr_array_sort(templates, by_use);
  g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < templates->len; i++) {
    const TemplateText *template = templates->pdata[i];
    for (int k = 0; k < template->n_nodes; k++) {
      char *name = (char *)template->nodes[k].node->name;
      int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, name));
      g_hash_table_insert(counts, name, GINT_TO_POINTER(count + template->n_tasks));
    }
  }
  for (guint i = 0; i < templates->len; i++) {
    TemplateText *template = templates->pdata[i];
    const char *item = template->n_nodes > 1 ? rarest_item(template, counts) : "";
    const char *plain = compound(arena, item, "Task");
    const char *const candidates[] = {
        common_name(arena, template->tasks, (guint) template->n_tasks),
        *item ? plain : NULL,
        compound(arena, name_of_count(count_skills(template)), plain),
        compound(arena, "Like", template->tasks[0]),
    };
    template->name = claim_first(arena, taken, candidates, G_N_ELEMENTS(candidates));
  }
}
