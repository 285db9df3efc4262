#include "base/text.h"
#include "cli/cli.h"

static void append_example(GString *out, const char *heading, const char *model) {
  g_autofree char *valid = g_utf8_make_valid(model, -1);
  g_auto(GStrv) lines = g_strsplit(valid, "\n", -1);
  g_string_append_printf(out, "\n%s\n\n", heading);
  for (char **line = lines; *line && **line; line++)
    g_string_append_printf(out, "    %s\n", *line);
}

static Status explain(const Explanation *code) {
  g_autoptr(GString) out = g_string_new(NULL);
  g_string_printf(out, "%s (%s): %s\n\n", code->name, severity_name(code->severity), code->summary);
  text_append_wrapped(out, code->reason, 0);
  if (code->wrong) {
    append_example(out, "Wrong:", code->wrong);
    append_example(out, "Right:", code->right);
  }
  return cli_print(out);
}

static void list_codes(Grid *grid, G_GNUC_UNUSED const void *context) {
  for (const Explanation *code = explanations; code < explanations + CODE_COUNT; code++) {
    grid_texts(grid, (const char *[]){code->name, severity_name(code->severity), code->summary}, 3);
    grid_end_row(grid);
  }
}

static Status run(char **arguments) {
  if (arguments[0]) {
    const char *name = g_strstrip(g_strdelimit(arguments[0], "[]", ' '));
    return explain(&explanations[cli_choose("", "code", name, strcmp)]);
  }
  return cli_print_grid(list_codes, NULL, false, 0);
}

static const char *choice(const char *option, int index) {
  return !*option && index < CODE_COUNT ? explanations[index].name : NULL;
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
