#include "compiler/rewrite/sites.h"

#include "base/number.h"
#include "compiler/expand/instances.h"
#include "compiler/rewrite/editor.h"
#include "runtime/model/numbers.h"

// Expressions

static bool holds_bound(const Expr *expr) {
  FOR_CHILDREN (child, expr)
    if (child->is_bound || holds_bound(child))
      return true;
  return false;
}

// The one place that `expr` comes from, if it has but one.
static Site site_of(const Expr *expr, Site site) {
  expr = expr ? unwrap(expr) : NULL;
  const BoundExpr *bound = bound_of(expr);
  if (!expr || holds_bound(expr))
    return site;
  site.kind = bound && bound->sheet ? SITE_CELL : SITE_TEXT;
  if (site.kind == SITE_TEXT) {
    site.span = expr_origin(expr);
    return site;
  }
  site.sheet = bound->sheet;
  site.row = bound->row;
  site.column = bound->column;
  return site;
}

// The cells and arguments in arithmetic.
static void add_operands(const Expr *expr, Site site, GArray *sites) {
  if (expr->is_bound && !isnan(expr_literal(expr)) && !holds_bound(expr)) {
    site.number = expr_literal(expr);
    site.part = expr;
    site.is_operand = true;
    site = site_of(expr, site);
    g_array_append_val(sites, site);
    return;
  }
  FOR_CHILDREN (child, expr)
    add_operands(child, site, sites);
}

static void add_sites(const Expr *expr, Site site, GArray *sites) {
  guint count = sites->len;
  site = site_of(expr, site);
  if (expr && site.kind == SITE_NONE)
    add_operands(expr, site, sites);
  if (sites->len == count)
    g_array_append_val(sites, site);
}

// Formulas

typedef struct {
  const Compilation *compilation;
  const Node *node;
  GArray *sites;
} SiteFinder;

static const Value *nth_number(const Value *value, int *before) {
  const Value *found = value->kind == VALUE_NUMBER && (*before)-- == 0 ? value : NULL;
  for (int i = 0; !found && i < value->count; i++)
    found = nth_number(&value->entries[i], before);
  return found;
}

static const Expr *leaf_expr(const Derivation *leaf) {
  if (leaf->kind != DERIVED_SHARED)
    return leaf->expr;
  const Value *value = nth_number(leaf->shared.argument, &(int){leaf->shared.ordinal});
  return value->computed ? NULL : value->expr;
}

static void add_formula(const SiteFinder *f, const Derivation *from, const Term *term, Site site) {
  site.is_operand |= from->kind == DERIVED_OPERATION;
  for (int i = 0; i < from->count; i++)
    add_formula(f, from->operands[i], operand_term(f->node, from, term, i), site);
  if (from->count > 0 || term->parameter == NO_PARAMETER)
    return;
  site.number = from->number;
  site.parameter = &f->compilation->model.parameters[term->parameter];
  add_sites(leaf_expr(from), site, f->sites);
}

// What the node leaves to its rubric or to the default

// Sets the site to the cell that a name leads to in a scope, if it does.
static bool find_cell(const Expr *name, const Binding *scope, Site *site) {
  size_t length = name->kind == EXPR_NAME ? strcspn(name->text, ".") : 0;
  scope = length ? find_binding(scope, name->text, length) : NULL;
  if (!scope || scope->kind != BINDING_ROW || !name->text[length])
    return false;
  site->kind = SITE_CELL;
  site->sheet = scope->sheet;
  site->row = scope->row;
  site->column = source_sheet_column(scope->sheet, name->text + length + 1);
  return true;
}

static const Stmt *field_of_setting(const Stmt *owner, Setting setting) {
  FOR_STATEMENTS (member, owner)
    if (member->kind == STMT_FIELD && field_find(member->name->text)->setting == setting)
      return member;
  return NULL;
}

// Whether one number in the node's own braces would replace nothing but this number's value.
static bool takes_one_number(const NodeOrigins *origins, const Node *node, int at) {
  ParameterKind kind = node_number_kind(node, at);
  const WrittenNumber *written = &origins->numbers[at];
  if (written->given && written->value != &written->given->value)
    return false;
  for (int s = 0; kind <= PARAMETER_BETA && s < node->n_steps; s++)
    if (origins->steps[s].settings[setting_of_parameter(kind)].field !=
        (written->given ? written->given->stmt : NULL))
      return false;
  return written->given || kind != PARAMETER_BETA || node->n_steps == 1;
}

// A field whose cell is empty is not in the instance. Returns whether the site is that cell.
static bool find_empty_cell(const Instance *instance, Setting setting, Site *site) {
  const Stmt *field = field_of_setting(instance->written, setting);
  if (!field || field_of_setting(&instance->stmt, setting))
    return false;
  Spelling spelling = field_find(field->name->text)->spelling;
  if ((spelling == SPELLING_R2) != (site->spelling == SPELLING_R2) ||
      !find_cell(unwrap(field->value), instance->scope, site))
    return false;
  if (spelling != site->spelling)
    site->number =
        spelling_from_setting(spelling, spelling_to_setting(site->spelling, site->number));
  site->spelling = spelling;
  return true;
}

