# Models, and their tables in other packages' classes.

read_pnet <- function(file = NULL, text = NULL) {
  if (is.null(file) && is.null(text)) refuse("give a `file` or a `text`")
  if (!is.null(text)) {
    if (!is.character(text) || anyNA(text)) refuse("`text` must be the lines of a model")
    text <- paste(enc2utf8(text), collapse = "\n")
  }
  file <- one_path(file, "file")
  new_model(with_run(function(run) .Call(c_compile, run, file, text)))
}

new_model <- function(compiled) {
  model <- compiled$json
  names(model$nodes) <- vapply(model$nodes, `[[`, "", "name")
  model$handle <- compiled$handle
  model$cache <- new.env(parent = emptyenv())
  structure(model, class = "pnet_model")
}

# A fit stands for its fitted model.
as_model <- function(model) {
  if (inherits(model, "pnet_fit")) model <- model$model
  if (!inherits(model, "pnet_model")) refuse("`model` must come from read_pnet() or calibrate()")
  model
}

print.pnet_model <- function(x, ...) {
  cat("pnet model ", paste(c(x$name, x$title), collapse = ": "), "\n", sep = "")
  kinds <- vapply(x$nodes, `[[`, "", "kind")
  for (kind in intersect(c("skill", "group", "item"), kinds)) {
    nodes <- names(x$nodes)[kinds == kind]
    line <- paste0(length(nodes), " ", kind, if (length(nodes) > 1L) "s", ": ", toString(nodes))
    cat("  ", toString(line, width = getOption("width") - 2L), "\n", sep = "")
  }
  invisible(x)
}

summary.pnet_model <- function(object, ...) {
  nodes <- records(object$nodes, list(name = "", kind = "", task = "", title = "", column = ""))
  for (key in c("states", "parents", "labels")) {
    nodes[[key]] <- lapply(unname(object$nodes), function(node) as.character(node[[key]]))
  }
  nodes
}

parameters <- function(model) {
  handle <- as_model(model)$handle
  new_frame(with_run(function(run) .Call(c_parameters, run, handle)))
}

table_columns <- function(model, node) {
  handle <- as_model(model)$handle
  node <- one_text(node, "node")
  with_run(function(run) .Call(c_table, run, handle, node))
}

cpf <- function(model, node) {
  new_frame(table_columns(model, node), c("CPF", "data.frame"))
}

probability_array <- function(model, node) {
  columns <- table_columns(model, node)
  is_parent <- vapply(columns, is.factor, NA)
  states <- c(lapply(columns[is_parent], levels), list(names(columns)[!is_parent]))
  names(states)[length(states)] <- as.character(node)
  array(unlist(columns[!is_parent], use.names = FALSE), unname(lengths(states)), states)
}

cpa <- function(model, node) {
  probabilities <- probability_array(model, node)
  structure(probabilities, class = c("CPA", class(probabilities)))
}

# The structure is the one that bnlearn documents under "bn.fit class".
as_bnlearn <- function(model) {
  model <- as_model(model)
  nodes <- names(model$nodes)
  parents <- lapply(model$nodes, function(node) as.character(node$parents))
  children <- split(rep(nodes, lengths(parents)), factor(unlist(parents), nodes))
  fitted <- Map(function(node, parents, children) {
    own_first <- c(length(parents) + 1L, seq_along(parents))
    prob <- as.table(aperm(probability_array(model, node), own_first))
    structure(
      list(node = node, parents = parents, children = children, prob = prob),
      class = "bn.fit.dnode"
    )
  }, nodes, parents, children)
  structure(fitted, class = c("bn.fit", "bn.fit.dnet"))
}
