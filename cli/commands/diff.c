#include "compiler/diff/diff.h"
#include "cli/cli.h"
#include "cli/revision.h"

#include <unistd.h>

enum { STATUS_DIFFERENT = 1 };

static struct {
  char *revision;
  gboolean json, all, summary;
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

// They last until the program ends.
static struct {
  const char *path;
  Compilation *compilation;
  GError *error;
} sides[SIDES];

static const CompileOptions LEAN = {.tables_only = true, .keeps_origins = true};

static void compile_side(G_GNUC_UNUSED void *nothing, size_t side) {
  sides[side].compilation =
      side == OLD && options.revision
          ? revision_compile(options.revision, sides[side].path, LEAN, &sides[side].error)
          : compile(sides[side].path, &LEAN, &sides[side].error);
}

// As in git's own diff, a file that the revision lacks has been added whole.
static void take_old_as_empty(void) {
  diag_add_at(&cli_run()->diagnostics, SEVERITY_NOTE, sides[OLD].path, 0, CODE_ASSUMED,
              "%s, so all of the model is new", sides[OLD].error->message);
  cli_report_run();
  g_clear_error(&sides[OLD].error);
  sides[OLD].compilation = compile_text(sides[OLD].path, "", &LEAN);
}

static void compile_both(void) {
  run_each(cli_run(), SIDES, 1, compile_side, NULL);
  if (sides[NEW].error)
    cli_failure(sides[NEW].error);
  else if (options.revision && g_error_matches(sides[OLD].error, G_FILE_ERROR, G_FILE_ERROR_NOENT))
    take_old_as_empty();
  if (sides[OLD].error)
    cli_failure(sides[OLD].error);
}

// A calibration is compared with the other side's parameters.
static Compilation *with_parameters(Compilation *compilation) {
  if (compilation->model.parameters)
    return compilation;
  g_autoptr(Compilation) lean = compilation;
  g_autofree GString **texts = g_new0(GString *, lean->trees->len);
  return compile_again(lean, texts, NULL, &(CompileOptions){.run = cli_run()});
}

static Status run(char **arguments) {
  if (!options.revision == !arguments[1])
    cli_usage_error(options.revision ? "--git REV takes one MODEL"
                                     : "diff takes OLD and NEW, or --git REV and one MODEL");
  if (options.json && options.summary)
    cli_usage_error("--summary is text, and --json has every change; give one of them");
  sides[OLD].path = arguments[0];
  sides[NEW].path = arguments[options.revision ? 0 : 1];
  compile_both();
  const Compilation *old = usable(sides[OLD].compilation, sides[OLD].path, options.revision);
  const Compilation *now = usable(sides[NEW].compilation, sides[NEW].path, NULL);
  if (!old || !now)
    return STATUS_TROUBLE;
  if (old->calibration || now->calibration) {
    old = sides[OLD].compilation = with_parameters(sides[OLD].compilation);
    now = sides[NEW].compilation = with_parameters(sides[NEW].compilation);
  }
  g_auto(Arena) arena = {0};
  const GPtrArray *diff = diff_models(&arena, cli_run(), old, now);
  g_autoptr(GString) text = g_string_new(NULL);
  if (options.json)
    diff_render_json(diff, text);
  else if (options.summary)
    diff_render_summary(diff, options.all, text);
  else
    diff_render(diff, options.all, cli_colour(STDOUT_FILENO), text);
  Status status = cli_print(text);
  return status == STATUS_DONE && diff->len > 0 ? (Status)STATUS_DIFFERENT : status;
}

const Command command_diff = {
    .name = "diff",
    .arguments = "[OLD] NEW",
    .summary = "compare what two models mean",
    .description =
        "Tells which nodes, states, parents, parameters and other fields differ, and how far each "
        "table's probabilities have moved, largest first. A change is told once, where it was "
        "made: in a node, rubric, let, template, task, cell or calibration, with the nodes that it "
        "reaches. Layout, order and another spelling of the same value are no change. With --git, "
        "OLD is NEW as that revision has it, imports and sheets included.\n"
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
            {"summary", 0, 0, G_OPTION_ARG_NONE, &options.summary,
             "Count the changes by where they were made, and show the largest moves", NULL},
            {"json", 0, 0, G_OPTION_ARG_NONE, &options.json, "Print the changes as JSON", NULL},
            G_OPTION_ENTRY_NULL,
        },
    .run = run,
};
