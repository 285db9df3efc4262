# Prints the seconds that mirt's itemfit and residuals take together: Rscript time_item_fit.R RESPONSES.csv
# The responses are scores, after an id. Reading them and fitting the model are left out.
suppressMessages(library(mirt))
responses <- read.csv(commandArgs(TRUE)[1])[-1]
model <- mirt(responses, 1, "gpcm", quadpts = 41, verbose = FALSE)
cat(system.time({
  itemfit(model)
  residuals(model, verbose = FALSE)
})[["elapsed"]])
