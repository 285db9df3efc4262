#include "base/text.h"
#include "cli/cli.h"
#include "compiler/print/print.h"
#include "compiler/rewrite/edit.h"

static struct { gboolean check; } options;

static Status list_file(const Source *source) {
  g_autoptr(GString) line = g_string_new(NULL);
  text_append_printable(line, source->path);
  return cli_print(g_string_append_c(line, '\n')) == STATUS_DONE ? STATUS_ERRORS : STATUS_TROUBLE;
}

static Status deliver(const Source *source, const GString *text, bool filter) {
  bool same = text->len == source->length && memcmp(text->str, source->text, text->len) == 0;
  if (options.check)
    return same ? STATUS_DONE : list_file(source);
  if (filter)
    return cli_print(text);
  GError *error = NULL;
  Replacement file = {source, text->str, .length = text->len};
  return same || sources_replace(&file, 1, &error) ? STATUS_DONE : cli_failure(error);
}

static Status format_file(const char *path) {
  GError *error = NULL;
  g_autoptr(Source) source = cli_read_source(path, MAX_SOURCE_BYTES, &error);
  if (!source)
    return cli_failure(error);
  g_autoptr(GString) text = g_string_new(NULL);
  g_auto(Diagnostics) diagnostics = {0};
  if (format_source(source, text, &diagnostics))
    return deliver(source, text, text_equal(path, "-"));
  diag_sort(&diagnostics);
  cli_report(&diagnostics);
  return STATUS_ERRORS;
}

static Status run(char **arguments) {
  Status worst = STATUS_DONE;
  for (char **path = arguments; *path; path++) {
    Status status = format_file(*path);
    worst = MAX(worst, status);
  }
  return worst;
}

const Command command_fmt = {
    .name = "fmt",
    .arguments = "FILE...",
    .summary = "lay out sources in the standard way",
    .description = "Rewrites each FILE in the one standard layout, in which a changed parameter is "
                   "one changed line. Comments, the spelling of numbers, and named or unnamed "
                   "entries stay. A file with syntax errors is left alone. Imports are not "
                   "followed. The FILE - filters standard input.",
    .example = "pnet fmt model.pnet\npnet fmt --check *.pnet",
    .min_arguments = 1,
    .max_arguments = ANY_NUMBER,
    .options =
        (const GOptionEntry[]){
            {"check", 0, 0, G_OPTION_ARG_NONE, &options.check,
             "Change nothing; list the files that would change, and exit with 1 if there are any",
             NULL},
            G_OPTION_ENTRY_NULL,
        },
    .run = run,
};
