// The language server, as a machine from bytes to bytes. It reads .pnet files and writes nothing.
//   wire.c       bytes to messages and back
//   server.c     the life cycle, the queue, and the table of methods
//   documents.c  the editor's texts;  importers.c  which file imports which
//   workspace.c  the models that those files belong to, compiled
//   request.h    the features, one a file
#pragma once

#include "base/run.h"

#include <glib.h>
#include <stdbool.h>

typedef struct LanguageServer LanguageServer;

LanguageServer *server_new(Arena *owner, Run *run);

// Queues the messages that these bytes complete. A cancellation takes effect at once.
void server_receive(LanguageServer *server, const char *bytes, size_t size);

// How many steps are waiting.
size_t server_backlog(const LanguageServer *server);

// Handles one message or, with none waiting, publishes diagnostics; so a burst of changes is
// compiled once. What is to be sent is appended to `out`.
void server_step(LanguageServer *server, GString *out);

bool server_has_exited(const LanguageServer *server);
bool server_was_shut_down(const LanguageServer *server);
