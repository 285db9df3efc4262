#include "runtime/inference/bundles.h"

#include "base/vmath.h"
#include "runtime/inference/beliefs.h"

enum {
  CASES_A_PATTERN = 24, // at the least, on average: a row has to be made, cleared and shared out
  LEAST_CASES = 16 * CASES_A_PATTERN, // with fewer, no bundle could be long enough to matter
  MOST_PATTERNS = 256,
  MOST_BUNDLE_NUMBERS = 1 << 13, // so that the rows stay in the processor's cache
  MOST_NUMBERS = 1 << 21,        // in all bundles
  MOST_SCHEDULE_CELLS = 1 << 16, // beyond which responses are a small part of the work
  ALONE = -1,
};

static const double SMALLEST_PRODUCT = 1e-280;

// One digit of a pattern's number: which piece of the node's table the response picks.
typedef struct {
  int node, bundle;       // the second may be ALONE
  uint32_t pieces, place; // `place` is the digit's value
  bool is_optional;       // whether some people have no response, which is then the digit 0
  size_t answered;        // by how many cases
} Member;

typedef struct {
  Member **members;
  int count;
  uint32_t patterns;
  int slot; // among the network's Evidence
} Bundle;

struct Bundles {
  Network *network;
  const Store *store;
  Member *members; // by node index
  Bundle *bundles;
  int n_bundles;
  size_t n_cases;  // in the blocks that are served
  Person **blocks; // NULL for one that is not served
  Arena arena;
};

static uint32_t digits_of(const Member *member) {
  return member->pieces + member->is_optional;
}

// Choosing the bundles

// Counts each node's responses, if the shared schedule serves all people in the block.
static bool survey_block(Bundles *b, Beliefs *beliefs, const StoreBlock *block) {
  Person entered;
  for (const Person *person = block->people; person < block->people + block->count; person++)
    if (person->n_likelihoods > 0 || !beliefs_enter(beliefs, person, &entered))
      return false;
  for (const Person *person = block->people; person < block->people + block->count; person++)
    for (size_t k = 0; k < person->count; k++)
      b->members[person->answers[k].node].answered++;
  b->n_cases += block->count;
  return true;
}

static int compare_tables(const void *first, const void *second, void *network) {
  const Evidence *evidence = ((const Network *)network)->evidence;
  uint32_t a = evidence[(*(Member *const *)first)->node].into;
  uint32_t b = evidence[(*(Member *const *)second)->node].into;
  return (a > b) - (a < b);
}

// The nodes that have responses, by the table that those enter.
static Member **list_members(Bundles *b, int *count) {
  const Network *network = b->network;
  Member **list = ARENA_NEW(&b->arena, Member *, network->model->n_nodes + 1);
  *count = 0;
  for (int i = 0; i < network->model->n_nodes; i++) {
    const Placement *place = &network->placements[i];
    Member *member = &b->members[i];
    *member = (Member){i, ALONE, (uint32_t)network->model->nodes[i].n_states,
                       .is_optional = member->answered < b->n_cases, member->answered};
    for (int k = 0; !place->is_variable && k < place->n_picks; k++)
      member->pieces *= place->axes[place->n_variables + k].states;
    if (member->answered > 0 && !place->is_picked)
      list[(*count)++] = member;
  }
  g_qsort_with_data(list, *count, sizeof(Member *), compare_tables, b->network);
  return list;
}

// The longest run from the start of `members` that is worth a bundle.
static Bundle take_bundle(const Network *network, Member **members, int count) {
  const Evidence *first = &network->evidence[members[0]->node];
  size_t most = MIN(MOST_PATTERNS, MOST_BUNDLE_NUMBERS / first->width);
  Bundle bundle = {members, .patterns = 1};
  for (; bundle.count < count; bundle.count++) {
    Member *next = members[bundle.count];
    most = MIN(most, next->answered / CASES_A_PATTERN);
    if (network->evidence[next->node].into != first->into ||
        (size_t)bundle.patterns * digits_of(next) > most)
      break;
    next->place = bundle.patterns;
    bundle.patterns *= digits_of(next);
  }
  return bundle;
}

static void choose_bundles(Bundles *b) {
  int count;
  Member **members = list_members(b, &count);
  Evidence *added = ARENA_NEW(&b->arena, Evidence, count / 2);
  b->bundles = ARENA_NEW(&b->arena, Bundle, count / 2);
  size_t numbers = 0;
  for (int i = 0; i < count && numbers < MOST_NUMBERS;) {
    Bundle bundle = take_bundle(b->network, members + i, count - i);
    Evidence evidence = b->network->evidence[members[i]->node];
    i += MAX(bundle.count, 1);
    if (bundle.count < 2)
      continue;
    for (int k = 0; k < bundle.count; k++)
      bundle.members[k]->bundle = b->n_bundles;
    bundle.slot = 2 * b->network->model->n_nodes + b->n_bundles;
    evidence.first = (uint32_t)(b->network->n_numbers + numbers);
    numbers += (size_t)bundle.patterns * evidence.width;
    added[b->n_bundles] = evidence;
    b->bundles[b->n_bundles++] = bundle;
  }
  network_extend(b->network, added, (size_t)b->n_bundles, numbers);
}

// The cases

