test_that("scores follow Bayes' rule, whatever the type of a column", {
  states <- c("Correct", "Incorrect", NA)
  columns <- list(
    states, factor(states), factor(states, rev(states)), addNA(factor(states)), c(TRUE, FALSE, NA),
    c(1L, 0L, NA), c(1, 0, NaN), factor(c(1, 0, NA)), I(c(1, 0, NA)), c("1", "false", "")
  )
  for (column in columns) {
    scores <- predict(coin_model(), data.frame(A = column, B = NA))
    expect_equal(scores$S.Yes, c(0.75, 0.125, 0.5))
    expect_equal(scores$loglik, log(c(0.6, 0.4, 1)))
    expect_identical(scores$answered, c(1L, 1L, 0L))
    expect_identical(scores$S.mode, factor(c("Yes", "No", "Yes"), c("Yes", "No")))
  }
})

test_that("matrices, files, long data and newdata give the same scores", {
  model <- coin_model()
  wide <- data.frame(id = 1:2, A = c(1, 0), B = c(0, NA))
  scores <- predict(model, wide)
  expect_equal(predict(model, as.matrix(wide)), scores)
  expect_identical(predict(model, newdata = wide), scores)
  path <- tempfile(fileext = ".csv")
  write.csv(wide, path, row.names = FALSE)
  expect_identical(predict(model, path)[-1], scores[-1])
  long <- data.frame(id = c(1L, 2L, 1L, 2L), item = c("A", "A", "B", "B"), x = c(1, 0, 0, 1e5))
  expect_identical(predict(model, long, long = c("id", "item", "x"), missing = 1e5), scores)
  expect_identical(predict(model, long[1:3, ], long = "id,item,x"), scores)
})

test_that("other columns and row names come back as they were", {
  people <- data.frame(
    day = as.Date("2024-03-01") + 0:1, school = factor(c("b", "a")), note = c("=1+1", NA),
    A = 1:0, B = 1:0, row.names = c("p", "q")
  )
  expect_identical(predict(coin_model(), people)[1:3], people[1:3])
  expect_identical(nrow(predict(coin_model(), people[0, ])), 0L)
})

test_that("text in another encoding is the same text", {
  model <- read_pnet(text = 'skill S\nitem A(S) { states = ["gr\u00f6\u00dfer", klein] }')
  state <- "gr\u00f6\u00dfer"
  scores <- predict(model, data.frame(A = c(state, iconv(state, "UTF-8", "latin1"), "1")))
  expect_identical(scores$S.High, rep(scores$S.High[3], 3))
  expect_identical(names(cpf(model, "A"))[2], state)
})

test_that("a bad response names its row and column", {
  error <- expect_error(predict(coin_model(), data.frame(A = c(1, 0, 7), B = 1)), "'A'",
                        class = "pnet_input_error")
  expect_identical(error$diagnostics$line, 3L)
})

test_that("what is no table of responses, or no option, is refused", {
  people <- data.frame(A = 1:0, B = 1:0)
  expect_error(predict(coin_model()), "data frame")
  expect_error(predict(coin_model(), people, lowset = 1), "lowset", class = "pnet_usage_error")
  expect_error(predict(coin_model(), people, nodes = sum), "other than text")
  expect_error(predict(coin_model(), people[0]), class = "pnet_error")
  people$B <- list(1, 0:1)
  expect_error(predict(coin_model(), people), "column 'B'")
})

test_that("a missing column is a note", {
  expect_message(predict(coin_model(), data.frame(A = 1:0)), class = "pnet_note")
})

test_that("history has each response's weight of evidence", {
  steps <- predict(coin_model(), data.frame(A = 1, B = 0), history = TRUE, woe = c(S = "Yes"))
  expect_identical(steps$item, c("A", "B"))
  expect_equal(steps$woe, 100 * log10(c(0.9 / 0.3, 0.4 / 0.6)))
})

test_that("simulated people and draws follow their seed, or set.seed", {
  model <- coin_model()
  people <- simulate(model, 20000, seed = 3, skills = TRUE)
  expect_equal(mean(people$A[people$S == "Yes"] == "Correct"), 0.9, tolerance = 0.02)
  random <- function(seed) {
    set.seed(seed)
    list(simulate(model, 50)$A, predict(model, people[1:50, 2:3], draws = 1)$S.draw1)
  }
  expect_identical(random(1), random(1))
  expect_false(any(mapply(identical, random(1), random(2))))
  unseeded <- simulate(model, 50)
  expect_identical(simulate(model, 50, seed = attr(unseeded, "seed")), unseeded)
})

test_that("the columns of a large result are ordinary vectors", {
  people <- data.frame(A = rep(1:0, 15000), B = NA)
  scores <- predict(coin_model(), people)
  expect_identical(restored(scores), scores)
  changed <- scores
  changed$S.Yes[1] <- 2
  kept <- scores$S.Yes
  rm(scores)
  gc()
  expect_equal(kept, rep(c(0.75, 0.125), 15000))
  expect_equal(changed$S.Yes[1:2], c(2, 0.125))
})
