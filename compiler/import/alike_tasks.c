// A template for tasks that are alike.
//
// Tasks are of one family if they differ only in their slots: the skills that their nodes depend
// on, and the nodes' titles and numbers. Each skill becomes a placeholder, and so does any other
// slot that differs among a template's tasks. Slots that are equal within each task share one.
#include "compiler/import/writer.h"

enum {
  MOST_PLACEHOLDERS = 8, // beyond that, a list of arguments is harder to read than the task
  MOST_TEMPLATES = 4,    // of one family
  MOST_SAMPLES = 12,     // tasks that are tried as a template's pattern
  FEWEST_TASKS = 3,
  SLOT_SETTINGS = 1 << SETTING_ALPHA | 1 << SETTING_BETA | 1 << SETTING_SCALE | 1 << SETTING_GUESS |
                  1 << SETTING_SLIP | 1 << SETTING_VALUES | 1 << SETTING_BOUNDS |
                  1 << SETTING_CODES | 1 << SETTING_PRIOR_WEIGHT | 1 << SETTING_COLUMN |
                  1 << SETTING_DESCRIPTION,
};

typedef struct {
  NodeText **nodes;
  int n_nodes, n_slots;
  const Slot *slots;   // alike throughout a family
  const char **values; // of those
} TaskText;

// A way to make a template of some of a family's tasks.
typedef struct {
  const TaskText **tasks;
  int n_tasks, n_placeholders;
  int *leaders; // by slot: the first that is equal to it in all tasks, or -1 if it is constant
} Pattern;

// Families

// Levels that list parents name them, so that those must stay as they are.
static bool is_slot_parent(const NodeText *text, int k) {
  return text->node->parents[k]->task != text->node->task &&
         !(text->block.levels && text->block.placeholder_levels);
}

static const char *value_in_force(const NodeText *text, Setting setting) {
  const char *own = text->block.values[setting];
  return own || !text->rubric ? own : text->rubric->block.values[setting];
}

// What is found in one walk over a task.
typedef struct {
  GString *key; // all but the slots' values
  GArray *slots;
  GPtrArray *values;
} Reading;

static void read_part(const Reading *r, Slot slot, const char *value, bool may_vary) {
  if (value && may_vary) {
    g_array_append_val(r->slots, slot);
    g_ptr_array_add(r->values, (char *)value);
    value = "*";
  }
  APPEND(r->key, value ? value : "", "\n");
}

static void read_node(const Reading *r, const NodeText *text, int index) {
  const SketchNode *node = text->node;
  g_string_append_printf(r->key, "%d %s %d %p %p\n", node->kind, node->name, node->n_parents,
                         (void *)text->rubric, (const void *)text->block.table);
  read_part(r, (Slot){0}, text->block.levels, false);
  read_part(r, (Slot){0}, node->comment, false);
  for (int k = 0; k < node->n_parents; k++)
    read_part(r, (Slot){index, SLOT_PARENT, k}, text->parents[k], is_slot_parent(text, k));
  read_part(r, (Slot){index, SLOT_TITLE, 0}, text->title, true);
  for (Setting setting = 0; setting < SETTING_COUNT; setting++)
    read_part(r, (Slot){index, (int)setting, 0}, value_in_force(text, setting),
              SLOT_SETTINGS >> setting & 1);
}

static void add_to_family(Arena *arena, TaskText task, Buckets *families) {
  g_autoptr(GString) key = g_string_new(NULL);
  g_autoptr(GArray) slots = g_array_new(FALSE, FALSE, sizeof(Slot));
  g_autoptr(GPtrArray) values = g_ptr_array_new();
  for (int i = 0; i < task.n_nodes; i++)
    read_node(&(Reading){key, slots, values}, task.nodes[i], i);
  task.n_slots = (int)slots->len;
  task.slots = arena_copy(arena, slots->data, slots->len * sizeof(Slot));
  task.values = arena_copy(arena, values->pdata, values->len * sizeof(char *));
  buckets_add(families, key->str, arena_copy(arena, &task, sizeof task));
}

