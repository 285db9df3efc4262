\name{responses}
\alias{responses}
\title{How Responses Are Read}
\description{
  \code{\link[=predict.pnet_model]{predict}}, \code{\link{calibrate}} and \code{\link{assess}} take
  a data frame, a matrix with column names, or the path of a CSV file. A data frame is read as a
  file with the same cells would be, with the same errors. It has a row for each person, and a
  column for each item and group.
}
\section{Cells}{
  \tabular{ll}{
    a factor or a string \tab a state, or one of the node's codes or options. A factor counts by
      its labels. \cr
    \code{TRUE}, \code{FALSE} \tab the higher and the lower of two states \cr
    a number \tab a code, a measurement, or a score from 0 for the lowest state \cr
    \code{NA} \tab not observed \cr
    \code{"{Yes 0.8, No 0.2}"} \tab a likelihood
  }
  A column with SPSS's or Stata's value labels counts by its numbers; \code{haven::as_factor} makes
  it count by its labels.
}
\section{Further arguments}{
  \describe{
    \item{\code{long}}{the person's, the item's and the response's column, for data with a row for
      each response.}
    \item{\code{repeats}}{\code{"first"} or \code{"last"}: which of a person's responses to one item
      counts in long data.}
    \item{\code{missing}}{further codes for \dQuote{not observed}.}
    \item{\code{lowest}}{the score of the lowest state.}
    \item{\code{observe}}{skills whose columns are evidence.}
    \item{\code{carry}}{columns that are no item's, whatever their names and cells.}
    \item{\code{weight}}{the column of the people's weights; by default \code{NumCases}.}
    \item{\code{encoding}, \code{cas}}{for a file: its encoding, and whether it is a Netica case
      file.}
  }
}
\examples{
model <- read_pnet(system.file("extdata", "first.pnet", package = "pnet"))
log <- data.frame(
  who = c(1, 1, 2), item = c("Equation", "Proof", "Proof"), score = c(1, 2, -99)
)
predict(model, log, nodes = "Algebra", long = c("who", "item", "score"), missing = -99)
}
