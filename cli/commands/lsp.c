#include "base/platform.h"
#include "cli/cli.h"
#include "servers/lsp/server.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

enum { READ_SIZE = 64 << 10, MOST_WAITING = 1000 };

static gboolean stdio;

// Input is read ahead of the work, so that cancellations and later changes are seen in time.
static bool should_read(const LanguageServer *server) {
  size_t backlog = server_backlog(server);
  struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
  return backlog < MOST_WAITING && poll(&input, 1, backlog ? 0 : -1) > 0;
}

// Returns false at the end of the input.
static bool receive(LanguageServer *server) {
  char bytes[READ_SIZE];
  ssize_t size = read(STDIN_FILENO, bytes, sizeof bytes);
  if (size > 0)
    server_receive(server, bytes, (size_t)size);
  return size > 0 || (size < 0 && (errno == EINTR || errno == EAGAIN));
}

static Status run(G_GNUC_UNUSED char **arguments) {
  signal(SIGPIPE, SIG_IGN);
  // Each keystroke frees a model and makes another. Left to itself, the C library hands that memory
  // back to the kernel in between, and faulting it in again is a large part of the work.
  platform_keep_freed_memory();
  g_auto(Arena) arena = {0};
  LanguageServer *server = server_new(&arena, cli_run());
  g_autoptr(GString) out = g_string_new(NULL);
  for (bool open = true; !server_has_exited(server) && (open || server_backlog(server));) {
    if (open && should_read(server)) {
      open = receive(server);
    } else if (server_backlog(server)) {
      server_step(server, g_string_truncate(out, 0));
      if (out->len > 0 && cli_print(out) != STATUS_DONE)
        return STATUS_TROUBLE;
    }
  }
  return server_was_shut_down(server) ? STATUS_DONE : STATUS_ERRORS;
}

const Command command_lsp = {
    .name = "lsp",
    .arguments = "",
    .summary = "serve an editor: diagnostics, completion, hover, rename",
    .description = "Speaks the Language Server Protocol on standard input and output. An editor "
                   "starts it, and then shows a model's mistakes as they are typed. The exit "
                   "status is 1 if the editor leaves without asking it to shut down.",
    .example = "pnet lsp",
    .options =
        (const GOptionEntry[]){
            {"stdio", 0, 0, G_OPTION_ARG_NONE, &stdio,
             "Use standard input and output, as it always does (some editors pass this)", NULL},
            G_OPTION_ENTRY_NULL,
        },
    .run = run,
};
