#include "cli/picture.h"

#include "base/text.h"
#include "jobs/picture.h"

#include <stdio.h>
#include <unistd.h>

// A file whose name promises another format would only fail later, in another program.
static void check_name(const char *path, const char *format) {
  static const char *const others[] = {"svg", "html", "png", "pdf", "jpg", "jpeg", "eps", "docx"};
  if (!path && !output_is_dash && isatty(STDOUT_FILENO))
    cli_usage_error("name the file to write, with -o FILE.%s", format);
  const char *dot = path ? strrchr(path, '.') : NULL;
  g_autofree char *ending = g_ascii_strdown(dot ? dot + 1 : format, -1);
  if (!text_equal(ending, format) && text_find(others, G_N_ELEMENTS(others), ending) >= 0)
    cli_refuse("'%s' would not be what its name says: this command writes .%s, which a browser can "
               "show, or print as PDF",
               path, format);
}

Compilation *picture_begin(PictureOptions *options, const char *model, const char *format) {
  options->colour = job_read_colour(cli_job(), options->colour_name);
  cli_check_job();
  check_name(options->output, format);
  Compilation *compilation = cli_load(model, LOAD_QUIET);
  cli_check_output(options->output, compilation_paths(compilation), options->force);
  return compilation;
}

Status save_report(const Compilation *compilation, const PictureOptions *options,
                   const Results *results) {
  OutFile file;
  outfile_open(&file, options->output, 0);
  const char *note = job_write_page(cli_job(), &file, compilation, options->colour, results);
  if (note)
    fprintf(stderr, "pnet: note: %s\n", note);
  return cli_commit(&file);
}
