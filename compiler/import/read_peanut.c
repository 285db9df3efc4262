// Peanut's parameters, which are the arguments of CPTtools' calcDPCTable as R expressions.
// As there, a list has one entry a step, anything else serves all steps, and names do not count.
#include "compiler/import/netica.h"

typedef enum { RULES, LINK, LINK_SCALE, Q, LN_ALPHAS, BETAS, ARGUMENT_COUNT } Argument;

static const char *const argument_names[] = {"rules", "link",     "linkScale",
                                             "Q",     "lnAlphas", "betas"};

enum { MOST_NUMBERS = MAX_STATES * MAX_PARENTS };

typedef struct {
  const Netica *in;
  SketchNode *node;
  const char *texts[ARGUMENT_COUNT]; // or NULL
  const RExpr *values[ARGUMENT_COUNT];
  GArray *numbers;   // what `read_numbers` found last
  const char *fault; // why the parameters cannot be used
} Parameters;

static bool is_call(const RExpr *expr, const char *function) {
  return expr && expr->kind == R_CALL && text_equal(expr->text, function);
}

static bool is_symbol(const RExpr *expr, const char *name) {
  return expr->kind == R_SYMBOL && text_equal(expr->text, name);
}

static const RExpr *without_attributes(const RExpr *expr) {
  while (is_call(expr, "structure") && expr->arguments)
    expr = expr->arguments;
  return expr;
}

static bool is_empty(const RExpr *expr) {
  expr = without_attributes(expr);
  if (!expr || is_symbol(expr, "NULL"))
    return true;
  if (is_call(expr, "numeric") || is_call(expr, "character"))
    return expr->arguments && expr->arguments->kind == R_NUMBER && expr->arguments->number == 0;
  return (is_call(expr, "c") || is_call(expr, "list")) && !expr->arguments;
}

static bool append_range(GArray *numbers, double from, double to) {
  if (!(fabs(to - from) + numbers->len < MOST_NUMBERS))
    return false;
  for (int i = 0; i <= (int)fabs(to - from); i++)
    g_array_append_vals(numbers, &(double){to < from ? from - i : from + i}, 1);
  return true;
}

// Appends the entries of a numeric or logical vector. False for anything else.
static bool append_numbers(GArray *numbers, const RExpr *expr) {
  expr = without_attributes(expr);
  if (is_empty(expr))
    return true;
  if (is_call(expr, ":"))
    return append_range(numbers, expr->arguments->number, expr->arguments->next->number);
  if (is_call(expr, "c")) {
    const RExpr *entry = expr->arguments;
    while (entry && append_numbers(numbers, entry))
      entry = entry->next;
    return !entry;
  }
  double number = expr->kind == R_NUMBER ? expr->number : is_symbol(expr, "TRUE");
  g_array_append_val(numbers, number);
  return expr->kind == R_NUMBER || is_symbol(expr, "TRUE") || is_symbol(expr, "FALSE");
}

// The string in a vector of one, or NULL.
static const char *one_string(const RExpr *expr) {
  expr = without_attributes(expr);
  if (is_call(expr, "c") && expr->arguments && !expr->arguments->next)
    expr = expr->arguments;
  return expr && expr->kind == R_STRING ? expr->text : NULL;
}

static bool G_GNUC_PRINTF(3, 4) refuse(Parameters *p, Argument argument, const char *format, ...) {
  Arena *arena = &p->in->sketch->arena;
  p->fault =
      arena_printf(arena, "'%s' %s", argument_names[argument], ARENA_FORMATTED(arena, format));
  return false;
}

static bool value_for_step(Parameters *p, Argument argument, int step, const RExpr **value) {
  *value = without_attributes(p->values[argument]);
  if (!is_call(*value, "list") || is_empty(*value))
    return true;
  int count = 0;
  for (const RExpr *entry = (*value)->arguments; entry; entry = entry->next, count++)
    if (count == 0 || count == step)
      *value = entry;
  return count == 1 || count == p->node->n_states - 1 ||
         refuse(p, argument, "is a list of %d, for %d states", count, p->node->n_states);
}

static bool read_numbers(Parameters *p, Argument argument, const RExpr *value) {
  g_array_set_size(p->numbers, 0);
  return append_numbers(p->numbers, value) || refuse(p, argument, "holds more than plain numbers");
}

// Fills in `count` numbers from as many, or from one.
static bool read_parameter(Parameters *p, Argument argument, int step, double *out, int count) {
  const RExpr *value;
  if (!value_for_step(p, argument, step, &value) || !read_numbers(p, argument, value))
    return false;
  int given = (int)p->numbers->len;
  if (given != 1 && given != count)
    return refuse(p, argument, "has %d numbers where %d %s due", given, count,
                  count == 1 ? "is" : "are");
  for (int i = 0; i < count; i++) {
    double number = g_array_index(p->numbers, double, given == 1 ? 0 : i);
    out[i] = argument == LN_ALPHAS ? exp(number) : number;
  }
  return true;
}

static bool serves_all_steps(const RExpr *value) {
  value = without_attributes(value);
  return !is_call(value, "list") || !value->arguments || !value->arguments->next;
}

