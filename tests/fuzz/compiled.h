// What must hold of any compilation, for the fuzzers whose input is the model.
#pragma once

#include "tests/fuzz/fuzz.h"

#include "runtime/export/format.h"
#include "runtime/tables/table.h"

#include <math.h>

enum { MOST_CELLS = 20000 }; // more would only be slower

static inline void check_rows(const Node *node) {
  g_autofree double *table = table_new(NULL, node);
  for (size_t row = 0; row < node->n_rows; row++) {
    double sum = 0;
    for (size_t s = 0; s < (size_t)node->n_states; s++)
      sum += fabs(table[s * node->n_rows + row]);
    g_assert_true(fabs(sum - 1) < 1e-12);
  }
}

static inline void build(const Model *model, const Format *format) {
  g_auto(Run) run = FUZZ_RUN;
  g_auto(Arena) arena = {0};
  Export *export = export_new(&arena, &run, model, 15);
  format->plan(export);
  for (guint i = 0; i < export->files->len && !run.diagnostics.errors; i++) {
    const PlannedFile *planned = &g_array_index(export->files, PlannedFile, i);
    OutFile file;
    outfile_open(&file, "/dev/null", 0);
    planned->write(export, planned->data, &file);
    g_assert_true(outfile_commit(&file, NULL));
  }
  fuzz_render(&run.diagnostics);
}

// `choice` picks the format to build.
static inline void check_compiled(const Compilation *compilation, size_t choice) {
  const Model *model = &compilation->model;
  fuzz_render(&compilation->diagnostics);
  for (guint i = 0; i < compilation->uses->len; i++) {
    Span at = g_array_index(compilation->uses, Use, i).at;
    g_assert_true(at.start <= at.end && at.end <= at.source->length);
  }
  if (compilation->diagnostics.errors)
    return;
  for (int i = 0; i < model->n_nodes; i++)
    g_assert_true(compilation->origins[i].complete);
  if (model_cells(model) > MOST_CELLS)
    return;
  for (int i = 0; i < model->n_nodes; i++)
    check_rows(&model->nodes[i]);
  build(model, formats[choice % (size_t)n_formats]);
}
