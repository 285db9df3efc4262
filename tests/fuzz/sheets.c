// The CSV files that import reads. The first byte picks their kind.
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size > 0)
    fuzz_import(data + 1, size - 1,
                &import_kinds[IMPORT_SHEETS + data[0] % (IMPORT_KIND_COUNT - IMPORT_SHEETS)]);
  return 0;
}
