#include "runtime/inference/testlets.h"

#include "runtime/inference/testlet.h"

enum {
  NO_TESTLET = -1,
  LEAST_GAIN = 4,         // the people's work on a testlet, over that for its patterns
  MOST_OFFSETS = 1 << 24, // in all testlets
  TESTLETS_A_TURN = 16,
};

struct Testlets {
  const Network *network;
  GArray *list;    // of Testlet
  int *testlets;   // by node index: whose item it is, or NO_TESTLET
  size_t *places;  // likewise: what its digit is worth
  bool *is_inside; // likewise: whether it is an item or the context of a folded one
  Model model;
  Store *store;
  Arena *arena;

  // Of the loop in progress.
  Network *loaded;
  const Network *counted;
  const double *smaller_counts;
  double *counts;
  atomic_bool underflows;
};

static Testlet *testlet_at(const Testlets *t, size_t index) {
  return &g_array_index(t->list, Testlet, index);
}

// Finding them

// Sets its parents and sizes on the way.
static bool may_fold(const Testlets *t, Testlet *testlet) {
  for (guint i = 0; i < testlet->items->len; i++) {
    int item = testlet_item(testlet, i)->index;
    if (t->network->placements[item].is_variable || t->testlets[item] != NO_TESTLET)
      return false;
  }
  return testlet_measure(testlet, t->network);
}

static void consider(Testlets *t, const Node *context, GPtrArray *children) {
  Testlet testlet = testlet_new(t->arena, context, children);
  if (!may_fold(t, &testlet))
    return;
  size_t place = 1;
  for (guint i = 0; i < children->len; i++) {
    const Node *item = testlet_item(&testlet, i);
    t->testlets[item->index] = (int)t->list->len;
    t->places[item->index] = place;
    place *= (size_t)item->n_states + 1;
  }
  g_array_append_val(t->list, testlet);
}

// Children come first, so a context takes its items before the skill above it can.
static void find_testlets(Testlets *t, const Store *store) {
  const Model *model = store->model;
  GPtrArray **children = ARENA_NEW(t->arena, GPtrArray *, model->n_nodes);
  for (int i = model->n_nodes - 1; i >= 0; i--) {
    Node *node = model->order[i];
    t->testlets[node->index] = NO_TESTLET;
    GPtrArray *own = children[node->index];
    if (own && node->kind != NODE_GROUP && !store->observed[node->index])
      consider(t, node, own);
    for (int k = 0; t->network->placements[node->index].used && k < node->n_parents; k++) {
      GPtrArray **list = &children[node->parents[k]->index];
      *list = *list ? *list : arena_list(t->arena);
      g_ptr_array_add(*list, node);
    }
  }
}

// Their patterns

// Leaves the person's pattern in each folded testlet that they have a response to, and lists those
// as answers. The other answers come first. Returns how many those are, and sets how many all are.
static size_t split_answers(const Testlets *t, const Person *person, Answer *out, size_t *count) {
  size_t others = 0, end = person->count;
  for (const Answer *answer = person->answers; answer < person->answers + person->count; answer++) {
    int index = t->testlets[answer->node];
    Testlet *testlet = index == NO_TESTLET ? NULL : testlet_at(t, (size_t)index);
    if (!testlet || !testlet->is_folded) {
      out[others++] = *answer;
      continue;
    }
    if (testlet->pattern == 0)
      out[--end] = (Answer){testlet->context->index, index};
    testlet->pattern += (size_t)(answer->state + 1) * t->places[answer->node];
    testlet->work += t->network->placements[answer->node].cells;
  }
  memmove(out + others, out + end, (person->count - end) * sizeof *out);
  *count = others + person->count - end;
  return others;
}

static Person fold_person(const Testlets *t, const Person *person, Answer *answers) {
  for (size_t k = 0; k < person->n_likelihoods; k++)
    if (t->testlets[person->likelihoods[k].node] != NO_TESTLET)
      testlet_at(t, (size_t)t->testlets[person->likelihoods[k].node])->is_folded = false;
  Person folded = *person;
  folded.answers = answers;
  for (size_t k = split_answers(t, person, answers, &folded.count); k < folded.count; k++)
    answers[k].state = testlet_take_pattern(testlet_at(t, (size_t)answers[k].state));
  return folded;
}

// Learns the patterns, and once there is a smaller store adds the people to it.
static void fold_people(const Testlets *t, const Store *store) {
  g_autofree StoreBlock *block = store_block_new(store);
  g_autofree Answer *answers = g_new0(Answer, store->n_nodes);
  for (size_t i = 0; i < store->n_cases; i++) {
    Person folded = fold_person(t, store_case(store, i, block), answers);
    if (t->store)
      store_add(t->store, &folded, &(size_t){0}, 1);
  }
}

// The smaller model

// Returns false if none is left.
static bool choose_testlets(Testlets *t) {
  g_autofree int *states = g_new0(int, (size_t)t->network->model->n_nodes);
  size_t all = 0;
  for (guint i = 0; i < t->list->len; i++) {
    Testlet *testlet = testlet_at(t, i);
    size_t offsets = (testlet->items->len + 1) * testlet->cells;
    testlet->is_folded &= testlet->patterns->len > 0 && all + offsets <= MOST_OFFSETS &&
                          (double)(LEAST_GAIN * offsets * testlet->patterns->len) <= testlet->work;
    if (!testlet->is_folded)
      continue;
    all += offsets;
    testlet_find_offsets(testlet, t->network, states, t->arena);
    t->is_inside[testlet->context->index] = true;
    for (guint k = 0; k < testlet->items->len; k++)
      t->is_inside[testlet_item(testlet, k)->index] = true;
  }
  return all > 0;
}

