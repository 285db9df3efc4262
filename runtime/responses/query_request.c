#include "runtime/responses/query_request.h"

#include "base/number.h"
#include "base/suggest.h"
#include "base/text.h"
#include "runtime/responses/faults.h"
#include "runtime/responses/node_index.h"

#include <math.h>

struct RequestReader {
  const Model *model;
  const Candidates *candidates;
  GHashTable *nodes, *candidate_numbers; // by name; the numbers are from 1
  NodeIndex columns;
  Coding coding;
  Memo *memo;

  // Of the request in hand.
  Arena *arena;
  const char *error;
};

RequestReader *request_reader_new(Arena *owner, const Model *model, const Candidates *candidates,
                                  const ResponseOptions *options) {
  RequestReader *r = ARENA_NEW(owner, RequestReader, 1);
  r->model = model;
  r->candidates = candidates;
  r->nodes = arena_by_name(owner);
  r->candidate_numbers = arena_by_name(owner);
  for (Node *node = model->nodes; node < model->nodes + model->n_nodes; node++)
    g_hash_table_insert(r->nodes, (char *)node->name, node);
  for (int i = 0; i < candidates->count; i++)
    g_hash_table_insert(r->candidate_numbers, (char *)candidates->list[i].name,
                        GINT_TO_POINTER(i + 1));
  r->memo = memo_new(owner);
  node_index_init(&r->columns, owner, model, false);
  coding_init(&r->coding, owner, model, NULL, options, NULL);
  return r;
}

// All that reads returns false or NULL after this.
G_GNUC_PRINTF(2, 3) static bool refuse(RequestReader *r, const char *format, ...) {
  r->error = ARENA_FORMATTED(r->arena, format);
  return false;
}

// A key whose value is null is as if it were absent.
static json_t *member(json_t *object, const char *key) {
  json_t *value = json_object_get(object, key);
  return json_is_null(value) ? NULL : value;
}

// `keys` ends with NULL.
static bool check_keys(RequestReader *r, json_t *object, const char *what,
                       const char *const *keys) {
  if (!json_is_object(object))
    return refuse(r, "%s is an object, in braces", what);
  const char *key;
  json_t *value;
  json_object_foreach(object, key, value) {
    if (!g_strv_contains(keys, key))
      return refuse(r, "%s has no key '%s', but takes %s", what, key,
                    text_list(r->arena, keys, (int)g_strv_length((char **)keys), "and"));
  }
  return true;
}

// One name stands for a list of it alone. The list ends with NULL.
static const char **read_names(RequestReader *r, json_t *value, const char *key) {
  size_t count = json_is_array(value) ? json_array_size(value) : 1;
  const char **names = ARENA_NEW(r->arena, const char *, count + 1);
  for (size_t i = 0; i < count; i++) {
    names[i] = json_string_value(json_is_array(value) ? json_array_get(value, i) : value);
    if (!names[i]) {
      refuse(r, "'%s' takes a name in quotes, or a list of them", key);
      return NULL;
    }
  }
  return names;
}

static const Node *look_up_node(const RequestReader *r, const char *name) {
  const Node *node = g_hash_table_lookup(r->nodes, name);
  return node ? node : node_index_find(&r->columns, name);
}

static const Node *find_node(RequestReader *r, const char *name) {
  const Node *node = look_up_node(r, name);
  if (node)
    return node;
  int task = GPOINTER_TO_INT(g_hash_table_lookup(r->candidate_numbers, name));
  Suggestion suggestion = suggest_for(name);
  for (int i = 0; i < r->model->n_nodes; i++)
    suggest_consider(&suggestion, r->model->nodes[i].name);
  if (task)
    refuse(r, "'%s' is a task; name its items, such as '%s'", name,
           r->model->nodes[r->candidates->list[task - 1].items[0]].name);
  else if (suggestion.best)
    refuse(r, "'%s' is no node of the model; did you mean '%s'?", name, suggestion.best);
  else
    refuse(r, "'%s' is no node of the model", name);
  return NULL;
}

