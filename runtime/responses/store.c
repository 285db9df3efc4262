// A block is its number of people, then for each: twice the number of answers, plus 1 if a weight
// follows; the weight; the step from the line before; and each answer's step from the code before.
// Whole numbers take seven bits a byte, with the top bit set on all but their last.
#include "runtime/responses/store.h"

#include "runtime/base/text.h"

#include <omp.h>
#include <stdatomic.h>

enum { BATCH_ROWS = 1024, LONGEST_WHOLE = 10 };

typedef struct {
  GString *bytes;
  GArray *starts;
  double cases;
} Packer;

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

static void pack_person(const Store *store, const Person *person, size_t line_step,
                        GString *bytes) {
  char *at = text_reserve(bytes, (person->count + 3) * LONGEST_WHOLE);
  at = put_whole(at, 2 * person->count + (person->weight != 1));
  if (person->weight != 1)
    at = mempcpy(at, &person->weight, sizeof person->weight);
  at = put_whole(at, line_step);
  uint32_t last = 0;
  for (size_t k = 0; k < person->count; k++) {
    uint32_t code = store->first_code[person->answers[k].node] + (uint32_t)person->answers[k].state;
    if (!atomic_load_explicit(&store->seen[code], memory_order_relaxed))
      store->seen[code] = true;
    at = put_whole(at, code - last);
    last = code;
  }
  text_commit(bytes, at);
}

static void packer_free(void *state) {
  Packer *packer = state;
  g_string_free(packer->bytes, TRUE);
  g_array_unref(packer->starts);
  g_free(packer);
}

static void pack_batch(void *context, void **state, const Batch *batch) {
  if (!*state)
    *state = g_memdup2(&(Packer){g_string_new(NULL), g_array_new(FALSE, FALSE, sizeof(size_t)), 0},
                       sizeof(Packer));
  Packer *packer = *state;
  g_string_truncate(packer->bytes, 0);
  g_array_set_size(packer->starts, 0);
  packer->cases = 0;
  for (size_t i = 0, packed = 0, start = 0, line = 0; i < batch->count; i++) {
    if (batch->people[i].count == 0 || batch->people[i].weight == 0)
      continue;
    if (packed++ % STORE_BLOCK_PEOPLE == 0) {
      start = packer->bytes->len, line = 0;
      g_array_append_val(packer->starts, start);
      g_string_append_c(packer->bytes, 0);
    }
    packer->bytes->str[start]++;
    pack_person(context, &batch->people[i], batch->lines[i] - line, packer->bytes);
    line = batch->lines[i];
    packer->cases += batch->people[i].weight;
  }
}

static bool keep_batch(void *context, void *state, G_GNUC_UNUSED const Batch *batch) {
  Store *store = context;
  const Packer *packer = state;
  for (guint i = 0; i < packer->starts->len; i++) {
    size_t start = store->bytes->len + g_array_index(packer->starts, size_t, i);
    g_array_append_val(store->starts, start);
  }
  g_string_append_len(store->bytes, packer->bytes->str, (gssize)packer->bytes->len);
  store->n_blocks = store->starts->len;
  store->cases += packer->cases;
  return true;
}

static Store *store_new(const Columns *columns) {
  Store *store = g_new(Store, 1);
  *store = (Store){.first_code = g_new0(uint32_t, (size_t)columns->model->n_nodes),
                   .n_columns = columns->n_evidence,
                   .bytes = g_string_new(NULL),
                   .starts = g_array_new(FALSE, FALSE, sizeof(size_t))};
  GArray *answers = g_array_new(FALSE, FALSE, sizeof(Answer));
  for (int i = 0; i < columns->n_evidence; i++) {
    const Node *node = columns->evidence[i].node;
    store->first_code[node->index] = answers->len;
    for (Answer answer = {node->index, 0}; answer.state < node->n_states; answer.state++)
      g_array_append_val(answers, answer);
  }
  store->seen = g_malloc0_n(answers->len, sizeof *store->seen);
  store->answer_of = (Answer *)g_array_free(answers, FALSE);
  return store;
}

Store *store_read(Responses *responses, Progress progress) {
  g_autoptr(Store) store = store_new(&responses->columns);
  Consumer consumer = {store,      omp_get_max_threads(),
                       BATCH_ROWS, .wants_carried = false,
                       progress,   pack_batch,
                       keep_batch, .free_state = packer_free};
  return responses_read(responses, &consumer) ? g_steal_pointer(&store) : NULL;
}

void store_free(Store *store) {
  g_free(store->answer_of);
  g_free(store->first_code);
  g_free((void *)store->seen);
  g_string_free(store->bytes, TRUE);
  g_array_unref(store->starts);
  g_free(store);
}

bool store_has(const Store *store, Answer answer) {
  return store->seen[store->first_code[answer.node] + (uint32_t)answer.state];
}

StoreBlock *store_block_new(const Store *store) {
  return g_malloc(sizeof(StoreBlock) +
                  sizeof(Answer) * STORE_BLOCK_PEOPLE * (size_t)store->n_columns);
}

void store_unpack(const Store *store, size_t index, StoreBlock *block) {
  const guchar *at =
      (const guchar *)store->bytes->str + g_array_index(store->starts, size_t, index);
  Answer *answers = block->answers;
  block->count = *at++;
  size_t line = 0;
  for (int i = 0; i < block->count; i++) {
    size_t head = get_whole(&at);
    block->people[i] = (Person){answers, head / 2, 1};
    if (head % 2) {
      memcpy(&block->people[i].weight, at, sizeof(double));
      at += sizeof(double);
    }
    block->lines[i] = line += get_whole(&at);
    const Answer *answer = store->answer_of;
    for (size_t k = 0; k < head / 2; k++)
      *answers++ = *(answer += get_whole(&at));
  }
}
