// The library's functions as R calls them. Each returns NULL if it fails, and its run tells why.
#include "binding.h"

#include <R_ext/Visibility.h>

static const char *utf8_from_r(SEXP text) {
  return Rf_isNull(text) ? NULL : Rf_translateCharUTF8(STRING_ELT(text, 0));
}

static const char *path_from_r(SEXP path) {
  return Rf_isNull(path) ? NULL : Rf_translateChar(STRING_ELT(path, 0));
}

// Converts one of the library's texts, and frees it.
static SEXP take(char *text, SEXP (*convert)(const char *)) {
  SEXP value = text ? convert(text) : R_NilValue;
  pnet_free(text);
  return value;
}

static SEXP handle_new(void *address, SEXP kept, R_CFinalizer_t finalizer) {
  SEXP handle = PROTECT(R_MakeExternalPtr(address, R_NilValue, kept));
  R_RegisterCFinalizer(handle, finalizer);
  UNPROTECT(1);
  return handle;
}

// ---- Models ----

static void model_free(SEXP handle) {
  pnet_model_free(R_ExternalPtrAddr(handle));
}

// saveRDS() drops a handle's address but keeps the sources beside it, which are compiled again.
static const pnet_model *model_of(SEXP run, SEXP handle) {
  if (!R_ExternalPtrAddr(handle)) {
    const char *sources = CHAR(STRING_ELT(R_ExternalPtrProtected(handle), 0));
    pnet_model *model = pnet_deserialize(run_of(run), sources);
    if (!model)
      Rf_errorcall(R_NilValue, "the model cannot be restored: %s", pnet_run_messages(run_of(run)));
    R_SetExternalPtrAddr(handle, model);
    R_RegisterCFinalizer(handle, model_free);
  }
  return R_ExternalPtrAddr(handle);
}

static SEXP model_to_r(pnet_model *model) {
  if (!model)
    return R_NilValue;
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"handle", "json", ""}));
  SEXP sources = PROTECT(take(pnet_serialize(model), utf8_to_r));
  SET_VECTOR_ELT(result, 0, handle_new(model, sources, model_free));
  SET_VECTOR_ELT(result, 1, take(pnet_describe(model), json_to_r));
  UNPROTECT(2);
  return result;
}

static SEXP compile(SEXP run, SEXP path, SEXP text) {
  return model_to_r(pnet_compile(run_of(run), path_from_r(path), utf8_from_r(text)));
}

static SEXP table(SEXP run, SEXP model, SEXP node) {
  return frame_to_r(pnet_table(run_of(run), model_of(run, model), utf8_from_r(node)));
}

static SEXP parameters(SEXP run, SEXP model) {
  return frame_to_r(pnet_parameters(run_of(run), model_of(run, model)));
}

static SEXP score(SEXP run, SEXP model, SEXP data, SEXP options) {
  return frame_to_r(
      pnet_score(run_of(run), model_of(run, model), frame_from_r(data), json_from_r(options)));
}

static SEXP simulate(SEXP run, SEXP model, SEXP options) {
  return frame_to_r(pnet_simulate(run_of(run), model_of(run, model), json_from_r(options)));
}

// ---- Servers ----

static void server_free(SEXP handle) {
  pnet_server_free(R_ExternalPtrAddr(handle));
}

static SEXP serve(SEXP run, SEXP model, SEXP options) {
  pnet_server *server = pnet_server_new(run_of(run), model_of(run, model), json_from_r(options));
  return server ? handle_new(server, R_NilValue, server_free) : R_NilValue;
}

static SEXP query(SEXP server, SEXP request) {
  return json_to_r(pnet_query(R_ExternalPtrAddr(server), json_from_r(request)));
}

static SEXP is_live(SEXP handle) {
  return Rf_ScalarLogical(TYPEOF(handle) == EXTPTRSXP && R_ExternalPtrAddr(handle));
}

// ---- Fits ----

static void fit_free(SEXP handle) {
  pnet_calibration_free(R_ExternalPtrAddr(handle));
}

static SEXP fit(SEXP run, SEXP model, SEXP data, SEXP options) {
  pnet_calibration *fitted =
      pnet_fit(run_of(run), model_of(run, model), frame_from_r(data), json_from_r(options));
  if (!fitted)
    return R_NilValue;
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"handle", "json", "text", ""}));
  SET_VECTOR_ELT(result, 0, handle_new(fitted, R_NilValue, fit_free));
  SET_VECTOR_ELT(result, 1, take(pnet_calibration_json(fitted), json_to_r));
  SET_VECTOR_ELT(result, 2, take(pnet_calibration_summary(fitted), utf8_to_r));
  UNPROTECT(1);
  return result;
}

static SEXP fit_covariance(SEXP run, SEXP fitted) {
  return frame_to_r(pnet_calibration_covariance(run_of(run), R_ExternalPtrAddr(fitted)));
}

static SEXP fit_model(SEXP run, SEXP fitted) {
  return model_to_r(pnet_calibration_model(run_of(run), R_ExternalPtrAddr(fitted)));
}

static SEXP fit_save(SEXP run, SEXP fitted, SEXP path, SEXP options) {
  pnet_calibration_save(run_of(run), R_ExternalPtrAddr(fitted), path_from_r(path),
                        json_from_r(options));
  return R_NilValue;
}

// ---- Assessments ----

static void assessment_free(SEXP handle) {
  pnet_assessment_free(R_ExternalPtrAddr(handle));
}

static SEXP assess(SEXP run, SEXP model, SEXP data, SEXP options) {
  pnet_assessment *assessment =
      pnet_assess(run_of(run), model_of(run, model), frame_from_r(data), json_from_r(options));
  if (!assessment)
    return R_NilValue;
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"handle", "json", "text", ""}));
  SET_VECTOR_ELT(result, 0, handle_new(assessment, R_NilValue, assessment_free));
  SET_VECTOR_ELT(result, 1, take(pnet_assessment_json(assessment), json_to_r));
  SET_VECTOR_ELT(result, 2, take(pnet_assessment_summary(assessment), utf8_to_r));
  UNPROTECT(1);
  return result;
}

static SEXP assessment_page(SEXP run, SEXP assessment, SEXP options) {
  return take(
      pnet_assessment_page(run_of(run), R_ExternalPtrAddr(assessment), json_from_r(options)),
      utf8_to_r);
}

// ---- Registration ----

// By way of void (*)(void), which compilers let any function be cast to.
#define ROUTINE(name, arguments)                                                                   \
  { #name, (DL_FUNC)(void (*)(void))(name), arguments }

static const R_CallMethodDef routines[] = {
    ROUTINE(run_begin, 2),  ROUTINE(run_end, 1),  ROUTINE(compile, 3),  ROUTINE(table, 3),
    ROUTINE(parameters, 2), ROUTINE(score, 4),    ROUTINE(simulate, 3), ROUTINE(serve, 3),
    ROUTINE(query, 2),      ROUTINE(is_live, 1),  ROUTINE(fit, 4),      ROUTINE(fit_covariance, 2),
    ROUTINE(fit_model, 2),  ROUTINE(fit_save, 4), ROUTINE(assess, 4),   ROUTINE(assessment_page, 3),
    {NULL, NULL, 0},
};

attribute_visible void R_init_pnet(DllInfo *library);

void R_init_pnet(DllInfo *library) {
  R_registerRoutines(library, NULL, routines, NULL, NULL);
  views_register(library);
  R_useDynamicSymbols(library, FALSE);
  R_forceSymbols(library, TRUE);
}
