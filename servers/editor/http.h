// The editor's HTTP server. It listens on 127.0.0.1, and answers only requests that have its token
// in their path, itself as their Host, and no other Origin.
#pragma once

#include "base/arena.h"

enum { MAX_REQUEST_BYTES = 64 << 10, MAX_CONNECTIONS = 64, IDLE_SECONDS = 60 };

// Answers a POST to "api": appends JSON, or returns false if the request is malformed.
typedef bool (*ApiHandler)(void *context, const char *body, size_t size, GString *reply);

typedef struct {
  const char *address;        // "http://127.0.0.1:PORT/TOKEN/"
  const char *ticket_address; // leads there once: for a command line, which other users can read

  // The rest is private.
  struct MHD_Daemon *daemon;
  ApiHandler handler;
  void *context;
  const char *token, *ticket; // the second is NULL once it has been used
  const char *port;           // as it stands in a Host
} HttpServer;

// It stops with the arena. Port 0 picks a free one. libmicrohttpd is loaded here, so that no other
// command pays for it.
HttpServer *server_start(Arena *arena, int port, ApiHandler handler, void *context, GError **error);

// Answers what has arrived, on this thread; waits for up to `milliseconds` or until a signal.
void server_run(HttpServer *server, int milliseconds);
