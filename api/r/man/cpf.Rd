\name{cpf}
\alias{cpf}
\alias{cpa}
\alias{as_bnlearn}
\title{A Model's Tables, for CPTtools and bnlearn}
\description{
  A node's conditional probabilities in the classes of \pkg{CPTtools}, or the whole network in that
  of \pkg{bnlearn}. Neither package is needed to make them. States run from the highest to the
  lowest.
}
\usage{
cpf(model, node)
cpa(model, node)
as_bnlearn(model)
}
\arguments{
  \item{model}{a model, or a fit from \code{\link{calibrate}}.}
  \item{node}{a node's full name, such as \code{"Task.Item"}.}
}
\value{
  \code{cpf} gives a data frame of class \code{CPF}, as from \code{calcDPCFrame}: a factor for each
  parent, the first varying fastest, and then a column for each state.

  \code{cpa} gives an array of class \code{CPA}, with a named dimension for each parent and the
  last for the node.

  \code{as_bnlearn} gives a discrete \code{bn.fit}. A group is an ordinary node there, and a grid
  has a state for each point.
}
\examples{
model <- read_pnet(system.file("extdata", "first.pnet", package = "pnet"))
cpf(model, "Proof")
cpa(model, "Proof")["High", "Low", ]
as_bnlearn(model)$Equation$prob
}
