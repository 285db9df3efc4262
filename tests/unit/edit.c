// The exact text that edits leave, and drafts on disk. edit_properties.c tries them at random.
#include "tests/unit/unit.h"

#include "compiler/rewrite/edit.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

static const char head[] = "skill A; skill B; let Easy = -1; let Slopes = (Easy + 2, 2)\n"
                           "rubric R(P, Q) { states = [F, H, N]; intercept = [-1, Easy + 1] }\n";

#define SET(what, ...) ((Change){"X", .setting = SETTING_##what, __VA_ARGS__})

static const char *text_of(const Draft *draft) {
  return ((const Tree *)draft_compilation(draft)->trees->pdata[0])->source->text;
}

static Compilation *with_head(const char *text) {
  g_autofree char *whole = g_strconcat(head, text, NULL);
  return unit_compile(whole);
}

// `wanted` is the new text, or the code of the refusal.
static void expect(const char *text, Change change, const char *wanted) {
  g_autoptr(Compilation) compilation = with_head(text);
  g_autoptr(Draft) draft = draft_from(NULL, compilation);
  bool done = draft_apply(draft, &change, false);
  ASSERT_TEXT(done ? text_of(draft) + strlen(head)
                   : explanations[draft_refusal(draft)->items[0]->code].name,
              wanted);
  CU_ASSERT(done || !draft_is_changed(draft));
}

TEST(only_the_number_changes) {
  expect("item X(A,B){alpha=( B :2. ,A:1/3)} # why", SET(ALPHA, .parent = 1, .number = 1.5),
         "item X(A,B){alpha=( B :1.5 ,A:1/3)} # why");
  expect("item X(A) { beta = Easy }", SET(BETA, .parent = EVERY, .number = -1),
         "item X(A) { beta = Easy }");
}

TEST(spellings_stay) {
  Change beta = SET(BETA, .parent = EVERY, .number = 0.7), alpha = SET(ALPHA, .number = 2);
  expect("item X(A) { intercept = 1; shift = 0.4 }", beta,
         "item X(A) { intercept = -0.3; shift = 0.4 }");
  expect("item X(A) { ln_alpha = 0.1 }", alpha, "item X(A) { ln_alpha = log(2) }");
  expect("skill X(A) { r2 = 0.6 }", SET(SCALE, .number = 0.5), "skill X(A) { scale = 0.5 }");
  expect("skill X(A) { r2 = 0.6 }", alpha, "skill X(A) { r2 = 0.6; alpha = 2 }");
}

TEST(inherited_values_become_overrides) {
  Change alpha = SET(ALPHA, .step = EVERY, .parent = 1, .number = 3);
  expect("item X(A, B) # why", alpha, "item X(A, B) { alpha = (1, 3) } # why");
  expect("item X(A, B) { alpha = Slopes }", alpha, "item X(A, B) { alpha = (Easy + 2, 3) }");
  expect("item X(A, B) {\r\n\tbeta = 1 # why\r\n}", alpha,
         "item X(A, B) {\r\n\tbeta = 1 # why\r\n\talpha = (1, 3)\r\n}");
  expect("item X = R(B, A)", SET(BETA, .step = 1, .parent = EVERY, .number = -2),
         "item X = R(B, A) {\n  level H { intercept = 2 }\n}");
}

TEST(names_are_added_where_check_needs_them) {
  expect("item X(A) { states = [F, H, N]; beta = [1, 0] }",
         SET(BETA, .step = 1, .parent = EVERY, .number = 2),
         "item X(A) { states = [F, H, N]; beta = [F: 1, H: 2] }");
}

TEST(what_depends_on_a_setting_follows_it) {
  expect("item X(A, B) { alpha = (1, 2); intercept = 1 }", SET(RULE, .name = "OffsetConjunctive"),
         "item X(A, B) { alpha = 1.5; beta = -1; rule = OffsetConjunctive }");
  expect("item X(A, B) { alpha = (1, 2) }", SET(RULE, .name = "Inhibitor"),
         "item X(A, B) { alpha = (B: 2); rule = Inhibitor; threshold = (A: Medium) }");
  expect("skill X(A) { r2 = 0.5; beta = 1 }", SET(LINK, .name = "gradedResponse"),
         "skill X(A) { beta = [1.674, 0.326]; link = gradedResponse }");
  expect("item X(A, B) { level F(B, A) { alpha = (2, 3) }; level N }", SET(Q, .parents = 1),
         "item X(A, B) { level F(A) { alpha = 3 }; level N }");
}

