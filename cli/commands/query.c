#include "cli/response_options.h"

#include "base/number.h"
#include "runtime/responses/query.h"

#include <errno.h>
#include <stdio.h>

static struct { int digits; } options = {NUMBER_DEFAULT_DIGITS};

// Keeps only enough of a line to know that it is too long. False at the end of the input.
static bool read_line(GString *line) {
  g_string_truncate(line, 0);
  for (int c; (c = getchar_unlocked()) != '\n';) {
    if (c == EOF)
      return line->len > 0;
    if (line->len <= MAX_REQUEST_BYTES)
      g_string_append_c(line, (char)c);
  }
  return true;
}

static Status serve(QueryServer *server) {
  g_autoptr(GString) line = g_string_new(NULL), answer = g_string_new(NULL);
  Status status = STATUS_DONE;
  while (status == STATUS_DONE && read_line(line)) {
    if (line->len <= MAX_REQUEST_BYTES && g_str_has_prefix(line->str, "\xEF\xBB\xBF"))
      g_string_erase(line, 0, 3); // the byte-order mark that PowerShell and .NET write
    if (line->len <= MAX_REQUEST_BYTES && strspn(line->str, " \t\r") == line->len)
      continue;
    query_answer(server, line->str, line->len, g_string_truncate(answer, 0));
    status = cli_print(answer);
  }
  return ferror(stdin) ? cli_trouble("cannot read standard input: %s", g_strerror(errno)) : status;
}

static Status run(char **arguments) {
  cli_check_digits(options.digits);
  if (g_str_equal(arguments[0], "-"))
    cli_usage_error("the requests come on standard input, so the model must be a file");
  Compilation *compilation = cli_load(arguments[0], LOAD_QUIET | LOAD_TABLES_ONLY);
  ResponseOptions reading = cli_response_options(&compilation->model);
  g_auto(Arena) arena = {0};
  QueryServer *server =
      query_server_new(&arena, cli_run(), &compilation->model, &reading, options.digits);
  Status status = cli_report_run();
  return server ? serve(server) : status;
}

const Command command_query = {
    .name = "query",
    .arguments = "MODEL",
    .summary = "update a learner and choose their next task, for an application",
    .description =
        "Reads one JSON request a line from standard input, and answers each at once on one line. "
        "A request has a learner's \"responses\", the \"nodes\" whose posteriors are wanted, and "
        "under \"next\" the \"target\" skill for which the remaining tasks are to be ranked. "
        "Nothing "
        "is kept from one request to the next. A bad request gets an \"error\", and the next is "
        "served.",
    .example =
        "echo '{\"responses\": {\"Q1\": 1}, \"next\": {\"count\": 3}}' | pnet query model.pnet",
    .min_arguments = 1,
    .max_arguments = 1,
    .options =
        (const GOptionEntry[]){
            {"digits", 0, 0, G_OPTION_ARG_INT, &options.digits,
             "Write N significant digits (default: 15)", "N"},
            CELL_OPTIONS,
            G_OPTION_ENTRY_NULL,
        },
    .run = run,
};
