# Prints tables as R reads them, in the form of read_pyagrum.py: a .bif or .net file with bnlearn,
# a .json file as arrays, or a folder of frames.

# `table` is an array with the node's own state last.
describe <- function(parents, table) {
  cells <- as.data.frame.table(table, stringsAsFactors = FALSE)
  list(parents = I(parents), cells = unname(cells))
}

from_bnlearn <- function(network) {
  lapply(network, function(node) {
    describe(node$parents, aperm(node$prob, c(seq_along(node$parents) + 1, 1)))
  })
}

from_arrays <- function(path) {
  nodes <- jsonlite::read_json(path, simplifyVector = TRUE, simplifyDataFrame = FALSE)$nodes
  names(nodes) <- sapply(nodes, `[[`, "name")
  lapply(nodes, function(node) {
    parents <- as.character(node$parents)
    states <- lapply(nodes[c(parents, node$name)], `[[`, "states")
    describe(parents, array(node$probs, node$dim, unname(states)))
  })
}

# A frame does not say how many of its columns are parents: `counts` does, by node.
from_frames <- function(folder, counts) {
  mapply(SIMPLIFY = FALSE, names(counts), counts, FUN = function(name, count) {
    frame <- read.csv(file.path(folder, paste0(name, ".csv")), check.names = FALSE)
    is_parent <- seq_along(frame) <= count
    labels <- lapply(frame[is_parent], function(states) rep(paste(states), sum(!is_parent)))
    own <- rep(names(frame)[!is_parent], each = nrow(frame))
    cells <- list2DF(c(labels, list(own, unlist(frame[!is_parent], use.names = FALSE))))
    list(parents = I(names(frame)[is_parent]), cells = unname(cells))
  })
}

path <- commandArgs(trailingOnly = TRUE)[1]
tables <- switch(tools::file_ext(path),
  bif = from_bnlearn(bnlearn::read.bif(path)),
  net = from_bnlearn(bnlearn::read.net(path)),
  json = from_arrays(path),
  from_frames(path, jsonlite::read_json(file.path(path, "parent-counts")))
)
cat(jsonlite::toJSON(tables, dataframe = "values", digits = I(17)))
