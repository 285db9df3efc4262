#include "compiler/diff/diff.h"
#include "cli/cli.h"
#include "cli/revision.h"

#include <unistd.h>

enum { STATUS_DIFFERENT = 1 };

static struct {
  char *revision;
  gboolean json, all;
} options;

// As with diff(1), a model with errors is trouble: status 1 means that the two differ.
static const Compilation *usable(const Compilation *compilation, const char *path,
                                 const char *revision) {
  if (!compilation || !compilation->diagnostics.errors)
    return compilation;
  cli_report(&compilation->diagnostics);
  if (revision)
    cli_trouble("'%s' has errors in the revision '%s', so it cannot be compared", path, revision);
  else
    cli_trouble("'%s' has errors, so it cannot be compared", path);
  return NULL;
}

static const Compilation *load_old(const char *path) {
  if (!options.revision)
    return usable(cli_compile(path), path, NULL);
  static Compilation *volatile kept; // lasts until the program ends, like those of cli_compile
  GError *error = NULL;
  if (!(kept = revision_compile(options.revision, path, &error)))
    cli_failure(error);
  return usable(kept, path, options.revision);
}

static Status run(char **arguments) {
  if (!options.revision == !arguments[1])
    return cli_usage_error(options.revision ? "--git REV takes one MODEL"
                                            : "diff takes OLD and NEW, or --git REV and one MODEL");
  const char *path = arguments[options.revision ? 0 : 1];
  const Compilation *old = load_old(arguments[0]);
  const Compilation *now = old ? usable(cli_compile(path), path, NULL) : NULL;
  if (!now)
    return STATUS_TROUBLE;
  g_autoptr(Diff) diff = diff_models(old, now);
  g_autoptr(GString) text = g_string_new(NULL);
  if (options.json)
    diff_render_json(diff, text);
  else
    diff_render(diff, options.all, cli_colour(STDOUT_FILENO), text);
  Status status = cli_print(text);
  return status == STATUS_DONE && diff->findings->len > 0 ? (Status)STATUS_DIFFERENT : status;
}

const Command command_diff = {
    .name = "diff",
    .arguments = "[OLD] NEW",
    .summary = "compare what two models mean",
    .description =
        "Tells which nodes, states, parents, parameters and other fields differ, and how far each "
        "table's probabilities have moved, largest first. A change to a rubric, let or rule is "
        "told "
        "once, with the nodes that it reaches. Layout, order and another spelling of the same "
        "value "
        "are no change. With --git, OLD is NEW as that revision has it, imports included.\n"
        "The exit status is 0 if they mean the same, 1 if they differ, and 2 for trouble, such as "
        "a model with errors.",
    .example = "pnet diff old.pnet new.pnet\npnet diff --git HEAD model.pnet",
    .min_arguments = 1,
    .max_arguments = 2,
    .options =
        (const GOptionEntry[]){
            {"git", 0, 0, G_OPTION_ARG_FILENAME, &options.revision,
             "Take OLD from the git revision REV", "REV"},
            {"all", 0, 0, G_OPTION_ARG_NONE, &options.all,
             "Show every node that a change reaches, not only the first few", NULL},
            {"json", 0, 0, G_OPTION_ARG_NONE, &options.json, "Print the changes as JSON", NULL},
            G_OPTION_ENTRY_NULL,
        },
    .run = run,
};
