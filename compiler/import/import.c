// The way of every import: a reader fills a draft, whose names are settled, which is compiled on
// trial, and then written.
#include "compiler/import/readers.h"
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

bool import_model(const ImportRequest *request, GString *out, Diagnostics *diagnostics) {
  Draft draft;
  draft_init(&draft, request, diagnostics);
  (request->kind ? request->kind : kind_by_content(request))->read(&draft);
  if (!draft_failed(&draft) && draft.nodes->len == 0)
    draft_error(&draft, draft.where, "damaged", "there is no node to import");
  if (!draft_failed(&draft))
    settle_names(&draft);
  bool written = !draft_failed(&draft) && write_proven(&draft, out);
  if (written)
    draft_hand_over_remarks(&draft);
  draft_free(&draft);
  return written;
}