// Each is a list of TaskText.
static Buckets find_families(Arena *arena, const GPtrArray *nodes) {
  Buckets families = buckets_new();
  for (guint first = 0, end = 1; first < nodes->len; first = end++) {
    const SketchTask *task = member(nodes, first)->node->task;
    while (end < nodes->len && member(nodes, end)->node->task == task)
      end++;
    TaskText text = {(NodeText **)nodes->pdata + first, .n_nodes = (int)(end - first)};
    if (task)
      add_to_family(arena, text, &families);
  }
  return families;
}

// Patterns

static int *find_leaders(Arena *arena, const TaskText *task) {
  int *leaders = ARENA_NEW(arena, int, task->n_slots);
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (int i = 0; i < task->n_slots; i++) {
    char *key = g_strdup_printf("%d %s", task->slots[i].part, task->values[i]);
    const int *leader = g_hash_table_lookup(seen, key);
    leaders[i] = leader ? *leader : i;
    g_hash_table_insert(seen, key, &leaders[i]);
  }
  return leaders;
}

static bool follows(const TaskText *task, const int *leaders) {
  for (int i = 0; i < task->n_slots; i++)
    if (!text_equal(task->values[i], task->values[leaders[i]]))
      return false;
  return true;
}

static bool varies(const Pattern *pattern, int slot) {
  for (int i = 1; i < pattern->n_tasks; i++)
    if (!text_equal(pattern->tasks[i]->values[slot], pattern->tasks[0]->values[slot]))
      return true;
  return false;
}

// The pattern of all tasks in which those slots are equal that are equal in `sample`.
static Pattern pattern_of(Arena *arena, const GPtrArray *family, const TaskText *sample) {
  Pattern pattern = {ARENA_NEW(arena, const TaskText *, family->len),
                     .leaders = find_leaders(arena, sample)};
  for (guint i = 0; i < family->len; i++)
    if (follows(family->pdata[i], pattern.leaders))
      pattern.tasks[pattern.n_tasks++] = family->pdata[i];
  for (int i = 0; i < sample->n_slots; i++) {
    int *leader = &pattern.leaders[i];
    if (*leader < i)
      *leader = pattern.leaders[*leader];
    else if (sample->slots[i].part == SLOT_PARENT || varies(&pattern, i))
      pattern.n_placeholders++;
    else
      *leader = -1;
  }
  return pattern;
}

// Tasks for each placeholder: one odd task is better written out than made an argument of all.
static double merit(const Pattern *pattern) {
  if (pattern->n_tasks < FEWEST_TASKS || pattern->n_placeholders > MOST_PLACEHOLDERS)
    return 0;
  return pattern->n_tasks / (1.0 + pattern->n_placeholders);
}

// Has no tasks if none is worth a template.
static Pattern best_pattern(Arena *arena, const GPtrArray *family) {
  Pattern best = {0};
  guint count = family->len;
  for (guint i = 0; count >= FEWEST_TASKS && i < count; i += (count - 1) / MOST_SAMPLES + 1) {
    Pattern pattern = pattern_of(arena, family, family->pdata[i]);
    if (merit(&pattern) > merit(&best))
      best = pattern;
  }
  return best;
}

// Templates

// The skills come first, then numbers, then texts.
static int argument_rank(int part) {
  if (part == SLOT_PARENT)
    return 0;
  return part == SLOT_TITLE || part == SETTING_COLUMN || part == SETTING_DESCRIPTION ? 2 : 1;
}

static void list_placeholders(TemplateText *template, const TaskText *task, const int *leaders) {
  for (int rank = 0; rank <= 2; rank++)
    for (int i = 0; i < task->n_slots; i++) {
      if (leaders[i] != i || argument_rank(task->slots[i].part) != rank)
        continue;
      Placeholder *placeholder = &template->placeholders[template->n_placeholders++];
      *placeholder = (Placeholder){.slot = task->slots[i], .index = i};
      for (int j = 0; j < task->n_slots; j++)
        placeholder->n_uses += leaders[j] == i;
    }
}

static void fill_slot(NodeText *nodes, Slot slot, const char *name) {
  NodeText *text = &nodes[slot.node];
  if (slot.part == SLOT_PARENT) {
    text->parents[slot.parent] = name;
  } else if (slot.part == SLOT_TITLE) {
    text->title = name;
  } else {
    text->block.values[slot.part] = name;
    text->block.defaults &= ~(1U << slot.part);
  }
}

