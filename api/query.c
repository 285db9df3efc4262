#include "runtime/responses/query.h"
#include "api/options.h"
#include "base/number.h"

struct pnet_server {
  pnet_model *model;
  Run run; // its own, since the caller's may go first
  ResponseOptions reading;
  Arena arena; // holds what those point to, and the rest
  QueryServer *server;
  GString *answer;
};

pnet_server *pnet_server_new(pnet_run *run, const pnet_model *model, const char *options) {
  Job *job = call_begin(run);
  ResponseFlags flags = {0};
  options_read(job, options, (Option[]){CELL_OPTIONS(flags), {0}});
  pnet_server *server = g_new(pnet_server, 1);
  *server = (pnet_server){model_keep(model),
                          {.threads = job->run->threads, .memory = job->run->memory},
                          .reading = job_response_options(job, model_of(model), &flags)};
  server->answer = arena_string(&server->arena);
  if (job_is_sound(job)) {
    arena_absorb(&server->arena, &job->arena);
    server->server = query_server_new(&server->arena, &server->run, model_of(model),
                                      &server->reading, NUMBER_DEFAULT_DIGITS);
    run_end_threads(&server->run);
    diag_absorb(&job->run->diagnostics, &server->run.diagnostics);
  }
  if (!call_end(run))
    g_clear_pointer(&server, pnet_server_free);
  return server;
}

void pnet_server_free(pnet_server *server) {
  if (!server)
    return;
  run_clear(&server->run);
  arena_free(&server->arena);
  pnet_model_free(server->model);
  g_free(server);
}

const char *pnet_query(pnet_server *server, const char *request) {
  query_answer(server->server, request, strlen(request), g_string_truncate(server->answer, 0));
  run_end_threads(&server->run);
  return server->answer->str;
}