static void add_plain(const SiteFinder *f, int at, Site site) {
  const NodeOrigins *origins = &f->compilation->origins[f->node->index];
  const Instance *instance = instance_of(origins->declaration);
  const Value *value = origins->numbers[at].value;
  Setting setting = setting_of_parameter(node_number_kind(f->node, at));
  bool is_single = instance && takes_one_number(origins, f->node, at);
  if (is_single && find_empty_cell(instance, setting, &site)) {
    g_array_append_val(f->sites, site);
  } else if (is_single && !value && !field_of_setting(instance->written, setting)) {
    site.kind = SITE_FIELD;
    site.owner = instance->written;
    site.span = site.owner->span;
    site.field = setting_name(setting);
    g_array_append_val(f->sites, site);
  } else {
    add_sites(value && !value->computed ? value->expr : NULL, site, f->sites);
  }
}

void number_sites(const Compilation *compilation, const Node *node, int at, GArray *sites) {
  const NodeOrigins *origins = &compilation->origins[node->index];
  const WrittenNumber *written = &origins->numbers[at];
  SiteFinder f = {compilation, node, sites};
  Site site = {.number = written->number, .spelling = written_spelling(written)};
  int parameter = node_number_parameter(node, at);
  site.parameter = parameter == NO_PARAMETER ? NULL : &compilation->model.parameters[parameter];
  if (node->terms && node->terms[at])
    add_formula(&f, written->value->derivation, spelt_term(node, origins, at), site);
  else
    add_plain(&f, at, site);
}

bool row_sites(const Compilation *compilation, const Node *node, size_t row, GArray *sites) {
  const NodeOrigins *origins = &compilation->origins[node->index];
  const WrittenTable *table = table_as_written(&node->table);
  const Value *line = origins->table ? &origins->lines[table->line_of_row[row]] : NULL;
  bool is_whole = line && line->count == node->n_states;
  g_auto(Arena) arena = {0};
  for (int s = 0; is_whole && s < node->n_states; s++) {
    const Value *entry = find_state_entry(&arena, node, line, s);
    Site site = site_of(entry->computed ? NULL : entry->expr, (Site){.number = entry->number});
    is_whole = site.kind != SITE_NONE;
    for (int other = 1; other <= s; other++)
      is_whole &= !site_equal(&site, &g_array_index(sites, Site, sites->len - (guint)other));
    g_array_append_val(sites, site);
  }
  return is_whole;
}

bool site_equal(const Site *a, const Site *b) {
  return a->kind == b->kind && a->kind != SITE_NONE && a->span.source == b->span.source &&
         a->span.start == b->span.start && a->sheet == b->sheet && a->row == b->row &&
         a->column == b->column && a->field == b->field;
}

char *site_name(const Site *site) {
  const Parameter *parameter = site->parameter ?: &(Parameter){0};
  const char *own = parameter->shared ?: parameter->group;
  if (!site->part)
    return g_strdup(own);
  return g_strdup_printf("%s%s%.*s", own ?: "", own ? ": " : "", span_length(site->part->span),
                         span_text(site->part->span));
}

const char *site_describe(Arena *arena, const Compilation *compilation, const Site *site) {
  if (site->kind == SITE_CELL) {
    g_autofree char *name = g_filename_display_basename(site->sheet->source->path);
    return arena_printf(arena, "%s, line %u, column %s", name,
                        span_line(source_sheet_span(site->sheet, site->row, site->column, NULL)),
                        source_sheet_cell(site->sheet, HEADER_ROW, site->column));
  }
  for (guint i = 0; i < compilation->declarations->len; i++) {
    const Stmt *stmt = compilation->declarations->pdata[i];
    if (span_contains(stmt->span, site->span))
      return arena_printf(arena, "%s, line %u", stmt_subject(arena, stmt), span_line(site->span));
  }
  return NULL;
}

// Cells

TextEdit cell_edit(Arena *arena, const Site *site, double number) {
  SheetStyle style = site->sheet->style;
  int lacking;
  Span span = source_sheet_span(site->sheet, site->row, site->column, &lacking);
  GString *text = g_string_new(cell_number_text(number, NUMBER_EXACT).text);
  if (style.decimal_mark == ',')
    g_strdelimit(text->str, ".", ',');
  if ((span_length(span) > 0 && *span_text(span) == '"') || strchr(text->str, style.separator))
    g_string_append_c(g_string_prepend_c(text, '"'), '"');
  while (lacking-- > 0)
    g_string_prepend_c(text, style.separator);
  return (TextEdit){span, arena_take(arena, text)};
}
