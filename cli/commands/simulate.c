#include "cli/cli.h"
#include "jobs/flags.h"

static SimulationFlags flags;
static struct {
  char *output;
  gboolean force;
} options;

static Status run(char **arguments) {
  Simulation simulation = job_simulation(cli_job(), &flags);
  cli_check_job();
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
            {"people", 'n', 0, G_OPTION_ARG_FILENAME, &flags.people, "Draw N people", "N"},
            {"seed", 0, 0, G_OPTION_ARG_FILENAME, &flags.seed,
             "Start the random numbers from S (default: 1)", "S"},
            {"skills", 0, 0, G_OPTION_ARG_NONE, &flags.skills,
             "Write each skill's state too, after the items", NULL},
            {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options.output,
             "Write to FILE (default: standard output)", "FILE"},
            {"force", 0, 0, G_OPTION_ARG_NONE, &options.force, "Let -o overwrite a .pnet file",
             NULL},
            G_OPTION_ENTRY_NULL,
        },
    .run = run,
};
