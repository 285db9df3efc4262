// The way of every import: a reader fills a sketch, whose names are settled, which is compiled on
// trial, and then written.
#include "compiler/import/writer.h"

const ImportKind import_kinds[] = {
    [IMPORT_DNE] = {"dne", false, read_netica},
    [IMPORT_SHEETS] = {"sheets", false, read_sheets},
    [IMPORT_FRAME] = {"frame", false, read_frames},
    [IMPORT_QMATRIX] = {"qmatrix", true, read_qmatrix},
    [IMPORT_CORRELATIONS] = {"correlations", true, read_correlations},
};

static const ImportKind *kind_by_content(const ImportRequest *request) {
  for (int i = 0; i < request->n_files; i++)
    if (looks_like_netica(request->files[i]))
      return &import_kinds[IMPORT_DNE];
  return &import_kinds[IMPORT_SHEETS];
}

bool import_model(Run *run, const ImportRequest *request, GString *out) {
  g_auto(Arena) arena = {0};
  Sketch *sketch = sketch_new(&arena, run, request);
  (request->kind ? request->kind : kind_by_content(request))->read(sketch);
  if (!sketch_failed(sketch) && sketch->nodes->len == 0)
    sketch_error(sketch, sketch->where, CODE_DAMAGED, "there is no node to import");
  if (!sketch_failed(sketch)) {
    settle_names(sketch);
    settle_scores(sketch);
  }
  bool written = !sketch_failed(sketch) && write_proven(sketch, out);
  if (written)
    sketch_hand_over_remarks(sketch);
  return written;
}
