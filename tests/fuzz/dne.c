// Netica files, with the R expressions in them.
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzz_import(data, size, &import_kinds[IMPORT_DNE]);
  return 0;
}
