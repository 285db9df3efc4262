\name{next_task}
\alias{next_task}
\alias{beliefs}
\title{Follow One Learner}
\description{
  \code{next_task} ranks the tasks and top-level items that a learner has not done, and
  \code{beliefs} gives their posteriors so far. Both are fast enough to call after each response.
}
\usage{
next_task(model, responses = NULL, target = NULL, state = NULL, count = 1,
          label = NULL, among = NULL, ...)
beliefs(model, responses = NULL, nodes = NULL, ...)
}
\arguments{
  \item{model}{a model, or a fit from \code{\link{calibrate}}.}
  \item{responses}{a named vector or list of \link[=responses]{cells}, or one row of a data frame.
    Each name must be a node's. Skills and groups are evidence too.}
  \item{target, nodes}{the skills to learn about, and the nodes to report; by default, the top-level
    skills.}
  \item{state}{ranks by the expected weight of evidence for this state or better, in centibans.
    Without it, the value is the mutual information with the targets, in bits.}
  \item{count}{how many tasks to list.}
  \item{label, among}{keep only the tasks with one of these labels, or of these names.}
  \item{...}{\code{lowest} and \code{missing}, as for other \link{responses}.}
}
\value{
  \code{next_task} gives a data frame of \code{name} and \code{value}, the best first. It has no
  rows when no task is left. \code{beliefs} gives a list with each node's probabilities.
}
\examples{
model <- read_pnet(system.file("extdata", "aced.pnet", package = "pnet"))
so_far <- list(tCommonRatio1a = TRUE, tExtendGeometric2a = FALSE)
next_task(model, so_far, target = "CommonRatio", count = 3)
beliefs(model, so_far, "CommonRatio")
}
