#include "runtime/formats/format.h"

#include "runtime/base/text.h"

#include <stdatomic.h>

extern const Format format_csv, format_json;

const Format *const formats[] = {&format_csv, &format_json};
const int n_formats = G_N_ELEMENTS(formats);

const Format *format_find(const char *name) {
  for (int i = 0; i < n_formats; i++)
    if (text_equal(formats[i]->name, name))
      return formats[i];
  return NULL;
}

void export_init(Export *export, const Model *model, int digits) {
  *export = (Export){.model = model, .digits = digits};
  export->files = g_array_new(FALSE, FALSE, sizeof(PlannedFile));
}

void export_plan(Export *export, PlannedFile file) {
  g_array_append_val(export->files, file);
  export->cells += file.cells;
}

void export_advance(const Export *export, size_t cells) {
  if (export->progress.report) {
    size_t done = atomic_fetch_add(&((Export *)export)->cells_done, cells) + cells;
    progress_report(&export->progress, (double)done / (double)export->cells);
  }
}

void export_free(Export *export) {
  g_array_unref(export->files);
  diag_free(&export->diagnostics);
  arena_free(&export->arena);
}
