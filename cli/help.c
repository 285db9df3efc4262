// --help, made from the table of commands.
#include "base/text.h"
#include "cli/cli.h"

enum { OPTION_WIDTH = 28 };

static void append_options(GString *out, const GOptionEntry *entries) {
  for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
    size_t start = out->len;
    if (entry->short_name)
      g_string_append_printf(out, "  -%c, --%s", entry->short_name, entry->long_name);
    else
      g_string_append_printf(out, "      --%s", entry->long_name);
    if (entry->arg_description)
      g_string_append_printf(out, " %s", entry->arg_description);
    int width = (int)(out->len - start);
    if (width + 2 > OPTION_WIDTH) {
      g_string_append_c(out, '\n');
      width = 0;
    }
    g_string_append_printf(out, "%*s", OPTION_WIDTH - width, "");
    text_append_flowing(out, entry->description, OPTION_WIDTH, OPTION_WIDTH);
  }
}

Status print_command_help(const Command *command, const GOptionEntry *options) {
  g_autoptr(GString) out = g_string_new(NULL);
  g_string_printf(out, "Usage: pnet %s%s%s [OPTION...]\n\n", command->name,
                  *command->arguments ? " " : "", command->arguments);
  text_append_wrapped(out, command->description, 0);
  g_string_append(out, "\nOptions:\n");
  append_options(out, options);
  g_string_append(out, "\nExample:\n");
  g_auto(GStrv) lines = g_strsplit(command->example, "\n", -1);
  for (char **line = lines; *line; line++)
    g_string_append_printf(out, "  %s\n", *line);
  return cli_print(out);
}

Status print_overview(const Command *const *all, int count) {
  g_autoptr(GString) out =
      g_string_new("pnet compiles assessment models written as text into probability tables.\n\n"
                   "Usage: pnet COMMAND [ARGUMENT...] [OPTION...]\n\nCommands:\n");
  int width = 0;
  for (int i = 0; i < count; i++)
    width = MAX(width, text_width(all[i]->name));
  for (int i = 0; i < count; i++)
    g_string_append_printf(out, "  %-*s  %s\n", width, all[i]->name, all[i]->summary);
  g_string_append(
      out, "\n'pnet COMMAND --help' shows a command's options, and 'pnet --version' the version.\n"
           "\nExample:\n  pnet build model.pnet -o tables\n"
           "\nExit status: 0 done; 1 the model or data has errors; 2 wrong usage, or a file\n"
           "could not be read or written.\n");
  return cli_print(out);
}
