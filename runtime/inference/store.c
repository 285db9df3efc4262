// A case is twice the number of its answers, plus 1 if it has likelihoods; each answer's step from
// the code before; and if there are likelihoods, their number and each one's node and weights.
// Whole numbers take seven bits a byte, with the top bit set on all but their last.
#include "runtime/inference/store.h"

#include "base/text.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { LONGEST_WHOLE = 10 };

typedef struct {
  double weight;
  uint32_t number, size;
  guchar bytes[];
} Case;

static inline char *put_whole(char *at, size_t value) {
  for (; value >= 0x80; value >>= 7)
    *at++ = (char)(value | 0x80);
  *at++ = (char)value;
  return at;
}

static inline size_t get_whole(const guchar **at) {
  size_t value = *(*at)++;
  if (G_LIKELY(value < 0x80))
    return value;
  value &= 0x7F;
  for (int shift = 7; (*at)[-1] & 0x80; shift += 7)
    value |= (size_t)(*(*at)++ & 0x7F) << shift;
  return value;
}

static size_t weights_size(const Store *store, int node) {
  return (size_t)store->model->nodes[node].n_states * sizeof(double);
}

static inline uint32_t code_of(const Store *store, Answer answer) {
  return store->first_code[answer.node] + (uint32_t)answer.state;
}

static void pack_likelihoods(Store *store, const Person *person) {
  GString *bytes = store->packed;
  text_commit(bytes, put_whole(text_reserve(bytes, LONGEST_WHOLE), person->n_likelihoods));
  for (size_t k = 0; k < person->n_likelihoods; k++) {
    Likelihood likelihood = person->likelihoods[k];
    text_commit(bytes, put_whole(text_reserve(bytes, LONGEST_WHOLE), (size_t)likelihood.node));
    text_append(bytes, (const char *)likelihood.weights, weights_size(store, likelihood.node));
    for (int s = 0; s < store->model->nodes[likelihood.node].n_states; s++)
      store->is_likely[code_of(store, (Answer){likelihood.node, s})] |= likelihood.weights[s] > 0;
  }
}

// The result lasts until the next person is packed.
static Case *pack_person(Store *store, const Person *person) {
  g_string_set_size(store->packed, sizeof(Case));
  char *at = text_reserve(store->packed, (person->count + 1) * LONGEST_WHOLE);
  at = put_whole(at, person->count << 1 | (person->n_likelihoods > 0));
  uint32_t last = 0;
  for (size_t k = 0; k < person->count; k++) {
    uint32_t code = code_of(store, person->answers[k]);
    store->totals[code] += person->weight;
    at = put_whole(at, code - last); // a step back wraps round
    last = code;
  }
  text_commit(store->packed, at);
  if (person->n_likelihoods > 0)
    pack_likelihoods(store, person);
  Case *packed = (Case *)(void *)store->packed->str;
  *packed = (Case){0, (uint32_t)store->n_cases, (uint32_t)(store->packed->len - sizeof(Case))};
  return packed;
}

static guint hash_case(const void *key) {
  const Case *c = key;
  return (guint)XXH3_64bits(c->bytes, c->size);
}

static gboolean cases_equal(const void *first, const void *second) {
  const Case *a = first, *b = second;
  return a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}

static Case *find_case(Store *store, const Case *packed) {
  Case *found = g_hash_table_lookup(store->known, packed);
  if (found)
    return found;
  found = arena_copy(&store->arena, packed, sizeof *packed + packed->size);
  g_hash_table_add(store->known, found);
  g_ptr_array_add(store->list, found);
  store->n_blocks = store->n_cases++ / STORE_BLOCK_PEOPLE + 1;
  return found;
}

void store_add(Store *store, const Person *people, const size_t *lines, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (people[i].weight == 0 || !person_has_response(store->model, &people[i]))
      continue;
    Case *own = find_case(store, pack_person(store, &people[i]));
    own->weight += people[i].weight;
    store->cases += people[i].weight;
    char *at = text_reserve(store->people, (size_t)2 * LONGEST_WHOLE);
    text_commit(store->people, put_whole(put_whole(at, lines[i] - store->last_line), own->number));
    store->last_line = lines[i];
  }
}

bool store_next_person(const Store *store, StoredPerson *person) {
  if (person->at == store->people->len)
    return false;
  const guchar *start = (const guchar *)store->people->str, *at = start + person->at;
  person->line += get_whole(&at);
  person->case_number = get_whole(&at);
  person->at = (size_t)(at - start);
  return true;
}

