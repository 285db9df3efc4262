#include "servers/editor/changes.h"

#include "base/number.h"
#include "base/text.h"
#include "compiler/rewrite/sites.h"
#include "runtime/tables/rules.h"

#include <math.h>

enum { RESCALED_DIGITS = 4 };

const char *member_text(const json_t *object, const char *name) {
  return json_string_value(json_object_get(object, name)) ?: "";
}

// Reads a whole number from -1 up to, not including, `end`. A missing one is -1.
static bool read_index(const json_t *value, json_int_t end, int *index) {
  json_int_t number = value ? json_integer_value(value) : EVERY;
  *index = (int)CLAMP(number, EVERY, end);
  return (!value || json_is_integer(value)) && number >= EVERY && number < end;
}

static bool read_parents(const json_t *list, const Node *node, uint32_t *parents) {
  for (size_t i = 0; i < json_array_size(list); i++) {
    int parent;
    if (!read_index(json_array_get(list, i), node->n_parents, &parent) || parent == EVERY)
      return false;
    *parents |= 1U << parent;
  }
  return json_is_array(list);
}

static bool read_row(const json_t *wanted, const Node *node, Change *change, double *p) {
  const json_t *list = json_object_get(wanted, "value");
  int row;
  if (node->link || json_array_size(list) != (size_t)node->n_states ||
      !read_index(json_object_get(wanted, "row"), (json_int_t)node->n_rows, &row) || row == EVERY)
    return false;
  double sum = 0;
  for (int s = 0; s < node->n_states; s++) {
    if (!json_is_number(json_array_get(list, (size_t)s)))
      return false;
    sum += p[s] = json_number_value(json_array_get(list, (size_t)s));
  }
  bool rescale = json_is_true(json_object_get(wanted, "rescale")) && sum > 0 && isfinite(sum);
  for (int s = 0; rescale && s < node->n_states; s++)
    p[s] = number_round(p[s] / sum, RESCALED_DIGITS);
  change->setting = SETTING_TABLE_ROW;
  change->row = (size_t)row;
  change->probabilities = p;
  return true;
}

static bool read_value(const Field *field, const json_t *value, const Node *node, Change *change) {
  change->setting = field->setting;
  change->is_r2 = field->spelling == SPELLING_R2;
  if (field->takes == TAKES_LINK || field->takes == TAKES_RULES)
    return (change->name = json_string_value(value)) != NULL;
  if (field->setting == SETTING_THRESHOLD)
    return change->parent != EVERY &&
           read_index(value, node->parents[change->parent]->n_states, &change->state);
  if (field->setting == SETTING_Q)
    return read_parents(value, node, &change->parents);
  change->number = json_number_value(value);
  return json_is_number(value) && (field->spelling == SPELLING_PLAIN || change->is_r2);
}

static bool read_site(const json_t *wanted, const Node *node, Change *change) {
  const json_t *value = json_object_get(wanted, "value");
  change->setting = SETTING_SITE;
  change->number = json_number_value(value);
  return node->link && json_is_number(value) &&
         read_index(json_object_get(wanted, "at"), node_number_count(node), &change->at) &&
         read_index(json_object_get(wanted, "site"), G_MAXINT, &change->site) &&
         change->at != EVERY && change->site != EVERY;
}

// `p` has room for a row. The change's texts point into `wanted`.
static bool read_change(const json_t *wanted, const Node *node, Change *change, double *p) {
  const char *setting = member_text(wanted, "setting");
  const Field *field = field_find(setting);
  change->in_rubric = node->rubric && json_is_true(json_object_get(wanted, "in_rubric"));
  if (!read_index(json_object_get(wanted, "step"), node->n_steps, &change->step) ||
      !read_index(json_object_get(wanted, "parent"), node->n_parents, &change->parent))
    return false;
  if (text_equal(setting, "row"))
    return read_row(wanted, node, change, p);
  if (text_equal(setting, "site"))
    return read_site(wanted, node, change);
  return field && (int)field->setting < PARAMETER_SETTING_COUNT && node->link &&
         read_value(field, json_object_get(wanted, "value"), node, change);
}

