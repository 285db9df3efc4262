#include "base/platform.h"
#include "base/text.h"
#include "cli/cli.h"
#include "servers/editor/http.h"
#include "servers/editor/session.h"

#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_PORT = 65535, WAIT_MILLISECONDS = 250 };

static struct {
  int port;
  gboolean no_open;
} options;

static volatile sig_atomic_t stopping;

static void stop(G_GNUC_UNUSED int signal) {
  stopping = true;
}

// A browser that starts now should outlive the Ctrl-C that ends the editor.
static void leave_terminal(G_GNUC_UNUSED gpointer data) {
  setsid();
}

static void note_no_browser(void) {
  fprintf(stderr, "pnet: note: %s could not start a browser; open that address in one\n",
          platform_opener);
}

// Returns the opener's process, or 0.
static GPid open_browser(const char *address) {
  GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL |
                      G_SPAWN_STDERR_TO_DEV_NULL | G_SPAWN_DO_NOT_REAP_CHILD;
  GPid opener = 0;
  if (!g_spawn_async(NULL, (char *[]){(char *)platform_opener, (char *)address, NULL}, NULL, flags,
                     leave_terminal, NULL, &opener, NULL))
    note_no_browser();
  return opener;
}

// It may run for as long as the browser does, so it is not waited for.
static bool has_ended(GPid opener) {
  int status = 0;
  if (waitpid(opener, &status, WNOHANG) == 0)
    return false;
  if (status != 0)
    note_no_browser();
  return true;
}

static void print_unsaved(const Session *session) {
  if (!draft_is_changed(session_draft(session)))
    return;
  g_autoptr(GString) text = g_string_new("pnet: note: these changes were not saved:\n");
  draft_append_patch(session_draft(session), 3, text);
  g_string_append_printf(text, "pnet: note: %s\n",
                         session_recovery_failure(session)
                             ?: "the next 'pnet edit' of this model brings them back");
  fputs(text->str, stderr);
}

static Status serve(Session *session) {
  GError *error = NULL;
  g_auto(Arena) arena = {0};
  HttpServer *server = server_start(&arena, options.port, session_answer, session, &error);
  if (!server)
    return cli_failure(error);
  const int signals[] = {SIGINT, SIGTERM, SIGHUP};
  for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
    sigaction(signals[i], &(struct sigaction){.sa_handler = stop}, NULL);
  g_autoptr(GString) line = g_string_new(server->address);
  Status status = cli_print(g_string_append_c(line, '\n'));
  if (status != STATUS_DONE)
    return status;
  if (isatty(STDERR_FILENO))
    fputs("The editor is at that address. Press Ctrl-C here to end it.\n", stderr);
  GPid opener = options.no_open ? 0 : open_browser(server->ticket_address);
  while (!stopping) {
    server_run(server, WAIT_MILLISECONDS);
    if (opener && has_ended(opener))
      opener = 0;
  }
  print_unsaved(session);
  return STATUS_DONE;
}

static Status run(char **arguments) {
  const char *path = arguments[0];
  if (options.port < 0 || options.port > MAX_PORT)
    cli_usage_error("--port takes a number from 0 to %d", MAX_PORT);
  if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
    cli_refuse("cannot edit '%s': it is not a plain file", path);
  GError *error = NULL;
  g_autoptr(Draft) draft = draft_open(cli_run(), path, &error);
  if (!draft)
    return cli_failure(error);
  const Compilation *compilation = draft_compilation(draft);
  if (compilation->diagnostics.errors)
    return cli_report(&compilation->diagnostics);
  const Node *node = arguments[1] ? cli_find_node(&compilation->model, arguments[1]) : NULL;
  g_autoptr(Session) session =
      session_new(cli_run(), path, g_steal_pointer(&draft), node ? node->name : NULL);
  return serve(session);
}

const Command command_edit = {
    .name = "edit",
    .arguments = "MODEL [NODE]",
    .summary = "tune a model with sliders, in the browser",
    .description =
        "Serves an editor for MODEL to this machine alone, prints its address, and opens it in "
        "the browser. The page shows each change to the source before it is saved; comments and "
        "layout stay. Ctrl-C ends it, and unsaved changes come back at the next start.",
    .example = "pnet edit model.pnet Essay",
    .min_arguments = 1,
    .max_arguments = 2,
    .options =
        (const GOptionEntry[]){
            {"port", 0, 0, G_OPTION_ARG_INT, &options.port,
             "Listen on port N (default: any free one)", "N"},
            {"no-open", 0, 0, G_OPTION_ARG_NONE, &options.no_open,
             "Print the address, but start no browser", NULL},
            G_OPTION_ENTRY_NULL,
        },
    .run = run,
};
