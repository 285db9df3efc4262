# The quality of an assessment.

assess <- function(model, data = NULL, label = NULL, people = NULL, seed = NULL, ...) {
  handle <- as_model(model)$handle
  columns <- if (!is.null(data)) library_columns(as_responses(data))
  settings <- library_options(label = label, people = people, seed = seed, ...)
  result <- with_run(function(run) .Call(c_assess, run, handle, columns, settings), "Assessing")
  found <- assessment_frames(result$json)
  structure(c(found, result[c("text", "handle")]), class = "pnet_assessment")
}

assessment_frames <- function(found) {
  details <- found[c("skills", "items", "dif", "groups", "forms")]
  for (part in c("skills", "items")) {
    names(details[[part]]) <- vapply(details[[part]], `[[`, "", "name")
  }
  frames <- list(
    findings = list(kind = "", node = "", file = "", line = 0L, message = "", hint = ""),
    skills = list(
      name = "", items = 0L, reliability = 0, mean = 0, sd = 0, error = 0, accuracy = 0, kappa = 0,
      lambda = 0
    ),
    items = list(
      name = "", n = 0, misfit = 0, flagged = NA, reversed = NA, set_aside = NA, observed = 0,
      expected = 0, discrimination = 0, impossible = 0
    ),
    dif = list(item = "", group = "", size = 0, flagged = NA, state = "", kind = ""),
    pairs = list(a = "", b = "", residual = 0, flagged = NA, n = 0, observed = 0, implied = 0)
  )
  found[names(frames)] <- Map(records, found[names(frames)], frames)
  found[c("groups", "forms")] <- NULL
  c(found, list(details = details))
}

write_report <- function(assessment, file, color = NULL) {
  handle <- live_handle(assessment, "pnet_assessment", "assess()")
  file <- path.expand(one_text(file, "file"))
  page <- with_run(function(run) .Call(c_assessment_page, run, handle, list(color = color)))
  writeLines(page, file, sep = "", useBytes = TRUE)
  invisible(assessment)
}

print.pnet_assessment <- function(x, ...) {
  cat(x$text)
  invisible(x)
}
