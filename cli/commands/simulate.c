#include "cli/cli.h"
#include "runtime/responses/simulation_file.h"

static const guint64 MOST_PEOPLE = 1000000000000000;

static struct {
  char *people, *seed, *output;
  gboolean skills, force;
} options;

static Simulation read_options(void) {
  guint64 people;
  if (!options.people)
    cli_usage_error("-n is needed, to say how many people to draw");
  if (!g_ascii_string_to_unsigned(options.people, 10, 0, MOST_PEOPLE, &people, NULL))
    cli_usage_error("-n takes a whole number from 0 to 10^15, not '%s'", options.people);
  return (Simulation){
      .people = people, .seed = cli_read_seed(options.seed), .with_skills = options.skills};
}

static Status run(char **arguments) {
  Simulation simulation = read_options();
  Compilation *compilation = cli_load(arguments[0], LOAD_QUIET | LOAD_TABLES_ONLY);
  simulation.model = &compilation->model;
  cli_check_output(options.output, compilation_paths(compilation), options.force);
  cli_progress_start("simulating");
  OutFile file;
  outfile_open(&file, options.output, 0);
  bool whole = simulation_write(cli_run(), &simulation, &file);
  cli_progress_end();
  if (!whole)
    outfile_abandon(&file);
  return whole ? cli_commit(&file) : cli_report_run();
}

const Command command_simulate = {
    .name = "simulate",
    .arguments = "MODEL -n N",
    .summary = "draw people and their responses from a model",
    .description =
        "Writes a response file of N people: an id, then the state of each group and item. The "
        "same seed gives the same people, and a larger N adds more after them.",
    .example = "pnet simulate model.pnet -n 1000 --seed 7 -o responses.csv",
    .min_arguments = 1,
    .max_arguments = 1,
    .options =
        (const GOptionEntry[]){
            {"people", 'n', 0, G_OPTION_ARG_FILENAME, &options.people, "Draw N people", "N"},
            {"seed", 0, 0, G_OPTION_ARG_FILENAME, &options.seed,
             "Start the random numbers from S (default: 1)", "S"},
            {"skills", 0, 0, G_OPTION_ARG_NONE, &options.skills,
             "Write each skill's state too, after the items", NULL},
            {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options.output,
             "Write to FILE (default: standard output)", "FILE"},
            {"force", 0, 0, G_OPTION_ARG_NONE, &options.force, "Let -o overwrite a .pnet file",
             NULL},
            G_OPTION_ENTRY_NULL,
        },
    .run = run,
};
