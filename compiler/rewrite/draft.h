// What the parts of a draft share: draft.c changes it, texts.c shows its texts, pack.c stores them,
// and merge.c carries its changes to another.
#pragma once

#include "compiler/rewrite/edit.h"

struct Draft {
  const Compilation *compilation;
  const Compilation *saved; // of the files as last read or saved
  GPtrArray *owned;         // the compilations that it is to free, once no member points to them
  Run *run;

  GArray *history; // of Splice, oldest first
  guint done;      // how many of them have not been undone
  bool has_step;   // the last call has begun a step of the history, or was merged into one

  // While the calls of draft_apply set the same thing: the model before the first, and which.
  const Compilation *before;
  const char *dragged;

  Diagnostics refusal;
  const Compilation *refused; // what the refusal speaks of, or NULL
  Arena arena;                // holds the history
};

// A draft that has one change, from `saved` to `changed`. It takes over both.
Draft *draft_between(Run *run, Compilation *saved, Compilation *changed);

// Whether its file of that rank differs from what was last read or saved.
static inline bool draft_has_changed(const Draft *draft, guint rank) {
  return !span_equal(source_span(compilation_source(draft->compilation, rank)),
                     source_span(compilation_source(draft->saved, rank)));
}
