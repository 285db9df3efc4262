// Response files, as score and fit read them. The first byte picks the options.
#include "tests/fuzz/fuzz.h"

#include "runtime/inference/scores.h"
#include "runtime/responses/store.h"

static void score(const Model *model, Responses *responses) {
  const Node *skill = &model->nodes[1];
  Diagnostics impossible = {0};
  OutFile file;
  outfile_open(&file, "/dev/null", 0);
  scores_write(&(Scoring){.model = model, .nodes = &skill, .n_nodes = 1, .digits = 6}, responses,
               &file, &impossible);
  outfile_abandon(&file);
  fuzz_render(&impossible);
  diag_free(&impossible);
}

static void keep(Responses *responses) {
  Store *store = store_read(responses, (Progress){0});
  if (store)
    store_free(store);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static Compilation *compilation;
  if (!compilation)
    compilation = compile_text("model.pnet", FUZZ_MODEL);
  if (size == 0)
    return 0;
  ResponseOptions options = {.netica = data[0] & 1,
                             .has_lowest = data[0] & 2,
                             .lowest = 1,
                             .encoding = data[0] & 4 ? "WINDOWS-1252" : NULL};

  Diagnostics diagnostics = {0};
  Responses *responses = responses_open_bytes(&compilation->model, "people.csv", data + 1, size - 1,
                                              &options, &diagnostics);
  if (!responses_failed(responses) && data[0] & 8)
    keep(responses);
  else if (!responses_failed(responses))
    score(&compilation->model, responses);
  fuzz_render(&diagnostics);
  responses_free(responses);
  diag_free(&diagnostics);
  return 0;
}
