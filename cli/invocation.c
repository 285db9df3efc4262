// What this start of the program is doing, which messages and commands both need.
#include "cli/cli.h"

const Command *current_command;

static Run run;

Run *cli_run(void) {
  return &run;
}

static const char *spell_option(Arena *arena, const char *option, const char *value) {
  if (g_str_equal(option, "people"))
    return "-n";
  if (!value)
    return arena_printf(arena, "--%s", option);
  bool plain = *value && !value[strspn(value, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_.,+-=")];
  g_autofree char *word = plain ? g_strdup(value) : g_shell_quote(value);
  return arena_printf(arena, "--%s %s", option, word);
}

Job *cli_job(void) {
  static Job job = {.run = &run, .spell = spell_option};
  return &job;
}
