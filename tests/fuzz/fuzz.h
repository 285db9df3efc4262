// Each other .c file in this folder is one libFuzzer target.
#pragma once

#include "compiler/compile.h"

#include <gsl/gsl_errno.h>
#include <omp.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

__attribute__((constructor)) static void fuzz_start(void) {
  gsl_set_error_handler_off();
  omp_set_num_threads(1);
}

// Diagnostics must be fit to show, whatever they are about.
static inline void fuzz_render(const Diagnostics *diagnostics) {
  g_autoptr(GString) text = g_string_new(NULL);
  diag_render(text, diagnostics, false);
  diag_render_json(text, diagnostics);
  g_assert_true(g_utf8_validate_len(text->str, text->len, NULL));
}
