#include "cli/fit/save.h"

#include "cli/fit/summary.h"
#include "compiler/rewrite/fitted.h"

#include <stdio.h>

bool names_sheet(const char *output) {
  const char *dot = strrchr(output, '.');
  return dot && g_ascii_strcasecmp(dot, ".csv") == 0;
}

void check_fit_write(const Compilation *compilation) {
  g_autofree char *sheet = fitted_new_sheet(compilation);
  if (sheet &&
      (g_file_test(sheet, G_FILE_TEST_EXISTS) || g_file_test(sheet, G_FILE_TEST_IS_SYMLINK)))
    cli_refuse("--write would make '%s', which is there already; move it, or if it is this model's "
               "calibration, name it: model NAME { calibration = \"...\" }",
               sheet);
}

static Status report_refusal(const GString *refusal) {
  fputs(refusal->str, stderr);
  fputs("pnet: the fitted model does not pass the checker, so nothing was saved\n", stderr);
  return STATUS_ERRORS;
}

static Status write_in_place(const FitSaver *saver) {
  check_fit_write(saver->compilation);
  GError *error = NULL;
  if (!fitted_write(saver, &error))
    return error ? cli_failure(error) : report_refusal(saver->refusal);
  g_autofree char *sheet = fitted_new_sheet(saver->compilation);
  if (sheet)
    fprintf(stderr, "pnet: the fitted numbers are in '%s', which the model now names\n", sheet);
  if (sheet && !syntax_is_name(saver->compilation->model.name))
    fprintf(stderr, "pnet: that line cannot spell '%s', so the model's name in exports changes\n",
            saver->compilation->model.name);
  return STATUS_DONE;
}

Status save_fit(const Compilation *compilation, const Model *fitted, const char *output) {
  g_autoptr(GString) refusal = g_string_new(NULL), text = g_string_new(NULL);
  FitSaver saver = {cli_run(), compilation, fitted, FIT_DIGITS, refusal};
  if (!output)
    return write_in_place(&saver);
  bool made =
      names_sheet(output) ? fitted_append_sheet(&saver, text) : fitted_append_source(&saver, text);
  return made ? cli_save(output, text, OUTFILE_DURABLE) : report_refusal(refusal);
}
