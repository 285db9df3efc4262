// What is done to values: arithmetic, `shared`, and a list picked by a group. Each keeps the shape
// of a vector or list, and works on the numbers in it.
#include "compiler/check/checker.h"

#include "base/number.h"

#include <math.h>

enum {
  MOST_NUMBERS = MAX_STATES * (MAX_PARENTS + 1), // in a value that is worked on
  MOST_WORKED = 20000000,                        // in all of those together
  LARGEST_DERIVATION = 100000,
  LONGEST_TEXT = 1 << 16,
};

static bool has_entries(const Value *value) {
  return value->kind == VALUE_VECTOR || value->kind == VALUE_LIST;
}

// The first part that is no number, nor a vector of them, nor a list of either; or NULL.
static const Value *find_stranger(const Value *value, ValueKind outer, int *count) {
  if (value->kind == VALUE_NUMBER || ++*count > MOST_NUMBERS)
    return ++*count > MOST_NUMBERS ? value : NULL;
  if (!has_entries(value) || outer == VALUE_VECTOR || outer == value->kind)
    return value;
  const Value *stranger = NULL;
  for (int i = 0; !stranger && i < value->count; i++)
    stranger = find_stranger(&value->entries[i], value->kind, count);
  return stranger;
}

// Whether it holds nothing but numbers. If not, it says that `site` "does WHAT" the stranger.
static bool holds_numbers(Checker *c, const Stmt *site, const Value *value, Code code,
                          const char *what) {
  int count = 0;
  const Value *stranger = find_stranger(value, VALUE_UNKNOWN, &count);
  if (count > MOST_NUMBERS || (c->numbers_worked += (size_t)count) > MOST_WORKED)
    report(c, value->expr->span, CODE_LIMIT, "%s works on more numbers than any model needs",
           subject(c, site));
  else if (stranger)
    report(c, value->expr->span, code, "%s %s %s%s", subject(c, site), what,
           describe_value(stranger), stranger == value ? "" : " among the entries");
  return !stranger && c->numbers_worked <= MOST_WORKED;
}

static Derivation *derivation_new(Checker *c, DerivationKind kind, const Value *value) {
  Derivation *derivation = ARENA_NEW(c->written, Derivation, 1);
  *derivation = (Derivation){kind, .size = 1, .number = value->number,
                             .expr = value->computed ? NULL : value->expr};
  return derivation;
}

static const Derivation *derivation_of(Checker *c, const Value *value) {
  return value->derivation ? value->derivation : derivation_new(c, DERIVED_NUMBER, value);
}

static void add_operand(Derivation *whole, const Derivation **operands, const Derivation *operand) {
  operands[whole->count++] = operand;
  whole->operands = operands;
  whole->size = MIN(whole->size + operand->size, LARGEST_DERIVATION + 1);
  whole->depth = MAX(whole->depth, operand->depth + 1);
  whole->has_shared |= operand->has_shared;
}

static Value derived(Checker *c, const Stmt *site, const Expr *at, const Derivation *derivation) {
  if (derivation->size <= LARGEST_DERIVATION && derivation->depth <= MAX_NESTING)
    return (Value){.kind = VALUE_NUMBER, .number = derivation->number, .derivation = derivation};
  report(c, at->span, CODE_LIMIT, "%s has too long a formula over shared numbers or groups",
         subject(c, site));
  return (Value){0};
}

// Makes a value of the same shape, with each number turned by a function.
typedef struct Mapping {
  Checker *c;
  const Stmt *site;
  const Expr *expr;
  Value (*turn)(struct Mapping *m, const Value *number, const char *path);

  Opcode op;
  const Value *left, *right; // the operand that is not mapped, if any; or what is shared
  int ordinal;               // of the next number
} Mapping;

static const char *entry_path(Mapping *m, const Value *value, int i, const char *path) {
  const Expr *label = value->entries[i].expr->label;
  const char *name = label ? expr_state(m->c->written, label) : NULL;
  bool is_list = value->kind == VALUE_LIST;
  return name ? arena_printf(m->c->written, is_list ? "%s[%s]" : "%s(%s)", path, name)
              : arena_printf(m->c->written, is_list ? "%s[%d]" : "%s(%d)", path, i + 1);
}

// `path` says where in the whole a number stands, and is NULL if that does not matter.
static Value map_numbers(Mapping *m, const Value *value, const char *path) {
  Value result = has_entries(value) ? *value : m->turn(m, value, path);
  Value *entries = has_entries(value) ? ARENA_NEW(m->c->written, Value, value->count) : NULL;
  for (int i = 0; entries && i < value->count; i++) {
    entries[i] = map_numbers(m, &value->entries[i], path ? entry_path(m, value, i, path) : NULL);
    if (entries[i].kind == VALUE_UNKNOWN)
      return entries[i];
  }
  if (entries)
    result.entries = entries;
  result.expr = value->expr;
  result.computed = true;
  return result;
}

