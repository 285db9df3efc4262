// pnet: assessment models from C. Build with `pkg-config --cflags --libs pnet`.
//
//   pnet_run *run = pnet_run_new(0);
//   pnet_model *model = pnet_compile(run, "model.pnet", NULL);
//   pnet_frame *scores =
//       model ? pnet_score(run, model, &(pnet_frame){.path = "responses.csv"}, NULL) : NULL;
//   fputs(pnet_run_messages(run), stderr);
//   ...
//   pnet_frame_free(scores);
//   pnet_model_free(model);
//   pnet_run_free(run);
//
// Errors.  A call that takes a run returns NULL (or false) if it fails, and the run tells why. It
// may have warnings after a success too. The library never prints or exits: it refuses work that
// would not fit in memory. Only if an allocation fails all the same does GLib abort.
//
// Threads.  A model, a fit and an assessment never change, so any number of threads may use one at
// once. A run and a server are for one thread at a time. No result depends on the number of
// threads.
//
// Memory.  What is passed in is borrowed for the call. A `char *` result is freed by pnet_free, and
// each other kind by its own function, which also takes NULL. They may be freed in any order.
//
// Options  are a JSON object, or NULL for none. The keys are the command's options with `_` for
// `-`, and mean the same. A null stands for the default, one string will do for a list of them, and
// an unknown key is an error.
//
// All text is UTF-8, but for paths. States run from the highest to the lowest.
#ifndef PNET_H
#define PNET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

const char *pnet_version(void);
void pnet_free(char *text);

// ---- Runs: what a call may use, and what it has to say ----

typedef struct pnet_run pnet_run;

typedef enum {
  PNET_OK,
  PNET_ERROR,     // in the model or the responses
  PNET_USAGE,     // a wrong option, or a name that the model lacks
  PNET_FILE,      // a file could not be read or written
  PNET_CANCELLED, // there is no message
} pnet_status;

// `threads` is the most that a call uses, or 0 for all cores. A run is cheap, and can be used
// again. No thread outlives a call, so the process may fork between calls.
pnet_run *pnet_run_new(int threads);
void pnet_run_free(pnet_run *run);

// During pnet_score, pnet_simulate, pnet_fit and pnet_assess, `progress` is called about ten times
// a second, always on the calling thread, with the share that is done. It returns false to cancel,
// and must not jump out. A call that ends within a tenth of a second does not use it.
typedef bool (*pnet_progress)(void *context, double done);
void pnet_run_on_progress(pnet_run *run, pnet_progress progress, void *context);

// Cancels the run's call, or its next if there is none. Safe on any thread and in a signal handler.
void pnet_run_cancel(pnet_run *run);

// These tell of the run's last call, and last until its next.
pnet_status pnet_run_status(const pnet_run *run);

// The errors, warnings and notes as the commands print them, without colour; "" for none.
const char *pnet_run_messages(const pnet_run *run);

// The same as a JSON array, as from `pnet check --json`. Each has "severity" ("error", "warning" or
// "note"), "code", "message", "hint", "file", "line" and "column". For responses in a frame, the
// file is "data" and the line is the row, from 1.
const char *pnet_run_diagnostics(const pnet_run *run);

// ---- Frames: columns of one length, for responses and results ----

#define PNET_NA INT32_MIN

typedef enum {
  PNET_DOUBLES,  // double; NaN is missing
  PNET_INTEGERS, // int32_t; PNET_NA is missing
  PNET_LOGICALS, // int32_t: 0, 1 or PNET_NA. They are read as the cells FALSE and TRUE.
  PNET_CODES,    // int32_t: `first_code` stands for levels[0]. A code without a level is missing.
  PNET_STRINGS,  // const char *; NULL is missing
  PNET_INT64S,   // int64_t; INT64_MIN is missing. Never in a result.

  // Only in scores, for a column that is carried through from a frame. The values are int32_t rows,
  // from 0, of that frame's column number `source`, so that the caller can keep its own type.
  PNET_ROWS,
} pnet_type;

typedef struct {
  const char *name;
  pnet_type type;
  const void *values; // one for each row

  const char *const *levels; // these three for PNET_CODES
  int32_t n_levels;
  int32_t first_code; // in results it is 0, and a missing code is PNET_NA

  int32_t source; // for PNET_ROWS
} pnet_column;

// As responses, a frame is read just as a file with these columns would be, where a missing value
// is an empty cell. If `path` is not NULL, that file is read instead.
typedef struct {
  size_t n_rows;
  size_t n_columns;
  const pnet_column *columns;
  const char *path;
} pnet_frame;

// Only for results. Their values belong to the caller until then, who may change them.
void pnet_frame_free(pnet_frame *frame);

// ---- Models ----

typedef struct pnet_model pnet_model;

// Compiles the file `path`. With a `text`, that stands in for the file's contents, so the path only
// names it in messages and says where its imports and sheets are; it may then be NULL.
pnet_model *pnet_compile(pnet_run *run, const char *path, const char *text);
void pnet_model_free(pnet_model *model);

// All of the model's sources and sheets as one text, from which any process gets the very same
// model without reading a file.
char *pnet_serialize(const pnet_model *model);
pnet_model *pnet_deserialize(pnet_run *run, const char *serialized);

