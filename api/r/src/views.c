// Vectors whose numbers stay in a frame of the library. Copying a large result into R's own memory
// would add a quarter to the time of scoring.
#include "binding.h"

#include <R_ext/Altrep.h>

enum { LEAST_COLLECTED_BYTES = 256 << 20 };

static R_altrep_class_t view_class;
static size_t owned_bytes, collect_at = LEAST_COLLECTED_BYTES;

static size_t frame_bytes(const pnet_frame *frame) {
  return frame->n_rows * frame->n_columns * sizeof(double);
}

static void owner_free(SEXP owner) {
  pnet_frame *frame = R_ExternalPtrAddr(owner);
  owned_bytes -= frame_bytes(frame);
  pnet_frame_free(frame);
}

SEXP owner_new(pnet_frame *frame) {
  SEXP owner = PROTECT(R_MakeExternalPtr(frame, R_NilValue, R_NilValue));
  R_RegisterCFinalizer(owner, owner_free);
  owned_bytes += frame_bytes(frame);

  // R does not count this memory, and so could leave many old frames lying.
  if (owned_bytes - frame_bytes(frame) > collect_at) {
    R_gc();
    collect_at = LEAST_COLLECTED_BYTES + owned_bytes;
  }
  UNPROTECT(1);
  return owner;
}

SEXP view_new(SEXP owner, double *values) {
  SEXP view =
      R_new_altrep(view_class, PROTECT(R_MakeExternalPtr(values, R_NilValue, R_NilValue)), owner);
  UNPROTECT(1);
  return view;
}

static R_xlen_t view_length(SEXP view) {
  const pnet_frame *frame = R_ExternalPtrAddr(R_altrep_data2(view));
  return (R_xlen_t)frame->n_rows;
}

static void *view_values(SEXP view, Rboolean is_written) {
  (void)is_written;
  return R_ExternalPtrAddr(R_altrep_data1(view));
}

static const void *view_values_to_read(SEXP view) {
  return view_values(view, FALSE);
}

void views_register(DllInfo *library) {
  view_class = R_make_altreal_class("view", "pnet", library);
  R_set_altrep_Length_method(view_class, view_length);
  R_set_altvec_Dataptr_method(view_class, view_values);
  R_set_altvec_Dataptr_or_null_method(view_class, view_values_to_read);
}
