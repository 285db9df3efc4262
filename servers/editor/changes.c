#include "servers/editor/changes.h"

#include "base/number.h"
#include "base/text.h"
#include "compiler/rewrite/merge.h"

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

bool changes_read(const Model *model, const json_t *request, Change *change,
                  double row[MAX_STATES]) {
  *change = (Change){.node = member_text(request, "node")};
  const Node *node = model_find(model, change->node);
  if (!node)
    return false;
  const json_t *wanted = json_object_get(request, "change");
  const char *setting = member_text(wanted, "setting");
  const Field *field = field_find(setting);
  change->in_rubric = node->rubric && json_is_true(json_object_get(wanted, "in_rubric"));
  if (!read_index(json_object_get(wanted, "step"), node->n_steps, &change->step) ||
      !read_index(json_object_get(wanted, "parent"), node->n_parents, &change->parent))
    return false;
  if (text_equal(setting, "row"))
    return read_row(wanted, node, change, row);
  if (text_equal(setting, "site"))
    return read_site(wanted, node, change);
  return field && (int)field->setting < PARAMETER_SETTING_COUNT &&
         (node->link || field->setting == SETTING_LINK) &&
         read_value(field, json_object_get(wanted, "value"), node, change);
}

static bool has_side(const json_t *sides, const char *id, const char *side) {
  return text_equal(member_text(sides, id), side);
}

json_t *changes_merge(Draft *theirs, const Draft *mine, json_t *sides) {
  g_auto(Arena) arena = {0};
  GPtrArray *insisted = arena_list(&arena);
  for (void *at = json_object_iter(sides); at; at = json_object_iter_next(sides, at))
    if (has_side(sides, json_object_iter_key(at), "mine"))
      g_ptr_array_add(insisted, (char *)json_object_iter_key(at));
  g_ptr_array_add(insisted, NULL);
  GPtrArray *clashes = draft_merge(&arena, theirs, mine, (const char *const *)insisted->pdata);
  json_auto_t *list = json_array();
  bool is_settled = true;
  for (guint i = 0; i < clashes->len; i++) {
    const Clash *clash = clashes->pdata[i];
    is_settled &= has_side(sides, clash->id, "theirs");
    json_array_append_new(list, json_pack("{ss so so so so so}", "id", clash->id, "subject",
                                          json_text(clash->subject), "name", json_text(clash->name),
                                          "mine", json_text(clash->mine), "theirs",
                                          json_text(clash->theirs), "why_unfitting",
                                          json_text(clash->why_unfitting)));
  }
  return is_settled ? NULL : json_incref(list);
}
