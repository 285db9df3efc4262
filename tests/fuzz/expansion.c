// A source and the sheets s.csv and t.csv, with a form feed between them.
#include "tests/fuzz/compiled.h"

#include "base/text.h"

#include <errno.h>

static const char *const paths[] = {"fuzz.pnet", "s.csv", "t.csv"};

static char *identify(G_GNUC_UNUSED void *parts, const char *path) {
  return g_strdup(path);
}

static Source *read_part(void *context, const char *path, G_GNUC_UNUSED const char *identity,
                         GError **error) {
  const GPtrArray *parts = context;
  int index = text_find(paths, (int)MIN(parts->len, G_N_ELEMENTS(paths)), path);
  if (index < 0) {
    file_error(error, "read", path, ENOENT);
    return NULL;
  }
  const Source *part = parts->pdata[index];
  return source_new(path, part->text, part->length);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autoptr(GPtrArray) parts = fuzz_split(data, size, '\f');
  g_auto(Run) run = {.threads = 1, .memory = 32 << 20}; // so that large loops are refused
  CompileOptions options = {
      .run = &run, .reader = {identify, read_part, parts}, .record_uses = true};
  g_autoptr(Compilation) compilation = compile(paths[0], &options, NULL);
  check_compiled(compilation, size);
  options.tables_only = true;
  g_autoptr(Compilation) lean = compile(paths[0], &options, NULL);
  g_assert_true(!lean->diagnostics.errors || compilation->diagnostics.errors);
  return 0;
}
