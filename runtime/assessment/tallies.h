// The sums over people, and what is concluded from them. A tally lasts as long as its arena. Its
// `add` may run for different skills or items at the same time, and its `conclude` fills in the
// assessment.
#pragma once

#include "runtime/assessment/round.h"

// skills.c: reliability, classification, and the means of the groups

typedef struct SkillTally SkillTally;

SkillTally *skill_tally_new(Assessment *assessment, Arena *arena);
void skill_tally_add(SkillTally *tally, const Round *round, int skill);
void skill_tally_conclude(const SkillTally *tally);

// items.c: curves and misfit

typedef struct ItemTally ItemTally;

ItemTally *item_tally_new(Assessment *assessment, const Sample *sample, Arena *arena);
void item_tally_add(ItemTally *tally, const Round *round, int item);
void item_tally_conclude(const ItemTally *tally);

// second_look.c: marks the items that are to be set aside or doubted. Returns whether there are
// any, so that the items are to be tallied again.

bool second_look_plan(Assessment *assessment, Sample *sample);

// dif.c: items in groups

typedef struct DifTally DifTally;

// NULL, with an error, if there are too many items and groups.
DifTally *dif_tally_new(Run *run, Assessment *assessment, const Sample *sample, Arena *arena);
void dif_tally_add(DifTally *tally, const Round *round, int item);
void dif_tally_conclude(const DifTally *tally); // after item_tally_conclude

// partners.c: lists the assessment's pairs, in the order of their items. They are those that enough
// people answered together.

void partners_find(Run *run, Assessment *assessment, const Sample *sample);

// implied.c: what the model says before any response. It fills in each item's information and each
// pair's implied correlation. False after an error.

bool implied_find(Run *run, Assessment *assessment);

// pairs.c: dependence

typedef struct PairTally PairTally;

PairTally *pair_tally_new(Assessment *assessment, const Sample *sample, int threads, Arena *arena);
void pair_tally_start(PairTally *tally, const Round *round, Arena *scratch); // before its `add`s
void pair_tally_add(PairTally *tally, const Round *round, int item, int thread);
void pair_tally_conclude(const PairTally *tally); // after implied_find and second_look_plan
