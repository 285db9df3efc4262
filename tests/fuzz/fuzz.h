// Each other .c file in this folder is one libFuzzer target.
#pragma once

#include "compiler/compile.h"
#include "compiler/import/import.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define FUZZ_RUN                                                                                   \
  { .threads = 1, .memory = 1 << 30 }

// Diagnostics must be fit to show, whatever they are about.
static inline void fuzz_render(const Diagnostics *diagnostics) {
  g_autoptr(GString) text = g_string_new(NULL);
  diag_render(text, diagnostics, false);
  diag_render_json(text, diagnostics);
  g_assert_true(g_utf8_validate_len(text->str, text->len, NULL));
}

// An input holds several files or messages, with `separator` between them. Each is a Source.
static inline GPtrArray *fuzz_split(const uint8_t *data, size_t size, char separator) {
  GPtrArray *parts = g_ptr_array_new_with_free_func((GDestroyNotify)source_free);
  for (size_t start = 0, end = 0; end <= size; end++) {
    if (end < size && data[end] != (uint8_t)separator)
      continue;
    g_autofree char *name = g_strdup_printf("part%u", parts->len);
    g_ptr_array_add(parts, source_new(name, (const char *)data + start, end - start));
    start = end + 1;
  }
  return parts;
}

// Whatever is imported passes check, and whatever is not gets an error.
static inline void fuzz_import(const uint8_t *data, size_t size, const ImportKind *kind) {
  g_autoptr(GPtrArray) files = fuzz_split(data, size, '\f');
  ImportRequest request = {(Source *const *)files->pdata,
                           kind->one_file ? 1 : (int)files->len,
                           kind,
                           .free_tables = size % 2,
                           .structure = (Structure)(size / 2 % 4),
                           .threshold = DEFAULT_CORRELATION_THRESHOLD};
  g_autoptr(GString) text = g_string_new(NULL);
  g_auto(Run) run = FUZZ_RUN;
  g_assert_true(import_model(&run, &request, text) == !run.diagnostics.errors);
  for (size_t i = 0; i < run.diagnostics.count; i++)
    g_assert_true(run.diagnostics.items[i]->code != CODE_INTERNAL);
  fuzz_render(&run.diagnostics);
  g_autoptr(Compilation) compilation = compile_text("imported.pnet", text->str, NULL);
  for (size_t i = 0; i < compilation->diagnostics.count; i++)
    g_assert_true(compilation->diagnostics.items[i]->code == CODE_UNCALIBRATED);
}

// A little of everything, for the fuzzers whose input is not the model.
#define FUZZ_MODEL                                                                                 \
  "let Easy = -1\n"                                                                                \
  "rule Mean(alpha: vector, beta: scalar) = mean(alpha * theta) - beta\n"                          \
  "skill A\nskill B(A) { r2 = 0.5 }\n"                                                             \
  "rubric R(X, Y) { level Full(Y, X) { rule = OffsetConjunctive }; level Partial(X); level None "  \
  "}\n"                                                                                            \
  "item P = R(A, B) { shift = 0.5 }\n"                                                             \
  "item Q(A, B) { states = [2, 1, 0]; link = gradedResponse; ln_alpha = (0, 0.1) }\n"              \
  "item S(P) { table { () -> [0.5, 0.5]; (Full) -> [1, 0] } }\n"                                   \
  "task T { skill C; item Time(C, B) { states = [Fast, Slow]; bounds = [0, 9, inf]; beta = Easy "  \
  "} }\n"

// More of it, for those whose input is responses.
#define FUZZ_CODED_NODES                                                                           \
  "item Choice(A) { options = 1, 2, x, \"\"; key = 2; missing = 9; labels = easy }\n"              \
  "item Coded(A) { states = [No, Yes]; codes = [0, 1]; column = \"1\"; allow = state_order }\n"    \
  "item Unranked(A) { states = [No, \"Yes sir\"]; allow = state_order }\n"                         \
  "group G { states = [Ann, Bob]; codes = [1, 2] }\nskill Grid { grid = 7; span = 3 }\n"           \
  "item Rated(Grid) { shift = [Ann: 0, Bob: 1][G] }\n"
