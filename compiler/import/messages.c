// What an import has to say.
#include "compiler/import/draft.h"

static Diagnostic *G_GNUC_PRINTF(5, 0) add(Diagnostics *list, Severity severity, Where where,
                                           const char *code, const char *format, va_list args) {
  g_autofree char *message = g_strdup_vprintf(format, args);
  return diag_add_at(list, severity, where.file, where.line, code, "%s", message);
}

Diagnostic *draft_error(Draft *draft, Where where, const char *code, const char *format, ...) {
  va_list args;
  va_start(args, format);
  Diagnostic *error = add(draft->diagnostics, SEVERITY_ERROR, where, code, format, args);
  va_end(args);
  return error;
}

void draft_remark(Draft *draft, Severity severity, Where where, const char *code,
                  const char *format, ...) {
  va_list args;
  va_start(args, format);
  add(&draft->remarks, severity, where, code, format, args);
  va_end(args);
}

void draft_drop(Draft *draft, const char *what) {
  if (!g_ptr_array_find_with_equal_func(draft->dropped, what, g_str_equal, NULL))
    g_ptr_array_add(draft->dropped, (char *)what);
}

// Warnings go first, so that a flood of notes cannot hide them.
void draft_hand_over_remarks(Draft *draft) {
  if (draft->dropped->len > 0)
    draft_remark(draft, SEVERITY_NOTE, (Where){0}, "dropped",
                 "left behind, since a model has no place for them: %s",
                 text_list(&draft->arena, (const char *const *)draft->dropped->pdata,
                           (int)draft->dropped->len, "and"));
  for (Severity severity = SEVERITY_WARNING; severity <= SEVERITY_NOTE; severity++)
    for (size_t i = 0; i < draft->remarks.count; i++) {
      const Diagnostic *d = draft->remarks.items[i];
      if (d->severity == severity)
        diag_add_at(draft->diagnostics, severity, d->file, d->line, d->code, "%s", d->message);
    }
}
