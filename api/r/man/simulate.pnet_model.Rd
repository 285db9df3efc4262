\name{simulate.pnet_model}
\alias{simulate.pnet_model}
\alias{simulate.pnet_fit}
\title{Make Up Responses}
\description{Draws people from a model, as \command{pnet simulate} does.}
\usage{
\method{simulate}{pnet_model}(object, nsim = 1, seed = NULL, skills = FALSE, ...)
\method{simulate}{pnet_fit}(object, nsim = 1, seed = NULL, ...)
}
\arguments{
  \item{object}{a model, or a fit from \code{\link{calibrate}}.}
  \item{nsim}{the number of people.}
  \item{seed}{a whole number. Without one, the people follow \code{\link{set.seed}}.}
  \item{skills}{whether to add the people's true skills.}
  \item{...}{for a fit, \code{skills}.}
}
\value{
  A data frame of \code{id} and a factor for each group and item, whose levels run from the highest
  state to the lowest. A grid has numbers. The attribute \code{seed} gives the same people again.
}
\examples{
model <- read_pnet(system.file("extdata", "first.pnet", package = "pnet"))
people <- simulate(model, 1000, seed = 1, skills = TRUE)
table(people$Algebra, people$Equation)
}
