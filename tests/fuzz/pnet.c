// A .pnet source through check, every format of build, and fmt.
#include "tests/fuzz/compiled.h"

#include "compiler/print/print.h"

// The layout is stable, and changes no message.
static void check_format(const Compilation *compilation, GString *once) {
  g_autoptr(Compilation) again =
      compile_text("fuzz.pnet", once->str, &(CompileOptions){.tables_only = true});
  g_autoptr(GString) twice = g_string_new(NULL);
  g_assert_cmpuint(again->diagnostics.count, ==, compilation->diagnostics.count);
  g_assert_true(format_tree(again->trees->pdata[0], twice, &again->diagnostics));
  g_assert_cmpstr(once->str, ==, twice->str);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autoptr(GString) input = g_string_new_len((const char *)data, (gssize)size);
  g_autoptr(Compilation) compilation =
      compile_text("fuzz.pnet", input->str, &(CompileOptions){.record_uses = true});
  check_compiled(compilation, size);
  const Tree *tree = compilation->trees->pdata[0];
  g_autoptr(GString) formatted = g_string_new(NULL);
  g_assert_true(format_tree(tree, formatted, &compilation->diagnostics) == !tree->has_errors);
  if (!tree->has_errors)
    check_format(compilation, formatted);
  return 0;
}
