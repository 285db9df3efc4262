// Numbers in cells, with either decimal mark.
#include "base/number.h"
#include "base/sheet_reader.h"

#include <math.h>
#include <string.h>

enum { LONGEST_NUMBER = 400 };

typedef struct {
  bool valid, negative;
  const char *digits; // after the sign
  DecimalMarks mark;
  bool doubtful; // as 1,234 is: the mark could stand between thousands
} Numeral;

static const char *skip_digits(const char *at) {
  while (g_ascii_isdigit(*at))
    at++;
  return at;
}

static Numeral scan(const char *at) {
  bool typeset_minus = strncmp(at, "−", strlen("−")) == 0;
  Numeral numeral = {.negative = *at == '-' || typeset_minus};
  numeral.digits = at + (typeset_minus ? strlen("−") : *at == '-' || *at == '+');
  const char *mark = skip_digits(numeral.digits);
  if (*mark == '.' || *mark == ',')
    numeral.mark = *mark == '.' ? MARK_POINT : MARK_COMMA;
  at = numeral.mark ? skip_digits(mark + 1) : mark;
  ptrdiff_t whole = mark - numeral.digits, decimals = numeral.mark ? at - mark - 1 : 0;
  numeral.doubtful = whole >= 1 && whole <= 3 && *numeral.digits != '0' && decimals == 3 && !*at;
  if (*at == 'e' || *at == 'E') {
    const char *power = at + 1 + (at[1] == '-' || at[1] == '+');
    at = g_ascii_isdigit(*power) ? skip_digits(power) : at;
  }
  numeral.valid = whole + decimals > 0 && !*at && at - numeral.digits <= LONGEST_NUMBER;
  return numeral;
}

DecimalMarks certain_mark(const char *cell) {
  Numeral numeral = scan(cell);
  return numeral.valid && !numeral.doubtful ? numeral.mark : 0;
}

// Spreadsheets separate cells with semicolons where the comma is the decimal mark.
static char decimal_mark(const SheetLayout *layout) {
  static const char marks[] = {
      [MARK_POINT] = '.', [MARK_COMMA] = ',', [MARK_POINT | MARK_COMMA] = 0};
  if (layout->marks)
    return marks[layout->marks];
  return layout->separator == ';' ? ',' : '.';
}

SheetStyle sheet_style(const Sheet *sheet) {
  const SheetLayout *layout = &sheet->reader->layout;
  return (SheetStyle){layout->separator, decimal_mark(layout), layout->first, layout->short_header};
}

static double read_with_comma(const char *digits) {
  char copy[LONGEST_NUMBER + 1];
  g_strlcpy(copy, digits, sizeof copy);
  return number_read(g_strdelimit(copy, ",", '.'), NULL);
}

static bool is_infinity(const char *word) {
  return g_ascii_strcasecmp(word, "inf") == 0 || g_ascii_strcasecmp(word, "infinity") == 0;
}

SheetNumber sheet_style_number(SheetStyle style, const char *cell, double *value) {
  Numeral numeral = scan(cell);
  if (!numeral.valid && !is_infinity(numeral.digits))
    return SHEET_NOT_NUMBER;
  if (numeral.doubtful && style.decimal_mark != (numeral.mark == MARK_COMMA ? ',' : '.'))
    return SHEET_AMBIGUOUS;
  double size = INFINITY;
  if (numeral.valid)
    size = numeral.mark == MARK_COMMA ? read_with_comma(numeral.digits)
                                      : number_read(numeral.digits, NULL);
  *value = numeral.negative ? -size : size;
  return SHEET_NUMBER;
}

SheetNumber sheet_number(const Sheet *sheet, const char *cell, double *value) {
  return sheet_style_number(sheet_style(sheet), cell, value);
}
