// A new value beside the one that is written, and the least edit that turns one into the other.
#include "compiler/rewrite/editor.h"

#include "base/number.h"

// What is lost in taking a logarithm or a shift and undoing it.
static const double NOISE = 1e-14;

enum { FEWEST_DIGITS = 6 }; // %g drops the zeros, and with fewer it would write 100 as 1e+02

bool is_close(const Target *t, Setting setting, double a, double b) {
  double shift = setting == SETTING_BETA ? fabs(t->values.shift) + fabs(t->unwritten_shift) : 0;
  return a == b || (isfinite(a) && isfinite(b) && fabs(a - b) <= NOISE * (fabs(a) + shift));
}

static Setting setting_of(const Field *field) {
  return field ? field->setting : SETTING_COUNT;
}

static Spelling spelling_of(const Field *field) {
  return field ? field->spelling : SPELLING_PLAIN;
}

Form leaf_form(const Target *t, const Field *field, double number, const Field *old_field,
               const Value *old, int parent) {
  Form form = {.old = old, .number = number, .parent = parent, .keeps_parens = true};
  if (!old)
    return form;
  double old_number = leaf_number(t, old_field, old, parent);
  form.is_old = (isnan(number) && isfinite(old_number)) ||
                is_close(t, setting_of(field), number, old_number) ||
                (t->digits && old->kind == VALUE_NUMBER && !old->derivation &&
                 number_round(spelling_from_setting(spelling_of(old_field), number), t->digits) ==
                     old->number);
  form.number = form.is_old ? old_number : number;
  form.stays = form.is_old && field == old_field;
  form.copies = form.stays && !old->computed && !old->derivation;
  return form;
}

Form bracket_form(const Target *t, char bracket, int count, const Value *old) {
  bool is_alike = old && old->kind == (bracket == '(' ? VALUE_VECTOR : VALUE_LIST);
  return (Form){.old = is_alike ? old : NULL,
                .bracket = bracket,
                .named = is_alike && is_named(old),
                .count = count,
                .entries = ARENA_NEW(&t->editor->scratch, Form, count)};
}

// Where the form's entry stands in the old brackets, or their count if it is new.
static int old_place(const Form *form, const Form *entry) {
  const Value *first = form->old->entries, *old = entry->place;
  return old >= first && old < first + form->old->count ? (int)(old - first) : form->old->count;
}

static int compare_places(const void *a, const void *b, void *form) {
  return old_place(form, a) - old_place(form, b);
}

// Whether each entry takes the place of an old one.
static bool has_old_entries(const Form *form) {
  bool same = form->old && form->old->count == form->count;
  for (int i = 0; same && i < form->count; i++)
    same = old_place(form, &form->entries[i]) == i;
  return same;
}

void form_finish(Form *form) {
  if (form->old && form->named)
    g_qsort_with_data(form->entries, form->count, sizeof(Form), compare_places, form);
  form->stays = form->old && has_old_entries(form) &&
                (form->count == 0 || form->named == is_named(form->old));
  for (int i = 0; i < form->count; i++)
    form->stays &= form->entries[i].stays;
}

// Text

// With the fewest digits that give the number back, or with `digits` if that is not NUMBER_EXACT.
static NumberText digits_of(const Target *t, const Field *field, double number, int digits) {
  Spelling spelling = spelling_of(field);
  double written = spelling_from_setting(spelling, number);
  if (is_close(t, setting_of(field), number, spelling_to_setting(spelling, 0)))
    return number_text(0, 1);
  if (digits != NUMBER_EXACT || isinf(written))
    return number_text(written, MAX(digits, 1));
  for (digits = FEWEST_DIGITS; digits < NUMBER_MAX_DIGITS; digits++) {
    double back = number_round(written, digits);
    if (is_close(t, setting_of(field), number, spelling_to_setting(spelling, back)))
      break;
  }
  return number_text(written, digits);
}

static bool is_log_call(const Value *value) {
  const Expr *expr = value ? unwrap(value->expr) : NULL;
  return expr && expr->kind == EXPR_CALL && text_equal(expr->first->text, "log");
}

