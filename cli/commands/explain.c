#include "cli/cli.h"
#include "compiler/codes.h"
#include "runtime/base/text.h"

static void append_example(GString *out, const char *heading, const char *model) {
  g_autofree char *valid = g_utf8_make_valid(model, -1);
  g_auto(GStrv) lines = g_strsplit(valid, "\n", -1);
  g_string_append_printf(out, "\n%s\n\n", heading);
  for (char **line = lines; *line && **line; line++)
    g_string_append_printf(out, "    %s\n", *line);
}

static Status report_unknown(const char *name) {
  g_autofree const char **names = g_new(const char *, (size_t)n_codes);
  for (int i = 0; i < n_codes; i++)
    names[i] = codes[i].name;
  return cli_unknown("code", name, names, n_codes);
}

static Status run(char **arguments) {
  g_autoptr(GString) out = g_string_new(NULL);
  if (!arguments[0]) {
    for (int i = 0; i < n_codes; i++)
      g_string_append_printf(out, "%-16s%-9s%s\n", codes[i].name, severity_name(codes[i].severity),
                             codes[i].summary);
    return cli_print(out);
  }
  const char *name = g_strstrip(g_strdelimit(arguments[0], "[]", ' '));
  const Code *code = code_find(name);
  if (!code)
    return report_unknown(name);
  g_string_printf(out, "%s (%s): %s\n\n", code->name, severity_name(code->severity), code->summary);
  cli_append_wrapped(out, code->reason, 0);
  append_example(out, "Wrong:", code->wrong);
  append_example(out, "Right:", code->right);
  return cli_print(out);
}

static const char *choice(const char *option, int index) {
  return !*option && index < n_codes ? codes[index].name : NULL;
}

const Command command_explain = {
    .name = "explain",
    .arguments = "[CODE]",
    .summary = "give the reason for a message, with examples",
    .description = "Prints the reason for the message with this CODE, which stands in square "
                   "brackets at its end, "
                   "with a wrong and a right example. Without CODE, it lists all codes.",
    .example = "pnet explain shape",
    .max_arguments = 1,
    .choice = choice,
    .run = run,
};
