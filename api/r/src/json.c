// Options and small results, between R and the library's JSON.
#include "binding.h"

#include <jansson.h>
#include <math.h>

SEXP utf8_to_r(const char *text) {
  return Rf_ScalarString(Rf_mkCharCE(text, CE_UTF8));
}

static SEXPTYPE scalar_type(const json_t *json) {
  switch (json_typeof(json)) {
  case JSON_STRING:
    return STRSXP;
  case JSON_INTEGER:
  case JSON_REAL:
    return REALSXP;
  case JSON_TRUE:
  case JSON_FALSE:
    return LGLSXP;
  case JSON_NULL:
    return NILSXP;
  default:
    return VECSXP;
  }
}

static SEXPTYPE common_type(const json_t *array) {
  SEXPTYPE common = NILSXP;
  for (size_t i = 0; i < json_array_size(array); i++) {
    SEXPTYPE type = scalar_type(json_array_get(array, i));
    if (common == NILSXP)
      common = type;
    else if (type != NILSXP && type != common)
      return VECSXP;
  }
  return common == NILSXP ? VECSXP : common;
}

static SEXP value_to_r(json_t *json);

static void set_element(SEXP vector, R_xlen_t i, json_t *json) {
  bool is_na = json_is_null(json);
  switch (TYPEOF(vector)) {
  case STRSXP:
    SET_STRING_ELT(vector, i, is_na ? NA_STRING : Rf_mkCharCE(json_string_value(json), CE_UTF8));
    break;
  case REALSXP:
    REAL(vector)[i] = is_na ? NA_REAL : json_number_value(json);
    break;
  case LGLSXP:
    LOGICAL(vector)[i] = is_na ? NA_LOGICAL : json_is_true(json);
    break;
  default:
    SET_VECTOR_ELT(vector, i, value_to_r(json));
  }
}

static SEXP object_to_r(json_t *object) {
  SEXP list = PROTECT(Rf_allocVector(VECSXP, (R_xlen_t)json_object_size(object)));
  SEXP names = PROTECT(Rf_allocVector(STRSXP, XLENGTH(list)));
  R_xlen_t i = 0;
  for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at), i++) {
    SET_STRING_ELT(names, i, Rf_mkCharCE(json_object_iter_key(at), CE_UTF8));
    set_element(list, i, json_object_iter_value(at));
  }
  Rf_setAttrib(list, R_NamesSymbol, names);
  UNPROTECT(2);
  return list;
}

static SEXP value_to_r(json_t *json) {
  if (json_is_null(json))
    return R_NilValue;
  if (json_is_object(json))
    return object_to_r(json);
  bool is_array = json_is_array(json);
  SEXP vector =
      PROTECT(is_array ? Rf_allocVector(common_type(json), (R_xlen_t)json_array_size(json))
                       : Rf_allocVector(scalar_type(json), 1));
  for (R_xlen_t i = 0; i < XLENGTH(vector); i++)
    set_element(vector, i, is_array ? json_array_get(json, (size_t)i) : json);
  UNPROTECT(1);
  return vector;
}

static SEXP convert(void *json) {
  return value_to_r(json);
}

static void release(void *json) {
  json_decref(json);
}

SEXP json_to_r(const char *text) {
  json_error_t error;
  json_t *json = json_loads(text, 0, &error);
  if (!json)
    Rf_error("the library's JSON cannot be read: %s", error.text);
  return R_ExecWithCleanup(convert, json, release, json);
}

// R's numbers are doubles even where they count something. JSON has no infinity, so that goes as
// the text that a cell would hold.
static json_t *number_from_r(double number) {
  if (isnan(number))
    return json_null();
  if (isinf(number))
    return json_string(number > 0 ? "Inf" : "-Inf");
  if (number == floor(number) && fabs(number) < 0x1p63)
    return json_integer((json_int_t)number);
  return json_real(number);
}

static json_t *value_from_r(SEXP value);

// This and the next return NULL for what JSON cannot hold.
static json_t *element_from_r(SEXP vector, R_xlen_t i) {
  switch (TYPEOF(vector)) {
  case STRSXP:
    return STRING_ELT(vector, i) == NA_STRING
               ? json_null()
               : json_string(Rf_translateCharUTF8(STRING_ELT(vector, i)));
  case REALSXP:
    return number_from_r(REAL(vector)[i]);
  case INTSXP:
    return INTEGER(vector)[i] == NA_INTEGER ? json_null() : json_integer(INTEGER(vector)[i]);
  case LGLSXP:
    return LOGICAL(vector)[i] == NA_LOGICAL ? json_null() : json_boolean(LOGICAL(vector)[i]);
  case VECSXP:
    return value_from_r(VECTOR_ELT(vector, i));
  default:
    return NULL;
  }
}

static json_t *value_from_r(SEXP value) {
  if (Rf_isNull(value))
    return json_null();
  if (!Rf_isVector(value))
    return NULL;
  if (Rf_isFactor(value)) {
    json_t *labels = value_from_r(PROTECT(Rf_asCharacterFactor(value)));
    UNPROTECT(1);
    return labels;
  }
  bool is_list = TYPEOF(value) == VECSXP;
  if (!is_list && XLENGTH(value) == 1)
    return element_from_r(value, 0);

  SEXP names = Rf_getAttrib(value, R_NamesSymbol);
  bool is_object = is_list && !Rf_isNull(names);
  json_t *json = is_object ? json_object() : json_array();
  for (R_xlen_t i = 0; i < XLENGTH(value); i++) {
    json_t *element = element_from_r(value, i);
    if (is_object ? json_object_set_new(json, Rf_translateCharUTF8(STRING_ELT(names, i)), element)
                  : json_array_append_new(json, element)) {
      json_decref(json);
      return NULL;
    }
  }
  return json;
}

const char *json_from_r(SEXP value) {
  json_t *json = value_from_r(value);
  if (!json)
    Rf_errorcall(R_NilValue, "an argument holds something other than text, numbers and logicals");
  size_t size = json_dumpb(json, NULL, 0, JSON_ENCODE_ANY);
  char *text = S_alloc((long)size + 1, 1);
  json_dumpb(json, text, size, JSON_ENCODE_ANY);
  json_decref(json);
  return text;
}
