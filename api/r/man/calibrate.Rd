\name{calibrate}
\alias{calibrate}
\alias{write_calibration}
\title{Fit a Model's Parameters}
\description{
  \code{calibrate} finds the parameters that make the responses most likely, with the written ones
  as a prior, as \command{pnet fit} does. It changes no file; \code{write_calibration} does.
}
\usage{
calibrate(model, data, se = TRUE, prior_weight = NULL, starts = NULL,
          seed = NULL, only = NULL, max_iterations = NULL, tolerance = NULL, ...)
write_calibration(fit, file, force = FALSE)
}
\arguments{
  \item{model}{a model, or an earlier fit to start from.}
  \item{data}{the \link{responses}.}
  \item{se}{whether to work out standard errors and covariances.}
  \item{prior_weight}{the number of cases that the written parameters count as, in place of the
    model's own. 0 gives marginal maximum likelihood.}
  \item{starts, seed}{the number of starts, all but one of them random, and their seed (1).}
  \item{only}{\code{"skills"} or \code{"items"}, to leave the other kind as it is.}
  \item{max_iterations, tolerance}{when to give up (5000), and the gain that counts as none (1e-7).}
  \item{...}{how the \link{responses} are read.}
  \item{fit}{a fit that was made in this R session.}
  \item{file}{a \file{.csv} for a calibration sheet, or a \file{.pnet} for the fitted model as one
    file. \code{NULL} changes the model's own sheet or source, as \command{pnet fit --write} does.}
  \item{force}{whether to save a fit that did not converge, and to replace a \file{.pnet} file.}
}
\value{
  A \code{pnet_fit}, which has \link[=pnet_fit]{the usual methods} and serves wherever a model does.
  It is a list with \code{model} (the fitted one), \code{converged}, \code{iterations},
  \code{loglik_before}, \code{loglik} and the data frames \code{parameters}, \code{held},
  \code{warnings}, \code{unreached_states} and \code{thin_rows}. A fit that did not converge comes
  with a warning.
}
\examples{
model <- read_pnet(system.file("extdata", "essays.pnet", package = "pnet"))
essays <- simulate(model, 500, seed = 1)[-1]
fit <- calibrate(model, essays)
summary(fit)
head(predict(fit, essays))
write_calibration(fit, tempfile(fileext = ".csv"))
}
