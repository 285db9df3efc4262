#include "compiler/rewrite/facts.h"

#include "base/number.h"
#include "compiler/rewrite/editor.h"
#include "compiler/rewrite/sites.h"

enum { FACT_DIGITS = 12 }; // fewer than adding a shift and taking it off again can spoil

// `detail` is a part of the key alone.
static void add_fact(Facts *facts, const char *name, const char *detail, const char *value,
                     Change change) {
  Arena *arena = &facts->arena;
  Fact *fact = ARENA_NEW(arena, Fact, 1);
  *fact =
      (Fact){name, arena_printf(arena, "%s\n%s", name, detail), arena_strdup(arena, value), change};
  fact->change.name = change.name ? arena_strdup(arena, change.name) : NULL;
  g_ptr_array_add(facts->list, fact);
  g_hash_table_insert(facts->by_key, (char *)fact->key, fact);
}

static void add_number(Facts *facts, const char *name, const char *detail, Change change) {
  add_fact(facts, name, detail, number_text(change.number, FACT_DIGITS).text, change);
}

// `state` and `parent` may be NULL.
static const char *name_of(Facts *facts, const char *field, const char *state, const char *parent) {
  GString *name = g_string_new(field);
  if (state)
    g_string_append_printf(name, "[%s]", state);
  if (parent)
    g_string_append_printf(name, "(%s)", parent);
  return arena_take(&facts->arena, name);
}

// Steps

static const char *step_fact_name(Facts *facts, const Target *t, const Change *change) {
  return name_of(facts, setting_name(change->setting),
                 t->values.link->one_step ? NULL : t->node->states[change->step],
                 change->parent == EVERY ? NULL : parent_label(t, change->parent));
}

static void add_marks(Facts *facts, const Target *t, Change change) {
  change.parents = t->values.steps[change.step].parents;
  FOR_BITS (k, t->values.link->one_step ? 0 : all_parents_of(t->node)) {
    change.parent = (int)k;
    add_fact(facts, step_fact_name(facts, t, &change), "",
             change.parents >> k & 1 ? "used" : "not used", change);
  }
}

static void add_rule(Facts *facts, const Target *t, Change change) {
  change.name = step_rule(t, &t->values.steps[change.step])->name;
  add_fact(facts, step_fact_name(facts, t, &change), "", change.name, change);
}

static void add_thresholds(Facts *facts, const Target *t, Change change) {
  const StepValues *step = &t->values.steps[change.step];
  FOR_BITS (k, step_rule(t, step)->gated ? step->parents : 0) {
    int state = (int)step->numbers[SETTING_THRESHOLD][k];
    change.parent = (int)k;
    change.name = state == NO_THRESHOLD ? NULL : t->node->parents[k]->states[state];
    add_fact(facts, step_fact_name(facts, t, &change), "",
             change.name ? arena_printf(&facts->arena, "at least %s", change.name) : "none",
             change);
  }
}

static void add_step_numbers(Facts *facts, const Target *t, Change change) {
  const StepValues *step = &t->values.steps[change.step];
  FOR_BITS (k, needed_places(t, change.setting, step)) {
    change.parent = takes_vector(t, change.setting, step) ? (int)k : EVERY;
    change.number = step->numbers[change.setting][k];
    if (!is_stand_in(t, change.number) && !isnan(change.number))
      add_number(facts, step_fact_name(facts, t, &change), "", change);
  }
}

static void add_steps(Facts *facts, const Target *t) {
  static const struct {
    Setting setting;
    void (*add)(Facts *facts, const Target *t, Change change);
  } parts[] = {{SETTING_Q, add_marks},
               {SETTING_RULE, add_rule},
               {SETTING_THRESHOLD, add_thresholds},
               {SETTING_ALPHA, add_step_numbers},
               {SETTING_BETA, add_step_numbers}};
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
    for (int s = 0; s < t->values.n_steps; s++)
      parts[i].add(facts, t, (Change){.setting = parts[i].setting, .step = s, .parent = EVERY});
}

// A scale and R squared are one fact.
static void add_whole(Facts *facts, const Target *t, Setting setting, double fallback) {
  const Given *given = given_in(t->blocks, setting);
  if (given && given->value.derivation)
    return;
  Change change = {.setting = setting,
                   .number = given ? given->value.number : fallback,
                   .is_r2 = given && given->field->spelling == SPELLING_R2};
  const char *value = arena_printf(&facts->arena, "%s%s", change.is_r2 ? "r2 = " : "",
                                   number_text(change.number, FACT_DIGITS).text);
  add_fact(facts, setting_name(setting), "", value, change);
}

static void add_linked(Facts *facts, const Target *t) {
  add_steps(facts, t);
  add_whole(facts, t, SETTING_SHIFT, 0);
  if (t->link->one_step) {
    add_whole(facts, t, SETTING_SCALE, 1);
  } else {
    add_whole(facts, t, SETTING_GUESS, 0);
    add_whole(facts, t, SETTING_SLIP, 0);
  }
}

// Tables

// As they are written, and so not scaled to sum to 1. NULL for a `?`.
static const double *row_numbers(Arena *arena, const NodeOrigins *origins, const Node *node,
                                 size_t row) {
  const WrittenTable *table = table_as_written(&node->table);
  if (table_is_unlearnt(table, row))
    return NULL;
  size_t line = table->line_of_row[row], count = (size_t)node->n_states;
  double *p = arena_copy(arena, table->lines + line * count, count * sizeof *p);
  if (origins->table && origins->lines[line].count == node->n_states)
    for (int s = 0; s < node->n_states; s++)
      p[s] = find_state_entry(arena, node, &origins->lines[line], s)->number;
  return p;
}

