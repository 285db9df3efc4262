#include "base/number.h"
#include "base/text.h"
#include "cli/cli.h"
#include "runtime/export/folder.h"

#include <stdio.h>
#include <unistd.h>

static struct {
  char *folder, **formats;
  int digits;
  gboolean strict, force;
} options = {.digits = NUMBER_DEFAULT_DIGITS};

static GPtrArray *choose_formats(void) {
  g_autofree char *list = options.formats ? g_strjoinv(",", options.formats) : g_strdup("csv");
  g_auto(GStrv) names = g_strsplit(list, ",", -1);
  if (!names[0])
    cli_usage_error("--format needs a name");
  GPtrArray *chosen = g_ptr_array_new();
  for (char **name = names; *name; name++) {
    const Format *format =
        formats[cli_choose("format", "format", g_strstrip(*name), g_ascii_strcasecmp)];
    if (!g_ptr_array_find(chosen, format, NULL))
      g_ptr_array_add(chosen, (Format *)format);
  }
  return chosen;
}

static Status write_folder(Compilation *compilation, Export *export) {
  Folder folder = {options.folder ? options.folder : "cpt", compilation_paths(compilation),
                   options.force};
  GError *error = NULL;
  cli_progress_start("building");
  if (!folder_write(&folder, export, &error))
    return cli_failure(error);
  cli_progress_end();
  if (isatty(STDERR_FILENO))
    fprintf(stderr, "%s: %u file%s\n", folder.path, export->files->len, plural(export->files->len));
  return STATUS_DONE;
}

static Status run(char **arguments) {
  cli_check_digits(options.digits);
  if (output_is_dash)
    cli_usage_error("build writes a folder, so -o cannot be '-', which is standard output; 'pnet "
                    "show MODEL NODE --csv' prints one table");
  g_autoptr(GPtrArray) chosen = choose_formats();
  LoadFlags flags = LOAD_TABLES_ONLY | (options.strict ? LOAD_STRICT : 0);
  for (guint i = 0; i < chosen->len; i++)
    if (((const Format *)chosen->pdata[i])->has_parameters)
      flags &= ~LOAD_TABLES_ONLY;
  Compilation *compilation = cli_load(arguments[0], flags);
  g_auto(Arena) arena = {0};
  Export *export = export_new(&arena, cli_run(), &compilation->model, options.digits);
  for (guint i = 0; i < chosen->len; i++)
    export_add(export, chosen->pdata[i]);
  Status status = cli_report_run();
  return status == STATUS_DONE ? write_folder(compilation, export) : status;
}

static const char *choice(const char *option, int index) {
  return text_equal(option, "format") && index < n_formats ? formats[index]->name : NULL;
}

const Command command_build = {
    .name = "build",
    .arguments = "MODEL",
    .summary = "compile a model into tables",
    .description = "Checks MODEL and writes its tables into a folder. A model with errors changes "
                   "nothing there. "
                   "Tables that have not changed are left alone, and those of nodes that are gone "
                   "are removed. A network file that someone has edited since it was built is "
                   "neither replaced nor removed without --force.",
    .example = "pnet build model.pnet -o tables --format csv,json",
    .min_arguments = 1,
    .max_arguments = 1,
    .options =
        (const GOptionEntry[]){
            {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options.folder,
             "Write into DIR (default: cpt)", "DIR"},
            {"format", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.formats,
             "Any of csv (the default), json, params, dne, spokes, bif, xmlbif, net and xdsl",
             "FORMAT,..."},
            {"digits", 0, 0, G_OPTION_ARG_INT, &options.digits,
             "Write N significant digits (default: 15)", "N"},
            {"strict", 0, 0, G_OPTION_ARG_NONE, &options.strict,
             "Treat the model's warnings as errors", NULL},
            {"force", 0, 0, G_OPTION_ARG_NONE, &options.force,
             "Overwrite files that this model did not write, and networks edited since", NULL},
            G_OPTION_ENTRY_NULL,
        },
    .choice = choice,
    .run = run,
};