TEST(a_row_gets_a_line_of_its_own) {
  expect(
      "item X(A) {\n  table {\n    () -> [0.5, 0.5] # why\n  }\n}",
      SET(TABLE_ROW, .row = 0, .probabilities = (double[]){0.9, 0.1}),
      "item X(A) {\n  table {\n    ()     -> [0.5, 0.5] # why\n    (High) -> [0.9, 0.1]\n  }\n}");
}

TEST(refusals_change_nothing) {
  expect("item X = R(A, B) { link = gradedResponse }", SET(BETA, .parent = EVERY, .number = -5),
         "crossing");
  expect("item X(A)", SET(GUESS, .number = 1), "range");
  expect("item X(A)", SET(ALPHA, .step = 4, .number = 1), "edit");
  expect("item X(A)", SET(RULE, .name = "Nonesuch"), "edit");
  expect("item X(A) { rule = Disjunctive }; let Conjunctive = 1", SET(RULE, .name = "Conjunctive"),
         "edit");
}

TEST(a_link_without_a_fixed_parameter_is_refused) {
  expect("skill X(A) { scale = 1; fixed = scale }", SET(LINK, .name = "partialCredit"),
         explanations[CODE_NOT_APPLICABLE].name);
  expect("item X(A) { guess = 0.1; fixed = beta, guess }", SET(LINK, .name = "normalLink"),
         explanations[CODE_NOT_APPLICABLE].name);
}

TEST(a_rubrics_new_parents_fix_the_overrides_of_its_nodes) {
  g_autoptr(Compilation) compilation = with_head("item X = R(A, B) { alpha = [(1, 2), (3, 4)] }");
  g_autoptr(Draft) draft = draft_from(NULL, compilation);
  CU_ASSERT(draft_apply(draft, &SET(Q, .in_rubric = true, .step = 1, .parents = 2), false));
  CU_ASSERT(strstr(text_of(draft), "H: (0, 1),") && strstr(text_of(draft), "[(1, 2), 4]"));
}

TEST(fitted_numbers_get_more_digits_only_where_they_must) {
  const char *text = "item X = R(A, B) { link = gradedResponse }\nitem Y = R(A, B)";
  g_autoptr(Compilation) compilation = with_head(text);
  g_autoptr(Compilation) fitted = with_head(text);
  for (int i = 2; i < 4; i++)
    for (int s = 0; s < 2; s++) {
      fitted->model.nodes[i].steps[s].alpha[0] = 1 / 3.0;
      fitted->model.nodes[i].steps[s].beta[0] = 0.12345678 - s * 1e-8;
    }
  g_autoptr(Draft) draft = draft_from(NULL, compilation);
  CU_ASSERT(draft_match(draft, &fitted->model, 6));
  ASSERT_TEXT(text_of(draft) + strlen(head),
              "item X = R(A, B) { link = gradedResponse; alpha = (0.333333333, 1); intercept = "
              "[-0.12345678, -0.12345677] }\n"
              "item Y = R(A, B) { alpha = (0.333333, 1); intercept = [-0.123457, -0.123457] }");
}

TEST(a_drag_is_one_undo_and_leaves_no_trace_when_put_back) {
  g_autoptr(Compilation) compilation = with_head("item X(A) { beta = Easy }\n");
  g_autoptr(Draft) draft = draft_from(NULL, compilation);
  CU_ASSERT(draft_apply(draft, &SET(GUESS, .number = 0.2), false));
  for (int i = 0; i < 3; i++)
    CU_ASSERT(draft_apply(draft, &SET(BETA, .parent = EVERY, .number = 1 - i), i > 0));
  CU_ASSERT(g_str_has_suffix(text_of(draft), "{ beta = Easy; guess = 0.2 }\n"));
  CU_ASSERT(draft_apply(draft, &SET(BETA, .parent = EVERY, .number = 5), true));
  g_autoptr(GString) patch = g_string_new(NULL);
  draft_append_patch(draft, 0, patch);
  ASSERT_TEXT(patch->str, "--- test.pnet\n+++ test.pnet\n@@ -3,1 +3,1 @@\n"
                          "-item X(A) { beta = Easy }\n+item X(A) { beta = 5; guess = 0.2 }\n");
  CU_ASSERT(draft_undo(draft) && draft_undo(draft) && !draft_undo(draft) &&
            !draft_is_changed(draft));
  CU_ASSERT(draft_redo(draft) && draft_redo(draft) && !draft_redo(draft));
  CU_ASSERT(g_str_has_suffix(text_of(draft), "{ beta = 5; guess = 0.2 }\n"));
}

