\name{pnet-package}
\alias{pnet-package}
\alias{pnet}
\docType{package}
\title{Bayesian Networks for Assessment, Written as Text}
\description{
  A model says which skills there are, and how each item depends on them. This package holds the
  library of the \command{pnet} command.

  \tabular{ll}{
    \code{\link{read_pnet}} \tab compiles a model \cr
    \code{\link{cpf}}, \code{\link{as_bnlearn}} \tab give its tables to other packages \cr
    \code{\link[=predict.pnet_model]{predict}} \tab scores people's \link{responses} \cr
    \code{\link[=simulate.pnet_model]{simulate}} \tab makes responses up \cr
    \code{\link{calibrate}} \tab fits the parameters \cr
    \code{\link{assess}} \tab finds weak skills and items that do not fit \cr
    \code{\link{next_task}} \tab chooses what a learner should do next
  }

  \code{system.file("r-aced.md", package = "pnet")} is a walk through a whole assessment.
}
\section{Options}{
  \describe{
    \item{\code{pnet.threads}}{The most threads that a call uses; by default, all cores. No result
      depends on it.}
    \item{\code{pnet.progress}}{Whether long work shows how far it is; by default, in an interactive
      session. A function is called with the share that is done, about ten times a second.}
  }
  Ctrl-C interrupts scoring, simulating, calibrating and assessing.
}
\section{Conditions}{
  An error has the class \code{pnet_error}, and one of \code{pnet_input_error} (a mistake in the
  model or the responses), \code{pnet_usage_error} (a wrong argument) and \code{pnet_file_error}.
  Warnings have the class \code{pnet_warning}, and notes are messages of class \code{pnet_note}.

  A condition's \code{diagnostics} is a data frame of \code{severity}, \code{code}, \code{message},
  \code{hint}, \code{file}, \code{line} and \code{column}, or \code{NULL} if the library gave none.
  For a data frame, the file is \code{"data"} and the line is the row.
}
\examples{
mistake <- tryCatch(read_pnet(text = "item Sum(Adding)"), pnet_error = identity)
mistake$diagnostics[c("code", "line", "column", "hint")]
}
\keyword{package}
