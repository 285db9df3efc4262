// A model's files as they are in a git revision.
#pragma once

#include "compiler/compile.h"

// Compiles `path`, with its imports, as `revision` of the repository around it has them. Returns
// NULL if git cannot give the main file; G_FILE_ERROR_NOENT says that the revision lacks it.
Compilation *revision_compile(const char *revision, const char *path, CompileOptions options,
                              GError **error);
