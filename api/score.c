#include "api/frame.h"
#include "api/input.h"

#include <math.h>

typedef struct {
  Job *job;
  const pnet_frame *input;
  ResponseFlags reading;
  Scoring scoring;

  const Columns *columns;
  const ScoreTable *table;
  Frame *frame;
} ScoreCall;

static void add_score_column(Frame *frame, const char *name, const ScoreColumn *column) {
  const Node *node = column->node;
  if (column->kind == SCORE_STATE && node->span == 0)
    frame_add_codes(frame, name, node->states, node->n_states);
  else if (column->kind == SCORE_ANSWERED)
    frame_add(frame, name, PNET_INTEGERS);
  else
    frame_add(frame, name, column->kind == SCORE_PROFILE ? PNET_STRINGS : PNET_DOUBLES);
}

static void add_columns(void *context, const ScoreTable *table, const GPtrArray *headings) {
  ScoreCall *call = context;
  Frame *frame = call->frame;
  char **name = (char **)headings->pdata;
  call->table = table;
  for (int i = 0; i < call->columns->n_carried; i++)
    frame_add(frame, *name++, call->input->path ? PNET_STRINGS : PNET_ROWS)->source =
        call->columns->carried[i];
  if (call->scoring.history) {
    frame_add(frame, *name++, PNET_STRINGS);
    frame_add(frame, *name++, PNET_STRINGS);
  }
  for (size_t i = 0; i < table->n_columns; i++)
    add_score_column(frame, *name++, &table->columns[i]);
  if (call->scoring.hypothesis.skill)
    frame_add(frame, *name, PNET_DOUBLES);
  bool is_row_for_row = !call->input->path && !call->reading.long_columns;
  frame_reserve(call->job->run, frame, is_row_for_row ? call->input->n_rows : 0);
}

static void *part_new(void *call, Arena *arena) {
  return ARENA_OWN(arena, frame_new_like(((const ScoreCall *)call)->frame), pnet_frame_free);
}

// These set a column's value in the part's last row.
#define LAST(part, column, Type) FRAME_VALUES(part, column, Type)[(part)->public.n_rows - 1]

static void put_text(Frame *part, size_t column, const char *text) {
  LAST(part, column, const char *) = text ? arena_strdup(&part->arena, text) : NULL;
}

static void put_missing(Frame *part, size_t column) {
  pnet_type type = part->public.columns[column].type;
  if (type == PNET_DOUBLES)
    LAST(part, column, double) = NAN;
  else if (type == PNET_STRINGS)
    put_text(part, column, NULL);
  else
    LAST(part, column, int32_t) = PNET_NA;
}

static void put_carried(const ScoreCall *call, Frame *part, const ScoreRow *row) {
  const char *cell = row->batch->carried + row->batch->carried_at[row->person];
  for (size_t i = 0; i < (size_t)call->columns->n_carried; i++, cell += strlen(cell) + 1)
    if (call->input->path)
      put_text(part, i, *cell ? cell : NULL);
    else
      LAST(part, i, int32_t) = (int32_t)(row->batch->lines[row->person] - 1);
}

static void put_profile(const ScoreTable *table, Frame *part, size_t column, const ScoreRow *row) {
  GString *profile = g_string_new(NULL);
  score_table_append_profile(table, row->scores, row->place, profile);
  LAST(part, column, const char *) = arena_take(&part->arena, profile);
}

static void put_scores(const ScoreTable *table, Frame *part, size_t at, const ScoreRow *row) {
  const double *numbers = scores_numbers(row->scores, row->place);
  const int *states = scores_states(row->scores, row->place, 0);
  double loglik = row->scores->loglik[row->place];
  for (const ScoreColumn *c = table->columns, *end = c + table->n_columns; c < end; c++, at++) {
    if (c->kind == SCORE_ANSWERED)
      LAST(part, at, int32_t) = (int32_t)row->answered;
    else if (!isfinite(loglik))
      put_missing(part, at);
    else if (c->kind <= SCORE_MEAN)
      LAST(part, at, double) = numbers[c->at];
    else if (c->kind == SCORE_LOGLIK)
      LAST(part, at, double) = loglik;
    else if (c->kind == SCORE_PROFILE)
      put_profile(table, part, at, row);
    else if (c->node->span > 0)
      LAST(part, at, double) = c->node->values[states[c->at]];
    else
      LAST(part, at, int32_t) = states[c->at];
  }
}

static void add_row(void *context, void *state, const ScoreRow *row) {
  const ScoreCall *call = context;
  Frame *part = state;
  frame_grow(NULL, part, 1);
  part->public.n_rows++;
  put_carried(call, part, row);
  size_t at = (size_t)call->columns->n_carried;
  if (call->scoring.history) {
    put_text(part, at++, row->item);
    put_text(part, at++, row->response);
  }
  put_scores(call->table, part, at, row);
  if (call->scoring.hypothesis.skill)
    LAST(part, at + call->table->n_columns, double) = row->woe;
}

static bool deliver(void *context, void *part, G_GNUC_UNUSED const Batch *batch) {
  const ScoreCall *call = context;
  return call->frame->values && frame_take_rows(call->job->run, call->frame, part);
}

// The others' scores are of use all the same, and an error would cost the caller those.
static void warn_of(Diagnostics *diagnostics, Diagnostics *unscored) {
  for (size_t i = 0; i < unscored->count; i++)
    if (unscored->items[i]->severity == SEVERITY_ERROR)
      unscored->items[i]->severity = SEVERITY_WARNING;
  unscored->warnings += unscored->errors;
  unscored->errors = 0;
  diag_absorb(diagnostics, unscored);
}

static void score(void *context) {
  ScoreCall *call = context;
  Responses *responses = input_open(call->job, call->scoring.model, call->input, &call->reading);
  if (!responses)
    return;
  call->columns = &responses->columns;
  g_auto(Diagnostics) unscored = {0};
  ScoreSink sink = {call, add_columns, part_new, add_row, .deliver = deliver};
  if (scores_make(&call->scoring, responses, &sink, &unscored))
    warn_of(&call->job->run->diagnostics, &unscored);
  input_close(call->job, responses);
}

pnet_frame *pnet_score(pnet_run *run, const pnet_model *model, const pnet_frame *responses,
                       const char *options) {
  ScoreCall call = {call_begin(run), responses, .frame = frame_new()};
  ScoreFlags flags = {0};
  const Option known[] = {{"nodes", OPTION_LIST, &flags.nodes},
                          {"profile", OPTION_SWITCH, &flags.profile},
                          {"draws", OPTION_TEXT, &flags.draws},
                          {"seed", OPTION_TEXT, &flags.seed},
                          {"history", OPTION_SWITCH, &flags.history},
                          {"woe", OPTION_TEXT, &flags.woe},
                          RESPONSE_OPTIONS(call.reading),
                          {0}};
  options_read(call.job, options, known);
  call.scoring = job_scoring(call.job, &flags);
  job_choose_scored(call.job, model_of(model), &flags, &call.scoring);
  if (job_is_sound(call.job))
    call_watch(run, score, &call);
  return call_end_with_frame(run, call.frame);
}
