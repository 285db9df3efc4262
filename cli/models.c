// Loading a model, and the arguments that name its parts.
#include "base/text.h"
#include "cli/cli.h"
#include "jobs/names.h"

#include <stdio.h>
#include <unistd.h>

Source *cli_read_source(const char *path, size_t limit, GError **error) {
  return text_equal(path, "-") ? source_read_fd(STDIN_FILENO, "<stdin>", limit, error)
                               : source_read(path, limit, error);
}

Compilation *cli_compile(const char *path, LoadFlags flags) {
  static GSList *kept; // tells a leak checker that these are not forgotten
  GError *error = NULL;
  Compilation *compilation = compile(path,
                                     &(CompileOptions){.run = cli_run(),
                                                       .tables_only = flags & LOAD_TABLES_ONLY,
                                                       .recalibrating = flags & LOAD_RECALIBRATING},
                                     &error);
  if (!compilation)
    cli_exit_on_failure(cli_failure(error));
  kept = g_slist_prepend(kept, compilation);
  return kept->data;
}

Compilation *cli_load(const char *path, LoadFlags flags) {
  Compilation *compilation = cli_compile(path, flags);
  const Diagnostics *diagnostics = &compilation->diagnostics;
  bool failed = diagnostics->errors || (flags & LOAD_STRICT && diagnostics->warnings);
  if (failed || !(flags & LOAD_QUIET))
    cli_report(diagnostics);
  if (failed)
    fprintf(stderr, "pnet: %zu error%s and %zu warning%s%s; 'pnet explain CODE' tells more\n",
            diagnostics->errors, plural(diagnostics->errors), diagnostics->warnings,
            plural(diagnostics->warnings),
            diagnostics->errors ? "" : ", which --strict does not allow");
  cli_exit_on_failure(failed ? STATUS_ERRORS : STATUS_DONE);
  return compilation;
}

const Node *cli_find_node(const Model *model, const char *name) {
  const Node *node = job_find_node(cli_job(), model, name);
  cli_check_job();
  return node;
}
