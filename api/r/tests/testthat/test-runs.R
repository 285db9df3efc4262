aced <- example_model("aced")
people <- simulate(aced, 2000, seed = 1)[-1]

# It would take minutes, if it were not stopped.
long_fit <- function(on_progress) {
  old <- options(pnet.progress = on_progress)
  on.exit(options(old))
  calibrate(aced, people, starts = 1000)
}

test_that("an interrupt stops long work, and the model still serves", {
  ctrl_c <- function(done) tools::pskill(Sys.getpid(), tools::SIGINT)
  expect_identical(tryCatch(long_fit(ctrl_c), interrupt = function(e) "stopped"), "stopped")
  expect_identical(nrow(predict(aced, people)), 2000L)
})

test_that("progress is told, and an error there ends the work", {
  shares <- numeric()
  note <- function(done) {
    shares <<- c(shares, done)
    if (length(shares) == 3L) stop("enough")
  }
  expect_error(long_fit(note), "enough")
  expect_length(shares, 3L)
  expect_true(all(shares >= 0 & shares <= 1))
})

test_that("results do not depend on the threads, or on a fork", {
  scores <- predict(aced, people)
  expect_identical(with_options(list(pnet.threads = 1), predict(aced, people)), scores)
  expect_identical(parallel::mclapply(1:2, function(i) predict(aced, people), mc.cores = 2)[[2]],
                   scores)
  expect_error(with_options(list(pnet.threads = "2"), cpf(aced, "CommonRatio")), "pnet.threads")
})
