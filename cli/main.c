// Finds the command.
#include "cli/cli.h"
#include "runtime/base/suggest.h"
#include "runtime/base/text.h"

#include <gsl/gsl_errno.h>
#include <signal.h>
#include <stdlib.h>

// Threads that wait should sleep. By default they spin, often on the very core that the awaited
// thread needs, which doubles the time of a short run. This has to precede OpenMP's own start.
__attribute__((constructor(101))) static void wait_passively(void) {
  setenv("OMP_WAIT_POLICY", "passive", 0);
}

static const Command *find_command(const char *name) {
  Suggestion suggestion = suggest_for(name);
  for (int i = 0; i < n_commands; i++) {

    if (text_equal(commands[i]->name, name))
      return commands[i];
    suggest_consider(&suggestion, commands[i]->name);
  }
  if (suggestion.best)
    cli_trouble("there is no command '%s'; did you mean '%s'?", name, suggestion.best);
  else if (g_str_has_suffix(name, ".pnet"))
    cli_trouble("a command comes first: pnet build %s", name);
  else
    cli_usage_error("there is no %s '%s'", name[0] == '-' ? "option" : "command", name);
  return NULL;
}

int main(int argc, char **argv) {
  gsl_set_error_handler_off();
  signal(SIGXFSZ, SIG_IGN); // a file past the size limit is then a failed write, and is reported
  if (argc < 2)
    return cli_usage_error("a command is missing");
  if (text_equal(argv[1], "--version") || text_equal(argv[1], "-V")) {
    g_autoptr(GString) text = g_string_new("pnet " PNET_VERSION "\n");
    return cli_print(text);
  }
  bool help = text_find((const char *[]){"--help", "-h", "help"}, 3, argv[1]) >= 0;
  if (help && argc == 2)
    return print_overview();
  const Command *command = find_command(argv[help ? 2 : 1]);
  if (!command)
    return STATUS_TROUBLE;
  return (int)(help ? print_command_help(command) : run_command(command, argv + 1));
}
