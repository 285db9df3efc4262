// Saving a fit. `fitted` is a copy of the compilation's model with other numbers: see draft_match.
// Whatever is made here is first compiled, and compared with it.
#pragma once

#include "compiler/compile.h"

typedef struct {
  Run *run;
  const Compilation *compilation;
  const Model *fitted;
  int digits;       // significant ones; more are written where the model needs them
  GString *refusal; // takes the messages for a text that does not give the fitted model
} FitSaver;

// These append one plain source, or a calibration sheet. They return false after a refusal.
bool fitted_append_source(const FitSaver *saver, GString *out);
bool fitted_append_sheet(const FitSaver *saver, GString *out);

// The model with that sheet, which is in memory only. NULL after a refusal.
Compilation *fitted_compile(const FitSaver *saver);

// The sheet that fitted_write would make and name in the model, or NULL if it needs no new one.
char *fitted_new_sheet(const Compilation *compilation);

// Saves into the model's own files, all or none: its calibration sheet if it has one or gets one,
// and else its source. Returns false after a refusal, or with an error.
bool fitted_write(const FitSaver *saver, GError **error);