// `places` is scratch that holds 0s: for each bundle, one more than where its entry is.
static size_t bundle_entries(const Bundles *b, const Person *entered, size_t *places, Answer *out) {
  size_t count = 0, n_picking = (size_t)b->network->n_picking;
  for (size_t k = 0; k < entered->count; k++) {
    Answer entry = entered->answers[k];
    const Member *member = k < n_picking ? NULL : &b->members[entry.node];
    if (!member || member->bundle == ALONE) {
      out[count++] = entry;
      continue;
    }
    if (places[member->bundle] == 0) {
      out[count] = (Answer){b->bundles[member->bundle].slot, 0};
      places[member->bundle] = ++count;
    }
    out[places[member->bundle] - 1].state +=
        (entry.state + member->is_optional) * (int)member->place;
  }
  for (size_t k = 0, first = 2 * (size_t)b->network->model->n_nodes; k < count; k++)
    if ((size_t)out[k].node >= first)
      places[(size_t)out[k].node - first] = 0;
  return count;
}

// Returns false once the entries pass `most_bytes`.
static bool pack_cases(Bundles *b, Beliefs *beliefs, StoreBlock *block, size_t most_bytes) {
  size_t *places = ARENA_NEW(&b->arena, size_t, b->n_bundles);
  Answer *own = ARENA_NEW(&b->arena, Answer, b->network->most_entries + 1);
  size_t bytes = 0;
  for (size_t index = 0; index < b->store->n_blocks && bytes <= most_bytes; index++) {
    store_unpack(b->store, index, block);
    for (size_t i = 0; b->blocks[index] && i < block->count; i++) {
      Person *person = &b->blocks[index][i];
      beliefs_enter(beliefs, &block->people[i], person);
      person->count = bundle_entries(b, person, places, own);
      person->answers = arena_copy(&b->arena, own, person->count * sizeof *own);
      bytes += person->count * sizeof *own;
    }
  }
  return bytes <= most_bytes;
}

Bundles *bundles_new(Arena *owner, Network *network, const Store *store, size_t most_bytes) {
  if (!network->has_schedule || network->schedule.cells > MOST_SCHEDULE_CELLS ||
      store->n_cases < LEAST_CASES)
    return NULL;
  Bundles *b = ARENA_CHILD(owner, Bundles);
  *b = (Bundles){network, .store = store};
  b->members = ARENA_NEW(&b->arena, Member, network->model->n_nodes);
  b->blocks = ARENA_NEW(&b->arena, Person *, store->n_blocks);
  g_auto(Arena) scratch = {0};
  Beliefs *beliefs = beliefs_new(&scratch, network);
  g_autofree StoreBlock *block = store_block_new(store);
  for (size_t index = 0; index < store->n_blocks; index++) {
    store_unpack(store, index, block);
    if (survey_block(b, beliefs, block))
      b->blocks[index] = ARENA_NEW(&b->arena, Person, block->count);
  }
  choose_bundles(b);
  if (b->n_cases > 0 && pack_cases(b, beliefs, block, most_bytes))
    return b;
  arena_free(&b->arena);
  return NULL;
}

const Person *bundles_people(const Bundles *b, size_t index) {
  return b->blocks[index];
}

// The rows. Those of a bundle's first members are its first rows, and each further member makes one
// copy of them for each of its digits.

// Where the piece for a digit lies among the numbers or counts.
static size_t piece_of(const Network *network, const Member *member, size_t digit) {
  const Evidence *evidence = &network->evidence[member->node];
  return evidence->first + (digit - member->is_optional) * evidence->width;
}

// Returns false after a product that is too small.
VECTORIZED static bool multiply_member(const Network *network, const Member *member, double *rows) {
  size_t width = network->evidence[member->node].width, size = member->place * width;
  int64_t is_lost = 0;
  for (size_t digit = digits_of(member); digit-- > member->is_optional;) {
    const double *piece = network->numbers + piece_of(network, member, digit);
    for (const double *row = rows; row < rows + size; row += width) {
      double *out = rows + digit * size + (row - rows);
      for (size_t i = 0; i < width; i++) {
        double product = row[i] * piece[i];
        is_lost |= (product < SMALLEST_PRODUCT) & (row[i] > 0) & (piece[i] > 0);
        out[i] = product;
      }
    }
  }
  return !is_lost;
}

bool bundles_multiply(const Bundles *b) {
  network_forget_logs(b->network);
  for (const Bundle *bundle = b->bundles; bundle < b->bundles + b->n_bundles; bundle++) {
    const Evidence *evidence = &b->network->evidence[bundle->slot];
    double *rows = b->network->numbers + evidence->first;
    for (size_t i = 0; i < evidence->width; i++)
      rows[i] = 1;
    for (int k = 0; k < bundle->count; k++)
      if (!multiply_member(b->network, bundle->members[k], rows))
        return false;
  }
  return true;
}

// Also adds the member's copies of the rows together, for the member before it.
VECTORIZED static void count_member(const Network *network, const Member *member, Lanes *rows,
                                    double *counts) {
  size_t width = network->evidence[member->node].width / LANES, size = member->place * width;
  for (size_t digit = member->is_optional; digit < digits_of(member); digit++) {
    Lanes *piece = (Lanes *)(counts + piece_of(network, member, digit));
    const Lanes *copy = rows + digit * size;
    for (size_t row = 0; row < size; row += width)
      for (size_t i = 0; i < width; i++)
        piece[i] += copy[row + i];
    for (size_t i = 0; digit > 0 && i < size; i++)
      rows[i] += copy[i];
  }
}

void bundles_share_counts(const Bundles *b, double *counts) {
  for (const Bundle *bundle = b->bundles; bundle < b->bundles + b->n_bundles; bundle++) {
    Lanes *rows = (Lanes *)(counts + b->network->evidence[bundle->slot].first);
    for (int k = bundle->count - 1; k >= 0; k--)
      count_member(b->network, bundle->members[k], rows, counts);
  }
}
