\name{read_pnet}
\alias{read_pnet}
\alias{print.pnet_model}
\alias{summary.pnet_model}
\alias{parameters}
\title{Compile a Model}
\description{
  \code{read_pnet} compiles a model with its imports and sheets. Mistakes become
  \link[=pnet-package]{conditions}.
}
\usage{
read_pnet(file = NULL, text = NULL)
\method{summary}{pnet_model}(object, ...)
parameters(model)
}
\arguments{
  \item{file}{the path of a \file{.pnet} file. Beside \code{text}, it only names the model in
    messages and says where its imports and sheets are.}
  \item{text}{the model, as one string or a string a line.}
  \item{object}{a model.}
  \item{model}{a model, or a fit from \code{\link{calibrate}}.}
  \item{...}{not used.}
}
\value{
  \code{read_pnet} gives a \code{pnet_model}: a list with \code{name}, \code{title} and
  \code{nodes}. It keeps its sources, so it can be saved with \code{\link{saveRDS}} or sent to a
  cluster, and needs no file there.

  \code{summary} gives a data frame with a row for each node: \code{name}, \code{kind},
  \code{task}, \code{title}, \code{column}, and the lists \code{states}, \code{parents} and
  \code{labels}.

  \code{parameters} gives a data frame with a row for each resolved parameter: \code{node},
  \code{step}, \code{parent}, \code{group}, \code{parameter}, \code{value} and \code{se}. A step
  with one parent also has the logistic \code{a} and \code{b}.
}
\examples{
model <- read_pnet(text = "
  skill Algebra
  item Equation(Algebra) { alpha = 1.2; beta = -0.5 }
")
model$nodes$Algebra$states
parameters(model)

read_pnet(system.file("extdata", "aced.pnet", package = "pnet"))
}
