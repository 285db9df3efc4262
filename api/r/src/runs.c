// A run for each call from R, which lets R show progress and notice Ctrl-C.
#include "binding.h"

#include <R_ext/RS.h>
#include <R_ext/Utils.h>
#include <setjmp.h>

typedef struct {
  pnet_run *run;
  SEXP tick, jump; // both are kept alive by the external pointer
  double done;
  bool has_jumped;
} Call;

static SEXP attend(void *context) {
  const Call *call = context;
  R_CheckUserInterrupt();
  if (!Rf_isNull(call->tick)) {
    Rf_eval(PROTECT(Rf_lang2(call->tick, Rf_ScalarReal(call->done))), R_BaseEnv);
    UNPROTECT(1);
  }
  return R_NilValue;
}

static void stop_jump(void *landing, Rboolean is_jumping) {
  if (is_jumping)
    longjmp(*(jmp_buf *)landing, 1);
}

// R must not jump through the library, whose threads are still at work. So the jump is stopped
// here, the call is cancelled, and run_end goes on with it.
static bool on_progress(void *context, double done) {
  Call *call = context;
  if (call->has_jumped)
    return false;
  call->done = done;
  jmp_buf landing;
  if (setjmp(landing))
    call->has_jumped = true;
  else
    R_UnwindProtect(attend, call, stop_jump, &landing, call->jump);
  return !call->has_jumped;
}

static void call_free(SEXP run) {
  Call *call = R_ExternalPtrAddr(run);
  if (call)
    pnet_run_free(call->run);
  R_Free(call);
  R_ClearExternalPtr(run);
}

SEXP run_begin(SEXP threads, SEXP tick) {
  SEXP jump = PROTECT(R_MakeUnwindCont());
  SEXP run = PROTECT(R_MakeExternalPtr(NULL, tick, jump));
  R_RegisterCFinalizer(run, call_free);
  Call *call = R_Calloc(1, Call);
  R_SetExternalPtrAddr(run, call);
  *call = (Call){.run = pnet_run_new(Rf_asInteger(threads)), .tick = tick, .jump = jump};
  pnet_run_on_progress(call->run, on_progress, call);
  UNPROTECT(2);
  return run;
}

pnet_run *run_of(SEXP run) {
  return ((Call *)R_ExternalPtrAddr(run))->run;
}

static SEXP outcome_to_r(const pnet_run *run) {
  if (pnet_run_status(run) == PNET_OK && !*pnet_run_messages(run))
    return R_NilValue;
  SEXP outcome = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"status", "text", "diagnostics", ""}));
  SET_VECTOR_ELT(outcome, 0, Rf_ScalarInteger((int)pnet_run_status(run)));
  SET_VECTOR_ELT(outcome, 1, utf8_to_r(pnet_run_messages(run)));
  SET_VECTOR_ELT(outcome, 2, json_to_r(pnet_run_diagnostics(run)));
  UNPROTECT(1);
  return outcome;
}

SEXP run_end(SEXP run) {
  const Call *call = R_ExternalPtrAddr(run);
  if (call->has_jumped)
    R_ContinueUnwind(call->jump);
  SEXP outcome = outcome_to_r(call->run);
  call_free(run);
  return outcome;
}
