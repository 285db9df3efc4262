// Reads one block by itself: which fields it has, and whether they may stand there.
#include "compiler/check/checker.h"

// What the fields are called in CPTtools, Peanut and the IRT literature.
static const char *const aliases[][2] = {
    {"lnAlphas", "ln_alpha"},
    {"lnAlpha", "ln_alpha"},
    {"alphas", "alpha"},
    {"slope", "alpha"},
    {"slopes", "alpha"},
    {"a", "alpha"},
    {"discrimination", "alpha"},
    {"betas", "beta"},
    {"difficulty", "beta"},
    {"rules", "rule"},
    {"linkScale", "scale"},
    {"sd", "scale"},
    {"sigma", "scale"},
    {"obsLevels", "states"},
    {"levels", "states"},
    {"tvals", "values"},
    {"Q", "q"},
    {"priorWeight", "prior_weight"},
};

// Reports a field that does not exist or cannot stand here. Returns the one that was meant, or
// NULL.
static const Field *report_strange_field(Checker *c, const Stmt *stmt, const Field *field) {
  const char *name = stmt->name->text, **names = ARENA_NEW(&c->scratch, const char *, n_fields);
  int count = 0;
  for (int i = 0; i < n_fields; i++)
    if (fields[i].places & place_in_braces(stmt->owner->kind))
      names[count++] = fields[i].name;
  const char *meant = field ? NULL : suggest_among(name, names, count);
  for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++)
    if (text_equal(aliases[i][0], name) && text_find(names, count, aliases[i][1]) >= 0)
      meant = aliases[i][1];

  const Stmt *written = stmt_written(stmt)->owner;
  Diagnostic *d = report(c, stmt->name->span, CODE_FIELD,
                         field ? "%s takes no '%s'" : "%s has an unknown field '%s'",
                         subject(c, written->kind == STMT_TEMPLATE ? written : stmt->owner), name);
  if (field && field->setting == SETTING_COLUMN && stmt->owner->kind == STMT_RUBRIC)
    HINT(c, d, "no two nodes share a column; set it on each node");
  else if (text_equal(name, "title") || text_equal(name, "parents"))
    HINT(c, d, "these stand before the braces: item Name(Parent) \"Title\" { ... }");
  else if (!meant && written->kind == STMT_TASK && written->value)
    HINT(c, d, "a template takes its values as arguments, in parentheses: (Placeholder: value)");
  else if (!offer(c, d, meant))
    HINT(c, d, "it takes %s", text_list(&c->scratch, names, count, "and"));
  return meant ? field_find(meant) : NULL;
}

static bool may_stand(const Field *field, const Stmt *stmt) {
  return field && field->places & place_in_braces(stmt->owner->kind);
}

const Field *check_field_name(Checker *c, const Stmt *stmt) {
  const Field *field = field_find(stmt->name->text);
  if (may_stand(field, stmt))
    return field;
  report_strange_field(c, stmt, field);
  return NULL;
}

static void report_twice(Checker *c, const Stmt *stmt, const Given *first) {
  const char *line = line_of(c, first->stmt->span, stmt->span);
  if (text_equal(stmt->name->text, first->field->name))
    HINT(c,
         report(c, stmt->name->span, CODE_DUPLICATE, "%s is set twice, first on %s",
                subject(c, stmt), line),
         "keep one of them");
  else
    HINT(c,
         report(c, stmt->name->span, CODE_DUPLICATE, "%s sets the same thing as '%s' on %s",
                subject(c, stmt), first->field->name, line),
         "they are two spellings of one setting; keep one of them");
}

