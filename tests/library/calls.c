// What only a caller in C can see. tests/python compares the results with the commands'.
#include "api/pnet.h"

#include <CUnit/Basic.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

static const char SOURCE[] = "skill A\nitem Q(A)\n";
static pnet_run *run;
static pnet_model *model;

static const pnet_column *find(const pnet_frame *frame, const char *name) {
  for (size_t i = 0; i < frame->n_columns; i++)
    if (strcmp(frame->columns[i].name, name) == 0)
      return &frame->columns[i];
  CU_FAIL_FATAL("there is no such column");
  return NULL;
}

static void check_failure(const void *result, pnet_status status, const char *words) {
  CU_ASSERT_PTR_NULL(result);
  CU_ASSERT_EQUAL(pnet_run_status(run), status);
  CU_ASSERT_PTR_NOT_NULL(strstr(pnet_run_messages(run), words));
}

static pnet_frame *score_column(pnet_column column, size_t n_rows) {
  return pnet_score(run, model, &(pnet_frame){n_rows, 1, .columns = &column}, NULL);
}

// Each holds a right answer, a wrong one and none.
static void every_type_gives_the_same_scores(void) {
  const pnet_column columns[] = {
      {"Q", PNET_DOUBLES, .values = (double[]){1, 0, NAN}},
      {"Q", PNET_INTEGERS, .values = (int32_t[]){1, 0, PNET_NA}},
      {"Q", PNET_INT64S, .values = (int64_t[]){1, 0, INT64_MIN}},
      {"Q", PNET_LOGICALS, .values = (int32_t[]){1, 0, PNET_NA}},
      {" q ", PNET_STRINGS, .values = (const char *[]){" correct ", "0", NULL}},
      {"Q", PNET_CODES, (int32_t[]){2, 1, PNET_NA}, (const char *[]){"Incorrect", "Correct"}, 2,
       .first_code = 1},
      {"Q", PNET_CODES, (int32_t[]){0, 1, 7}, (const char *[]){"1", "0", "\xFF"}, .n_levels = 3},
  };
  pnet_frame *table = pnet_table(run, model, "Q");
  const double *chances = find(table, "Correct")->values;
  double high = chances[0] / (chances[0] + chances[1] + chances[2]);
  for (size_t i = 0; i < COUNT(columns); i++) {
    pnet_frame *scores = score_column(columns[i], 3);
    CU_ASSERT_FATAL(scores && scores->n_rows == 3);
    const double *p = find(scores, "A.High")->values;
    CU_ASSERT_DOUBLE_EQUAL(p[0], high, 1e-14);
    CU_ASSERT_DOUBLE_EQUAL(p[1], ((const double *)find(scores, "A.Low")->values)[0], 1e-14);
    CU_ASSERT_DOUBLE_EQUAL(p[2], 1.0 / 3, 1e-14);
    CU_ASSERT_STRING_EQUAL(pnet_run_messages(run), "");
    pnet_frame_free(scores);
  }
  pnet_frame_free(table);
}

static void bad_frames_are_refused(void) {
  const char *texts[] = {"Correct", "Corr\xE9"
                                    "ct"};
  check_failure(score_column((pnet_column){"Q", PNET_STRINGS, .values = texts}, 2), PNET_ERROR,
                "data:2: error: column 1, 'Q', is not UTF-8");
  check_failure(score_column((pnet_column){"Q", PNET_ROWS, .values = texts}, 1), PNET_USAGE,
                "type");
  check_failure(score_column((pnet_column){"Q", .type = PNET_DOUBLES}, 1), PNET_USAGE, "no values");
  check_failure(score_column((pnet_column){"Q", PNET_CODES, texts, .n_levels = 2}, 1), PNET_USAGE,
                "no levels");
  check_failure(pnet_score(run, model, &(pnet_frame){0}, NULL), PNET_ERROR, "no columns");
  check_failure(pnet_score(run, model, NULL, NULL), PNET_USAGE, "no responses");
  check_failure(pnet_score(run, model, &(pnet_frame){.path = "absent.csv"}, NULL), PNET_FILE,
                "absent.csv");
}

