# One learner at a time.

next_task <- function(model, responses = NULL, target = NULL, state = NULL, count = 1,
                      label = NULL, among = NULL, ...) {
  ranking <- list(target = target, state = state, count = count, label = label, among = among)
  answer <- ask(as_model(model), responses, list(nodes = list(), `next` = ranking), ...)
  if (length(answer$unranked) > 0L) {
    text <- paste("too large to rank:", toString(answer$unranked, width = 200L))
    warning(new_condition(text, c("pnet_warning", "warning")))
  }
  tasks <- answer[["next"]]
  new_frame(list(
    name = vapply(tasks, `[[`, "", "name"),
    value = vapply(tasks, function(task) if (is.null(task$value)) Inf else task$value, 0)
  ))
}

beliefs <- function(model, responses = NULL, nodes = NULL, ...) {
  model <- as_model(model)
  found <- ask(model, responses, list(nodes = nodes), ...)$nodes
  Map(function(belief, node) structure(belief$probs, names = node$states),
      found, model$nodes[names(found)])
}

ask <- function(model, responses, request, ...) {
  request$responses <- one_learner(responses)
  answer <- .Call(c_query, server_of(model, library_options(...)), request)
  if (!is.null(answer$error)) {
    stop(new_condition(answer$error, c("pnet_input_error", "pnet_error", "error")))
  }
  answer
}

one_learner <- function(responses) {
  if (length(responses) == 0L) {
    return(NULL)
  }
  cells <- as.list(responses)
  if (is.null(names(cells)) || any(lengths(cells) != 1L)) {
    refuse("`responses` must be one learner's: a named vector or list, or one row of a data frame")
  }
  repeated <- anyDuplicated(names(cells))
  if (repeated > 0L) refuse("`responses` has '", names(cells)[repeated], "' twice")
  if (is.list(responses)) lapply(cells, plain_cells) else cells
}

# A server takes far longer to start than to answer, so the model keeps its last.
server_of <- function(model, settings) {
  cache <- model$cache
  if (!.Call(c_is_live, cache$server) || !identical(cache$settings, settings)) {
    cache$server <- with_run(function(run) .Call(c_serve, run, model$handle, settings))
    cache$settings <- settings
  }
  cache$server
}
