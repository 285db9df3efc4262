// What the files of the binding share. R's errors jump, so whatever is held across a call of R is
// R's own memory, or has a finalizer or a cleanup.
#pragma once

#define R_NO_REMAP
#include <R_ext/Rdynload.h>
#include <Rinternals.h>
#include <pnet.h>

// ---- json.c ----

SEXP utf8_to_r(const char *text);

// Objects become named lists, arrays of like scalars vectors, and a null within those NA.
SEXP json_to_r(const char *text);

// A named list becomes an object, and a vector of one a scalar. It lasts until .Call returns.
const char *json_from_r(SEXP value);

// ---- views.c ----

void views_register(DllInfo *library);

// Takes over the frame, which is freed once the owner and all views of its columns are gone.
SEXP owner_new(pnet_frame *frame);
SEXP view_new(SEXP owner, double *values);

// ---- frames.c ----

// A path, or a named list of columns, which it borrows; NULL for NULL. It lasts as json_from_r's.
const pnet_frame *frame_from_r(SEXP data);

// A named list of columns, or NULL for NULL. It takes over the frame. A carried column holds rows
// of the caller's data, and has the number of that column as its attribute "source"; both count
// from 1.
SEXP frame_to_r(pnet_frame *frame);

// ---- runs.c ----

// `tick` is NULL, or a function that is told the share that is done.
SEXP run_begin(SEXP threads, SEXP tick);
pnet_run *run_of(SEXP run);

// Goes on with an interrupt or an error that cancelled the call. Otherwise it returns the status,
// the messages and the diagnostics, or NULL after a silent success.
SEXP run_end(SEXP run);
