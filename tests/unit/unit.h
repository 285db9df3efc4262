// Unit tests register themselves: TEST(name) { ... } in any file of this folder.
#pragma once

#include "compiler/compile.h"

#include <CUnit/CUnit.h>

void unit_register(const char *file, const char *name, CU_TestFunc function);

#define TEST(name)                                                                                 \
  static void name(void);                                                                          \
  __attribute__((constructor)) static void register_##name(void) {                                 \
    unit_register(__FILE__, #name, name);                                                          \
  }                                                                                                \
  static void name(void)

// Like CU_ASSERT_STRING_EQUAL, but shows both texts.
#define ASSERT_TEXT(got, wanted) CU_ASSERT(unit_same_text(got, wanted))
bool unit_same_text(const char *got, const char *wanted);

// Compiles a model that must have no errors: any are printed, and end the test.
Compilation *unit_compile(const char *text);

// One run for all tests, with more threads than most machines that run them have cores.
Run *unit_run(void);

// Owns what tests make, until the last has ended.
Arena *unit_arena(void);