// Each node once. Without a value, they are the top-level skills.
static const Node **read_nodes(RequestReader *r, json_t *value, const char *key, int *count) {
  const Model *model = r->model;
  const Node **nodes = arena_take_bytes(r->arena, (size_t)model->n_nodes * sizeof(Node *));
  *count = 0;
  if (!value) {
    for (const Node *node = model->nodes; node < model->nodes + model->n_nodes; node++)
      if (node_is_top_level_skill(node))
        nodes[(*count)++] = node;
    return nodes;
  }
  bool *is_listed = ARENA_NEW(r->arena, bool, model->n_nodes);
  for (const char **name = read_names(r, value, key); name && *name; name++) {
    const Node *node = find_node(r, *name);
    if (!node)
      return NULL;
    if (!is_listed[node->index])
      nodes[(*count)++] = node;
    is_listed[node->index] = true;
  }
  return r->error ? NULL : nodes;
}

// Responses

// A text, number or truth value as a cell would hold it; otherwise NULL.
static const char *cell_text(const RequestReader *r, const json_t *value) {
  if (json_is_string(value))
    return g_strstrip(arena_strdup(r->arena, json_string_value(value)));
  if (json_is_number(value))
    return arena_strdup(r->arena, number_text(json_number_value(value), NUMBER_EXACT).text);
  if (json_is_boolean(value))
    return json_is_true(value) ? "TRUE" : "FALSE";
  return NULL;
}

// Leaves `entry` as it is for a cell that means "not observed".
static bool read_cell(RequestReader *r, const Node *node, const char *cell, HistoryEntry *entry) {
  const Vocabulary *vocabulary = coding_vocabulary(&r->coding, node);
  Reading reading = coding_read(&r->coding, vocabulary, cell, (uint32_t)strlen(cell), r->memo);
  if (reading.kind == READ_FAULT)
    return refuse(r, "'%s' has '%s', but takes %s", node->name, cell,
                  fault_list_allowed(&r->coding, vocabulary, r->arena));
  if (reading.kind == READ_CLASH)
    return refuse(r, "'%s' has '%s', which is both a response and a code for \"not observed\"",
                  node->name, cell);
  if (reading.kind != READ_MISSING)
    *entry = (HistoryEntry){node, .state = reading.state};
  if (reading.kind != READ_LIKELIHOOD)
    return true;
  double *weights = ARENA_NEW(r->arena, double, node->n_states);
  const char *fault =
      coding_read_likelihood(&r->coding, vocabulary, cell, weights, &r->memo->scratch);
  entry->weights = weights;
  return !fault || refuse(r, "'%s' has '%s': %s", node->name, cell, fault);
}

static int compare_entries(const void *a, const void *b) {
  return ((const HistoryEntry *)a)->node->index - ((const HistoryEntry *)b)->node->index;
}

// The keys of an object have no order, so theirs must not change even the last digit.
static bool make_person(RequestReader *r, HistoryEntry *entries, size_t count, Person *person) {
  qsort(entries, count, sizeof *entries, compare_entries);
  *person = (Person){ARENA_NEW(r->arena, Answer, count), .weight = 1,
                     ARENA_NEW(r->arena, Likelihood, count)};
  for (const HistoryEntry *entry = entries; entry < entries + count; entry++) {
    if (entry > entries && entry[-1].node == entry->node)
      return refuse(r, "'%s' has two responses, under two names", entry->node->name);
    person_add(person, entry->node->index, entry->state, entry->weights);
  }
  return true;
}

static bool read_responses(RequestReader *r, json_t *responses, Person *person) {
  // PHP and R write an empty map as [].
  bool is_empty = !responses || (json_is_array(responses) && json_array_size(responses) == 0);
  if (!is_empty && !json_is_object(responses))
    return refuse(r, "'responses' is an object, from each node's name to its response");
  HistoryEntry *entries = ARENA_NEW(r->arena, HistoryEntry, json_object_size(responses) + 1);
  size_t count = 0;
  const char *name;
  json_t *value;
  json_object_foreach(responses, name, value) {
    const Node *node = find_node(r, name);
    if (!node)
      return false;
    const char *cell = cell_text(r, value);
    if (!cell && !json_is_null(value))
      return refuse(r, "the response to '%s' must be a text, a number, true, false or null", name);
    if (cell && !read_cell(r, node, cell, &entries[count]))
      return false;
    if (entries[count].node)
      count++;
  }
  return make_person(r, entries, count, person);
}

// The next task

