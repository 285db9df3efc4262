// Runs the loops and fills in the templates.
#pragma once

#include "compiler/expand/reporter.h"
#include "compiler/load/load.h"

// Reads the sheets that loops name, and fills in the compilation's `instances`.
void expand_compilation(Loader *loader, Reporter *reporter);