TEST(text_edits_are_sorted_and_must_not_overlap) {
  g_autoptr(Source) s = source_new("", "abcdef", 6);
  TextEdit list[] = {
      {{s, 4, 5}, "E"}, {{s, 1, 1}, "1"}, {{s, 1, 3}, ""}, {{s, 1, 1}, "2"}, {{s, 4, 5}, "E"}};
  g_autoptr(GArray) edits = g_array_new(FALSE, FALSE, sizeof(TextEdit));
  g_autoptr(GString) out = g_string_new(NULL);
  CU_ASSERT(text_edits_sort(g_array_append_vals(edits, list, G_N_ELEMENTS(list))));
  text_edits_apply(edits, source_span(s), out);
  ASSERT_TEXT(out->str, "a12dEf");
  CU_ASSERT_FALSE(text_edits_sort(g_array_append_val(edits, ((TextEdit){{s, 2, 4}, ""}))));
}

// On disk

typedef struct {
  char *folder, *main, *part, *link;
} Files;

static Files make_files(void) {
  Files f = {.folder = g_dir_make_tmp("pnet-test-XXXXXX", NULL)};
  f.main = g_build_filename(f.folder, "main.pnet", NULL);
  f.part = g_build_filename(f.folder, "part.pnet", NULL);
  f.link = g_build_filename(f.folder, "link.pnet", NULL);
  g_file_set_contents(f.main, "import \"part.pnet\" # why\nimport \"link.pnet\"\nitem X(A)\n", -1,
                      NULL);
  g_file_set_contents(f.part, "\xEF\xBB\xBFskill A # last", -1, NULL);
  CU_ASSERT(symlink("part.pnet", f.link) == 0);
  return f;
}

static void remove_files(Files *f) {
  char *paths[] = {f->main, f->part, f->link, f->folder};
  for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
    CU_ASSERT(g_remove(paths[i]) == 0);
    g_free(paths[i]);
  }
}

static bool holds(const char *path, const char *part) {
  g_autofree char *text = NULL;
  return g_file_get_contents(path, &text, NULL, NULL) && strstr(text, part);
}

static Draft *shift_both(const Files *f, double shift) {
  Draft *draft = draft_open(NULL, f->main, NULL);
  CU_ASSERT(draft_apply(draft, &SET(SHIFT, .number = shift), false));
  CU_ASSERT(draft_apply(draft, &(Change){"A", .setting = SETTING_SHIFT, .number = shift}, true));
  return draft;
}

TEST(a_draft_saves_all_its_files_or_none) {
  Files f = make_files();
  g_autoptr(Draft) draft = shift_both(&f, 1);
  g_autoptr(GString) joined = g_string_new(NULL);
  append_plain_source(draft_compilation(draft), joined);
  ASSERT_TEXT(joined->str, "skill A { shift = 1 } # last\n# why\nitem X(A) { shift = 1 }\n");
  CU_ASSERT(draft_save(draft, NULL) && !draft_is_changed(draft) && !draft_is_stale(draft));
  CU_ASSERT(holds(f.main, "shift = 1") && holds(f.part, "shift = 1"));

  CU_ASSERT(draft_undo(draft) && draft_is_changed(draft));
  g_file_set_contents(f.part, "skill A # theirs", -1, NULL);
  g_autoptr(GError) error = NULL;
  CU_ASSERT(draft_is_stale(draft) && !draft_save(draft, &error));
  CU_ASSERT(g_error_matches(error, EDIT_ERROR, EDIT_ERROR_STALE));
  CU_ASSERT(holds(f.main, "shift = 1") && holds(f.part, "theirs"));
  remove_files(&f);
}

static void *save(void *draft) {
  return draft_save(draft, NULL) ? draft : NULL;
}

TEST(of_runs_that_race_one_saves) {
  enum { RUNS = 6 };
  Files f = make_files();
  Draft *drafts[RUNS];
  GThread *threads[RUNS];
  for (int i = 0; i < RUNS; i++)
    drafts[i] = shift_both(&f, i + 1);
  for (int i = 0; i < RUNS; i++)
    threads[i] = g_thread_new("save", save, drafts[i]);
  int winners = 0;
  for (int i = 0; i < RUNS; i++)
    winners += g_thread_join(threads[i]) && !draft_is_stale(drafts[i]);
  CU_ASSERT_EQUAL(winners, 1);
  for (int i = 0; i < RUNS; i++)
    draft_free(drafts[i]);
  remove_files(&f);
}