static void read_field(Checker *c, Block *block, const Stmt *stmt, const Given **given) {
  const Field *field = field_find(stmt->name->text);
  bool belongs = may_stand(field, stmt);
  if (!belongs) {
    block->failed = true;
    field = stmt->broken ? NULL : report_strange_field(c, stmt, field);
    block->opaque |= !field;
    if (!field || given[field->setting])
      return;
  }
  const Given *first = given[field->setting];
  Given *own = ARENA_NEW(c->written, Given, 1);
  own->stmt = stmt;
  own->field = field;
  if (belongs && !stmt->broken) {
    if (first && !first->stmt->broken && field_find(first->stmt->name->text))
      report_twice(c, stmt, first);
    else
      read_value(c, own);
  }
  block->failed |= is_unknown(own);
  given[field->setting] = own;
}

static void read_level(Checker *c, Block *block, const Stmt *stmt) {
  Level *level = &block->levels[block->n_levels++];
  const Given *given[SETTING_COUNT] = {0};
  FOR_STATEMENTS (member, stmt) {
    if (member->kind == STMT_FIELD)
      read_field(c, block, member, given);
    else
      block->opaque = true;
  }
  *level = (Level){.stmt = stmt, .state = read_state(c, stmt, stmt->name)};
  memcpy(level->given, given, sizeof level->given);
  const char *title = stmt->title ? stmt->title->text : NULL,
             *text = given_text(given[SETTING_DESCRIPTION]);
  level->description = title ? title : text;
  if (title && text)
    level->description = arena_printf(c->arena, "%s: %s", title, text);
  block->opaque |= !level->state;
}

static void read_table(Checker *c, Block *block, const Stmt *stmt) {
  if (block->table) {
    HINT(c,
         report(c, stmt->name->span, CODE_DUPLICATE, "%s has a second table; the first is on %s",
                subject(c, block->stmt), line_of(c, block->table->span, stmt->span)),
         "put all lines into one table");
    block->opaque = true;
  }
  block->table = stmt;
}

static void read_member(Checker *c, Block *block, const Stmt *member) {
  bool has_steps = place_in_braces(block->stmt->kind) & (IN_NODE | IN_RUBRIC) ||
                   (block->stmt->kind == STMT_GROUP && member->kind == STMT_TABLE);
  if (member->kind == STMT_FIELD)
    read_field(c, block, member, block->given);
  else if (member->broken && !member->brace)
    block->opaque = true;
  else if (stmt_is_node(member))
    return;
  else if (!has_steps)
    report(c, member->name->span, CODE_FIELD, "%s takes no '%s'", subject(c, block->stmt),
           stmt_keyword(member->kind));
  else if (member->kind == STMT_LEVEL)
    read_level(c, block, member);
  else
    read_table(c, block, member);
}

Block *read_block(Checker *c, const Stmt *stmt) {
  Block *block = ARENA_NEW(c->written, Block, 1);
  block->stmt = stmt;
  size_t levels = 0;
  FOR_STATEMENTS (member, stmt)
    levels += member->kind == STMT_LEVEL;
  block->levels = ARENA_NEW(c->written, Level, levels);
  FOR_STATEMENTS (member, stmt)
    read_member(c, block, member);
  if (block->given[SETTING_STATES])
    block->states = states_of_field(c, block->given[SETTING_STATES]);
  block->opaque |= stmt->broken && !stmt->brace;
  block->failed |= block->opaque || stmt->broken;
  return block;
}

unsigned given_bits(const Given *given) {
  return (unsigned)given_number(given, 0);
}

const char *const *given_names(Checker *c, const Given *given, int *count) {
  *count = 0;
  if (!given || is_unknown(given))
    return NULL;
  for (const Expr *name = given->stmt->value; name; name = name->next)
    ++*count;
  const char **names = ARENA_NEW(c->arena, const char *, *count), **next = names;
  for (const Expr *name = given->stmt->value; name; name = name->next)
    *next++ = unwrap(name)->text;
  return names;
}

CellTexts given_cells(Checker *c, const Given *given) {
  int count = given ? given->value.count : 0;
  const char **texts = ARENA_NEW(c->arena, const char *, count);
  for (int i = 0; i < count; i++)
    texts[i] = given->value.entries[i].text;
  return (CellTexts){count, texts};
}
