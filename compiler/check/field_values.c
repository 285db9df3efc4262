// What can be said of a field's value without knowing the node: its type, nesting and range.
#include "compiler/check/checker.h"

#include "base/number.h"

#include <math.h>

typedef struct {
  Checker *c;
  const Stmt *stmt;
  const Field *field;
} Site;

static Diagnostic *G_GNUC_PRINTF(4, 5)
    wrong(const Site *site, const Expr *expr, Code code, const char *format, ...) {
  const char *what = ARENA_FORMATTED(&site->c->scratch, format);
  return report(site->c, place_in(site->stmt, expr->span), code, "%s %s",
                subject(site->c, site->stmt), what);
}

static bool check_range(const Site *site, const Value *value) {
  const Derivation *pick = value->derivation;
  for (int i = 0; pick && pick->kind == DERIVED_PICK && i < pick->count; i++) {
    const Derivation *entry = pick->operands[i];
    if (!check_range(site, &(Value){VALUE_NUMBER, .expr = entry->expr ? entry->expr : value->expr,
                                    .number = entry->number, .derivation = entry}))
      return false;
  }
  const Range *range = site->field->range;
  double x = value->number;
  if (!range || (x >= range->least && x <= range->most && (!range->whole || x == floor(x))))
    return true;
  Diagnostic *d = wrong(site, value->expr, CODE_RANGE, "has %s, but must be %s",
                        number_text(x, 6).text, range->due);
  if (site->field->setting == SETTING_ALPHA && x < 0)
    HINT(site->c, d,
         "a negative slope makes more skill do worse; if this is a logarithm, as in CPTtools, "
         "write ln_alpha");
  else if (site->field->spelling == SPELLING_R2 && x > 1 && x < 100)
    HINT(site->c, d, "for %s%% write %s", number_text(x, 6).text, number_text(x / 100, 6).text);
  return false;
}

static bool wrong_type(const Site *site, const Value *value, const char *due) {
  bool brackets = value->kind == VALUE_VECTOR || value->kind == VALUE_LIST;
  bool is_builtin = value->kind == VALUE_STRING && syntax_is_name(value->text) &&
                    (site->field->takes == TAKES_RULES || site->field->takes == TAKES_LINK);
  Code code = brackets ? CODE_SHAPE : CODE_TYPE;
  Diagnostic *d = wrong(site, value->expr, is_builtin ? CODE_HABIT : code, "has %s where %s is due",
                        describe_value(value), due);
  if (d && is_builtin) {
    HINT(site->c, d, "write it without quotes: %s", value->text);
    if (value->expr->kind == EXPR_STRING)
      diag_fix(site->c->diagnostics, d, value->expr->span, value->text);
  }
  return false;
}

static bool check_number(const Site *site, const Value *value) {
  if (value->kind != VALUE_NUMBER)
    return wrong_type(site, value, "a number");
  return (!value->derivation || field_may_vary(site->field) ||
          check_constant(site->c, site->stmt, value)) &&
         check_range(site, value);
}

static bool check_rule(const Site *site, const Value *value) {
  return value->kind == VALUE_RULE ? !is_broken_rule(value->rule)
                                   : wrong_type(site, value, "a rule");
}

static bool check_entries(const Site *site, const Value *value,
                          bool (*check)(const Site *, const Value *)) {
  if (value->count > MAX_STATES + (site->field->setting == SETTING_BOUNDS)) {
    wrong(site, value->expr, CODE_LIMIT, "has %d entries, and the limit is %d states a node",
          value->count, MAX_STATES);
    return false;
  }
  for (int i = 0; check && i < value->count; i++)
    if (!check(site, &value->entries[i]))
      return false;
  return true;
}

