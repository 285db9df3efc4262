test_that("tasks are ranked by their information, until none is left", {
  entropy <- function(p) -p * log2(p) - (1 - p) * log2(1 - p)
  model <- coin_model()
  expect_equal(next_task(model, count = 2), data.frame(
    name = c("A", "B"),
    value = c(entropy(0.6) - (entropy(0.9) + entropy(0.3)) / 2, 1 - entropy(0.6))
  ))
  expect_identical(next_task(model, c(A = TRUE))$name, "B")
  expect_identical(next_task(model, among = "B")$name, "B")
  expect_identical(nrow(next_task(model, c(A = 1, B = 0))), 0L)
})

test_that("one learner's responses come in any form", {
  model <- coin_model()
  forms <- list(
    c(A = "Correct"), list(A = TRUE, B = NA), factor(c(A = "Correct")),
    data.frame(A = factor("Correct"), B = NA_real_)
  )
  for (form in forms) expect_equal(beliefs(model, form), list(S = c(Yes = 0.75, No = 0.25)))
  expect_equal(beliefs(model, c(A = 1), lowest = 1)$S[["Yes"]], 0.125)
  expect_error(beliefs(model, c(C = 1)), "'C'", class = "pnet_input_error")
  expect_error(beliefs(model, c(A = 1, A = 0)), "twice")
  expect_error(beliefs(model, data.frame(A = 1:0)), "one learner")
})
