// Answers to requests about one learner, each a line of JSON. docs/adaptive.md has the protocol.
// No answer depends on an earlier request.
#pragma once

#include "base/run.h"
#include "runtime/model/model.h"
#include "runtime/responses/options.h"

enum { MAX_REQUEST_BYTES = 4 << 20 };

typedef struct QueryServer QueryServer;

// The model and options must outlive it. Returns NULL, with an error, if the tables are too large.
QueryServer *query_server_new(Arena *owner, Run *run, const Model *model,
                              const ResponseOptions *options, int digits);

// Appends the answer and a line end, whatever the bytes are. Of a request that is too long, the
// first MAX_REQUEST_BYTES + 1 will do.
void query_answer(QueryServer *server, const char *request, size_t size, GString *out);