static bool check_step_numbers(const Site *site, const Value *value) {
  if (value->kind == VALUE_LIST) {
    HINT(site->c, wrong(site, value->expr, CODE_SHAPE, "has a list where one step's value is due"),
         "square brackets run over steps, and parentheses over parents: [(1, 0.5), (1, 1)]");
    return false;
  }
  return value->kind == VALUE_VECTOR ? check_entries(site, value, check_number)
                                     : check_number(site, value);
}

static bool check_state(const Site *site, const Value *value) {
  return read_state(site->c, site->stmt, value->expr);
}

static bool check_threshold(const Site *site, const Value *value) {
  if (value->kind == VALUE_VECTOR && (is_named(value) || value->count == 0))
    return check_entries(site, value, check_state);
  HINT(site->c,
       wrong(site, value->expr, CODE_SHAPE, "must be a vector that names parents and their states"),
       "write it as (Reading: Medium)");
  return false;
}

// In a level, a setting is one step's; elsewhere it may be a list with an entry for each.
static bool check_by_step(const Site *site, const Value *value,
                          bool (*check)(const Site *, const Value *)) {
  bool is_list = value->kind == VALUE_LIST && site->stmt->owner->kind != STMT_LEVEL;
  return is_list ? check_entries(site, value, check) : check(site, value);
}

static bool check_list(const Site *site, const Value *value,
                       bool (*check)(const Site *, const Value *)) {
  if (value->kind == VALUE_LIST)
    return check_entries(site, value, check);
  Diagnostic *d = wrong(site, value->expr, CODE_SHAPE,
                        "is %s, but must be a list, in square brackets", describe_value(value));
  if (value->kind == VALUE_VECTOR)
    offer_brackets(site->c, d, value, "[]", NULL, "square brackets run over states: write");
  return false;
}

static bool check_rules(const Site *site, const Value *value) {
  return value->kind == VALUE_VECTOR ? check_list(site, value, check_rule)
                                     : check_by_step(site, value, check_rule);
}

static bool check_string(const Site *site, const Value *value) {
  if (value->kind != VALUE_STRING)
    return wrong_type(site, value, "a string");
  bool is_nameless = site->field->setting != SETTING_DESCRIPTION && !*value->text;
  if (is_nameless)
    HINT(site->c, wrong(site, value->expr, CODE_RANGE, "is empty"),
         site->field->setting == SETTING_COLUMN
             ? "give the column's name as it stands in the response file's header"
             : "give the sheet's path, relative to this file");
  return !is_nameless;
}

static StateMode mode_for(Takes takes) {
  if (takes == TAKES_STATES || takes == TAKES_CELL_LIST)
    return STATES_IN_BRACKETS;
  return takes == TAKES_THRESHOLD ? STATES_IN_VECTORS : STATES_NOWHERE;
}

static bool check_type(const Site *site, const Value *value) {
  if (value->computed && mode_for(site->field->takes) != STATES_NOWHERE) {
    wrong(site, value->expr, CODE_TYPE,
          "takes no arithmetic, nothing shared and no choice by group");
    return false;
  }
  switch (site->field->takes) {
  case TAKES_NUMBER:
    return check_number(site, value);
  case TAKES_NUMBERS:
    return check_by_step(site, value, check_step_numbers);
  case TAKES_NUMBER_LIST:
    return check_list(site, value, check_number);
  case TAKES_STATES:
    return check_list(site, value, check_state);
  case TAKES_CELL_LIST:
    return check_list(site, value, NULL);
  case TAKES_LINK:
    return value->kind == VALUE_LINK || wrong_type(site, value, "a link");
  case TAKES_RULES:
    return check_rules(site, value);
  case TAKES_THRESHOLD:
    return check_by_step(site, value, check_threshold);
  default:
    return check_string(site, value);
  }
}

// The words that `fixed` or `allow` takes; none for `labels`, which takes any.
static int known_words(Setting setting, const char **words) {
  static const int counts[SETTING_COUNT] = {
      [SETTING_FIXED] = FIXED_NAME_COUNT, [SETTING_ALLOW] = CHECK_COUNT};
  int count = counts[setting];
  for (int i = 0; i < count; i++)
    words[i] = setting == SETTING_FIXED ? parameter_names[i] : explanations[i].name;
  return count;
}

