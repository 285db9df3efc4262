// Response files, as score and fit read them. The first byte picks the options, and an odd
// size asks for a history.
#include "tests/fuzz/fuzz.h"

#include "runtime/responses/score_file.h"
#include "runtime/responses/strangers.h"

static void score(const Model *model, Responses *responses, bool history) {
  const Node *nodes[] = {&model->nodes[1], model_find(model, "Grid")};
  Scoring scoring = {model, {nodes, .n_nodes = 2}, 6, history, {history ? nodes[0] : NULL, 0}};
  Diagnostics impossible = {0};
  OutFile file;
  outfile_open(&file, "/dev/null", 0);
  scores_write(&scoring, responses, &file, &impossible);
  outfile_abandon(&file);
  fuzz_render(&impossible);
  diag_free(&impossible);
}

static void keep(Responses *responses) {
  strangers_note_unused(&responses->columns);
  Store *store = responses_store(responses);
  g_autofree StoreBlock *block = store ? store_block_new(store) : NULL;
  for (size_t i = 0; store && i < store->n_blocks; i++)
    store_unpack(store, i, block);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static Compilation *compilation;
  if (!compilation)
    compilation = compile_text("model.pnet", FUZZ_MODEL FUZZ_CODED_NODES, NULL);
  g_assert_cmpuint(compilation->diagnostics.errors, ==, 0);
  if (size == 0)
    return 0;
  static const char *const long_columns[] = {"id", "item", "response", NULL};
  static const char *const missing[] = {"2", "omit", NULL}, *const carry[] = {"id", NULL};
  ResponseOptions options = {.netica = data[0] & 1,
                             .has_lowest = data[0] & 2,
                             .lowest = 1,
                             .encoding = data[0] & 4 ? "WINDOWS-1252" : NULL,
                             .long_columns = data[0] & 16 ? long_columns : NULL,
                             .repeats = data[0] & 32 ? REPEATS_LAST : REPEATS_REFUSED,
                             .missing = data[0] & 32 ? missing : NULL,
                             .carry = data[0] & 64 ? carry : NULL,
                             .weight = data[0] & 128 ? "w" : NULL};

  g_auto(Run) run = FUZZ_RUN;
  Responses *responses =
      responses_open(&run, &compilation->model, "people.csv", data + 1, size - 1, &options);
  if (!responses_failed(responses) && data[0] & 8)
    keep(responses);
  else if (!responses_failed(responses))
    score(&compilation->model, responses, size % 2);
  fuzz_render(&run.diagnostics);
  responses_free(responses);
  return 0;
}
