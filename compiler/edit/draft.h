// What the parts of a draft share: draft.c changes it, and texts.c shows its texts.
#pragma once

#include "compiler/edit/edit.h"

struct Draft {
  const Compilation *compilation;
  const Compilation *borrowed; // the caller's, which is not ours to free
  GPtrArray *saved;            // of Source: the files as last read or saved, the main one first
  GHashTable *numbers;         // their places in `saved`, plus one, by path

  GArray *history; // of Splice, oldest first
  guint done;      // how many of them have not been undone
  bool has_step;   // the last call has begun a step of the history, or was merged into one

  // While the calls of draft_apply set the same numbers: the model before the first, and which.
  const Compilation *before;
  char *dragged;

  Diagnostics refusal;
  const Compilation *refused; // what the refusal speaks of, or NULL
};

// Sets sources[i] to a compilation's text of the draft's file number i. The caller frees the array.
const Source **draft_sources(const Draft *draft, const Compilation *compilation);

bool source_equal(const Source *a, const Source *b);
