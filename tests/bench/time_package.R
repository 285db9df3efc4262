# Rscript time_package.R [MODEL RESPONSES ITERATIONS]: prints the seconds of small calls, or of large ones.
library(pnet)

timed <- function(what, call, times = 1) {
  call <- substitute(call)
  frame <- parent.frame()
  if (times > 1) eval(call, frame)
  seconds <- system.time(suppressMessages(for (i in seq_len(times)) eval(call, frame)))[["elapsed"]]
  cat(what, "\t", seconds / times, "\n", sep = "")
}

large_calls <- function(path, responses, iterations) {
  model <- read_pnet(path)
  factors <- simulate(model, length(readLines(responses)) - 1, seed = 1)
  timed("predict on factors / score", predict(model, factors))
  fit <- function(se) {
    suppressWarnings(calibrate(model, factors, se, max_iterations = as.numeric(iterations)))
  }
  timed("calibrate(se = FALSE) / fit", fit(FALSE))
  timed("calibrate / fit --se", fit(TRUE))
  cells <- factors
  cells[-1] <- lapply(factors[-1], function(item) nlevels(item) - as.double(item))
  timed("predict on doubles / score", predict(model, cells))
  cells[-1] <- lapply(factors[-1], as.character)
  timed("predict on strings / score", predict(model, cells))
}

small_calls <- function() {
  source <- "skill A; skill B
    item X(A, B) { states = [Full, Part, None]; alpha = (1.2, 0.8); beta = [0.25, -0.25] }"
  small <- read_pnet(text = source)
  timed("cpf", cpf(small, "X"), 5000)
  timed("cpa", cpa(small, "X"), 5000)
  timed("read_pnet of a text, and cpf", cpf(read_pnet(text = source), "X"), 1000)
  if (requireNamespace("CPTtools", quietly = TRUE)) {
    library(CPTtools)
    levels <- c("High", "Medium", "Low")
    timed("calcDPCFrame", calcDPCFrame(list(A = levels, B = levels), c("Full", "Part", "None"),
                                       log(c(1.2, 0.8)), list(0.25, -0.25)), 500)
  }
  path <- system.file("extdata", "aced.pnet", package = "pnet")
  aced <- read_pnet(path)
  one <- simulate(aced, 1, seed = 1)
  so_far <- lapply(one[2:11], as.character)
  timed("ACED: read_pnet", read_pnet(path), 100)
  timed("ACED: as_bnlearn", as_bnlearn(aced), 20)
  timed("ACED: simulate one person", simulate(aced, 1), 200)
  timed("ACED: predict one person", predict(aced, one), 200)
  timed("ACED: next_task", next_task(aced, so_far, "CommonRatio"), 1000)
  timed("ACED: beliefs", beliefs(aced, so_far, "CommonRatio"), 1000)
}

arguments <- commandArgs(trailingOnly = TRUE)
if (length(arguments) == 0) small_calls() else do.call(large_calls, as.list(arguments))
