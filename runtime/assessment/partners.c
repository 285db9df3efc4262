// In a large bank most pairs of items have hardly a person in common. Leaving those out keeps time
// and memory in step with the responses, and their correlations would be noise.
#include "runtime/assessment/tallies.h"

#include "base/indices.h"

enum {
  ENOUGH_PEOPLE = 50, // or half of a smaller sample,
  FEWEST_PEOPLE = 5,  // down to this
  MOST_PAIRS = 4000000,
  ITEMS_A_TURN = 16,
};

// The people who answered the same items for certain.
typedef struct {
  double weight;
  size_t count;
  int items[];
} Booklet;

typedef struct {
  const Assessment *assessment;
  double enough; // as a weight
  size_t most_partners;
  GPtrArray **booklets; // by item: those that hold it, or NULL
  double **together;    // by thread, and then by item: 0 between uses
  GArray **partners;    // by item: later items, or NULL
} PartnerSearch;

static guint hash_booklet(const void *key) {
  const Booklet *booklet = key;
  guint hash = 0;
  for (size_t k = 0; k < booklet->count; k++)
    hash = hash * 31 + (guint)booklet->items[k];
  return hash;
}

static gboolean booklets_equal(const void *first, const void *second) {
  const Booklet *a = first, *b = second;
  return a->count == b->count && ARRAYS_EQUAL(&a->items[0], &b->items[0], a->count);
}

static void read_booklet(const Sample *sample, const Person *person, Booklet *booklet) {
  booklet->count = 0;
  for (size_t k = 0; k < person->count; k++) {
    const Node *node = &sample->store->model->nodes[person->answers[k].node];
    if (node->kind == NODE_ITEM && !node->unranked)
      booklet->items[booklet->count++] = sample->places[node->index];
  }
}

static Booklet *add_booklet(PartnerSearch *search, const Booklet *seen, Arena *arena) {
  Booklet *booklet = arena_copy(arena, seen, sizeof *seen + seen->count * sizeof(int));
  for (size_t k = 0; k < booklet->count; k++) {
    GPtrArray **list = &search->booklets[booklet->items[k]];
    g_ptr_array_add(*list = *list ?: g_ptr_array_new(), booklet);
  }
  return booklet;
}

// Returns the weight of all people.
static double gather_booklets(PartnerSearch *search, const Sample *sample, Arena *arena) {
  g_autoptr(GHashTable) known = g_hash_table_new(hash_booklet, booklets_equal);
  g_autofree StoreBlock *block = store_block_new(sample->store);
  Booklet *seen =
      arena_alloc(arena, sizeof *seen + (size_t)search->assessment->n_items * sizeof(int));
  double total = 0;
  for (size_t index = 0; index < sample->store->n_blocks; index++) {
    sample_unpack(sample, index, block);
    for (const Person *person = block->people; person < block->people + block->count; person++) {
      read_booklet(sample, person, seen);
      Booklet *booklet = g_hash_table_lookup(known, seen);
      if (!booklet)
        g_hash_table_add(known, booklet = add_booklet(search, seen, arena));
      booklet->weight += person->weight;
      total += person->weight;
    }
  }
  return total;
}

static void find_partners(void *context, size_t item, int thread) {
  const PartnerSearch *search = context;
  g_autoptr(GPtrArray) booklets = search->booklets[item];
  if (!booklets)
    return;
  double *together = search->together[thread];
  GArray *partners = search->partners[item] = g_array_new(FALSE, FALSE, sizeof(int));
  for (guint i = 0; i < booklets->len; i++) {
    const Booklet *booklet = booklets->pdata[i];
    for (size_t k = 0; k < booklet->count; k++)
      together[booklet->items[k]] += booklet->weight;
  }
  for (guint i = 0; i < booklets->len; i++) {
    const Booklet *booklet = booklets->pdata[i];
    for (const int *other = booklet->items; other < booklet->items + booklet->count; other++) {
      if (together[*other] >= search->enough && *other > (int)item)
        g_array_append_val(partners, *other);
      together[*other] = 0;
    }
  }
  g_array_sort(partners, compare_indices);
  // Of too many, it keeps those that are declared nearest, where dependence is likeliest.
  if (partners->len > search->most_partners) {
    search->partners[item] = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(int)),
                                                 partners->data, (guint)search->most_partners);
    g_array_unref(partners);
  }
}

static void list_pairs(Assessment *a, GArray **by_item) {
  for (int i = 0; i < a->n_items; i++)
    a->n_pairs += by_item[i] ? by_item[i]->len : 0;
  ItemPair *pair = a->pairs = ARENA_NEW(&a->arena, ItemPair, a->n_pairs);
  for (int i = 0; i < a->n_items; i++) {
    g_autoptr(GArray) partners = by_item[i];
    for (guint k = 0; partners && k < partners->len; k++)
      *pair++ = (ItemPair){.a = i, .b = g_array_index(partners, int, k)};
  }
}

void partners_find(Run *run, Assessment *a, const Sample *sample) {
  g_auto(Arena) arena = {0};
  int threads = run_threads(run);
  PartnerSearch search = {a, .most_partners = (size_t)(MOST_PAIRS / MAX(a->n_items, 1)),
                          ARENA_NEW(&arena, GPtrArray *, a->n_items),
                          ARENA_NEW(&arena, double *, threads),
                          ARENA_NEW(&arena, GArray *, a->n_items)};
  for (int i = 0; i < threads; i++)
    search.together[i] = ARENA_NEW(&arena, double, a->n_items);
  double people = gather_booklets(&search, sample, &arena) / sample->design_effect;
  search.enough = CLAMP(people / 2, FEWEST_PEOPLE, ENOUGH_PEOPLE) * sample->design_effect;
  run_each_by_thread(run, (size_t)a->n_items, ITEMS_A_TURN, find_partners, &search);
  list_pairs(a, search.partners);
}
