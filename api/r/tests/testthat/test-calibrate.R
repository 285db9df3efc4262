people <- simulate(irt_model(paste("alpha =", 1:6 / 3)), 1500, seed = 1)[-1]
rasch <- calibrate(irt_model("fixed = alpha"), people, prior_weight = 0)
two <- calibrate(irt_model("beta = 0"), people, prior_weight = 0)

test_that("a proportion gets its textbook estimate, variance and likelihood", {
  model <- read_pnet(text = "item A { table { () -> [0.5, 0.5] } }")
  fit <- calibrate(model, data.frame(A = rep(1:0, c(70, 30))), prior_weight = 0)
  expect_equal(unname(coef(fit)), c(0.7, 0.3))
  expect_equal(unname(vcov(fit)), 0.0021 * rbind(c(1, -1), c(-1, 1)), tolerance = 1e-4)
  loglik <- 70 * log(0.7) + 30 * log(0.3)
  expect_equal(c(AIC(fit), BIC(fit)), -2 * loglik + c(2, log(100)))
  expect_identical(fit$parameters$state, c("Correct", "Incorrect"))
})

test_that("the methods agree with each other", {
  expect_identical(rownames(vcov(two)), names(coef(two)))
  expect_equal(sqrt(diag(vcov(two))), coef(summary(two))[, "Std. Error"])
  expect_equal(sum(predict(two, people)$loglik), as.numeric(logLik(two)))
  expect_output(print(two), "free parameters +12")
  expect_output(print(summary(two)), "Q6 +beta")
  expect_error(vcov(calibrate(two, people, se = FALSE)), "se = TRUE")
})

test_that("anova tests nested fits, but not under a prior", {
  tests <- anova(two, rasch)
  expect_identical(rownames(tests), c("rasch", "two"))
  expect_equal(tests$Df[2], 5)
  expect_equal(tests$Chisq[2], 2 * (two$loglik - rasch$loglik))
  expect_lt(tests$`Pr(>Chisq)`[2], 1e-6)
  with_prior <- calibrate(irt_model("beta = 0"), people)
  expect_true(all(is.na(anova(rasch, with_prior)$`Pr(>Chisq)`)))
  expect_error(anova(rasch, calibrate(two, people[1:500, ])), "different numbers")
})

test_that("a fit that stops early warns", {
  expect_warning(fit <- calibrate(irt_model("beta = 0"), people, max_iterations = 1, se = FALSE),
                 class = "pnet_warning")
  expect_false(fit$converged)
})

test_that("a fit is saved for R and for the command", {
  copy <- restored(two)
  expect_identical(predict(copy, people), predict(two, people))
  path <- tempfile(fileext = ".pnet")
  expect_error(write_calibration(copy, path), "another R session")
  write_calibration(two, path)
  expect_equal(cpf(read_pnet(path), "Q1"), cpf(two, "Q1"), tolerance = 1e-5)
  expect_error(write_calibration(two, path), "force", class = "pnet_error")
})

test_that("the plot spans the estimates, and leaves the layout as it was", {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  plot(two)
  expect_identical(par("mfrow"), c(1L, 1L))
  plot(two, "alpha")
  expect_gt(par("usr")[4], max(coef(two)))
  expect_error(plot(two, "gamma"), "alpha, beta")
})

test_that("assess finds a reversed item", {
  people$Q6 <- people$Q6 == "Incorrect"
  found <- assess(two, people)
  expect_identical(found$items$name[found$items$reversed], "Q6")
  expect_true("reversed" %in% found$findings$kind)
  expect_output(print(restored(found)), "Q6")
  page <- tempfile(fileext = ".html")
  write_report(found, page)
  expect_match(readLines(page, 1), "<!doctype html", ignore.case = TRUE)
})

test_that("assess judges a design without responses", {
  design <- assess(coin_model(), people = 20000)
  expect_equal(design$skills$accuracy, 0.8, tolerance = 0.01)
  expect_identical(nrow(design$pairs), 0L)
})
