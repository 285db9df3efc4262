#include "api/frame.h"
#include "api/options.h"
#include "runtime/inference/simulation.h"
#include "runtime/model/cells.h"

enum { BLOCK_DRAWS = 1 << 18 };

typedef struct {
  Run *run;
  Simulation simulation;
  Frame *frame;

  const GPtrArray *nodes; // of the columns after the ids
  const Sampler *sampler;
  size_t block_people;
} SimulateCall;

static void add_columns(const SimulateCall *call) {
  g_autoptr(GString) id = simulation_id_name(call->simulation.model);
  frame_add(call->frame, id->str, PNET_INTEGERS);
  for (guint i = 0; i < call->nodes->len; i++) {
    const Node *node = call->nodes->pdata[i];
    const char *cells[MAX_STATES];
    for (int s = 0; s < node->n_states; s++)
      cells[s] = coding_write(node, s);
    if (node_takes_values(node))
      frame_add(call->frame, node->column, PNET_DOUBLES);
    else
      frame_add_codes(call->frame, node->column, cells, node->n_states);
  }
}

static void draw_block(void *context, size_t block) {
  const SimulateCall *call = context;
  const Simulation *simulation = &call->simulation;
  if (run_is_cancelled(call->run))
    return;
  size_t first = block * call->block_people,
         count = MIN(call->block_people, simulation->people - first);
  g_autofree uint16_t *drawn = g_new(uint16_t, count * (size_t)simulation->model->n_nodes + 1);
  sampler_draw(call->sampler, simulation->seed, first, count, drawn);
  for (size_t i = first; i < first + count; i++)
    FRAME_VALUES(call->frame, 0, int32_t)[i] = (int32_t)(i + 1);
  for (guint column = 1; column <= call->nodes->len; column++) {
    const Node *node = call->nodes->pdata[column - 1];
    const uint16_t *states = drawn + (size_t)node->index * count;
    if (node_takes_values(node))
      for (size_t i = 0; i < count; i++)
        FRAME_VALUES(call->frame, column, double)[first + i] = node->values[states[i]];
    else
      for (size_t i = 0; i < count; i++)
        FRAME_VALUES(call->frame, column, int32_t)[first + i] = states[i];
  }
  run_progress(call->run, (double)first / (double)simulation->people);
}

static void simulate(void *context) {
  SimulateCall *call = context;
  const Model *model = call->simulation.model;
  size_t people = call->simulation.people;
  g_autoptr(GPtrArray) nodes = simulation_nodes(&call->simulation);
  g_auto(Arena) arena = {0};
  Sampler *sampler = sampler_new(&arena, call->run, model);
  call->nodes = nodes;
  call->sampler = sampler;
  call->block_people = CLAMP(BLOCK_DRAWS / ((size_t)model->n_nodes + 1), 16, SAMPLER_BLOCK);
  add_columns(call);
  if (!sampler || !frame_reserve(call->run, call->frame, people))
    return;
  call->frame->public.n_rows = people;
  // A thread takes many blocks at a time, so that few pages of the result are touched by two.
  run_each(call->run, (people + call->block_people - 1) / call->block_people, 16, draw_block, call);
}

pnet_frame *pnet_simulate(pnet_run *run, const pnet_model *model, const char *options) {
  Job *job = call_begin(run);
  SimulationFlags flags = {0};
  const Option known[] = {{"people", OPTION_TEXT, &flags.people},
                          {"seed", OPTION_TEXT, &flags.seed},
                          {"skills", OPTION_SWITCH, &flags.skills},
                          {0}};
  options_read(job, options, known);
  SimulateCall call = {job->run, job_simulation(job, &flags), .frame = frame_new()};
  call.simulation.model = model_of(model);
  if (call.simulation.people > INT32_MAX)
    job_fail(job, JOB_REFUSED, "a frame has at most %d rows; the command writes more", INT32_MAX);
  if (job_is_sound(job))
    call_watch(run, simulate, &call);
  return call_end_with_frame(run, call.frame);
}
