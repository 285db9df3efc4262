// A request while it is being answered, and the features that answer.
#pragma once

#include "servers/lsp/protocol.h"

typedef enum {
  RPC_PARSE_ERROR = -32700,
  RPC_INVALID_REQUEST = -32600,
  RPC_METHOD_NOT_FOUND = -32601,
  RPC_INVALID_PARAMS = -32602,
  RPC_NOT_INITIALIZED = -32002,
  RPC_CANCELLED = -32800,
  RPC_FAILED = -32803,
} RpcError;

typedef struct {
  struct LanguageServer *server;
  Workspace *workspace;
  const json_t *params;
  const json_t *capabilities; // the client's

  // For a request about a document: the models that it belongs to, the first of them, and the
  // position (an empty span) or range that is asked about.
  GPtrArray *analyses;
  Analysis *analysis;
  File *file;
  Span at;

  Arena arena;
  RpcError error;
  const char *message; // NULL unless it has failed
} Request;

// Makes the answer an error, and returns NULL.
G_GNUC_PRINTF(3, 4)
static inline json_t *request_fail(Request *request, RpcError error, const char *format, ...) {
  request->error = error;
  request->message = ARENA_FORMATTED(&request->arena, format);
  return NULL;
}

// Each returns the result; NULL is JSON's null.
json_t *answer_code_actions(Request *request);      // diagnostics.c
json_t *answer_completion(Request *request);        // completion.c
json_t *answer_hover(Request *request);             // hover.c
json_t *answer_inlay_hints(Request *request);       // hints.c
json_t *answer_definition(Request *request);        // references.c
json_t *answer_references(Request *request);        // references.c
json_t *answer_highlights(Request *request);        // references.c
json_t *answer_prepare_rename(Request *request);    // rename.c
json_t *answer_rename(Request *request);            // rename.c
json_t *answer_document_symbols(Request *request);  // symbols.c
json_t *answer_workspace_symbols(Request *request); // symbols.c
json_t *answer_formatting(Request *request);        // formatting.c

enum { MAX_DIAGNOSTICS_A_FILE = 1000 };

// diagnostics.c

// A message about the model as a whole stands at the top of its main file.
Span diagnostic_span(const Analysis *analysis, const Diagnostic *d);

// "FILE:LINE", without the folder.
const char *place_text(Arena *arena, Span span);

// Sends the diagnostics of each changed document, and of each other file where they
// differ from those in `published` (an object by URI), which it brings up to date.
void publish_diagnostics(Workspace *workspace, json_t *published, GString *out);

// Whether the spans overlap or meet.
static inline bool span_touches(Span a, Span b) {
  return a.source == b.source && a.start <= b.end && b.start <= a.end;
}
