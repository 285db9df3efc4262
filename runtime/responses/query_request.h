// A request to `pnet query`, read from JSON.
#pragma once

#include "base/json.h"
#include "runtime/inference/ranking.h"
#include "runtime/responses/options.h"

enum { MAX_LISTED_CANDIDATES = 10000 };

typedef struct {
  Person person; // whose answers and likelihoods are in the order of the nodes
  const Node **nodes;
  int n_nodes;
  bool wants_next;
  RankingGoal next;
} QueryRequest;

typedef struct RequestReader RequestReader;

// What is passed in must outlive the reader.
RequestReader *request_reader_new(Arena *owner, const Model *model, const Candidates *candidates,
                                  const ResponseOptions *options);

// Returns NULL, or what is wrong with the request. Either lasts as long as the arena.
const char *request_read(RequestReader *reader, json_t *json, Arena *arena, QueryRequest *request);
