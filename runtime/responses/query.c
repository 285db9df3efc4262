#include "runtime/responses/query.h"

#include "base/number.h"
#include "runtime/inference/density.h"
#include "runtime/inference/scores.h"
#include "runtime/responses/query_request.h"

#include <math.h>

enum { MOST_FAMILY_BYTES = 256 << 20 };

struct QueryServer {
  const Model *model;
  int digits;
  Network *network;
  Joints *joints;
  Candidates candidates;
  RequestReader *reader;

  // Of the request in hand.
  QueryRequest request;
  GString *out;
  const Node *too_dense;
  Arena arena;
};

QueryServer *query_server_new(Arena *owner, Run *run, const Model *model,
                              const ResponseOptions *options, int digits) {
  g_autofree bool *observed = g_new(bool, (size_t)model->n_nodes + 1);
  for (int i = 0; i < model->n_nodes; i++)
    observed[i] = true;
  Network *network = network_new(owner, run, model, &(Query){observed, .own_plans = true});
  if (!network)
    return NULL;
  QueryServer *s = ARENA_CHILD(owner, QueryServer);
  *s = (QueryServer){model, digits, network, .joints = joints_new(owner, network)};
  s->candidates = candidates_find(owner, network, MIN(MOST_FAMILY_BYTES, run->memory / 4));
  s->reader = request_reader_new(owner, model, &s->candidates, options);
  return s;
}

static void append_number(const QueryServer *s, const char *before, double number) {
  g_string_append(s->out, before);
  if (isfinite(number))
    number_append(s->out, number, s->digits);
  else
    g_string_append(s->out, "null");
}

static void append_node(void *context, size_t index, double *probabilities) {
  QueryServer *s = context;
  const Node *node = s->request.nodes[index];
  if (!probabilities) {
    s->too_dense = node;
    return;
  }
  double numbers[MAX_STATES + SUMMARY_NUMBERS];
  memcpy(numbers, probabilities, (size_t)node->n_states * sizeof *numbers);
  scores_summarise(node, numbers, (int[FIRST_DRAW]){0});
  json_append_text(g_string_append(s->out, index ? ", " : ""), node->name);
  for (int state = 0; state < node->n_states; state++)
    append_number(s, state ? ", " : ": {\"probs\": [", numbers[state]);
  g_string_append_c(s->out, ']');
  if (node->kind != NODE_GROUP) {
    append_number(s, ", \"eap\": ", numbers[node->n_states]);
    append_number(s, ", \"sd\": ", numbers[node->n_states + 1]);
  }
  g_string_append_c(s->out, '}');
}

static void append_nodes(QueryServer *s) {
  Joint *list = ARENA_NEW(&s->arena, Joint, s->request.n_nodes);
  for (int i = 0; i < s->request.n_nodes; i++)
    list[i] = (Joint){1, &s->request.nodes[i]->index};
  s->too_dense = NULL;
  g_string_append(s->out, ", \"nodes\": {");
  joints_each(s->joints, list, (size_t)s->request.n_nodes, append_node, s);
  g_string_append_c(s->out, '}');
}

static void append_next(QueryServer *s) {
  Ranking ranking = ranking_find(&s->arena, s->model, &s->candidates, s->joints, &s->request.person,
                                 s->request.next);
  g_string_append(s->out, ", \"next\": [");
  for (size_t i = 0; i < ranking.count; i++) {
    g_string_append(s->out, i ? ", {\"name\": " : "{\"name\": ");
    json_append_text(s->out, s->candidates.list[ranking.best[i].candidate].name);
    append_number(s, ", \"value\": ", ranking.best[i].value);
    g_string_append_c(s->out, '}');
  }
  for (size_t i = 0; i < ranking.n_unranked; i++)
    json_append_text(g_string_append(s->out, i ? ", " : "], \"unranked\": ["),
                     s->candidates.list[ranking.unranked[i]].name);
  g_string_append_c(s->out, ']');
}

static const char *describe_density(QueryServer *s) {
  g_auto(Diagnostics) found = {0};
  density_report(s->network, &s->request.person, "the responses make a network that is", NULL, 0,
                 &found);
  return arena_strdup(&s->arena, found.items[0]->message);
}

// Returns NULL, or the error that is to replace what was appended.
static const char *append_results(QueryServer *s, json_t *json) {
  const char *error = request_read(s->reader, json, &s->arena, &s->request);
  if (error)
    return error;
  double loglik = joints_start(s->joints, &s->request.person);
  if (!isfinite(loglik))
    return isnan(loglik) ? describe_density(s) : "the responses are impossible under the model";
  append_number(s, ", \"loglik\": ", loglik);
  append_nodes(s);
  if (s->too_dense)
    return arena_printf(&s->arena, "with '%s', the network is too dense for exact inference",
                        s->too_dense->name);
  if (s->request.wants_next)
    append_next(s);
  if (!joints_ran_out(s->joints))
    return NULL;
  return "the request takes more than the limit of 2^32 cell operations; ask for fewer nodes or "
         "targets, or narrow the choice with 'label' or 'among'";
}

static json_t *parse(QueryServer *s, const char *request, size_t size, const char **error) {
  if (size > MAX_REQUEST_BYTES) {
    *error = "the request is longer than the limit of 4 MB";
    return NULL;
  }
  json_error_t fault;
  size_t flags = JSON_REJECT_DUPLICATES | JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL;
  json_t *json = json_loadb(request, size, flags, &fault);
  if (!json)
    *error =
        arena_printf(&s->arena, "the line is not JSON: %s, at byte %d", fault.text, fault.position);
  return json;
}

// The mark that ends a key or a value of an object, in valid JSON.
static const char *skip_part(const char *at) {
  for (int depth = 0; depth > 0 || (*at != ':' && *at != ',' && *at != '}'); at++)
    if (*at == '[' || *at == '{')
      depth++;
    else if (*at == ']' || *at == '}')
      depth--;
    else if (*at == '"')
      for (at++; *at != '"';)
        at += *at == '\\' ? 2 : 1;
  return at;
}

// Copies the id from a request that has one. Parsed, its numbers would lose their digits. Jansson
// keeps the keys in the order of the text.
static void append_id(GString *out, json_t *json, const char *request, size_t size) {
  const char *start = request, *end = memchr(request, '{', size), *key;
  json_t *value;
  json_object_foreach(json, key, value) {
    start = skip_part(end + 1) + 1;
    end = skip_part(start);
    if (strcmp(key, "id") == 0)
      break;
  }
  for (start += strspn(start, " \t\r\n"); start < end; start++)
    if ((guchar)*start >= ' ') // the answer is one line
      g_string_append_c(out, *start);
}

void query_answer(QueryServer *s, const char *request, size_t size, GString *out) {
  arena_reset(&s->arena);
  const char *error = NULL;
  json_t *json = parse(s, request, size, &error);
  s->out = g_string_append(out, "{\"id\": ");
  if (json_object_get(json, "id"))
    append_id(out, json, request, size);
  else
    g_string_append(out, "null");
  size_t after_id = out->len;
  if (json)
    error = append_results(s, json);
  if (error) {
    g_string_append(g_string_truncate(out, after_id), ", \"error\": ");
    json_append(out, json_text(error), JSON_ENCODE_ANY);
  }
  g_string_append(out, "}\n");
  json_decref(json);
}