size_t store_line(const Store *store, size_t case_number) {
  StoredPerson person = {0};
  while (store_next_person(store, &person) && person.case_number != case_number)
    continue;
  return person.line;
}

Store *store_new(Arena *owner, const Model *model, const char *name, const Node *const *nodes,
                 int count) {
  Store *store = ARENA_CHILD(owner, Store);
  *store = (Store){model, name, .n_nodes = (size_t)count};
  store->list = arena_list(&store->arena);
  store->known = arena_table(&store->arena, hash_case, cases_equal);
  store->packed = arena_string(&store->arena);
  store->people = arena_string(&store->arena);
  for (int i = 0; i < count; i++)
    store->n_codes += (size_t)nodes[i]->n_states;
  store->observed = ARENA_NEW(&store->arena, bool, model->n_nodes);
  store->first_code = ARENA_NEW(&store->arena, uint32_t, model->n_nodes);
  store->totals = ARENA_NEW(&store->arena, double, store->n_codes);
  store->is_likely = ARENA_NEW(&store->arena, bool, store->n_codes);
  Answer *next = store->answer_of = ARENA_NEW(&store->arena, Answer, store->n_codes);
  for (int i = 0; i < count; i++) {
    store->observed[nodes[i]->index] = true;
    store->first_code[nodes[i]->index] = (uint32_t)(next - store->answer_of);
    for (int s = 0; s < nodes[i]->n_states; s++)
      *next++ = (Answer){nodes[i]->index, s};
  }
  return store;
}

bool store_has(const Store *store, Answer answer) {
  return store_total(store, answer) > 0 || store->is_likely[code_of(store, answer)];
}

double store_total(const Store *store, Answer answer) {
  return store->observed[answer.node] ? store->totals[code_of(store, answer)] : 0;
}

// The likelihoods and their weights follow the answers. Pages that are never used cost nothing.
StoreBlock *store_block_new(const Store *store) {
  size_t responses = STORE_BLOCK_PEOPLE * store->n_nodes;
  StoreBlock *block =
      g_malloc(sizeof(StoreBlock) + responses * (sizeof(Answer) + sizeof(Likelihood)) +
               STORE_BLOCK_PEOPLE * store->n_codes * sizeof(double));
  block->likelihoods = (Likelihood *)(void *)(block->answers + responses);
  block->weights = (double *)(void *)(block->likelihoods + responses);
  return block;
}

// Each person has their own share of the block's room.
static void unpack_likelihoods(const Store *store, const guchar *at, StoreBlock *block,
                               size_t person) {
  Likelihood *likelihoods = block->likelihoods + person * store->n_nodes;
  double *weights = block->weights + person * store->n_codes;
  size_t count = get_whole(&at);
  for (size_t k = 0; k < count; k++) {
    int node = (int)get_whole(&at);
    double *own = weights + store->first_code[node];
    likelihoods[k] = (Likelihood){node, memcpy(own, at, weights_size(store, node))};
    at += weights_size(store, node);
  }
  block->people[person].likelihoods = likelihoods;
  block->people[person].n_likelihoods = count;
}

static inline Person *unpack_case(const Store *store, size_t number, StoreBlock *block,
                                  size_t person, Answer *answers) {
  const Answer *answer_of = store->answer_of;
  const Case *own = store->list->pdata[number];
  const guchar *at = own->bytes;
  size_t head = get_whole(&at), count = head >> 1;
  block->people[person] = (Person){answers, count, .weight = own->weight};
  uint32_t code = 0;
  for (size_t k = 0; k < count; k++)
    answers[k] = answer_of[code += (uint32_t)get_whole(&at)];
  if (head & 1)
    unpack_likelihoods(store, at, block, person);
  return &block->people[person];
}

Person *store_case(const Store *store, size_t number, StoreBlock *room) {
  return unpack_case(store, number, room, 0, room->answers);
}

void store_unpack(const Store *store, size_t index, StoreBlock *block) {
  Answer *answers = block->answers;
  size_t first = index * STORE_BLOCK_PEOPLE;
  block->count = MIN(STORE_BLOCK_PEOPLE, store->n_cases - first);
  for (size_t i = 0; i < block->count; i++)
    answers += unpack_case(store, first + i, block, i, answers)->count;
}
