#include "jobs/job.h"

#include "base/outfile.h"
#include "base/suggest.h"
#include "base/text.h"

#include <fcntl.h>

bool job_fail(Job *job, JobFailure failure, const char *format, ...) {
  if (job->failure)
    return false;
  job->message = ARENA_FORMATTED(&job->arena, format);
  job->failure = failure;
  return false;
}

bool job_fail_file(Job *job, GError *error) {
  job_fail(job, JOB_FILE, "%s", error->message);
  g_error_free(error);
  return false;
}

bool job_fail_unknown(Job *job, const char *what, const char *name, const char *const *known,
                      int count) {
  const char *meant = suggest_among(name, known, count);
  if (meant)
    return job_fail(job, JOB_REFUSED, "there is no %s '%s'; did you mean '%s'?", what, name, meant);
  return job_fail(job, JOB_REFUSED, "there is no %s '%s'; there %s %s", what, name,
                  count > 1 ? "are" : "is",
                  count ? text_list(&job->arena, known, count, "and") : "none");
}

bool job_check_output(Job *job, const char *path, const char *const *inputs, bool force) {
  if (!path || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
    return true;
  for (const char *const *input = inputs; input && *input; input++)
    if (same_file(path, *input))
      return job_fail(job, JOB_REFUSED,
                      "'%s' is an input of this command, so it cannot be the output", path);
  int cause = outfile_check_access(AT_FDCWD, path);
  if (cause)
    return job_fail(job, JOB_FILE, "cannot write '%s': %s (the file is read-only)", path,
                    g_strerror(cause));
  g_autofree char *real = realpath(path, NULL);
  g_autofree char *lower = g_ascii_strdown(path, -1),
                  *real_lower = g_ascii_strdown(real ? real : "", -1);
  if (!force && (g_str_has_suffix(lower, ".pnet") || g_str_has_suffix(real_lower, ".pnet")))
    return job_fail(job, JOB_REFUSED, "'%s' is a .pnet file; %s overwrites it", path,
                    job_option(job, "force"));
  return true;
}
