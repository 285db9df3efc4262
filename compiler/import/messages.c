// What an import has to say.
#include "compiler/import/sketch.h"

static Diagnostic *G_GNUC_PRINTF(5, 0) add(Diagnostics *list, Severity severity, Where where,
                                           const char *code, const char *format, va_list args) {
  g_autofree char *message = g_strdup_vprintf(format, args);
  return diag_add_at(list, severity, where.file, where.line, code, "%s", message);
}

Diagnostic *sketch_error(Sketch *sketch, Where where, const char *code, const char *format, ...) {
  va_list args;
  va_start(args, format);
  Diagnostic *error = add(sketch->diagnostics, SEVERITY_ERROR, where, code, format, args);
  va_end(args);
  return error;
}

void sketch_remark(Sketch *sketch, Severity severity, Where where, const char *code,
                   const char *format, ...) {
  va_list args;
  va_start(args, format);
  add(&sketch->remarks, severity, where, code, format, args);
  va_end(args);
}

void sketch_drop(Sketch *sketch, const char *what) {
  if (!g_ptr_array_find_with_equal_func(sketch->dropped, what, g_str_equal, NULL))
    g_ptr_array_add(sketch->dropped, (char *)what);
}

// Warnings go first, so that a flood of notes cannot hide them.
void sketch_hand_over_remarks(Sketch *sketch) {
  if (sketch->dropped->len > 0)
    sketch_remark(sketch, SEVERITY_NOTE, (Where){0}, "dropped",
                  "left behind, since a model has no place for them: %s",
                  text_list(&sketch->arena, (const char *const *)sketch->dropped->pdata,
                            (int)sketch->dropped->len, "and"));
  for (Severity severity = SEVERITY_WARNING; severity <= SEVERITY_NOTE; severity++)
    for (size_t i = 0; i < sketch->remarks.count; i++) {
      const Diagnostic *d = sketch->remarks.items[i];
      if (d->severity == severity)
        diag_add_at(sketch->diagnostics, severity, d->file, d->line, d->code, "%s", d->message);
    }
}