static bool read_targets(RequestReader *r, json_t *next, RankingGoal *goal) {
  const Node **skills = read_nodes(r, member(next, "target"), "target", &goal->n_targets);
  if (!skills)
    return false;
  if (goal->n_targets == 0)
    return refuse(r, "'next' needs a skill as its 'target'");
  const char *state = cell_text(r, member(next, "state"));
  if (member(next, "state") && !state)
    return refuse(r, "'state' takes the name of a state, or for a grid a value");
  Hypothesis *targets = ARENA_NEW(r->arena, Hypothesis, goal->n_targets);
  goal->targets = targets;
  for (int i = 0; i < goal->n_targets && !r->error; i++) {
    targets[i] = (Hypothesis){skills[i], ANY_STATE};
    if (skills[i]->kind != NODE_SKILL)
      refuse(r, "a target is a skill, which '%s' is not", skills[i]->name);
    else if (state)
      r->error = hypothesis_read(r->arena, skills[i], state, &targets[i]);
  }
  return !r->error;
}

static bool mark_named(RequestReader *r, const char *name, bool *marks) {
  int number = GPOINTER_TO_INT(g_hash_table_lookup(r->candidate_numbers, name));
  const Node *node = number ? NULL : look_up_node(r, name);
  if (node && node->kind == NODE_ITEM && node->task)
    return refuse(r, "'%s' is given with its whole task; name '%s'", name, node->task->name);
  if (node && node->kind == NODE_ITEM)
    number = r->candidates->owners[node->index] + 1;
  if (!number)
    return refuse(r, "'%s' is neither a top-level item nor a task with items", name);
  return marks[number - 1] = true;
}

static bool mark_labelled(RequestReader *r, const char *label, bool *marks) {
  bool found = false;
  for (const Node *node = r->model->nodes; node < r->model->nodes + r->model->n_nodes; node++)
    if (node->kind == NODE_ITEM && item_has_label(node, label))
      found = marks[r->candidates->owners[node->index]] = true;
  return found || refuse(r, "no task or item has the label '%s'", label);
}

// Leaves only those candidates allowed that one of the key's names marks.
static bool narrow(RequestReader *r, json_t *next, const char *key,
                   bool (*mark)(RequestReader *r, const char *name, bool *marks),
                   RankingGoal *goal) {
  if (!member(next, key))
    return true;
  bool *marks = ARENA_NEW(r->arena, bool, r->candidates->count);
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  for (const char **name = read_names(r, member(next, key), key); name && *name; name++)
    if (g_hash_table_add(seen, (char *)*name) && !mark(r, *name, marks))
      return false;
  for (int i = 0; goal->allowed && i < r->candidates->count; i++)
    marks[i] &= goal->allowed[i];
  goal->allowed = marks;
  return !r->error;
}

static bool read_next(RequestReader *r, json_t *next, RankingGoal *goal) {
  static const char *const keys[] = {"target", "state", "count", "label", "among", NULL};
  if (!check_keys(r, next, "'next'", keys))
    return false;
  double count = member(next, "count") ? json_number_value(member(next, "count")) : 1;
  if (count < 1 || count != floor(count) ||
      MIN(count, r->candidates->count) > MAX_LISTED_CANDIDATES)
    return refuse(r, "'count' takes a whole number from 1 to %d", MAX_LISTED_CANDIDATES);
  goal->most = (size_t)MIN(count, MAX_LISTED_CANDIDATES);
  return read_targets(r, next, goal) && narrow(r, next, "label", mark_labelled, goal) &&
         narrow(r, next, "among", mark_named, goal);
}

const char *request_read(RequestReader *r, json_t *json, Arena *arena, QueryRequest *request) {
  static const char *const keys[] = {"id", "responses", "nodes", "next", NULL};
  r->arena = arena;
  r->error = NULL;
  *request = (QueryRequest){.wants_next = member(json, "next") != NULL};
  if (!check_keys(r, json, "a request", keys) ||
      !read_responses(r, member(json, "responses"), &request->person))
    return r->error;
  request->nodes = read_nodes(r, member(json, "nodes"), "nodes", &request->n_nodes);
  if (request->nodes && request->wants_next)
    read_next(r, member(json, "next"), &request->next);
  return r->error;
}
