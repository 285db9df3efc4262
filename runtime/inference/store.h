// People, packed to be read again and again. Those with the same responses and groups are one case,
// whose weight is the sum of theirs. A response takes one byte, or two where many columns lie empty
// before it.
#pragma once

#include "runtime/inference/person.h"

enum { STORE_BLOCK_PEOPLE = 16 };

// People with a weight of 0, or without a response (which a group is not), are left out.
typedef struct {
  const Model *model;
  const char *name; // of where the people came from, for messages; or NULL
  bool *observed;   // by node index: whether people may have responses to it
  size_t n_cases, n_blocks;
  double cases; // the sum of the weights

  // The rest is private. Each state of each observed node has a code.
  Answer *answer_of;    // by code
  uint32_t *first_code; // by node index
  double *totals;       // by code: the weights of those who gave that answer
  bool *is_likely;      // by code: whether a likelihood allowed it
  size_t n_nodes, n_codes, last_line;
  GPtrArray *list; // the cases, in the order of their first people
  GHashTable *known;
  GString *packed; // the person in hand
  GString *people; // each one's step from the line before, and their case
  Arena arena;
} Store;

// For people with responses to those nodes alone. Answers in that order pack the tightest.
Store *store_new(Arena *owner, const Model *model, const char *name, const Node *const *nodes,
                 int count);

// Copies the people. Messages call each person by their number in `lines`.
void store_add(Store *store, const Person *people, const size_t *lines, size_t count);

// Whether anyone gave that answer, or a likelihood that allows it. The node must be observed.
bool store_has(const Store *store, Answer answer);

// The weights of the people who gave that answer for certain; 0 if the node is not observed.
double store_total(const Store *store, Answer answer);

// Case number c is person c % STORE_BLOCK_PEOPLE of block c / STORE_BLOCK_PEOPLE.
typedef struct {
  size_t count;
  Person people[STORE_BLOCK_PEOPLE];
  Likelihood *likelihoods; // room for the people's
  double *weights;
  Answer answers[];
} StoreBlock;

// Room for any block of the store. g_free frees it.
StoreBlock *store_block_new(const Store *store);
void store_unpack(const Store *store, size_t index, StoreBlock *block);

// Unpacks one case into that room.
Person *store_case(const Store *store, size_t number, StoreBlock *room);

// The line of a case's first person.
size_t store_line(const Store *store, size_t case_number);

// Goes through the people in the order in which they were added. A zeroed one is before the first.
typedef struct {
  size_t line, case_number;
  size_t at; // private
} StoredPerson;

bool store_next_person(const Store *store, StoredPerson *person);
