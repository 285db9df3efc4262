\name{pnet_fit}
\alias{pnet_fit}
\alias{anova.pnet_fit}
\alias{coef.pnet_fit}
\alias{logLik.pnet_fit}
\alias{nobs.pnet_fit}
\alias{plot.pnet_fit}
\alias{print.pnet_fit}
\alias{print.summary.pnet_fit}
\alias{summary.pnet_fit}
\alias{vcov.pnet_fit}
\title{Read and Compare Fits}
\description{
  Methods for the result of \code{\link{calibrate}}. \code{\link{AIC}}, \code{\link{BIC}} and
  \code{\link{confint}} work through them.
}
\usage{
\method{coef}{pnet_fit}(object, ...)
\method{vcov}{pnet_fit}(object, ...)
\method{logLik}{pnet_fit}(object, ...)
\method{nobs}{pnet_fit}(object, ...)
\method{anova}{pnet_fit}(object, ...)
\method{summary}{pnet_fit}(object, ...)
\method{plot}{pnet_fit}(x, parameter = unique(x$parameters$parameter), ...)
}
\arguments{
  \item{object, x}{a fit.}
  \item{parameter}{the kinds of parameter that get a panel, such as \code{"beta"}.}
  \item{...}{for \code{anova}, further fits to the same responses; for \code{plot}, graphical
    parameters.}
}
\details{
  The log-likelihood is without the prior, and only \code{prior_weight = 0} puts the estimates at
  its maximum. So compare models under that; otherwise \code{anova} gives no p-values. It orders
  the fits by their free parameters, and takes each to be nested in the next.

  \code{plot} draws each estimate with its 95\% interval and, in red, its value before. A cross
  marks one that ran off.
}
\value{
  \code{coef} gives the estimates, in the spelling of the source, and \code{vcov} their covariances,
  with \code{NA} where there is no standard error. \code{summary} prints what \command{pnet fit}
  does, and has the matrix \code{coefficients}.
}
\examples{
test <- function(fields) {
  read_pnet(text = c("skill T { grid = 21 }", sprintf("item Q\%d(T) { \%s }", 1:8, fields)))
}
people <- simulate(test(paste("alpha =", 1:8 / 4)), 1000, seed = 1)[-1]
rasch <- calibrate(test("fixed = alpha"), people, prior_weight = 0)
two <- calibrate(test("beta = 0"), people, prior_weight = 0)
anova(rasch, two)
head(confint(two))
plot(two)
}
