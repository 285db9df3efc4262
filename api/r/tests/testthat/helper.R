example_model <- function(name) {
  read_pnet(system.file("extdata", paste0(name, ".pnet"), package = "pnet"))
}

# Small enough to work out by hand.
coin_model <- function() {
  read_pnet(text = c(
    "skill S { states = [Yes, No]; table { () -> [0.5, 0.5] } }",
    "item A(S) { table { (Yes) -> [0.9, 0.1]; (No) -> [0.3, 0.7] } }",
    "item B(S) { table { (Yes) -> [0.6, 0.4]; (No) -> [0.4, 0.6] } }"
  ))
}

irt_model <- function(fields) {
  read_pnet(text = c("skill T { grid = 21 }", sprintf("item Q%d(T) { %s }", 1:6, fields)))
}

restored <- function(object) {
  path <- tempfile()
  on.exit(unlink(path))
  saveRDS(object, path)
  readRDS(path)
}

with_options <- function(settings, code) {
  old <- options(settings)
  on.exit(options(old))
  code
}
