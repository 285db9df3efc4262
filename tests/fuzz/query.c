// Requests to pnet query. Each must get one line of JSON, and the same line when it comes again.
#include "tests/fuzz/fuzz.h"

#include "base/json.h"
#include "runtime/responses/query.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static Run run = FUZZ_RUN;
  static const char *const missing[] = {"omit", "2", NULL};
  static const ResponseOptions options = {.missing = missing};
  static Compilation *compilation;
  static QueryServer *server;
  if (!server) {
    compilation = compile_text("model.pnet", FUZZ_MODEL FUZZ_CODED_NODES, NULL);
    g_assert_cmpuint(compilation->diagnostics.errors, ==, 0);
    static Arena arena;
    server = query_server_new(&arena, &run, &compilation->model, &options, 15);
  }
  g_autoptr(GString) answer = g_string_new(NULL), again = g_string_new(NULL);
  query_answer(server, (const char *)data, size, answer);
  query_answer(server, (const char *)data, size, again);
  g_assert_true(g_string_equal(answer, again));
  g_assert_true(strchr(answer->str, '\n') == answer->str + answer->len - 1);
  json_t *json = // an id comes back as it was written, be it too long for an integer
      json_loadb(answer->str, answer->len, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, NULL);
  g_assert_true(json_is_number(json_object_get(json, "loglik")) !=
                json_is_string(json_object_get(json, "error")));
  json_decref(json);
  return 0;
}