// JSON: {"name", "title", "nodes": [{"name", "kind", "task", "title", "column", "labels", "states",
// "values", "parents"}]}. The nodes are as declared. A kind is "skill", "item" or "group", and
// parents have their full names.
char *pnet_describe(const pnet_model *model);

// A node's table: PNET_CODES for each parent, under its full name and with its states as levels,
// and then PNET_DOUBLES for each of the node's states. The first parent varies fastest.
pnet_frame *pnet_table(pnet_run *run, const pnet_model *model, const char *node);

// The resolved parameters, as from `build --format params`: the PNET_STRINGS node, step, parent,
// group and parameter, and the PNET_DOUBLES value and se.
pnet_frame *pnet_parameters(pnet_run *run, const pnet_model *model);

// SVG of a node's table or, for NULL, of the network, which needs Graphviz.
// Options: "color"; "where", a list of "PARENT=STATE[,STATE]".
char *pnet_plot(pnet_run *run, const pnet_model *model, const char *node, const char *options);

// ---- Scores and simulated people ----
//
// Whatever takes responses also takes these options: the lists "observe", "missing" and "carry";
// "lowest"; "weight"; "long", a list of three columns; "repeats"; and for a file "encoding" and
// "cas".

// The columns of `pnet score`, in full precision. Modes, medians and draws are PNET_CODES, but a
// grid's draws are PNET_DOUBLES. `answered` is PNET_INTEGERS, and `profile`, `item` and `response`
// are PNET_STRINGS. The carried columns come first: PNET_ROWS for a frame, PNET_STRINGS for a file.
//
// People whose responses are impossible get missing scores. The frame is returned all the same,
// with PNET_OK and a warning that names them.
//
// Options: "nodes", a list; "profile"; "draws" and "seed"; "history" and "woe" ("SKILL=STATE").
pnet_frame *pnet_score(pnet_run *run, const pnet_model *model, const pnet_frame *responses,
                       const char *options);

// The columns of `pnet simulate`: the PNET_INTEGERS id, and then PNET_CODES, whose levels are the
// cells that stand for the states, or for a grid PNET_DOUBLES.
// Options: "people", which is needed; "seed"; "skills".
pnet_frame *pnet_simulate(pnet_run *run, const pnet_model *model, const char *options);

// ---- One learner at a time ----

typedef struct pnet_server pnet_server;

// It keeps what makes requests fast, and nothing of any learner. Options: "lowest", "missing".
pnet_server *pnet_server_new(pnet_run *run, const pnet_model *model, const char *options);
void pnet_server_free(pnet_server *server);

// Answers a request of `pnet query`. The answer is JSON, with "error" for a bad request, and lasts
// until the server's next.
//
//   {"responses": {"Q1": "Correct"}, "next": {"target": "Algebra", "count": 3}}
const char *pnet_query(pnet_server *server, const char *request);

// ---- Calibration ----

typedef struct pnet_calibration pnet_calibration;

// A fit that does not converge is returned too, with a warning.
// Options: "se", "prior_weight", "starts", "seed", "only", "max_iterations", "tolerance".
pnet_calibration *pnet_fit(pnet_run *run, const pnet_model *model, const pnet_frame *responses,
                           const char *options);
void pnet_calibration_free(pnet_calibration *fit);

// What `pnet fit` prints, with and without --json. Each of the JSON's "parameters" has a "name"
// that no other has, such as "Q1 beta[Full]".
char *pnet_calibration_json(const pnet_calibration *fit);
char *pnet_calibration_summary(const pnet_calibration *fit);

// The covariances of the estimates: a row and a column of PNET_DOUBLES for each of the JSON's
// "parameters", under its name. They are NaN where there is no standard error. It needs "se".
pnet_frame *pnet_calibration_covariance(pnet_run *run, const pnet_calibration *fit);

// The fitted model, in full precision and with its standard errors. No file is changed.
pnet_model *pnet_calibration_model(pnet_run *run, const pnet_calibration *fit);

// As `fit -o`: a path that ends in .csv gets a calibration sheet, and any other one plain source.
// For NULL, as `fit --write`: the model's own files are changed, if they still hold what was
// compiled. Options: "force", to save a fit that did not converge or overwrite a .pnet file.
bool pnet_calibration_save(pnet_run *run, const pnet_calibration *fit, const char *path,
                           const char *options);

// ---- The quality of an assessment ----

typedef struct pnet_assessment pnet_assessment;

// Without responses (NULL) it simulates people, and so judges the design.
// Options: "label"; and without responses, "people" and "seed".
pnet_assessment *pnet_assess(pnet_run *run, const pnet_model *model, const pnet_frame *responses,
                             const char *options);
void pnet_assessment_free(pnet_assessment *assessment);

// What `pnet assess` prints, with and without --json.
char *pnet_assessment_json(const pnet_assessment *assessment);
char *pnet_assessment_summary(const pnet_assessment *assessment);

// The HTML page of `assess -o`. Options: "color".
char *pnet_assessment_page(pnet_run *run, const pnet_assessment *assessment, const char *options);

#ifdef __cplusplus
}
#endif

#endif
