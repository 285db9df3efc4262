#include "runtime/assessment/sample.h"

#include "runtime/inference/beliefs.h"
#include "runtime/inference/candidates.h"
#include "runtime/inference/simulation.h"

#include <math.h>

// Of a simulation whose size was not given. Work is in cells, as beliefs_work counts it.
enum { MOST_PEOPLE = 10000, FEWEST_PEOPLE = 100, RESPONSE_WORK = 50 };
static const double MOST_WORK = 2e9;

static bool is_kept_item(const Node *node, const char *label) {
  return node->kind == NODE_ITEM && (!label || item_has_label(node, label));
}

bool *reported_skills(const Model *model) {
  bool *reported = g_new(bool, (size_t)model->n_nodes);
  for (int i = 0; i < model->n_nodes; i++)
    reported[i] = node_is_top_level_skill(&model->nodes[i]);
  return reported;
}

static void add_labels(GPtrArray *list, GHashTable *seen, const char *const *labels, int count) {
  for (int i = 0; i < count; i++)
    if (g_hash_table_add(seen, (char *)labels[i]))
      g_ptr_array_add(list, (char *)labels[i]);
}

GPtrArray *item_labels(const Model *model) {
  GPtrArray *list = g_ptr_array_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  for (const Node *node = model->nodes; node < model->nodes + model->n_nodes; node++) {
    if (node->kind == NODE_ITEM && node->task)
      add_labels(list, seen, node->task->labels, node->task->n_labels);
    if (node->kind == NODE_ITEM)
      add_labels(list, seen, node->labels, node->n_labels);
  }
  return list;
}

// Whole weights count people. Any others are a survey's, which say nothing of the sample's size,
// and for those this is Kish's approximation.
static double design_effect(const Store *store) {
  g_autofree size_t *people = g_new0(size_t, store->n_cases + 1);
  for (StoredPerson person = {0}; store_next_person(store, &person);)
    people[person.case_number]++;
  g_autofree StoreBlock *block = store_block_new(store);
  bool are_whole = true;
  double squares = 0;
  for (size_t i = 0; i < store->n_cases; i++) {
    double weight = store_case(store, i, block)->weight;
    are_whole &= weight == floor(weight);
    squares += weight / store->cases * weight / (double)people[i];
  }
  return are_whole ? 1 : squares;
}

Sample sample_new(Assessment *a, const Store *store) {
  const Model *model = a->model;
  Sample sample = {store, ARENA_NEW(&a->arena, int, model->n_nodes),
                   ARENA_NEW(&a->arena, bool, model->n_nodes),
                   .design_effect = design_effect(store)};
  for (int i = 0; i < model->n_nodes; i++) {
    const Node *node = &model->nodes[i];
    sample.places[i] = NOT_KEPT;
    if (is_kept_item(node, a->label))
      sample.places[i] = a->n_items++;
    else if (node->kind == NODE_GROUP && store->observed[i])
      sample.places[i] = a->n_groups++;
    else if (node_is_top_level_skill(node))
      sample.places[i] = a->n_skills++;
    sample.observed[i] =
        store->observed[i] && (node->kind != NODE_ITEM || sample.places[i] != NOT_KEPT);
    sample.drops |= sample.observed[i] != store->observed[i];
  }
  a->items = ARENA_NEW(&a->arena, ItemFit, a->n_items);
  sample.doubted = ARENA_NEW(&a->arena, bool, a->n_items);
  a->groups = ARENA_NEW(&a->arena, GroupSummary, a->n_groups);
  a->skills = ARENA_NEW(&a->arena, SkillQuality, a->n_skills);
  for (const Node *node = model->nodes; node < model->nodes + model->n_nodes; node++) {
    int place = sample.places[node->index];
    if (place != NOT_KEPT && node->kind == NODE_ITEM)
      a->items[place] = (ItemFit){node, .misfit = NAN, NAN, NAN, NAN, NAN};
    else if (place != NOT_KEPT && node->kind == NODE_GROUP)
      a->groups[place].node = node;
    else if (place != NOT_KEPT)
      a->skills[place].node = node;
  }
  return sample;
}

// The person's responses lie in a block, and so may be changed.
static void drop_responses(const Sample *sample, Person *person) {
  Person all = *person;
  person->count = person->n_likelihoods = 0;
  person_add_kept(person, all, sample->observed);
  person->weight = person_has_response(sample->store->model, person) ? all.weight : 0;
}

void sample_unpack(const Sample *sample, size_t index, StoreBlock *block) {
  store_unpack(sample->store, index, block);
  for (size_t i = 0; sample->drops && i < block->count; i++)
    drop_responses(sample, &block->people[i]);
}

// 0 after an error.
static size_t affordable_people(Run *run, const Store *store, const Person *person) {
  g_autofree bool *reported = reported_skills(store->model);
  g_auto(Arena) arena = {0};
  Network *network = network_new(&arena, run, store->model,
                                 &(Query){.observed = store->observed, .reported = reported});
  if (!network)
    return 0;
  Beliefs *beliefs = beliefs_new(&arena, network);
  double people =
      MOST_WORK / (beliefs_work(beliefs, person) + (double)(RESPONSE_WORK * person->count));
  return (size_t)CLAMP(people, FEWEST_PEOPLE, MOST_PEOPLE) / FEWEST_PEOPLE * FEWEST_PEOPLE;
}

Store *sample_simulate(Arena *owner, Run *run, const Model *model, const char *label, size_t people,
                       uint64_t seed) {
  g_auto(Arena) arena = {0};
  const Node **seen = ARENA_NEW(&arena, const Node *, model->n_nodes);
  Answer *answers = ARENA_NEW(&arena, Answer, model->n_nodes);
  Person person = {answers, .weight = 1};
  for (const Node *node = model->nodes; node < model->nodes + model->n_nodes; node++)
    if (node->kind == NODE_GROUP || is_kept_item(node, label)) {
      seen[person.count] = node;
      answers[person.count++] = (Answer){node->index, 0};
    }
  Store *store = store_new(owner, model, NULL, seen, (int)person.count);
  people = people ?: affordable_people(run, store, &person);
  if (!people || !run_affords(run, people * (person.count + 64), "so many simulated people"))
    return NULL;
  Sampler *sampler = sampler_new(&arena, run, model);
  if (!sampler)
    return NULL;
  g_autofree uint16_t *states = g_new(uint16_t, (size_t)model->n_nodes * SAMPLER_BLOCK);
  for (size_t first = 0; first < people; first += SAMPLER_BLOCK) {
    size_t count = MIN(SAMPLER_BLOCK, people - first);
    sampler_draw(sampler, seed, first, count, states);
    for (size_t i = 0; i < count; i++) {
      for (size_t k = 0; k < person.count; k++)
        answers[k].state = states[(size_t)answers[k].node * count + i];
      store_add(store, &person, &(size_t){0}, 1);
    }
  }
  return store;
}
