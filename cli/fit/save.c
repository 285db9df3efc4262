#include "cli/fit/save.h"

#include "cli/fit/summary.h"
#include "compiler/rewrite/edit.h"

#include <stdio.h>

Status save_fit(const Compilation *compilation, const Model *fitted, const char *output) {
  g_autoptr(Draft) draft = draft_from(cli_run(), compilation);
  if (!draft_match(draft, fitted, FIT_DIGITS)) {
    cli_report(draft_refusal(draft));
    fputs("pnet: the fitted model does not pass the checker, so nothing was saved\n", stderr);
    return STATUS_ERRORS;
  }
  GError *error = NULL;
  if (!output)
    return draft_save(draft, &error) ? STATUS_DONE : cli_failure(error);
  g_autoptr(GString) text = g_string_new(NULL);
  draft_append_joined(draft, text);
  return cli_save(output, text, OUTFILE_DURABLE);
}