// A logarithm is written as log(1.2) where it was so before, or where that is exact and shorter.
static void append_number(GString *out, const Target *t, const Field *field, const Form *leaf) {
  int digits = leaf->is_old ? NUMBER_EXACT : t->digits;
  NumberText text = digits_of(t, field, leaf->number, digits);
  if (field && field->spelling == SPELLING_LOGARITHM && !is_defined(t->editor, "log")) {
    NumberText plain = digits_of(t, NULL, leaf->number, digits);
    if (is_log_call(leaf->old) || (!digits && strlen(plain.text) + 5 < strlen(text.text))) {
      g_string_append_printf(out, "log(%s)", plain.text);
      return;
    }
  }
  if (g_str_has_suffix(text.text, "inf") && is_defined(t->editor, "inf"))
    refuse(t, "cannot be given an infinite value, because the model has its own 'inf'");
  g_string_append(out, text.text);
}

static void append_rule(GString *out, const Target *t, const Form *leaf) {
  const Rule *rule = t->editor->compilation->rules->pdata[(int)leaf->number];
  if (!rule->formula && is_defined(t->editor, rule->name))
    refuse(t, "cannot be given the built-in %s, because the model has its own", rule->name);
  g_string_append(out, rule->name);
}

static void append_leaf(GString *out, const Target *t, const Field *field, const Form *leaf) {
  Span old = leaf->copies ? unwrap(leaf->old->expr)->span : (Span){0};
  if (old.source && !memchr(span_text(old), '\n', (size_t)span_length(old)))
    g_string_append_len(out, span_text(old), span_length(old));
  else if (is_stand_in(t, leaf->number))
    g_string_append(out, stand_in_text(t, leaf->number));
  else if (setting_of(field) == SETTING_RULE)
    append_rule(out, t, leaf);
  else if (setting_of(field) == SETTING_THRESHOLD)
    syntax_append_state(out, t->node->parents[leaf->parent]->states[(int)leaf->number]);
  else
    append_number(out, t, field, leaf);
}

static void append_form(GString *out, const Target *t, const Field *field, const Form *form) {
  if (!form->bracket) {
    append_leaf(out, t, field, form);
    return;
  }
  g_string_append_c(out, form->bracket);
  for (int i = 0; i < form->count; i++) {
    g_string_append(out, i ? ", " : "");
    if (form->named)
      g_string_append(g_string_append(out, form->entries[i].label), ": ");
    append_form(out, t, field, &form->entries[i]);
  }
  g_string_append_c(out, form->bracket == '(' ? ')' : ']');
}

const char *form_text(Target *t, const Field *field, const Form *form) {
  return ARENA_TEXT(&t->editor->scratch, append_form, t, field, form);
}

// Edits

static void patch_entries(Target *t, const Stmt *site, const Field *field, const Form *form) {
  for (int i = 0; i < form->count; i++) {
    const Value *old = &form->old->entries[i];
    if (form->named && !old->expr->label)
      insert_text(t, old->expr->span.source, old->expr->span.start,
                  arena_printf(&t->editor->scratch, "%s: ", form->entries[i].label));
    form_patch(t, site, field, &form->entries[i], old);
  }
}

void form_patch(Target *t, const Stmt *site, const Field *field, const Form *form,
                const Value *old) {
  if (form->stays && form->old == old)
    return;
  const Expr *inner = unwrap(old->expr);
  if (form->bracket && form->old == old && inner->kind != EXPR_NAME && !old->computed &&
      has_old_entries(form)) {
    patch_entries(t, site, field, form);
    return;
  }
  const char *text = form_text(t, field, form);
  const Expr *replaced = !form->bracket && form->keeps_parens ? inner : old->expr;
  bool was_reshaped = t->reshaped;
  replace_text(t, site, replaced->span, text);
  if (!form->bracket && !isnan(expr_literal(replaced)) && !strpbrk(text, "il")) // inf, log
    t->reshaped = was_reshaped;
}

void write_field(Target *t, int state, const Field *field, const Form *form) {
  const Given *own = t->blocks[OWN]->given[field->setting];
  if (state != EVERY)
    own = t->levels[OWN][state] ? t->levels[OWN][state]->given[field->setting] : NULL;
  if (!own) {
    add_member(
        t, state,
        arena_printf(&t->editor->scratch, "%s = %s", field->name, form_text(t, field, form)));
    return;
  }
  if (field != own->field)
    replace_text(t, own->stmt, own->stmt->name->span, field->name);
  form_patch(t, own->stmt, field, form, &own->value);
}
