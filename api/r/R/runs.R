# Calls of the library: threads and progress on the way in, and conditions on the way out.

# `work` takes the run. A `label` marks work that may be long, and heads its progress.
with_run <- function(work, label = NULL) {
  threads <- getOption("pnet.threads", 0L)
  if (!is.numeric(threads) || !isTRUE(threads >= 0 & threads <= 1024)) {
    refuse("the option pnet.threads must be a number from 1 to 1024, or 0 for all cores")
  }
  meter <- if (!is.null(label)) progress_meter(label)
  if (!is.null(meter)) on.exit(meter$clear())
  run <- .Call(c_run_begin, threads, meter$tick)
  value <- work(run)
  outcome <- .Call(c_run_end, run)
  if (!is.null(meter)) meter$clear()
  if (!is.null(outcome)) signal_outcome(outcome)
  value
}

progress_meter <- function(label) {
  wanted <- getOption("pnet.progress", interactive())
  if (is.function(wanted)) {
    return(list(tick = wanted, clear = function() NULL))
  }
  if (!isTRUE(wanted)) {
    return(NULL)
  }
  width <- 0L
  list(
    tick = function(done) {
      line <- sprintf("%s %3.0f%%", label, 100 * done)
      width <<- nchar(line)
      cat("\r", line, sep = "", file = stderr())
    },
    clear = function() {
      if (width > 0L) cat("\r", strrep(" ", width), "\r", sep = "", file = stderr())
      width <<- 0L
    }
  )
}

signal_outcome <- function(outcome) {
  diagnostics <- records(outcome$diagnostics, list(
    severity = "", code = "", message = "", hint = "", file = "", line = 0L, column = 0L
  ))
  if (outcome$status != 0L) {
    # R would cut the message at 1,000 bytes.
    old <- options(warning.length = 8170L)
    on.exit(options(old))
    kind <- c("pnet_input_error", "pnet_usage_error", "pnet_file_error")[outcome$status]
    text <- sub("^pnet: error: (.*) \\[call\\]\n$", "\\1", outcome$text)
    stop(new_condition(text, c(kind, "pnet_error", "error"), diagnostics))
  }
  for (i in seq_len(nrow(diagnostics))) signal_diagnostic(diagnostics[i, ])
}

signal_diagnostic <- function(diagnostic) {
  place <- c(diagnostic$file, if (isTRUE(diagnostic$line > 0L)) diagnostic$line)
  text <- paste0(
    if (!is.na(diagnostic$file)) paste0(paste(place, collapse = ":"), ": "),
    if (diagnostic$severity == "note") "note: ", diagnostic$message, " [", diagnostic$code, "]",
    if (!is.na(diagnostic$hint)) paste0("\n  hint: ", diagnostic$hint)
  )
  if (diagnostic$severity == "note") {
    note <- new_condition(text, c("pnet_note", "message"), diagnostic)
    note$message <- paste0(note$message, "\n")
    message(note)
  } else {
    warning(new_condition(text, c("pnet_warning", "warning"), diagnostic))
  }
}

new_condition <- function(text, class, diagnostics = NULL) {
  structure(
    list(message = sub("\n+$", "", text), call = NULL, diagnostics = diagnostics),
    class = c(class, "condition")
  )
}

refuse <- function(...) {
  stop(new_condition(paste0(...), c("pnet_usage_error", "pnet_error", "error")))
}

one_text <- function(value, name) {
  if (is.factor(value)) value <- as.character(value)
  if (!is.character(value) || length(value) != 1L || is.na(value)) {
    refuse("`", name, "` must be one string")
  }
  value
}

one_path <- function(value, name) {
  if (!is.null(value)) path.expand(one_text(value, name))
}

# The library checks the names and the values.
library_options <- function(...) {
  given <- list(...)
  if (length(given) > 0L && (is.null(names(given)) || !all(nzchar(names(given))))) {
    refuse("the arguments in `...` must have names")
  }
  if (is.numeric(given[["missing"]])) given[["missing"]] <- sprintf("%.15g", given[["missing"]])
  structure(given, names = as.character(names(given)))
}

# Without a seed, R's own generator gives one, so that set.seed() works.
seed_or_random <- function(seed) {
  if (is.null(seed)) sample.int(.Machine$integer.max, 1L) else seed
}

# What only the library's memory holds does not survive saveRDS().
live_handle <- function(object, class, maker) {
  if (!inherits(object, class)) refuse("this is no result of ", maker)
  if (!.Call(c_is_live, object$handle)) {
    refuse("this result of ", maker, " comes from another R session; run ", maker, " again")
  }
  object$handle
}
