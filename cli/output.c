// Messages, results and the progress bar.
#include "base/text.h"
#include "cli/cli.h"

#include <stdio.h>
#include <unistd.h>

bool cli_colour(int fd) {
  const char *no_colour = g_getenv("NO_COLOR");
  return isatty(fd) && !(no_colour && *no_colour) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

Status cli_trouble(const char *format, ...) {
  g_autofree char *message = FORMATTED(format);
  g_autoptr(GString) text =
      g_string_new(cli_colour(STDERR_FILENO) ? "pnet: \033[1;31merror:\033[0m " : "pnet: error: ");
  text_append_printable(text, message);
  cli_progress_end();
  fprintf(stderr, "%s\n", text->str);
  return STATUS_TROUBLE;
}

Status cli_failure(GError *error) {
  cli_trouble("%s", error->message);
  g_error_free(error);
  return STATUS_TROUBLE;
}

void cli_exit_with_usage(Status status) {
  const Command *command = current_command;
  if (command)
    fprintf(stderr, "usage: pnet %s %s [OPTION...]; see 'pnet %s --help'\n", command->name,
            command->arguments, command->name);
  else
    fputs("usage: pnet COMMAND [ARGUMENT...] [OPTION...]; see 'pnet --help'\n", stderr);
  _exit((int)status);
}

void cli_exit_on_failure(Status status) {
  if (status != STATUS_DONE)
    exit((int)status);
}

Status cli_report(const Diagnostics *diagnostics) {
  if (diagnostics->count > 0) {
    g_autoptr(GString) text = g_string_new(NULL);
    diag_render(text, diagnostics, cli_colour(STDERR_FILENO));
    cli_progress_end();
    fputs(text->str, stderr);
  }
  for (size_t i = 0; i < diagnostics->count; i++)
    if (diagnostics->items[i]->code == CODE_MEMORY)
      return STATUS_TROUBLE;
  return diagnostics->errors ? STATUS_ERRORS : STATUS_DONE;
}

Status cli_report_run(void) {
  Status status = cli_report(&cli_run()->diagnostics);
  diag_free(&cli_run()->diagnostics);
  return status;
}

Status cli_report_job(void) {
  const Job *job = cli_job();
  if (job->failure == JOB_MISUSED)
    cli_usage_error("%s", job->message);
  if (job->failure != JOB_UNSAVED)
    return job->failure ? cli_trouble("%s", job->message) : STATUS_DONE;
  fprintf(stderr, "%spnet: %s\n", job->details, job->message);
  return STATUS_ERRORS;
}

void cli_check_job(void) {
  Status status = cli_report_job();
  if (status != STATUS_DONE)
    _exit((int)status);
}

Status cli_commit(OutFile *file) {
  GError *error = NULL;
  return outfile_commit(file, &error) ? STATUS_DONE : cli_failure(error);
}

Status cli_save(const char *path, const GString *text, unsigned flags) {
  GError *error = NULL;
  return outfile_save(path, text->str, text->len, flags, &error) ? STATUS_DONE : cli_failure(error);
}

Status cli_print(const GString *text) {
  return cli_save(NULL, text, 0);
}

Status cli_print_grid(GridFiller fill, const void *context, bool csv, int digits) {
  OutFile file;
  outfile_open(&file, NULL, 0);
  grid_write(&file, fill, context, csv, digits);
  return cli_commit(&file);
}

void cli_check_output(const char *path, const char *const *inputs, bool force) {
  job_check_output(cli_job(), path, inputs, force);
  cli_check_job();
}

enum { BAR_WIDTH = 30, REDRAW_MICROSECONDS = 100000 };

static struct {
  GMutex lock;
  const char *label;
  gint64 next_draw;
  bool shown;
} bar;

static bool draw_bar(G_GNUC_UNUSED void *context, double done) {
  if (!g_mutex_trylock(&bar.lock))
    return true;
  gint64 now = g_get_monotonic_time();
  if (now >= bar.next_draw) {
    int filled = (int)(CLAMP(done, 0, 1) * BAR_WIDTH);
    fprintf(stderr, "\r%s [%-*.*s] %3.0f%%", bar.label, BAR_WIDTH, filled,
            "##############################", 100 * CLAMP(done, 0, 1));
    bar.next_draw = now + REDRAW_MICROSECONDS;
    bar.shown = true;
  }
  g_mutex_unlock(&bar.lock);
  return true;
}

void cli_progress_start(const char *label) {
  bar.label = label;
  bar.next_draw = g_get_monotonic_time() + G_USEC_PER_SEC;
  cli_run()->progress = isatty(STDERR_FILENO) ? draw_bar : NULL;
}

void cli_progress_end(void) {
  if (bar.shown)
    fputs("\r\033[K", stderr);
  bar.shown = false;
}
