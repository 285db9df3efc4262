// Columns that are no node's. They are carried, so one that was meant for an item would lose its
// responses without a word.
#pragma once

#include "runtime/responses/columns.h"

// Strangers that are empty in the first rows, as those of a later booklet are. They are judged at
// the end of the file.
typedef struct {
  int *columns;
  int count;
  GPtrArray *vocabularies; // of items without a column
} Suspects;

// Where items lack columns, refuses a stranger that has nearly the name of one, or whose first rows
// hold what look like responses; and a file that has no responses, unless that is meant. The result
// lasts as long as the columns.
Suspects strangers_check(Columns *columns);

// The suspects' tallies follow those of the coding's sets. The first of these is safe on any
// thread.
void suspects_study(const Suspects *suspects, const Coding *coding, const SheetRow *row, Memo *memo,
                    Tally *tallies);
void suspects_check(const Suspects *suspects, const Tally *tallies, const Columns *columns);

// For a reader that carries nothing: a note that names the columns that are not used.
void strangers_note_unused(const Columns *columns);
