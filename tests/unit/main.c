// Runs the tests whose file or name holds the first argument, or all of them.
#include "tests/unit/unit.h"

#include <CUnit/Basic.h>
#include <stdio.h>
#include <string.h>

typedef struct {
  const char *file, *name;
  CU_TestFunc function;
} Test;

static GArray *tests;

void unit_register(const char *file, const char *name, CU_TestFunc function) {
  if (!tests)
    tests = g_array_new(FALSE, FALSE, sizeof(Test));
  g_array_append_val(tests, ((Test){file, name, function}));
}

bool unit_same_text(const char *got, const char *wanted) {
  if (g_strcmp0(got, wanted) == 0)
    return true;
  printf("\n--- got\n%s\n--- wanted\n%s\n", got ? got : "NULL", wanted ? wanted : "NULL");
  return false;
}

Run *unit_run(void) {
  static Run run;
  if (!run.threads)
    run = run_new(5);
  return &run;
}

Arena *unit_arena(void) {
  static Arena arena;
  return &arena;
}

Compilation *unit_compile(const char *text) {
  Compilation *compilation = compile_text("test.pnet", text, NULL);
  if (compilation->diagnostics.errors) {
    GString *messages = g_string_new(NULL);
    diag_render(messages, &compilation->diagnostics, false);
    printf("\n%s%s", text, messages->str);
    CU_FAIL_FATAL("the model has errors");
  }
  return compilation;
}

int main(int argc, char **argv) {
  const char *wanted = argc > 1 ? argv[1] : "";
  CU_initialize_registry();
  for (guint i = 0; i < tests->len; i++) {
    const Test *test = &g_array_index(tests, Test, i);
    if (!strstr(test->file, wanted) && !strstr(test->name, wanted))
      continue;
    CU_pSuite suite = CU_get_suite(test->file);
    CU_add_test(suite ? suite : CU_add_suite(test->file, NULL, NULL), test->name, test->function);
  }
  CU_basic_run_tests();
  bool passed = CU_get_number_of_failures() == 0 && CU_get_number_of_tests_run() > 0;
  CU_cleanup_registry();
  arena_free(unit_arena());
  return !passed;
}