// One parent of an Inhibitor step must stay without a threshold. Where the last such parent gets
// one, this names a parent that gives its own up; else it returns EVERY.
static int displaced_gate(const Node *node, const Change *change) {
  if (change->setting != SETTING_THRESHOLD || change->state == NO_THRESHOLD)
    return EVERY;
  const Step *step = &node->steps[MAX(change->step, 0)];
  int gate = EVERY;
  for (int slot = 0; slot < step->n_parents; slot++) {
    if (step_is_gate(step, slot) == (step->parents[slot] == change->parent))
      return EVERY;
    if (step_is_gate(step, slot))
      gate = step->parents[slot];
  }
  return gate;
}

static void outline_sites(GString *text, const Compilation *compilation, const Node *node, int at) {
  for (int s = 0; s < node->n_steps; s++)
    g_string_append_printf(text, "\n%s %d", node->steps[s].rule->name, node->steps[s].n_parents);
  g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(Site));
  number_sites(compilation, node, at, sites);
  for (guint i = 0; i < sites->len; i++) {
    const Site *site = &g_array_index(sites, Site, i);
    const Parameter *parameter = site->parameter ?: &(Parameter){0};
    g_string_append_printf(text, "\n%d %d %s %s", site->kind, site->spelling,
                           parameter->shared ?: "", parameter->group ?: "");
    if (site->part)
      g_string_append_len(text, span_text(site->part->span), span_length(site->part->span));
  }
}

// What the numbers of steps, parents, states, rows and sites in a change stand for.
static char *node_outline(const Compilation *compilation, const Node *node, const Change *change) {
  GString *text = g_string_new(node->rubric);
  for (int k = 0; k <= node->n_parents; k++) {
    const Node *part = k < node->n_parents ? node->parents[k] : node;
    g_string_append_printf(text, "\n%s", part->name);
    for (int s = 0; s < part->n_states; s++)
      g_string_append_printf(text, "\t%s", part->states[s]);
  }
  g_string_append_printf(text, "\n%d steps", node->n_steps);
  if (change->setting == SETTING_SITE)
    outline_sites(text, compilation, node, change->at);
  return g_string_free(text, FALSE);
}

// Only the last move of a slider needs to be made again.
static void add_to_log(json_t *log, const json_t *request, const char *outline) {
  json_t *last = json_array_get(log, json_array_size(log) - 1),
         *change = json_object_get(request, "change");
  if (json_is_true(json_object_get(request, "merge")) && json_object_get(last, "change") && change)
    json_object_set(last, "change", change);
  else
    json_array_append_new(
        log, json_pack("{ss ss ss* sO*}", "action", member_text(request, "action"), "node",
                       member_text(request, "node"), "outline", outline, "change", change));
}

// With no log, the request is an entry of one.
static ChangeResult make_change(Draft *draft, const json_t *request, json_t *log) {
  const Compilation *compilation = draft_compilation(draft);
  Change change = {.node = member_text(request, "node")};
  const Node *node =
      compilation->diagnostics.errors ? NULL : model_find(&compilation->model, change.node);
  double row[MAX_STATES];
  if (!node || !read_change(json_object_get(request, "change"), node, &change, row))
    return CHANGE_MALFORMED;
  g_autofree char *outline = node_outline(compilation, node, &change);
  if (!log && !text_equal(outline, member_text(request, "outline")))
    return CHANGE_MALFORMED;
  Change both[] = {change, change};
  both[1].parent = displaced_gate(node, &change);
  both[1].state = NO_THRESHOLD;
  if (!draft_apply(draft, both, both[1].parent == EVERY ? 1 : 2,
                   json_is_true(json_object_get(request, "merge"))))
    return CHANGE_REFUSED;
  if (log)
    add_to_log(log, request, outline);
  return CHANGE_MADE;
}

ChangeResult changes_make(Draft *draft, const json_t *request, json_t *log) {
  const char *action = member_text(request, "action");
  if (text_equal(action, "change"))
    return make_change(draft, request, log);
  if (!(text_equal(action, "undo") ? draft_undo(draft) : draft_redo(draft)))
    return CHANGE_REFUSED;
  if (log)
    add_to_log(log, request, NULL);
  return CHANGE_MADE;
}

const json_t *changes_replay(Draft *draft, const json_t *log) {
  for (size_t i = 0; i < json_array_size(log); i++)
    if (changes_make(draft, json_array_get(log, i), NULL) != CHANGE_MADE)
      return json_array_get(log, i);
  return NULL;
}