static bool read_step(Parameters *p, int index) {
  Step *step = &p->node->steps[index];
  const RExpr *rule;
  if (!value_for_step(p, RULES, index, &rule))
    return false;
  const char *name = one_string(rule);
  if (!is_empty(rule) && !(name && (step->rule = rule_find(name))))
    return refuse(p, RULES, "has %s, which is not a built-in rule", name ? name : "a value");
  p->node->shares_alpha = serves_all_steps(p->values[LN_ALPHAS]);
  p->node->shares_beta = serves_all_steps(p->values[BETAS]);
  // A root may carry slopes, which mean nothing.
  if (step->n_parents > 0 && !is_empty(p->values[LN_ALPHAS]) &&
      !read_parameter(p, LN_ALPHAS, index, step->alpha, step_alpha_count(step)))
    return false;
  return read_parameter(p, BETAS, index, step->beta, step_beta_count(step));
}

// Q is a matrix of steps by parents, stored by column; a single value stands for all TRUE.
static bool read_q(Parameters *p) {
  SketchNode *node = p->node;
  if (!read_numbers(p, Q, p->values[Q]))
    return false;
  if (p->numbers->len <= 1)
    return true;
  int rows = node->n_states - 1;
  if ((int)p->numbers->len != rows * node->n_parents)
    return refuse(p, Q, "is not a matrix of %d by %d", rows, node->n_parents);
  for (int s = 0; s < node->n_steps; s++) {
    bool uses[MAX_PARENTS];
    for (int k = 0; k < node->n_parents; k++)
      uses[k] = g_array_index(p->numbers, double, k *rows + s) != 0;
    sketch_set_step_parents(p->in->sketch, node, &node->steps[s], uses);
  }
  return true;
}

static bool read_all(Parameters *p) {
  SketchNode *node = p->node;
  const char *name = one_string(p->values[LINK]);
  const Link *link = &builtin_links[LINK_PARTIAL_CREDIT];
  if (!is_empty(p->values[LINK]) && !(name && (link = link_find(name))))
    return refuse(p, LINK, "is %s, which is not a built-in link", name ? name : "a value");
  sketch_set_parameters(p->in->sketch, node, link, &builtin_rules[RULE_COMPENSATORY]);
  if (!read_q(p) || (link->one_step && !read_parameter(p, LINK_SCALE, 0, &node->scale, 1)))
    return false;
  for (int s = 0; s < node->n_steps; s++)
    if (!read_step(p, s))
      return false;
  return true;
}

// R's own functions can stand for a rule or link. They are sound R, but no data.
static bool parse_arguments(Parameters *p, Arena *arena) {
  for (Argument a = 0; a < ARGUMENT_COUNT; a++) {
    const char *text = p->texts[a] = netica_user_text(p->in, argument_names[a]);
    if (!text || (p->values[a] = dne_parse_r(text, arena)))
      continue;
    if (strstr(text, "function"))
      refuse(p, a, "holds an R function");
    else
      return netica_error(p->in, netica_user_field(p->in, argument_names[a]), CODE_DAMAGED,
                          "has a '%s' that is not an R value: %.60s", argument_names[a], text);
  }
  return true;
}

static void fall_back_on_table(const Parameters *p) {
  GString *comment = g_string_new("The stored table. These stored parameters could not be used:");
  for (Argument a = 0; a < ARGUMENT_COUNT; a++)
    if (p->texts[a])
      g_string_append_printf(comment, "\n%s = %s", argument_names[a], p->texts[a]);
  sketch_keep_table(p->in->sketch, p->node, comment, p->fault);
}

void peanut_read_parameters(const Netica *in, SketchNode *node) {
  if (!netica_user_field(in, argument_names[BETAS]))
    return;
  g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(double));
  Parameters p = {in, node, .numbers = numbers};
  if (!parse_arguments(&p, &in->sketch->arena) ||
      (!p.fault && (is_empty(p.values[BETAS]) || read_all(&p))))
    return;
  if (node->table)
    fall_back_on_table(&p);
  else
    netica_error(in, NULL, CODE_UNSUPPORTED, "has no table, and its parameters cannot be used: %s",
                 p.fault);
}

double peanut_prior_weight(Sketch *sketch, const char *text) {
  if (!text)
    return NAN;
  const RExpr *value = dne_parse_r(text, &sketch->arena);
  g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(double));
  bool single = value && append_numbers(numbers, value) && numbers->len > 0;
  for (guint i = 1; i < numbers->len; i++)
    single &= g_array_index(numbers, double, i) == g_array_index(numbers, double, 0);
  if (!single && !(value && is_empty(value)))
    sketch_drop(sketch, "prior weights that are not one number");
  return single ? g_array_index(numbers, double, 0) : NAN;
}

const char *peanut_cells(Sketch *sketch, const char *text, bool bare_names) {
  const RExpr *value = dne_parse_r(text, &sketch->arena);
  g_autoptr(GString) cells = g_string_new(NULL);
  for (value = is_call(value, "c") ? value->arguments : value; value; value = value->next) {
    g_autofree char *cell = value->kind == R_STRING ? g_strcompress(value->text) : NULL;
    if (!cell || !g_utf8_validate(cell, -1, NULL))
      return NULL;
    append_cell(g_string_append(cells, cells->len ? ", " : ""), cell, bare_names);
  }
  return text_or_null(arena_strdup(&sketch->arena, cells->str));
}