static const char *row_text(Arena *arena, const double *p, int count) {
  if (!p)
    return "?";
  GString *text = g_string_new("[");
  for (int s = 0; s < count; s++)
    g_string_append_printf(text, "%s%s", s ? ", " : "", number_text(p[s], FACT_DIGITS).text);
  return arena_take(arena, g_string_append_c(text, ']'));
}

static void add_rows(Facts *facts, const NodeOrigins *origins, const Node *node) {
  g_autoptr(GString) states = g_string_new(NULL);
  for (int s = 0; s < node->n_states; s++)
    g_string_append_printf(states, "%s\n", node->states[s]);
  for (size_t row = 0; row < node->n_rows; row++) {
    GString *name = g_string_new("table");
    node_append_row(name, node, row);
    const double *p = row_numbers(&facts->arena, origins, node, row);
    add_fact(facts, arena_take(&facts->arena, name), states->str,
             row_text(&facts->arena, p, node->n_states),
             (Change){.setting = SETTING_TABLE_ROW, .row = row, .probabilities = p});
  }
}

// Sites

static void add_sites(Facts *facts, const Compilation *compilation, const Node *node, int at,
                      const char *state, const char *parent) {
  if (!number_has_sites(compilation, node, at))
    return;
  g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(Site));
  number_sites(compilation, node, at, sites);
  for (guint i = 0; i < sites->len; i++) {
    const Site *site = &g_array_index(sites, Site, i);
    if (site->kind == SITE_NONE)
      continue;
    Parameter spelt = {.kind = node_number_kind(node, at), .spelling = site->spelling};
    const char *name = name_of(facts, parameter_name(&spelt), state, parent);
    g_autofree char *own = site_name(site);
    add_number(facts, own ? arena_printf(&facts->arena, "%s, %s", name, own) : name,
               site->kind == SITE_CELL ? "cell" : "text",
               (Change){.setting = SETTING_SITE, .at = at, .site = (int)i, .number = site->number});
  }
}

static void add_all_sites(Facts *facts, const Compilation *compilation, const Node *node) {
  for (int s = 0; s < node->n_steps; s++)
    for (ParameterKind kind = PARAMETER_ALPHA; kind <= PARAMETER_BETA; kind++)
      for (int slot = 0; slot < step_number_count(&node->steps[s], kind); slot++) {
        int parent = step_number_parent(&node->steps[s], kind, slot);
        add_sites(facts, compilation, node, step_first_number(&node->steps[s], kind) + slot,
                  node_step_name(node, s),
                  parent == NO_PARENT ? NULL : node_parent_name(node, parent));
      }
  for (ParameterKind kind = PARAMETER_SCALE; kind < PARAMETER_TABLE; kind++)
    add_sites(facts, compilation, node, node_whole_number(node, kind), NULL, NULL);
}

// Nodes

static void add_written(Facts *facts, const Compilation *compilation, const Node *node,
                        bool in_rubric) {
  const NodeOrigins *origins = &compilation->origins[node->index];
  g_auto(Editor) editor = editor_open(compilation, NULL);
  Target t = target_open(&editor, node, in_rubric);
  const char *link = t.link ? t.link->name : TABLE_AS_LINK;
  add_fact(facts, "link", "", link, (Change){.setting = SETTING_LINK, .name = link});
  if (t.link)
    add_linked(facts, &t);
  else if (!in_rubric || (origins->table && origins->table->owner == origins->rubric))
    add_rows(facts, origins, node);
  for (guint i = 0; i < facts->list->len; i++)
    ((Fact *)facts->list->pdata[i])->change.in_rubric = in_rubric;
}

Facts *facts_of(const Compilation *compilation, const Node *node, FactScope scope) {
  Facts *facts = g_new0(Facts, 1);
  facts->list = arena_list(&facts->arena);
  facts->by_key = arena_by_name(&facts->arena);
  if (!node)
    return facts;
  const NodeOrigins *origins = &compilation->origins[node->index];
  bool is_instance = origins->declaration->is_instance;
  if (scope == FACTS_AT_SITES && node->link)
    add_all_sites(facts, compilation, node);
  else if (scope == FACTS_AT_SITES && is_instance)
    add_rows(facts, origins, node);
  else if (!is_instance && (scope == FACTS_OF_NODE || (scope == FACTS_OF_RUBRIC && node->rubric)))
    add_written(facts, compilation, node, scope == FACTS_OF_RUBRIC);
  return facts;
}

void facts_free(Facts *facts) {
  arena_free(&facts->arena);
  g_free(facts);
}

// A state that the parent lacks gets a number that is refused.
static int threshold_state(const Node *parent, const char *name) {
  int state = name ? text_find(parent->states, parent->n_states, name) : NO_THRESHOLD;
  return name && state < 0 ? parent->n_states : state;
}

Change fact_change(const Node *node, const Fact *place, const Fact *wanted) {
  Change change = place->change;
  change.node = node->name;
  change.number = wanted->change.number;
  change.is_r2 = wanted->change.is_r2;
  change.name = wanted->change.name;
  change.probabilities = wanted->change.probabilities;
  if (change.setting == SETTING_BETA && node->link)
    change.number += change_shift(node);
  if (change.setting == SETTING_THRESHOLD)
    change.state = threshold_state(node->parents[change.parent], change.name);
  if (change.setting == SETTING_Q) {
    change.parents &= ~(1U << change.parent);
    change.parents |= (wanted->change.parents >> wanted->change.parent & 1) << change.parent;
  }
  return change;
}
