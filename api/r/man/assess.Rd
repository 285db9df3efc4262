\name{assess}
\alias{assess}
\alias{print.pnet_assessment}
\alias{write_report}
\title{Judge an Assessment}
\description{
  \code{assess} says how reliable each skill's score is and which items need a look, as
  \command{pnet assess} does. \code{write_report} saves that as a page with charts.
}
\usage{
assess(model, data = NULL, label = NULL, people = NULL, seed = NULL, ...)
write_report(assessment, file, color = NULL)
}
\arguments{
  \item{model}{a model, or a fit from \code{\link{calibrate}}.}
  \item{data}{the \link{responses}. Without them, simulated people judge the design.}
  \item{label}{keeps only the items with this label.}
  \item{people, seed}{without responses: how many to simulate (up to 10,000), and their seed (1).}
  \item{...}{how the \link{responses} are read.}
  \item{assessment}{a result of \code{assess} that was made in this R session.}
  \item{file}{the path of the HTML page.}
  \item{color}{the colour of its charts.}
}
\value{
  A \code{pnet_assessment}, which prints the worst findings first. It is a list with \code{people},
  \code{srmsr} and the data frames \code{findings}, \code{skills}, \code{items}, \code{dif} and
  \code{pairs}. Its \code{details} have the rest of \command{pnet assess --json} as lists, such as
  each skill's \code{confusion} and each item's \code{information} and \code{curve}.
}
\examples{
model <- read_pnet(system.file("extdata", "aced.pnet", package = "pnet"))
design <- assess(model, people = 1000)
design$skills[c("name", "reliability", "accuracy")]
design$details$items$tCommonRatio1a$information$CommonRatio
}
