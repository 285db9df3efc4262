// Looking into the blocks of a .dne file.
#include "compiler/import/netica.h"

bool netica_error(const Netica *in, const DneField *field, Code code, const char *format, ...) {
  sketch_error(in->sketch, netica_where(in, field), code, "%s '%s' %s", in->block->keyword,
               in->block->name, ARENA_FORMATTED(&in->sketch->arena, format));
  return false;
}

static const DneField *checked(const Netica *in, const DneField *field) {
  if (field && field->misencoded) {
    const char *encoding = in->sketch->request->encoding;
    SKETCH_HINT(in->sketch,
                sketch_error(in->sketch, netica_where(in, field), CODE_ENCODING,
                             "'%s' is not %s text", field->name, encoding ? encoding : "UTF-8"),
                "name the file's encoding, as in --encoding windows-1252");
  }
  return field && field->count > 0 ? field : NULL;
}

const DneField *netica_field(const Netica *in, const char *name) {
  return checked(in, dne_field(in->block, name));
}

const DneField *netica_user_field(const Netica *in, const char *name) {
  for (const DneBlock *user = in->block->blocks; user; user = user->next) {
    const DneField *field = text_equal(user->keyword, "user") ? dne_field(user, name) : NULL;
    if (field)
      return checked(in, field);
  }
  return NULL;
}

static const char *one_text(const Netica *in, const DneField *field) {
  if (field && (field->count > 1 || !dne_text(field, 0)))
    netica_error(in, field, CODE_DAMAGED, "should have one word or string as its '%s'",
                 field->name);
  return text_or_null(dne_text(field, 0));
}

const char *netica_text(const Netica *in, const char *name) {
  return one_text(in, netica_field(in, name));
}

const char *netica_user_text(const Netica *in, const char *name) {
  return one_text(in, netica_user_field(in, name));
}

const char *netica_true_name(const Netica *in) {
  const char *name = netica_user_text(in, "Truename");
  return name ? name : in->block->name;
}

bool netica_has_numbers(const Netica *in, const DneField *field, size_t first, size_t count) {
  for (size_t i = first; i < first + count; i++)
    if (dne_text(field, i))
      return netica_error(in, field, CODE_DAMAGED,
                          "has '%s' as entry %zu of '%s', where a number is due",
                          dne_text(field, i), i + 1, field->name);
  return true;
}

bool netica_has_count(const Netica *in, const DneField *field, size_t count) {
  return field->count == count ||
         netica_error(in, field, CODE_DAMAGED, "has %zu %s in '%s', but needs %zu", field->count,
                      field->count == 1 ? "entry" : "entries", field->name, count);
}