// Gives a number with a bit for each known word.
static Value read_words(const Site *site) {
  const char *words[MAX((int)FIXED_NAME_COUNT, (int)CHECK_COUNT)] = {
      "first", "second"}; // examples, if any word will do
  int count = known_words(site->field->setting, words);
  Value value = {.kind = VALUE_NUMBER, .expr = site->stmt->value};
  unsigned bits = 0;
  for (const Expr *entry = site->stmt->value; entry; entry = entry->next) {
    const Expr *word = unwrap(entry);
    bool is_word = word->kind == EXPR_NAME && !strchr(word->text, '.');
    int found = is_word ? text_find(words, count, word->text) : -1;
    if (found >= 0)
      bits |= 1U << found;
    else if (is_word && count > 0)
      offer_among(site->c, wrong(site, word, CODE_UNKNOWN_NAME, "cannot take '%s'", word->text),
                  word->text, words, count, "it takes");
    else if (!is_word && word->kind != EXPR_ERROR)
      HINT(site->c, wrong(site, word, CODE_TYPE, "takes names"),
           "write them without brackets or quotes: %s = %s, %s", site->field->name, words[0],
           words[1]);
    if (!is_word || (found < 0 && count > 0))
      value.kind = VALUE_UNKNOWN;
  }
  value.number = bits;
  return value;
}

static void report_several(const Site *site) {
  Checker *c = site->c;
  const Expr *first = site->stmt->value, *second = first->next;
  Span all = {first->span.source, first->span.start, site->stmt->span.end};
  const char *text = arena_strndup(&c->scratch, span_text(all), (size_t)span_length(all)), *fixed;
  Diagnostic *d;
  if (!second->next && second->span.start == first->span.end + 1 &&
      strspn(text, "+-0123456789,") == strlen(text) && second->kind == EXPR_NUMBER &&
      site->field->takes != TAKES_STATES && site->field->takes != TAKES_CELL_LIST) {
    fixed = g_strdelimit(arena_strdup(&c->scratch, text), ",", '.');
    d = report(c, all, CODE_HABIT, "%s has a decimal comma", subject(c, site->stmt));
    HINT(c, d, "write %s", fixed);
  } else {
    bool by_parent = site->field->setting == SETTING_ALPHA;
    fixed = arena_printf(&c->scratch, by_parent ? "(%s)" : "[%s]", text);
    d = report(c, all, CODE_SHAPE, "%s has several values without brackets",
               subject(c, site->stmt));
    if (site->field->takes == TAKES_NUMBERS)
      HINT(c, d, "write (%s) for one a parent, or [%s] for one a step", text, text);
    else if (site->field->takes == TAKES_NUMBER || site->field->takes == TAKES_LINK ||
             site->field->takes == TAKES_STRING)
      return;
    else
      HINT(c, d, "write %s", fixed);
  }
  diag_fix(c->diagnostics, d, all, fixed);
}

void read_value(Checker *c, Given *given) {
  const Stmt *stmt = given->stmt;
  const Field *field = given->field;
  Value *value = &given->value;
  Site site = {c, stmt, field};
  if (field->takes == TAKES_NAMES) {
    *value = read_words(&site);
  } else if (field->takes == TAKES_CELLS) {
    *value = read_cells(c, stmt, field, stmt->value);
  } else if (stmt->value->next) {
    report_several(&site);
  } else {
    evaluate(c, stmt, stmt->value, mode_for(field->takes), value);
    if (value->kind == VALUE_UNKNOWN || !check_type(&site, value))
      *value = (Value){0};
    else if (field->takes == TAKES_CELL_LIST)
      *value = read_cells(c, stmt, field, value->count ? value->entries[0].expr : NULL);
  }
}
