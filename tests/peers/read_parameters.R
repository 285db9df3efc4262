# Evaluates Peanut's fields of each node in a JSON file, and says whether their sizes fit the node.

check <- function(node) {
  field <- function(name) eval(str2lang(node$user[[name]]), baseenv())
  steps <- if (field("link") == "normalLink") 1 else length(node$states) - 1
  by_step <- function(name) if (is.list(field(name))) field(name) else rep(list(field(name)), steps)
  q <- matrix(field("Q"), steps, max(1, length(node$parents)))
  parents <- if (length(node$parents)) rowSums(q) else rep(0, steps)
  offset <- startsWith(unlist(by_step("rules")), "Offset")
  fits <- identical(as.numeric(lengths(by_step("lnAlphas"))), ifelse(offset, 1, parents)) &&
    identical(as.numeric(lengths(by_step("betas"))), ifelse(offset, parents, 1)) &&
    (!is.matrix(field("Q")) || identical(field("Q"), q))
  if (fits) "fits" else node$user$Truename
}

nodes <- jsonlite::read_json(commandArgs(trailingOnly = TRUE)[1])
cat(jsonlite::toJSON(vapply(nodes, check, "")))
