\name{predict.pnet_model}
\alias{predict.pnet_model}
\alias{predict.pnet_fit}
\title{Score People}
\description{Each person's exact posterior, in the columns of \command{pnet score}.}
\usage{
\method{predict}{pnet_model}(object, data = newdata, nodes = NULL, profile = FALSE,
        draws = NULL, seed = NULL, history = FALSE, woe = NULL, ...,
        newdata = NULL)
\method{predict}{pnet_fit}(object, ...)
}
\arguments{
  \item{object}{a model, or a fit from \code{\link{calibrate}}.}
  \item{data, newdata}{the \link{responses}.}
  \item{nodes}{the nodes to report; by default, the top-level skills.}
  \item{profile}{whether to add the most probable combination of their states.}
  \item{draws}{how many plausible values to add.}
  \item{seed}{the seed of the draws. Without one, they follow \code{\link{set.seed}}.}
  \item{history}{whether to give a row after each response, and not only after the last.}
  \item{woe}{with \code{history}: \code{c(SKILL = "STATE")} adds each response's weight of evidence
    for that state or better, in centibans.}
  \item{...}{how the \link{responses} are read.}
}
\value{
  A data frame with a row for each person. Columns that are no item's come first, as they were.
  Then each node has \code{NODE.STATE} for its probabilities, \code{NODE.eap} and \code{NODE.sd},
  and the factors \code{NODE.mode} and \code{NODE.median}; a grid has only \code{eap} and
  \code{sd}. Last come \code{answered} and \code{loglik}.

  People whose responses are impossible get \code{NA}, and a warning names them.
}
\examples{
model <- read_pnet(system.file("extdata", "first.pnet", package = "pnet"))
people <- data.frame(id = 1:3, Equation = c(TRUE, FALSE, NA), Proof = c("Full", "None", NA))
predict(model, people, nodes = "Algebra")
predict(model, people[1, ], history = TRUE, woe = c(Algebra = "High"))[c("item", "woe")]
}
