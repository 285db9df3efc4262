// For the commands that can do without a response file.
#pragma once

#include "cli/response_options.h"

static inline bool response_flags_are_given(void) {
  const ResponseFlags *f = &response_flags;
  return f->observe || f->missing || f->carry || f->lowest || f->encoding || f->weight ||
         f->long_columns || f->repeats || f->netica;
}
