// The user fields in which `pnet build --format dne` keeps what Netica has no place for.
// They are plain text with commas between values, or R where a value can hold a comma.
#include "compiler/import/netica.h"

#include "runtime/model/cells.h"

// Of the largest in a row. Six digits, which Netica saves, leave thirds this far apart.
#define UNIFORM_GAP 1e-5

static GStrv user_list(const Netica *in, const char *name) {
  const char *text = netica_user_text(in, name);
  GStrv list = text ? g_strsplit(text, ",", -1) : NULL;
  for (char **entry = list; entry && *entry; entry++)
    g_strstrip(*entry);
  return list;
}

static void refuse(const Netica *in, const char *name, const char *wanted) {
  netica_error(in, netica_user_field(in, name), CODE_DAMAGED, "should have %s in '%s'", wanted,
               name);
}

const char *netica_task_labels(const Netica *in, const char *name) {
  g_auto(GStrv) labels = user_list(in, name);
  if (!labels)
    return NULL;
  GString *text = g_string_new(NULL);
  for (char **label = labels; *label; label++)
    g_string_append_printf(text, "%s%s", text->len ? ", " : "",
                           name_from_text(&in->sketch->arena, *label, "Label"));
  return arena_take(&in->sketch->arena, text);
}

static void read_task(const Netica *in, SketchTask *task) {
  task->title = task->title ? task->title : netica_user_text(in, "pnetTaskTitle");
  if (!task->description)
    task->description = netica_user_text(in, "pnetTaskDescription");
  task->labels = task->labels ? task->labels : netica_task_labels(in, "pnetTaskLabels");
}

static void read_fixed(const Netica *in, SketchNode *node) {
  g_auto(GStrv) names = user_list(in, "pnetFixed");
  for (char **name = names; name && *name; name++) {
    int index = text_find(parameter_names, FIXED_NAME_COUNT, *name);
    if (index < 0)
      refuse(in, "pnetFixed", "names of parameters");
    else
      node->fixed |= index == FIXED_NAME_COUNT - 1 ? FIXED_ALL : 1U << index;
  }
}

static void read_values(const Netica *in, SketchNode *node) {
  g_auto(GStrv) texts = user_list(in, "pnetValues");
  if (!texts)
    return;
  double *values = ARENA_NEW(&in->sketch->arena, double, node->n_states);
  bool sound = (int)g_strv_length(texts) == node->n_states;
  for (int s = 0; sound && s < node->n_states; s++) {
    values[s] = cell_number(texts[s]);
    sound = isfinite(values[s]);
  }
  if (!sound)
    refuse(in, "pnetValues", "a number for each state");
  node->values = values;
}

// As source text, or NULL.
static const char *read_cells(const Netica *in, const char *name) {
  const char *text = netica_user_text(in, name);
  const char *cells =
      text ? peanut_cells(in->sketch, text, !text_equal(name, "pnetMissing")) : NULL;
  if (text && !cells)
    refuse(in, name, "an R vector of strings");
  return cells;
}

static void read_coding(const Netica *in, SketchNode *node) {
  const char *cells = read_cells(in, "pnetCodes");
  if (cells)
    node->codes = arena_printf(&in->sketch->arena, "[%s]", cells);
  node->options = read_cells(in, "pnetOptions");
  node->key = read_cells(in, "pnetKey");
  node->missing = read_cells(in, "pnetMissing");
  if (g_strcmp0(netica_user_text(in, "pnetUnranked"), "TRUE") == 0)
    node->allowed |= 1U << CODE_STATE_ORDER;
}

void netica_read_extras(const Netica *in, SketchNode *node) {
  g_auto(GStrv) labels = user_list(in, "pnetLabels");
  if (labels)
    node->labels = NULL;
  for (char **label = labels; label && *label; label++)
    sketch_add_label(in->sketch, node, *label);
  const char *kind = netica_user_text(in, "pnetKind");
  if (kind) {
    node->kind = text_equal(kind, node_kind_name(NODE_SKILL)) ? NODE_SKILL : NODE_ITEM;
    node->kind_is_guessed = false;
    node->ranking = RANKING_SETTLED;
  }
  node->column = netica_user_text(in, "pnetColumn");
  read_fixed(in, node);
  read_values(in, node);
  read_coding(in, node);
  if (node->task)
    read_task(in, node->task);
}

// Rows that have been learnt or edited in Netica since are no longer uniform.
static bool is_uniform(const SketchNode *node, size_t row) {
  const double *cells = node->table + row * (size_t)node->n_states;
  double least = 1, most = 0;
  for (int s = 0; s < node->n_states; s++) {
    least = MIN(least, cells[s]);
    most = MAX(most, cells[s]);
  }
  return most - least <= UNIFORM_GAP * most;
}

static bool read_run(const char *text, guint64 *first, guint64 *last) {
  g_auto(GStrv) ends = g_strsplit(text, "-", 2);
  return g_strv_length(ends) == 2 &&
         g_ascii_string_to_unsigned(ends[0], 10, 1, MAX_TABLE_CELLS, first, NULL) &&
         g_ascii_string_to_unsigned(ends[1], 10, *first, MAX_TABLE_CELLS, last, NULL);
}

static void read_unlearnt(const Netica *in, SketchNode *node) {
  g_auto(GStrv) runs = user_list(in, "pnetUnlearnt");
  if (!runs || !node->table || !node->unlearnt || node->link)
    return;
  size_t n_rows = sketch_cells(in->sketch, node) / (size_t)node->n_states;
  bool *unlearnt = arena_copy(&in->sketch->arena, node->unlearnt, n_rows);
  guint64 first, last = 0;
  for (char **run = runs; *run; run++) {
    guint64 before = last;
    if (!read_run(*run, &first, &last) || first <= before) {
      refuse(in, "pnetUnlearnt", "rising runs of rows such as 1-3");
      return;
    }
    for (size_t row = first - 1; row < MIN(last, n_rows); row++)
      unlearnt[row] |= is_uniform(node, row);
  }
  node->unlearnt = unlearnt;
}

// In Netica it may have been given what a group cannot have. It then stays an item.
static bool can_be_group(const SketchNode *node) {
  bool plain =
      node->n_parents == 0 && !node->link && !node->values && !node->bounds && !node->options;
  for (int s = 0; s < node->n_states; s++)
    plain &= !node->states[s].title && !node->states[s].description;
  return plain;
}

void netica_read_table_extras(const Netica *in, SketchNode *node) {
  read_unlearnt(in, node);
  if (g_strcmp0(netica_user_text(in, "pnetKind"), node_kind_name(NODE_GROUP)) ||
      !can_be_group(node))
    return;
  node->kind = NODE_GROUP;
  node->prior_weight = NAN;
  node->allowed &= ~(1U << CODE_STATE_ORDER);
}

// Each node holds the list that reaches it. A skill's is most likely the model's, and must become
// that again, since only the model's may clash with a skill's scores.
void netica_find_model_missing(Sketch *sketch) {
  const SketchNode *chosen = NULL;
  for (guint i = 0; i < sketch->nodes->len; i++) {
    const SketchNode *node = sketch_node(sketch, i);
    if (!node->missing)
      return;
    if (!chosen && node->kind == NODE_SKILL)
      chosen = node;
  }
  sketch->missing = chosen ? chosen->missing : NULL;
}
