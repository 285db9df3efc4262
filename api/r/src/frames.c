// Data frames, to and from the library's frames. R's missing integer is PNET_NA, so numbers,
// logicals and factors are lent as they are.
#include "binding.h"

#include <math.h>
#include <string.h>

enum { LEAST_VIEWED_ROWS = 20000 };

static const char **strings_from_r(SEXP strings) {
  R_xlen_t count = Rf_xlength(strings);
  const char **texts = (const char **)R_alloc((size_t)count + 1, sizeof *texts);
  for (R_xlen_t i = 0; i < count; i++) {
    SEXP string = STRING_ELT(strings, i);
    texts[i] = string == NA_STRING ? NULL : Rf_translateCharUTF8(string);
  }
  return texts;
}

static pnet_column codes(const int32_t *values, SEXP levels) {
  const char **texts = strings_from_r(levels);
  for (int i = 0; i < Rf_length(levels); i++)
    texts[i] = texts[i] ? texts[i] : ""; // the level that addNA() makes
  return (pnet_column){.type = PNET_CODES,
                       .values = values,
                       .levels = texts,
                       .n_levels = Rf_length(levels),
                       .first_code = 1};
}

static pnet_column column_from_r(SEXP values) {
  if (Rf_isFactor(values))
    return codes(INTEGER_RO(values), Rf_getAttrib(values, R_LevelsSymbol));
  switch (TYPEOF(values)) {
  case LGLSXP:
    return (pnet_column){.type = PNET_LOGICALS, .values = LOGICAL_RO(values)};
  case INTSXP:
    return (pnet_column){.type = PNET_INTEGERS, .values = INTEGER_RO(values)};
  case REALSXP:
    return (pnet_column){.type = Rf_inherits(values, "integer64") ? PNET_INT64S : PNET_DOUBLES,
                         .values = REAL_RO(values)};
  default:
    return (pnet_column){.type = PNET_STRINGS, .values = strings_from_r(values)};
  }
}

const pnet_frame *frame_from_r(SEXP data) {
  if (Rf_isNull(data))
    return NULL;
  pnet_frame *frame = (pnet_frame *)S_alloc(1, sizeof *frame);
  if (Rf_isString(data)) {
    frame->path = Rf_translateChar(STRING_ELT(data, 0));
    return frame;
  }
  frame->n_columns = (size_t)XLENGTH(data);
  frame->n_rows = frame->n_columns ? (size_t)XLENGTH(VECTOR_ELT(data, 0)) : 0;
  pnet_column *columns = (pnet_column *)R_alloc(frame->n_columns + 1, sizeof *columns);
  const char **names = strings_from_r(Rf_getAttrib(data, R_NamesSymbol));
  for (R_xlen_t i = 0; i < XLENGTH(data); i++) {
    columns[i] = column_from_r(VECTOR_ELT(data, i));
    columns[i].name = names[i] ? names[i] : "";
  }
  frame->columns = columns;
  return frame;
}

static SEXP strings_to_r(const char *const *texts, R_xlen_t count) {
  SEXP strings = PROTECT(Rf_allocVector(STRSXP, count));
  for (R_xlen_t i = 0; i < count; i++)
    SET_STRING_ELT(strings, i, texts[i] ? Rf_mkCharCE(texts[i], CE_UTF8) : NA_STRING);
  UNPROTECT(1);
  return strings;
}

static SEXP doubles_to_r(double *values, R_xlen_t count, SEXP owner) {
  for (R_xlen_t i = 0; i < count; i++)
    if (isnan(values[i]))
      values[i] = NA_REAL;
  if (!Rf_isNull(owner))
    return view_new(owner, values);
  SEXP doubles = Rf_allocVector(REALSXP, count);
  if (count > 0)
    memcpy(REAL(doubles), values, (size_t)count * sizeof *values);
  return doubles;
}

static SEXP integers_to_r(const pnet_column *column, R_xlen_t count) {
  SEXP integers = PROTECT(Rf_allocVector(column->type == PNET_LOGICALS ? LGLSXP : INTSXP, count));
  const int32_t *values = column->values;
  int *out = INTEGER(integers);
  int first = column->type == PNET_CODES || column->type == PNET_ROWS ? 1 : 0;
  for (R_xlen_t i = 0; i < count; i++)
    out[i] = values[i] == PNET_NA ? PNET_NA : values[i] + first;

  if (column->type == PNET_CODES) {
    Rf_setAttrib(integers, R_LevelsSymbol, strings_to_r(column->levels, column->n_levels));
    Rf_setAttrib(integers, R_ClassSymbol, Rf_mkString("factor"));
  } else if (column->type == PNET_ROWS) {
    SEXP source = Rf_install("source");
    Rf_setAttrib(integers, source, Rf_ScalarInteger(column->source + 1));
  }
  UNPROTECT(1);
  return integers;
}

static SEXP column_to_r(const pnet_column *column, R_xlen_t count, SEXP owner) {
  switch (column->type) {
  case PNET_DOUBLES:
    return doubles_to_r((double *)column->values, count, owner);
  case PNET_STRINGS:
    return strings_to_r(column->values, count);
  default:
    return integers_to_r(column, count);
  }
}

// Without an owner, all is copied.
static SEXP columns_to_r(const pnet_frame *frame, SEXP owner) {
  SEXP list = PROTECT(Rf_allocVector(VECSXP, (R_xlen_t)frame->n_columns));
  SEXP names = PROTECT(Rf_allocVector(STRSXP, XLENGTH(list)));
  for (R_xlen_t i = 0; i < XLENGTH(list); i++) {
    SET_STRING_ELT(names, i, Rf_mkCharCE(frame->columns[i].name, CE_UTF8));
    SET_VECTOR_ELT(list, i, column_to_r(&frame->columns[i], (R_xlen_t)frame->n_rows, owner));
  }
  Rf_setAttrib(list, R_NamesSymbol, names);
  UNPROTECT(2);
  return list;
}

static SEXP copy(void *frame) {
  return columns_to_r(frame, R_NilValue);
}

static void release(void *frame) {
  pnet_frame_free(frame);
}

SEXP frame_to_r(pnet_frame *frame) {
  if (!frame)
    return R_NilValue;
  if (frame->n_rows < LEAST_VIEWED_ROWS)
    return R_ExecWithCleanup(copy, frame, release, frame);
  SEXP columns = columns_to_r(frame, PROTECT(owner_new(frame)));
  UNPROTECT(1);
  return columns;
}