// Arithmetic

static Value calculate(Mapping *m, const Value *number, G_GNUC_UNUSED const char *path) {
  Checker *c = m->c;
  const Value *a = m->left ? m->left : number, *b = m->left ? number : m->right;
  double x = a->number, y = b ? b->number : 0, result = formula_arithmetic(m->op, x, y);
  bool by_zero = (m->op == OP_DIVIDE && y == 0) || (m->op == OP_POWER && x == 0 && y < 0);
  if (by_zero || isnan(result)) {
    report(c, m->expr->span, CODE_ARITHMETIC,
           by_zero ? "%s divides by zero" : "%s has a result that is not a number",
           subject(c, m->site));
    return (Value){0};
  }
  Value value = {.kind = VALUE_NUMBER, .number = result, .computed = true};
  if (!a->derivation && !(b && b->derivation))
    return value;
  Derivation *derivation = derivation_new(c, DERIVED_OPERATION, &value);
  const Derivation **operands = ARENA_NEW(c->written, const Derivation *, 2);
  derivation->op = m->op;
  add_operand(derivation, operands, derivation_of(c, a));
  if (b)
    add_operand(derivation, operands, derivation_of(c, b));
  return derived(c, m->site, m->expr, derivation);
}

static const char *as_text(Checker *c, const Stmt *site, const Value *value) {
  if (value->kind == VALUE_STRING)
    return value->text;
  if (value->kind == VALUE_NUMBER && !value->derivation)
    return arena_strdup(&c->scratch, number_text(value->number, NUMBER_DEFAULT_DIGITS).text);
  report(c, value->expr->span, CODE_ARITHMETIC, "%s joins a text with %s", subject(c, site),
         value->derivation ? "a number that is shared or picked by a group"
                           : describe_value(value));
  return NULL;
}

static Value join_texts(Checker *c, const Stmt *site, const Value *a, const Value *b) {
  const char *first = as_text(c, site, a), *second = as_text(c, site, b);
  if (!first || !second)
    return (Value){0};
  if (strlen(first) + strlen(second) <= LONGEST_TEXT)
    return (Value){.kind = VALUE_STRING, .text = arena_printf(c->arena, "%s%s", first, second)};
  report(c, a->expr->span, CODE_LIMIT, "%s joins texts of more than %d bytes", subject(c, site),
         LONGEST_TEXT);
  return (Value){0};
}

Value apply_operation(Checker *c, const Stmt *site, const Expr *expr, Opcode op, const Value *a,
                      const Value *b) {
  if (b && op == OP_ADD && (a->kind == VALUE_STRING || b->kind == VALUE_STRING))
    return join_texts(c, site, a, b);
  Mapping m = {c, site, expr, calculate, op, .right = b};
  if (a->kind == VALUE_NUMBER && (!b || b->kind == VALUE_NUMBER)) {
    Value value = calculate(&m, a, NULL);
    value.computed = false; // `expr` is what gives it
    return value;
  }
  if (!holds_numbers(c, site, a, CODE_ARITHMETIC, "does arithmetic on") ||
      (b && !holds_numbers(c, site, b, CODE_ARITHMETIC, "does arithmetic on")))
    return (Value){0};
  if (b && has_entries(a) && has_entries(b)) {
    HINT(c,
         report(c, expr->span, CODE_ARITHMETIC, "%s does arithmetic between %s and %s",
                subject(c, site), describe_value(a), describe_value(b)),
         "one side must be a single number; otherwise write it for each entry");
    return (Value){0};
  }
  m.left = has_entries(a) ? NULL : a;
  return map_numbers(&m, m.left ? b : a, NULL);
}

// shared

static Value share(Mapping *m, const Value *number, const char *path) {
  Checker *c = m->c;
  if (number->derivation) {
    bool is_shared = number->derivation->has_shared;
    HINT(c,
         report(c, m->expr->span, CODE_SHARED, "in %s, shared holds %s", subject(c, m->site),
                is_shared ? "a number that is shared already" : "a choice by group"),
         is_shared ? "each number is one parameter already; leave out the outer shared"
                   : "share the list, and then pick from it: shared([Ann: 0, Bob: 0])[Rater]");
    return (Value){0};
  }
  Derivation *derivation = derivation_new(c, DERIVED_SHARED, number);
  Span argument = m->expr->first->next->span;
  if (derivation->expr && !span_contains(argument, derivation->expr->span)) // it is a let's
    derivation->expr = NULL;
  derivation->has_shared = true;
  derivation->shared = (SharedPlace){m->site, m->expr, m->ordinal++, path, m->left};
  return derived(c, m->site, m->expr, derivation);
}