// Its table is all 0 until it is loaded.
static Node folded_item(Arena *arena, const Testlet *testlet) {
  return (Node){testlet->context->index,
                NODE_ITEM,
                .name = testlet->context->name,
                .n_states = (int)testlet->patterns->len,
                .n_parents = (int)testlet->parents->len,
                .parents = (Node **)testlet->parents->pdata,
                .n_rows = testlet->rows,
                .table = {ARENA_NEW(arena, uint32_t, testlet->rows),
                          .lines = ARENA_NEW(arena, double, testlet->patterns->len)}};
}

// Its nodes' parents stay those of the whole model, which have the same indices and states.
static void make_smaller(Testlets *t, const Store *store) {
  const Model *whole = store->model;
  Model *model = &t->model;
  *model = *whole;
  model->nodes = arena_copy(t->arena, whole->nodes, (size_t)whole->n_nodes * sizeof(Node));
  model->order = ARENA_NEW(t->arena, Node *, whole->n_nodes);
  for (guint i = 0; i < t->list->len; i++)
    if (testlet_at(t, i)->is_folded)
      model->nodes[testlet_at(t, i)->context->index] = folded_item(t->arena, testlet_at(t, i));
  int placed = 0;
  for (int inside = 0; inside <= 1; inside++)
    for (int i = 0; i < whole->n_nodes; i++)
      if (t->is_inside[whole->order[i]->index] == inside)
        model->order[placed++] = &model->nodes[whole->order[i]->index];
  g_autoptr(GPtrArray) observed = g_ptr_array_new();
  for (int i = 0; i < whole->n_nodes; i++)
    if (store->observed[i] != t->is_inside[i])
      g_ptr_array_add(observed, &model->nodes[i]);
  t->store = store_new(t->arena, model, store->name, (const Node *const *)observed->pdata,
                       (int)observed->len);
}

Testlets *testlets_new(Arena *owner, const Network *network, const Store *store) {
  Testlets *t = ARENA_NEW(owner, Testlets, 1);
  *t = (Testlets){network, .list = ARENA_ARRAY(owner, Testlet), .arena = owner};
  t->testlets = ARENA_NEW(t->arena, int, store->model->n_nodes);
  t->places = ARENA_NEW(t->arena, size_t, store->model->n_nodes);
  t->is_inside = ARENA_NEW(t->arena, bool, store->model->n_nodes);
  find_testlets(t, store);
  if (t->list->len > 0)
    fold_people(t, store);
  if (!choose_testlets(t))
    return NULL;
  make_smaller(t, store);
  fold_people(t, store);
  return t;
}

const Store *testlets_store(const Testlets *t) {
  return t->store;
}

// Tables and counts

static void load_testlet(void *context, size_t index) {
  Testlets *t = context;
  const Testlet *testlet = testlet_at(t, index);
  if (!testlet->is_folded)
    return;
  g_autofree double *frame = g_new(double, testlet->patterns->len * testlet->rows);
  if (!testlet_fill_frame(testlet, t->network, frame))
    t->underflows = true;
  network_load(t->loaded, testlet->context->index, frame);
}

static void count_testlet(void *context, size_t index) {
  const Testlets *t = context;
  const Testlet *testlet = testlet_at(t, index);
  if (!testlet->is_folded)
    return;
  g_autofree double *frame = g_new(double, testlet->patterns->len * testlet->rows);
  network_read_counts(t->counted, testlet->context->index, t->smaller_counts, frame);
  testlet_share_counts(testlet, t->network, frame, t->counts);
}

// Copies the tables of all other nodes, or their counts, from one network's layout to the other's.
static void copy_others(const Testlets *t, const Network *from, const double *source,
                        const Network *to, double *target) {
  for (int i = 0; i < t->model.n_nodes; i++) {
    if (t->is_inside[i] || !from->placements[i].used)
      continue;
    g_autofree double *frame = g_new(double, node_cells(&t->model.nodes[i]));
    network_read_counts(from, i, source, frame);
    const double *next = frame;
    const Placement *place = &to->placements[i];
    CELL_MAP_EACH(place->frame, offset, target[place->first + offset] = *next++)
  }
}

bool testlets_load(Run *run, Testlets *t, Network *smaller) {
  t->loaded = smaller;
  t->underflows = false;
  copy_others(t, t->network, t->network->numbers, smaller, smaller->numbers);
  run_each(run, t->list->len, TESTLETS_A_TURN, load_testlet, t);
  return !t->underflows;
}

void testlets_count(Run *run, Testlets *t, const Network *smaller, const double *smaller_counts,
                    double *counts) {
  t->counted = smaller;
  t->smaller_counts = smaller_counts;
  t->counts = counts;
  copy_others(t, smaller, smaller_counts, t->network, counts);
  run_each(run, t->list->len, TESTLETS_A_TURN, count_testlet, t);
}
