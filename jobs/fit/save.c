#include "jobs/fit/save.h"

#include "base/number.h"
#include "compiler/rewrite/fitted.h"
#include "jobs/fit/summary.h"

bool names_sheet(const char *output) {
  const char *dot = strrchr(output, '.');
  return dot && g_ascii_strcasecmp(dot, ".csv") == 0;
}

bool job_check_fit_write(Job *job, const Compilation *compilation) {
  g_autofree char *sheet = fitted_new_sheet(compilation);
  if (sheet &&
      (g_file_test(sheet, G_FILE_TEST_EXISTS) || g_file_test(sheet, G_FILE_TEST_IS_SYMLINK)))
    return job_fail(job, JOB_REFUSED,
                    "%s would make '%s', which is there already; move it, or if it is this model's "
                    "calibration, name it: model NAME { calibration = \"...\" }",
                    job_option(job, "write"), sheet);
  return true;
}

static bool report_refusal(Job *job, const GString *refusal) {
  job->details = arena_strdup(&job->arena, refusal->str);
  return job_fail(job, JOB_UNSAVED,
                  "the fitted model does not pass the checker, so nothing was saved");
}

static bool write_in_place(Job *job, const FitSaver *saver, GPtrArray *notes) {
  if (!job_check_fit_write(job, saver->compilation))
    return false;
  GError *error = NULL;
  if (!fitted_write(saver, &error))
    return error ? job_fail_file(job, error) : report_refusal(job, saver->refusal);
  g_autofree char *sheet = fitted_new_sheet(saver->compilation);
  const char *name = saver->compilation->model.name;
  if (sheet)
    g_ptr_array_add(notes, arena_printf(&job->arena,
                                        "the fitted numbers are in '%s', which the model now names",
                                        sheet));
  if (sheet && !syntax_is_name(name))
    g_ptr_array_add(
        notes,
        arena_printf(&job->arena,
                     "that line cannot spell '%s', so the model's name in exports changes", name));
  return true;
}

bool job_append_fit(Job *job, const Compilation *compilation, const Model *fitted, bool as_sheet,
                    GString *text) {
  g_autoptr(GString) refusal = g_string_new(NULL);
  FitSaver saver = {job->run, compilation, fitted, FIT_DIGITS, refusal};
  bool made = as_sheet ? fitted_append_sheet(&saver, text) : fitted_append_source(&saver, text);
  return made || report_refusal(job, refusal);
}

bool job_save_fit(Job *job, const Compilation *compilation, const Model *fitted, const char *output,
                  GPtrArray *notes) {
  g_autoptr(GString) refusal = g_string_new(NULL), text = g_string_new(NULL);
  if (!output)
    return write_in_place(job, &(FitSaver){job->run, compilation, fitted, FIT_DIGITS, refusal},
                          notes);
  if (!job_append_fit(job, compilation, fitted, names_sheet(output), text))
    return false;
  GError *error = NULL;
  return outfile_save(output, text->str, text->len, OUTFILE_DURABLE, &error) ||
         job_fail_file(job, error);
}

Compilation *job_compile_fit(Job *job, const Compilation *compilation, const Model *fitted) {
  g_autoptr(GString) refusal = g_string_new(NULL);
  Compilation *result =
      fitted_compile(&(FitSaver){job->run, compilation, fitted, NUMBER_MAX_DIGITS, refusal});
  if (!result)
    report_refusal(job, refusal);
  return result;
}
