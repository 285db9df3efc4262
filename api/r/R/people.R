# Scores and simulated people. `newdata` is the name that R's other methods give to `data`.

predict.pnet_model <- function(object, data = newdata, nodes = NULL, profile = FALSE, draws = NULL,
                               seed = NULL, history = FALSE, woe = NULL, ..., newdata = NULL) {
  data <- as_responses(data)
  if (!is.null(draws)) seed <- seed_or_random(seed)
  if (!is.null(names(woe))) woe <- paste0(names(woe), "=", woe)
  settings <- library_options(
    nodes = nodes, profile = profile, draws = draws, seed = seed, history = history, woe = woe, ...
  )
  columns <- library_columns(data)
  scores <- with_run(function(run) .Call(c_score, run, object$handle, columns, settings), "Scoring")
  scores <- new_frame(with_carried(scores, data))
  is_row_for_row <- is.data.frame(data) && is.null(settings[["long"]]) && !isTRUE(history)
  if (is_row_for_row && .row_names_info(data) > 0L) row.names(scores) <- attr(data, "row.names")
  scores
}

predict.pnet_fit <- function(object, ...) {
  predict(object$model, ...)
}

simulate.pnet_model <- function(object, nsim = 1, seed = NULL, skills = FALSE, ...) {
  settings <- library_options(people = nsim, seed = seed_or_random(seed), skills = skills, ...)
  people <- with_run(function(run) .Call(c_simulate, run, object$handle, settings), "Simulating")
  structure(new_frame(people), seed = settings$seed)
}

simulate.pnet_fit <- function(object, nsim = 1, seed = NULL, ...) {
  simulate(object$model, nsim, seed, ...)
}
