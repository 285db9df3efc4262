#include "cli/responses.h"

ResponseFlags response_flags;

Status cli_find_nodes(const Model *model, char **lists, GPtrArray *nodes) {
  for (; lists && *lists; lists++) {
    g_auto(GStrv) names = g_strsplit(*lists, ",", -1);
    if (!names[0])
      return cli_usage_error("a list of nodes is empty");
    for (char **name = names; *name; name++) {
      const Node *node = cli_find_node(model, *name);
      if (!node)
        return STATUS_TROUBLE;
      if (!g_ptr_array_find(nodes, node, NULL))
        g_ptr_array_add(nodes, (Node *)node);
    }
  }
  return STATUS_DONE;
}

static Status read_flags(const Model *model, ResponseOptions *options) {
  ResponseFlags *flags = &response_flags;
  gint64 lowest = 0;
  if (flags->lowest &&
      !g_ascii_string_to_signed(flags->lowest, 10, G_MININT, G_MAXINT, &lowest, NULL))
    return cli_usage_error("--lowest takes a whole number, not '%s'", flags->lowest);
  for (char **code = flags->missing; code && *code; code++)
    g_strstrip(*code);
  g_autoptr(GPtrArray) skills = g_ptr_array_new();
  Status status = cli_find_nodes(model, flags->observe, skills);
  flags->observed_skills = g_new0(bool, (size_t)model->n_nodes);
  for (guint i = 0; i < skills->len; i++)
    flags->observed_skills[((const Node *)skills->pdata[i])->index] = true;
  *options = (ResponseOptions){.observe = flags->observed_skills,
                               .missing = (const char *const *)flags->missing,
                               .carry = (const char *const *)flags->carry,
                               .has_lowest = flags->lowest != NULL,
                               .lowest = (int)lowest,
                               .encoding = flags->encoding,
                               .netica = flags->netica};
  return status;
}

Responses *cli_open_responses(const Model *model, const char *path, Diagnostics *diagnostics,
                              Status *status) {
  ResponseOptions options;
  if ((*status = read_flags(model, &options)) != STATUS_DONE)
    return NULL;
  g_autoptr(Responses) responses = responses_open(model, path, &options, diagnostics);
  *status = cli_report_responses(responses);
  return *status == STATUS_DONE ? g_steal_pointer(&responses) : NULL;
}

Status cli_report_responses(Responses *responses) {
  Status status = cli_report(responses->diagnostics);
  diag_free(responses->diagnostics);
  *responses->diagnostics = (Diagnostics){0};
  return responses->sheet->error ? cli_trouble("%s", responses->sheet->error->message) : status;
}

Status cli_check_responses_output(const char *path, Compilation *compilation, const char *responses,
                                  bool force) {
  Status status = cli_check_output(path, compilation_paths(compilation), true);
  const char *inputs[] = {g_str_equal(responses, "-") ? "/dev/stdin" : responses, NULL};
  return status == STATUS_DONE ? cli_check_output(path, inputs, force) : status;
}