Value apply_shared(Checker *c, const Stmt *site, const Expr *call, const Value *value) {
  Mapping m = {c, site, call, share, .left = arena_copy(c->written, value, sizeof *value)};
  return holds_numbers(c, site, value, CODE_SHARED, "has shared of") ? map_numbers(&m, value, "")
                                                                     : (Value){0};
}

// List[Group]

typedef struct {
  Checker *c;
  const Stmt *site;
  const Expr *expr;
  const Value *list;
  const char **labels; // NULL without names
  const Expr **label_exprs;
  int usual; // the entry whose numbers stand for all until a node is worked out
} Picking;

// Lists over one group then agree on the state, whatever their order.
static int first_by_name(const char *const *labels, int count) {
  int first = 0;
  for (int i = 1; i < count; i++)
    first = strcmp(labels[i], labels[first]) < 0 ? i : first;
  return first;
}

// The part of one entry that answers to entry `slot` of `model`, or NULL. A number serves for all.
static const Value *like_entry(const Value *entry, const Value *model, int slot) {
  if (entry->kind == VALUE_NUMBER)
    return entry;
  if (entry->count != model->count || is_named(entry) != is_named(model))
    return NULL;
  for (int i = 0; is_named(model) && i < entry->count; i++)
    if (expr_equal(entry->entries[i].expr->label, model->entries[slot].expr->label, false))
      return &entry->entries[i];
  return is_named(model) ? NULL : &entry->entries[slot];
}

static Value pick_number(const Picking *p, const Value *model, int slot) {
  Checker *c = p->c;
  Derivation *pick = derivation_new(c, DERIVED_PICK, &(Value){.expr = p->expr});
  const Derivation **operands = ARENA_NEW(c->written, const Derivation *, p->list->count);
  pick->labels = p->labels;
  pick->label_exprs = p->label_exprs;
  for (int i = 0; i < p->list->count; i++) {
    const Value *entry = like_entry(&p->list->entries[i], model, slot);
    if (!entry) {
      HINT(c,
           report(c, place_in(p->site, p->list->entries[i].expr->span), CODE_SHAPE,
                  "in %s, the groups' vectors differ in their entries", subject(c, p->site)),
           "give each the same parents: all by name, or all by position");
      return (Value){0};
    }
    add_operand(pick, operands, derivation_of(c, entry));
  }
  pick->number = operands[p->usual]->number;
  return derived(c, p->site, p->expr, pick);
}

static bool read_labels(Picking *p) {
  Checker *c = p->c;
  const Value *list = p->list;
  if (!is_named(list))
    return true;
  p->labels = ARENA_NEW(c->written, const char *, list->count);
  p->label_exprs = ARENA_NEW(c->written, const Expr *, list->count);
  for (int i = 0; i < list->count; i++) {
    p->label_exprs[i] = list->entries[i].expr->label;
    if (!(p->labels[i] = read_state(c, p->site, p->label_exprs[i])))
      return false;
  }
  p->usual = first_by_name(p->labels, list->count);
  return true;
}

Value apply_pick(Checker *c, const Stmt *site, const Expr *expr, const Value *list) {
  if (list->kind != VALUE_LIST || list->count == 0) {
    HINT(c,
         report(c, list->expr->span, CODE_SHAPE, "%s picks from %s", subject(c, site),
                list->kind == VALUE_LIST ? "an empty list" : describe_value(list)),
         "a group picks from a list that names its states: [Ann: 0, Bob: 0.3][Rater]");
    return (Value){0};
  }
  if (list->entries->kind == VALUE_LIST) {
    HINT(c,
         report(c, list->expr->span, CODE_SHAPE, "%s lets a group pick among lists",
                subject(c, site)),
         "let it pick each step's entry: [[Ann: 1, Bob: 2][Rater], ...]; or let it pick a shift");
    return (Value){0};
  }
  Picking p = {c, site, expr, .list = list};
  if (!holds_numbers(c, site, list, CODE_SHAPE, "lets a group pick") || !read_labels(&p))
    return (Value){0};
  const Value *model = list->entries;
  while (model->kind == VALUE_NUMBER && model < list->entries + list->count - 1)
    model++;
  if (model->kind == VALUE_NUMBER)
    return pick_number(&p, model, 0);
  Value *entries = ARENA_NEW(c->written, Value, model->count);
  for (int slot = 0; slot < model->count; slot++) {
    entries[slot] = pick_number(&p, model, slot);
    entries[slot].expr = model->entries[slot].expr;
    entries[slot].computed = true;
    if (entries[slot].kind == VALUE_UNKNOWN)
      return entries[slot];
  }
  return (Value){.kind = VALUE_VECTOR, .computed = true, .count = model->count, .entries = entries};
}
