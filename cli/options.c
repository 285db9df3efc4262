// Reads a command's options and arguments, and runs it.
#include "base/number.h"
#include "base/suggest.h"
#include "base/text.h"
#include "cli/cli.h"

enum { MOST_THREADS = 1024 };

static int threads = G_MININT;
static gboolean wants_help;
static GOptionEntry *options; // all of the current command's

bool output_is_dash;

const GOptionEntry common_options[] = {
    {"jobs", 'j', 0, G_OPTION_ARG_INT, &threads, "Use N threads (default: all cores)", "N"},
    {"help", 'h', 0, G_OPTION_ARG_NONE, &wants_help, "Show this help", NULL},
    G_OPTION_ENTRY_NULL,
};

GOptionEntry *command_options(const Command *command) {
  GArray *all = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
  for (const GOptionEntry *entry = command->options; entry && entry->long_name; entry++)
    g_array_append_vals(all, entry, 1);
  g_array_append_vals(all, common_options, G_N_ELEMENTS(common_options) - 1);
  return (GOptionEntry *)(void *)g_array_free(all, FALSE);
}

G_NORETURN static void refuse_option(const GError *error, char **words) {
  for (char **word = words; *word && error->code == G_OPTION_ERROR_UNKNOWN_OPTION; word++) {
    if (**word != '-' || !g_str_has_suffix(error->message, *word))
      continue;
    const char *start = *word + strspn(*word, "-");
    g_autofree char *name = g_strndup(start, strcspn(start, "="));
    Suggestion suggestion = suggest_for(name);
    for (const GOptionEntry *entry = options; entry->long_name; entry++)
      suggest_consider(&suggestion, entry->long_name);
    if (suggestion.best)
      cli_usage_error("there is no option '%s'; did you mean '--%s'?", *word, suggestion.best);
    cli_usage_error("there is no option '%s'", *word);
  }
  cli_usage_error("%s", error->message);
}

// By its long name or, if that is NULL, by its letter.
static bool takes_value(const char *name, char letter) {
  for (const GOptionEntry *entry = options; entry->long_name; entry++)
    if (name ? text_equal(entry->long_name, name) : entry->short_name == letter)
      return entry->arg != G_OPTION_ARG_NONE;
  return false;
}

static bool has_attached_value(const char *word) {
  return word[0] == '-' && word[1] && word[2] && takes_value(NULL, word[1]);
}

static bool takes_next_word(const char *word) {
  if (word[0] != '-' || !word[1] || has_attached_value(word))
    return false;
  return word[1] == '-' ? takes_value(word + 2, 0) : takes_value(NULL, word[strlen(word) - 1]);
}

// GLib takes "-j 4" but not "-j4". An option's value stays whole, whatever it looks like.
static char **split_attached_values(char **argv) {
  GPtrArray *words = g_ptr_array_new();
  bool in_options = true, is_value = false;
  for (char **word = argv; *word; word++) {
    const char *text = *word;
    in_options &= is_value || !text_equal(text, "--");
    bool may_be_option = in_options && !is_value;
    is_value = may_be_option && takes_next_word(text);
    if (may_be_option && has_attached_value(text)) {
      g_ptr_array_add(words, g_strndup(text, 2));
      text += 2;
    }
    g_ptr_array_add(words, g_strdup(text));
  }
  g_ptr_array_add(words, NULL);
  return (char **)g_ptr_array_free(words, FALSE);
}

static void read_dash_as_standard_output(void) {
  for (const GOptionEntry *entry = options; entry->long_name; entry++)
    if (entry->short_name == 'o' && g_strcmp0(*(char **)entry->arg_data, "-") == 0) {
      g_clear_pointer((char **)entry->arg_data, g_free);
      output_is_dash = true;
    }
}

Status run_command(const Command *command, char **argv) {
  static char **arguments;
  const GOptionEntry rest[] = {
      {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments, NULL, NULL},
      G_OPTION_ENTRY_NULL};
  current_command = command;
  options = command_options(command);
  g_autoptr(GOptionContext) context = g_option_context_new(NULL);
  g_option_context_set_help_enabled(context, FALSE);
  g_option_context_add_main_entries(context, options, NULL);
  g_option_context_add_main_entries(context, rest, NULL);
  g_auto(GStrv) words = split_attached_values(argv);
  g_autoptr(GError) error = NULL;
  if (!g_option_context_parse_strv(context, &words, &error))
    refuse_option(error, argv);
  if (wants_help)
    return print_command_help(command, options);

  if (!arguments)
    arguments = g_new0(char *, 1);
  int count = (int)g_strv_length(arguments);
  if (count < command->min_arguments)
    cli_usage_error("pnet %s needs %s", command->name, command->arguments);
  if (count > command->max_arguments)
    cli_usage_error("'%s' is one argument too many", arguments[command->max_arguments]);
  if (threads != G_MININT && (threads < 1 || threads > MOST_THREADS))
    cli_usage_error("-j takes a number from 1 to %d", MOST_THREADS);
  read_dash_as_standard_output();
  *cli_run() = run_new(threads);
  return command->run(arguments);
}

int cli_choose(const char *option, const char *what, const char *name,
               int (*compare)(const char *, const char *)) {
  g_autoptr(GPtrArray) known = g_ptr_array_new();
  for (const char *word; (word = current_command->choice(option, (int)known->len));) {
    if (compare(name, word) == 0)
      return (int)known->len;
    g_ptr_array_add(known, (char *)word);
  }
  job_fail_unknown(cli_job(), what, name, (const char *const *)known->pdata, (int)known->len);
  cli_refuse("%s", cli_job()->message);
}

void cli_check_digits(int digits) {
  if (digits < 1 || digits > NUMBER_MAX_DIGITS)
    cli_usage_error("--digits takes a number from 1 to %d", NUMBER_MAX_DIGITS);
}
