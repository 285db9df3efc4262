# Times mirtCAT's step, an update and the choice of the next item: Rscript time_mirtcat.R BANK.csv STEPS
# BANK.csv has each item's alpha and beta. Prints the median seconds of a step.
suppressMessages(library(mirtCAT))
arguments <- commandArgs(TRUE)
bank <- read.csv(arguments[1])
model <- generate.mirt_object(data.frame(a1 = 1.7 * bank$alpha, d = -1.7 * bank$beta), "2PL")
set.seed(1)
seconds <- c()
for (learner in 1:5) {
  design <- mirtCAT(mo = model, criteria = "MI", method = "EAP", start_item = "MI",
                    design = list(quadpts = 41), design_elements = TRUE)
  for (step in seq_len(as.integer(arguments[2]))) {
    start <- Sys.time()
    item <- findNextItem(design)
    design <- updateDesign(design, new_item = item, new_response = rbinom(1, 1, 0.5))
    seconds <- c(seconds, as.numeric(Sys.time() - start, units = "secs"))
  }
}
cat(median(seconds), "\n")
