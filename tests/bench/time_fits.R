# Rscript time_fits.R JOB RESPONSES.csv prints the seconds of a peer's fit and its log-likelihood.
# Each has its defaults. Starting R and reading the file are left out.
suppressMessages({
  library(mirt)
  library(TAM)
  library(CDM)
})
arguments <- commandArgs(TRUE)
x <- read.csv(arguments[2])

readings <- function(k) {
  own <- x[grep(paste0("^Reading", k), names(x))]
  na.omit(cbind(pid = x$pid, setNames(own, sub(".*[.]", "", names(own)))))
}

prepare <- list(
  irt = function() {
    function() extract.mirt(mirt(x[-1], 1, "gpcm", quadpts = 41, SE = TRUE, verbose = FALSE), "logLik")
  },
  ecpe = function() {
    q <- read.csv(sub("[.]csv$", "-q.csv", arguments[2]))
    function() gdina(x[q$Item], q[-1], progress = FALSE, calc.se = FALSE)$loglike
  },
  fims = function() {
    items <- x[grep("^M1", names(x))]
    tied <- c(names(items), "free_means", "free_var")
    function() {
      extract.mirt(multipleGroup(items, 1, factor(x$country), invariance = tied, verbose = FALSE), "logLik")
    }
  },
  raters = function() {
    long <- do.call(rbind, lapply(1:3, readings))
    function() {
      fit <- tam.mml.mfr(long[-(1:2)], facets = long["rater"], pid = long$pid, formulaA = ~ item + rater,
                         verbose = FALSE)
      -fit$deviance / 2
    }
  }
)

fit <- prepare[[arguments[1]]]()
seconds <- system.time(loglik <- fit())[["elapsed"]]
cat("\n", seconds, format(loglik, nsmall = 4), "\n")
