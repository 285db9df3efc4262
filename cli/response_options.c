#include "cli/response_options.h"

ResponseFlags response_flags;

void cli_find_nodes(const Model *model, char **lists, GPtrArray *nodes) {
  for (; lists && *lists; lists++) {
    g_auto(GStrv) names = g_strsplit(*lists, ",", -1);
    if (!names[0])
      cli_usage_error("a list of nodes is empty");
    for (char **name = names; *name; name++) {
      const Node *node = cli_find_node(model, *name);
      if (!g_ptr_array_find(nodes, node, NULL))
        g_ptr_array_add(nodes, (Node *)node);
    }
  }
}

Hypothesis cli_read_hypothesis(const Model *model, const char *option, const char *text) {
  g_auto(GStrv) parts = g_strsplit(text, "=", 2);
  if (g_strv_length(parts) != 2)
    cli_usage_error("%s takes SKILL=STATE, not '%s'", option, text);
  Arena arena = {0};
  Hypothesis hypothesis;
  const Node *skill = cli_find_node(model, g_strstrip(parts[0]));
  const char *fault = hypothesis_read(&arena, skill, g_strstrip(parts[1]), &hypothesis);
  if (fault)
    cli_refuse("%s", fault);
  arena_free(&arena);
  return hypothesis;
}

static const char *spell_option(Arena *arena, const char *option, const char *value) {
  if (!value)
    return arena_printf(arena, "--%s", option);
  bool plain = *value && !value[strspn(value, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_.,+-")];
  g_autofree char *word = plain ? g_strdup(value) : g_shell_quote(value);
  return arena_printf(arena, "--%s %s", option, word);
}

static void read_long_flags(ResponseOptions *options) {
  ResponseFlags *flags = &response_flags;
  flags->long_names = g_strsplit(flags->long_columns, ",", -1);
  if (g_strv_length(flags->long_names) != LONG_COLUMNS)
    cli_usage_error("--long takes three columns, PERSON,ITEM,RESPONSE, not '%s'",
                    flags->long_columns);
  for (char **name = flags->long_names; *name; name++)
    g_strstrip(*name);
  options->long_columns = (const char *const *)flags->long_names;
  if (g_strcmp0(flags->repeats, "first") == 0)
    options->repeats = REPEATS_FIRST;
  else if (g_strcmp0(flags->repeats, "last") == 0)
    options->repeats = REPEATS_LAST;
  else if (flags->repeats)
    cli_usage_error("--repeats takes first or last, not '%s'", flags->repeats);
}

ResponseOptions cli_response_options(const Model *model) {
  ResponseFlags *flags = &response_flags;
  gint64 lowest = 0;
  if (flags->lowest &&
      !g_ascii_string_to_signed(flags->lowest, 10, G_MININT, G_MAXINT, &lowest, NULL))
    cli_usage_error("--lowest takes a whole number, not '%s'", flags->lowest);
  for (char **code = flags->missing; code && *code; code++)
    if (!g_utf8_validate(g_strstrip(*code), -1, NULL))
      cli_usage_error("--missing takes UTF-8 text");
  g_autoptr(GPtrArray) skills = g_ptr_array_new();
  cli_find_nodes(model, flags->observe, skills);
  flags->observed_skills = g_new0(bool, (size_t)model->n_nodes);
  for (guint i = 0; i < skills->len; i++)
    flags->observed_skills[((const Node *)skills->pdata[i])->index] = true;
  ResponseOptions options = {.observe = flags->observed_skills,
                             .missing = (const char *const *)flags->missing,
                             .carry = (const char *const *)flags->carry,
                             .has_lowest = flags->lowest != NULL,
                             .lowest = (int)lowest,
                             .encoding = flags->encoding,
                             .netica = flags->netica,
                             .heeds_pauses = flags->heeds_pauses,
                             .weight = flags->weight,
                             .spell = spell_option};
  if (flags->long_columns)
    read_long_flags(&options);
  else if (flags->repeats)
    cli_usage_error("--repeats needs --long");
  return options;
}

Responses *cli_open_responses(const Model *model, const char *path) {
  ResponseOptions options = cli_response_options(model);
  Responses *responses = responses_open(cli_run(), model, path, &options);
  cli_exit_on_failure(cli_report_responses(responses));
  return responses;
}

Status cli_report_responses(Responses *responses) {
  Status status = cli_report_run();
  return responses->sheet->error ? cli_trouble("%s", responses->sheet->error->message) : status;
}

void cli_check_responses_output(const char *path, Compilation *compilation, const char *responses,
                                bool force) {
  cli_check_output(path, compilation_paths(compilation), true);
  const char *inputs[] = {g_str_equal(responses, "-") ? "/dev/stdin" : responses, NULL};
  cli_check_output(path, inputs, force);
}
