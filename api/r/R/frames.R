# Data frames, to and from the library's columns and JSON.

new_frame <- function(columns, class = "data.frame") {
  rows <- if (length(columns) > 0L) NROW(columns[[1L]]) else 0L
  attr(columns, "row.names") <- .set_row_names(rows) # nolint: object_name_linter.
  class(columns) <- class
  columns
}

# A JSON array of objects as a data frame. `types` has a value of each column's type.
records <- function(objects, types) {
  new_frame(Map(function(key, type) {
    cells <- lapply(objects, `[[`, key)
    cells[lengths(cells) == 0L] <- NA
    as.vector(unlist(cells, use.names = FALSE), typeof(type))
  }, names(types), types))
}

# A path, or a data frame.
as_responses <- function(data) {
  if (is.matrix(data)) {
    if (is.null(colnames(data))) refuse("the columns of `data` must have the items' names")
    return(as.data.frame(data, stringsAsFactors = FALSE))
  }
  if (is.data.frame(data)) {
    return(data)
  }
  if (!is.character(data) || length(data) != 1L || !is.null(names(data))) {
    refuse("`data` must be a data frame, a matrix or the path of a file")
  }
  one_path(data, "data")
}

# What src/frames.c takes.
library_columns <- function(data) {
  if (!is.data.frame(data)) {
    return(data)
  }
  Map(function(name, column) {
    if (!is.atomic(column) || length(column) != nrow(data)) {
      refuse("column '", name, "' must have one value in each row, and not be a list or a matrix")
    }
    plain_cells(column)
  }, as.character(names(data)), data)
}

plain_cells <- function(column) {
  if (inherits(column, c("factor", "integer64"))) {
    return(column)
  }
  if (!is.object(column) && typeof(column) %in% c("logical", "integer", "double", "character")) {
    return(column)
  }
  # A class may have missing values of its own, as SPSS's columns do.
  cells <- if (is.numeric(column)) as.double(unclass(column)) else as.character(column)
  replace(cells, is.na(column), NA)
}

# Carried columns come back as row numbers, so that they keep their classes.
with_carried <- function(columns, data) {
  lapply(columns, function(column) {
    origin <- attr(column, "source")
    if (is.null(origin)) column else data[[origin]][as.vector(column)]
  })
}