static void copy_body(Arena *arena, TemplateText *template, const TaskText *task) {
  template->n_nodes = task->n_nodes;
  template->nodes = ARENA_NEW(arena, NodeText, task->n_nodes);
  for (int i = 0; i < task->n_nodes; i++) {
    NodeText *copy = &template->nodes[i];
    *copy = *task->nodes[i];
    copy->parents =
        arena_copy(arena, copy->parents, (size_t)copy->node->n_parents * sizeof(char *));
  }
}

static void use_template(Arena *arena, TemplateText *template, const TaskText *task) {
  GString *arguments = g_string_new(NULL);
  for (int k = 0; k < template->n_placeholders; k++)
    APPEND(arguments, k ? ", " : "(", task->values[template->placeholders[k].index]);
  task->nodes[0]->arguments =
      arena_take(arena, g_string_append(arguments, template->n_placeholders ? ")" : ""));
  for (int i = 0; i < task->n_nodes; i++)
    task->nodes[i]->template = template;
}

static TemplateText *make_template(Arena *arena, const Pattern *pattern) {
  const TaskText *first = pattern->tasks[0];
  TemplateText *template = ARENA_NEW(arena, TemplateText, 1);
  template->placeholders = ARENA_NEW(arena, Placeholder, pattern->n_placeholders);
  list_placeholders(template, first, pattern->leaders);
  copy_body(arena, template, first);
  name_placeholders(arena, template);
  for (int k = 0; k < template->n_placeholders; k++)
    for (int i = 0; i < first->n_slots; i++)
      if (pattern->leaders[i] == template->placeholders[k].index)
        fill_slot(template->nodes, first->slots[i], template->placeholders[k].name);
  template->n_tasks = pattern->n_tasks;
  template->tasks = ARENA_NEW(arena, const char *, template->n_tasks);
  for (int i = 0; i < template->n_tasks; i++) {
    template->tasks[i] = pattern->tasks[i]->nodes[0]->node->task->name;
    use_template(arena, template, pattern->tasks[i]);
  }
  return template;
}

static void drop_served_tasks(GPtrArray *family) {
  guint kept = 0;
  for (guint i = 0; i < family->len; i++)
    if (!((TaskText *)family->pdata[i])->nodes[0]->template)
      family->pdata[kept++] = family->pdata[i];
  g_ptr_array_set_size(family, (int)kept);
}

static void note_inherited(NodeText *text) {
  for (Setting setting = 0; setting < SETTING_COUNT; setting++)
    if (!text->template && !text->block.values[setting])
      text->rubric->inherited |= 1U << setting;
}

// A rubric's value that has become an argument in all its tasks would mislead. It may be the last.
static void drop_overridden(NodeText *text) {
  BlockText *block = &text->rubric->block;
  bool is_empty = !block->levels && !block->table;
  for (Setting setting = 0; setting < SETTING_COUNT; setting++) {
    if (!(text->rubric->inherited >> setting & 1))
      block->values[setting] = NULL;
    is_empty &= !block->values[setting];
  }
  if (is_empty)
    text->rubric = NULL;
}

static void for_rubric_users(const Script *script, void (*visit)(NodeText *text)) {
  for (guint i = 0; i < script->nodes->len; i++)
    if (member(script->nodes, i)->rubric)
      visit(member(script->nodes, i));
  for (guint i = 0; i < script->templates->len; i++) {
    const TemplateText *template = script->templates->pdata[i];
    for (int k = 0; k < template->n_nodes; k++)
      if (template->nodes[k].rubric)
        visit(&template->nodes[k]);
  }
}

void share_tasks(Sketch *sketch, const Script *script) {
  g_auto(Buckets) families = find_families(&sketch->arena, script->nodes);
  for (guint i = 0; i < families.lists->len; i++)
    for (int made = 0; made < MOST_TEMPLATES; made++) {
      Pattern pattern = best_pattern(&sketch->arena, families.lists->pdata[i]);
      if (!pattern.tasks)
        break;
      g_ptr_array_add(script->templates, make_template(&sketch->arena, &pattern));
      drop_served_tasks(families.lists->pdata[i]);
    }
  for_rubric_users(script, note_inherited);
  for_rubric_users(script, drop_overridden);
  name_templates(&sketch->arena, script->templates);
}
