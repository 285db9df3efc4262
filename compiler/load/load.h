// Reads a model's files, each once, and records which names which.
#pragma once

#include "compiler/compile.h"
#include "compiler/load/source_sheet.h"

typedef struct {
  Compilation *compilation;
  const FileReader *reader;
  Run *run;
  GHashTable *trees; // by identity; NULL for a file that could not be read
  size_t bytes;
} Loader;

// Parses the main file and its imports, and fills in the compilation's trees, declarations and
// imports. Returns false only if the main file cannot be read.
bool load_files(Loader *loader, const char *path, GError **error);

// The sheet that the string `name` in `stmt` leads to; see source_sheet_read for `wanted`. Without
// one it returns NULL and has reported why, but a file that is not there goes to `absent` instead
// if that is given.
SourceSheet *load_sheet(Loader *loader, const Stmt *stmt, const Expr *name, const GPtrArray *wanted,
                        bool *absent);