static void bad_options_and_texts_are_refused(void) {
  check_failure(pnet_simulate(run, model, "{\"peple\": 1}"), PNET_USAGE, "did you mean 'people'");
  check_failure(pnet_simulate(run, model, "[1]"), PNET_USAGE, "no JSON object");
  check_failure(pnet_simulate(run, model, "{\"people\": 1.5}"), PNET_USAGE, "not '1.5'");
  check_failure(pnet_simulate(run, model, "{\"people\": 1, \"skills\": 1}"), PNET_USAGE, "true or");
  check_failure(pnet_simulate(run, model, "{\"people\": 1e12}"), PNET_USAGE, "at most");
  check_failure(pnet_deserialize(run, "{\"format\": \"pnet-model\"}"), PNET_USAGE, "damaged");
  check_failure(pnet_deserialize(run, "x"), PNET_USAGE, "damaged");
  check_failure(pnet_compile(run, NULL, NULL), PNET_USAGE, "a path or a text");
  check_failure(pnet_compile(run, "m.pnet", "item Q(B)"), PNET_ERROR, "m.pnet:1:8: error");
  CU_ASSERT_PTR_NOT_NULL(strstr(pnet_run_diagnostics(run), "\"code\": \"unknown_name\""));
}

static void a_cancel_ends_one_call(void) {
  pnet_run_cancel(run);
  check_failure(pnet_simulate(run, model, "{\"people\": 10}"), PNET_CANCELLED, "");
  pnet_frame *people = pnet_simulate(run, model, "{\"people\": 10}");
  CU_ASSERT(people && people->n_rows == 10);
  pnet_frame_free(people);
}

static bool cancel_at_once(void *caller, double done) {
  CU_ASSERT(pthread_equal(*(pthread_t *)caller, pthread_self()));
  CU_ASSERT(done >= 0 && done <= 1);
  return false;
}

static void progress_is_on_the_calling_thread_and_cancels(void) {
  pnet_model *large = pnet_compile(run, "examples/aced.pnet", NULL);
  pnet_frame *people = pnet_simulate(run, large, "{\"people\": 20000}");
  pthread_t caller = pthread_self();
  pnet_run_on_progress(run, cancel_at_once, &caller);
  check_failure(pnet_fit(run, large, people, "{\"starts\": 10000}"), PNET_CANCELLED, "");
  pnet_run_on_progress(run, NULL, NULL);
  pnet_frame_free(people);
  pnet_model_free(large);
}

static void results_outlive_their_model_and_run(void) {
  pnet_run *own = pnet_run_new(2);
  pnet_model *first = pnet_compile(own, NULL, SOURCE);
  pnet_frame *people = pnet_simulate(own, first, "{\"people\": 100}");
  pnet_calibration *fit = pnet_fit(own, first, people, NULL);
  pnet_assessment *assessment = pnet_assess(own, first, people, NULL);
  pnet_server *server = pnet_server_new(own, first, "{\"missing\": 9}");
  pnet_model_free(first);
  pnet_run_free(own);
  CU_ASSERT_STRING_EQUAL(find(people, "Q")->levels[0], "Correct");
  pnet_frame_free(people);
  CU_ASSERT_PTR_NOT_NULL(
      strstr(pnet_query(server, "{\"responses\": {\"Q\": 9}}"), "\"loglik\": 0,"));
  char *page = pnet_assessment_page(run, assessment, NULL), *json = pnet_calibration_json(fit);
  CU_ASSERT(strstr(page, "</html>") && strstr(json, "\"name\": \"Q beta\""));
  pnet_free(page);
  pnet_free(json);
  pnet_server_free(server);
  pnet_assessment_free(assessment);
  pnet_calibration_free(fit);
}

static bool simulates_on_threads(void) {
  pnet_frame *people = pnet_simulate(run, model, "{\"people\": 100000}");
  pnet_frame_free(people);
  return pnet_run_status(run) == PNET_OK;
}

static void the_child_of_a_fork_can_work(void) {
  CU_ASSERT(simulates_on_threads());
  pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(!simulates_on_threads());
  }
  int status;
  CU_ASSERT(waitpid(child, &status, 0) == child && status == 0);
}

int main(void) {
  run = pnet_run_new(4);
  model = pnet_compile(run, NULL, SOURCE);
  CU_initialize_registry();
  CU_pSuite suite = CU_add_suite("calls", NULL, NULL);
  CU_ADD_TEST(suite, every_type_gives_the_same_scores);
  CU_ADD_TEST(suite, bad_frames_are_refused);
  CU_ADD_TEST(suite, bad_options_and_texts_are_refused);
  CU_ADD_TEST(suite, a_cancel_ends_one_call);
  CU_ADD_TEST(suite, progress_is_on_the_calling_thread_and_cancels);
  CU_ADD_TEST(suite, results_outlive_their_model_and_run);
  CU_ADD_TEST(suite, the_child_of_a_fork_can_work);
  CU_basic_run_tests();
  bool passed = CU_get_number_of_failures() == 0;
  CU_cleanup_registry();
  pnet_model_free(model);
  pnet_run_free(run);
  return !passed;
}
