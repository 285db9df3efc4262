#include "tests/unit/unit.h"

TEST(each_explained_example_gives_its_code_and_its_fix_gives_none) {
  for (const Explanation *code = explanations; code < explanations + MODEL_CODE_COUNT; code++) {
    if (!code->wrong) // it takes a sheet, and is tested in tests/program
      continue;
    g_autoptr(Compilation) wrong = compile_text("wrong.pnet", code->wrong, NULL);
    g_autoptr(Compilation) right = compile_text("right.pnet", code->right, NULL);
    ASSERT_TEXT(wrong->diagnostics.count == 1 ? explanations[wrong->diagnostics.items[0]->code].name
                                              : "not one message",
                code->name);
    ASSERT_TEXT(right->diagnostics.count ? right->diagnostics.items[0]->message : NULL, NULL);
  }
}
