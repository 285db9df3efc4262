// What the commands share. Only code under cli/ prints or exits.
//
// A function here that can fail, and has no Status or GError to tell it by, says why and ends the
// program. So it must not be called while an OutFile is open.
#pragma once

#include "base/grid.h"
#include "compiler/compile.h"
#include "jobs/job.h"
#include "runtime/tables/slice.h"

#include <unistd.h>

typedef enum {
  STATUS_DONE = 0,
  STATUS_ERRORS = 1,  // in the model or the data
  STATUS_TROUBLE = 2, // wrong usage, too little memory, or a file could not be read or written
} Status;

enum { ANY_NUMBER = G_MAXINT };

// Help, the manual page and shell completion are made from this.
typedef struct {
  const char *name;
  const char *arguments;   // "MODEL [NODE]"
  const char *summary;     // one line, for the list of commands
  const char *description; // paragraphs, without line breaks inside them
  const char *example;     // command lines
  int min_arguments, max_arguments;

  // NULL, or ends with G_OPTION_ENTRY_NULL. Texts are taken as G_OPTION_ARG_FILENAME(_ARRAY),
  // because GLib converts a G_OPTION_ARG_STRING by the locale. -j and --help are added to all.
  const GOptionEntry *options;

  // NULL, or for cli_choose and completion: the `index`-th word that `option` takes, and NULL after
  // the last. The option "" stands for the arguments.
  const char *(*choice)(const char *option, int index);

  Status (*run)(char **arguments); // the list ends with NULL
} Command;

extern const Command *const commands[];
extern const int n_commands;

// invocation.c
extern const Command *current_command; // NULL until it is known

// The threads of -j, and the memory, for all that the command does.
Run *cli_run(void);

// The job of that run, whose options are spelt as on the command line.
Job *cli_job(void);

// options.c
extern const GOptionEntry common_options[];
Status run_command(const Command *command, char **argv);

// Whether -o was given as "-". The option's own value is then NULL, which is standard output.
extern bool output_is_dash;

// The command's own options, then the common ones, then G_OPTION_ENTRY_NULL. g_free frees it.
GOptionEntry *command_options(const Command *command);

// The index of `name` among the current command's choices for `option`, by strcmp or the like.
int cli_choose(const char *option, const char *what, const char *name,
               int (*compare)(const char *, const char *));

// Checks the value of --digits.
void cli_check_digits(int digits);

// output.c

// These print "pnet: error: ..." and return STATUS_TROUBLE.
Status cli_trouble(const char *format, ...) G_GNUC_PRINTF(1, 2);
Status cli_failure(GError *error); // and frees it

// These end the program with that status instead. The second adds the command's usage line. They
// use _exit, since a leak checker would take what the callers hold for lost. No output is buffered.
#define cli_refuse(...) _exit((int)cli_trouble(__VA_ARGS__))
#define cli_usage_error(...) cli_exit_with_usage(cli_trouble(__VA_ARGS__))
G_NORETURN void cli_exit_with_usage(Status status);

void cli_exit_on_failure(Status status);

// Whether `fd` is a terminal and NO_COLOR is not set.
bool cli_colour(int fd);

// Prints diagnostics to standard error. Returns STATUS_ERRORS if there is an error among them.
Status cli_report(const Diagnostics *diagnostics);

// The same for what the run has gathered, which it then forgets.
Status cli_report_run(void);

// Prints the job's failure, if it has one. The second then ends the program.
Status cli_report_job(void);
void cli_check_job(void);

// Write a result to a file, with OutFileFlags, or to standard output.
Status cli_save(const char *path, const GString *text, unsigned flags);
Status cli_print(const GString *text);
Status cli_print_grid(GridFiller fill, const void *context, bool csv, int digits);

// Commits a file, and reports a failure.
Status cli_commit(OutFile *file);

// See job_check_output.
void cli_check_output(const char *path, const char *const *inputs, bool force);

// A bar on standard error that appears after a second, and only on a terminal.
void cli_progress_start(const char *label);
void cli_progress_end(void);

// models.c

typedef enum {
  LOAD_STRICT = 1,      // warnings count as errors
  LOAD_QUIET = 2,       // the command uses the model rather than reviews it: no warnings are shown
  LOAD_TABLES_ONLY = 4, // these two: see CompileOptions
  LOAD_RECALIBRATING = 8,
} LoadFlags;

// source_read, where "-" is standard input.
Source *cli_read_source(const char *path, size_t limit, GError **error);

// The result may have errors. It lasts until the program ends, which saves freeing it.
Compilation *cli_compile(const char *path, LoadFlags flags);

// Compiles a model and prints its messages. It fails if the model has errors.
Compilation *cli_load(const char *path, LoadFlags flags);

// By full name.
const Node *cli_find_node(const Model *model, const char *name);

// help.c

Status print_overview(const Command *const *all, int count);
Status print_command_help(const Command *command, const GOptionEntry *options);
