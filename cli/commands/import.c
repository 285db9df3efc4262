#include "compiler/import/import.h"
#include "base/number.h"
#include "base/sheet.h"
#include "base/text.h"
#include "cli/cli.h"
#include "runtime/tables/links.h"
#include "runtime/tables/rules.h"

static struct {
  char *output, *from, *encoding, *rule, *link, *structure, *root, *threshold;
  gboolean force;
} options;

static const char *const structures[] = {"saturated", "higher-order", "independent", NULL};

// A Q-matrix has no thresholds, so Inhibitor, the last rule, is not offered. Nor is directLink, the
// last link, which needs a rule of one's own; "table" stands in its place.
static const char *choice(const char *option, int index) {
  if (text_equal(option, "from"))
    return index < IMPORT_KIND_COUNT ? import_kinds[index].name : NULL;
  if (text_equal(option, "rule"))
    return index < RULE_INHIBITOR ? builtin_rules[index].name : NULL;
  if (text_equal(option, "structure"))
    return structures[index];
  if (!text_equal(option, "link") || index > LINK_DIRECT)
    return NULL;
  return index < LINK_DIRECT ? builtin_links[index].name : "table";
}

static void read_qmatrix_options(ImportRequest *request) {
  if (options.rule)
    request->rule = &builtin_rules[cli_choose("rule", "rule", options.rule, g_ascii_strcasecmp)];
  if (options.link) {
    int link = cli_choose("link", "link", options.link, g_ascii_strcasecmp);
    request->free_tables = link == LINK_DIRECT;
    request->link = request->free_tables ? NULL : &builtin_links[link];
  }
  if (options.structure)
    request->structure = STRUCTURE_SATURATED + cli_choose("structure", "structure",
                                                          options.structure, g_ascii_strcasecmp);
  if ((options.rule || options.link || options.structure) &&
      request->kind != &import_kinds[IMPORT_QMATRIX])
    cli_usage_error("--rule, --link and --structure go with --from qmatrix");
  if (request->rule && request->free_tables)
    cli_usage_error("--link table takes no --rule, since each row of such a table is free");
  request->output = options.output;
}

static double read_threshold(void) {
  const char *end;
  double threshold = number_read(options.threshold, &end);
  if (end > options.threshold && !*end && threshold >= 0 && threshold <= 1)
    return threshold;
  cli_usage_error("--threshold takes a number from 0 to 1, not '%s'", options.threshold);
}

static void read_options(ImportRequest *request) {
  if (options.from)
    request->kind = &import_kinds[cli_choose("from", "kind", options.from, g_ascii_strcasecmp)];
  read_qmatrix_options(request);
  if ((options.root || options.threshold) && request->kind != &import_kinds[IMPORT_CORRELATIONS])
    cli_usage_error("--root and --threshold go with --from correlations");
  if (options.root && !g_utf8_validate(options.root, -1, NULL))
    cli_usage_error("the name after --root is not UTF-8");
  if (request->kind && request->kind->one_file && request->n_files > 1)
    cli_usage_error("--from %s takes one file", request->kind->name);
  request->threshold = options.threshold ? read_threshold() : DEFAULT_CORRELATION_THRESHOLD;
}

static Status run(char **arguments) {
  ImportRequest request = {
      .n_files = (int)g_strv_length(arguments), .encoding = options.encoding, .root = options.root};
  read_options(&request);
  cli_check_output(options.output, (const char *const *)arguments, options.force);
  g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)source_free);
  GError *error = NULL;
  for (char **path = arguments; *path; path++) {
    g_ptr_array_add(files, cli_read_source(*path, MAX_IMPORT_BYTES, &error));
    if (error)
      return cli_failure(error);
  }

  request.files = (Source *const *)files->pdata;
  if (!converter_open(&request.converter, request.encoding, &error))
    return cli_failure(error);
  g_autoptr(GString) text = g_string_new(NULL);
  import_model(cli_run(), &request, text);
  g_clear_pointer(&request.converter, g_iconv_close);
  Status status = cli_report_run();
  return status == STATUS_DONE ? cli_save(options.output, text, OUTFILE_DURABLE) : status;
}

const Command command_import = {
    .name = "import",
    .arguments = "FILE...",
    .summary = "turn other programs' files into a model",
    .description =
        "Writes one formatted source that passes check, and reports whatever was changed or left "
        "behind. A Netica network, a hub with its spokes, and Peanut's Nodes, Omega, Q and Nets "
        "sheets are known by their content. Conditional probability frames, a Q-matrix and a "
        "correlation matrix need --from.",
    .example = "pnet import hub.dne spokes/*.dne -o model.pnet\n"
               "pnet import Nodes.csv Omega.csv Q.csv Nets.csv -o model.pnet\n"
               "pnet import --from qmatrix q.csv --rule Conjunctive --link masteryLink",
    .min_arguments = 1,
    .max_arguments = ANY_NUMBER,
    .options =
        (const GOptionEntry[]){
            {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options.output,
             "Write to FILE (default: standard output)", "FILE"},
            {"from", 0, 0, G_OPTION_ARG_FILENAME, &options.from,
             "One of dne, sheets, frame, qmatrix and correlations", "KIND"},
            {"encoding", 0, 0, G_OPTION_ARG_FILENAME, &options.encoding,
             "The files' encoding, such as windows-1252 (default: UTF-8)", "NAME"},
            {"rule", 0, 0, G_OPTION_ARG_FILENAME, &options.rule,
             "For qmatrix: the items' rule (default: Compensatory)", "RULE"},
            {"link", 0, 0, G_OPTION_ARG_FILENAME, &options.link,
             "For qmatrix: the items' link, or table for G-DINA (default: partialCredit)", "LINK"},
            {"structure", 0, 0, G_OPTION_ARG_FILENAME, &options.structure,
             "For qmatrix: saturated (the default for up to ten two-state skills), higher-order "
             "(otherwise) or independent",
             "KIND"},
            {"root", 0, 0, G_OPTION_ARG_FILENAME, &options.root,
             "For correlations: the skill to start from (default: the first)", "SKILL"},
            {"threshold", 0, 0, G_OPTION_ARG_FILENAME, &options.threshold,
             "For correlations: join just the skills whose partial correlation exceeds X", "X"},
            {"force", 0, 0, G_OPTION_ARG_NONE, &options.force, "Overwrite an existing .pnet file",
             NULL},
            G_OPTION_ENTRY_NULL,
        },
    .choice = choice,
    .run = run,
};
