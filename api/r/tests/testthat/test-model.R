test_that("a mistake is a condition with the message and its place", {
  error <- expect_error(read_pnet(text = c("skill Adding", "item Sum(Ading)")),
                        class = "pnet_input_error")
  expect_match(conditionMessage(error), "item Sum(Ading)", fixed = TRUE)
  expect_equal(as.list(error$diagnostics[c("code", "line", "column")]),
               list(code = "unknown_name", line = 2L, column = 10L))
  expect_error(read_pnet("absent.pnet"), "absent.pnet", class = "pnet_file_error")
})

test_that("wrong arguments are refused", {
  expect_error(read_pnet(), class = "pnet_usage_error")
  expect_error(read_pnet(character()), "one string")
  expect_error(read_pnet(text = NA), "lines of a model")
  expect_error(cpf(list(), "A"), "read_pnet")
  expect_error(cpf(coin_model(), c("A", "B")), "one string")
  expect_error(cpf(coin_model(), "Absent"), "Absent", class = "pnet_usage_error")
})

test_that("a model's warning is R's", {
  expect_warning(read_pnet(text = "skill S\nitem A(S)\nlet Idle = 1"), "Idle",
                 class = "pnet_warning")
})

test_that("cpf gives what calcDPCFrame does", {
  model <- read_pnet(text = "
    skill Algebra; skill Geometry
    item Proof(Algebra, Geometry) {
      states = [Full, Partial, None]; link = gradedResponse
      alpha = (1.2, 0.8); beta = [0.25, -0.25]
    }")
  frame <- cpf(model, "Proof")
  levels <- c("High", "Medium", "Low")
  expect_identical(class(frame), c("CPF", "data.frame"))
  expect_identical(names(frame), c("Algebra", "Geometry", "Full", "Partial", "None"))
  expect_identical(frame$Algebra, factor(rep(levels, 3), levels))
  expect_identical(frame$Geometry, factor(rep(levels, each = 3), levels))
  expect_equal(frame$Full[1:2], c(0.8699865, 0.6237124), tolerance = 1e-7)
})

test_that("arrays and networks have each probability under its states", {
  model <- read_pnet(text = "
    skill A { states = [Yes, No] }; skill B
    task T { item X(A, B) { states = [3, 2, 1, 0]; alpha = (0.5, 1.5) } }")
  frame <- cpf(model, "T.X")
  expected <- frame[frame$A == "No" & frame$B == "Medium", "1"]
  expect_s3_class(cpa(model, "T.X"), "CPA")
  expect_identical(names(dimnames(cpa(model, "T.X"))), c("A", "B", "T.X"))
  expect_identical(cpa(model, "T.X")["No", "Medium", "1"], expected)
  expect_identical(dimnames(cpa(model, "A")), list(A = c("Yes", "No")))

  network <- as_bnlearn(model)
  expect_identical(network$T.X$prob["1", "No", "Medium"], expected)
  expect_identical(network$T.X$parents, c("A", "B"))
  expect_identical(network$B$children, "T.X")
})

test_that("a model survives saveRDS, with its files gone", {
  folder <- tempfile()
  dir.create(folder)
  writeLines(c("ID,Beta", "A,0.5", "B,-1"), file.path(folder, "bank.csv"))
  writeLines('skill S\nfor row in "bank.csv" { item row.ID(S) { beta = row.Beta } }',
             file.path(folder, "m.pnet"))
  model <- read_pnet(file.path(folder, "m.pnet"))
  best <- next_task(model)
  unlink(folder, recursive = TRUE)
  copy <- restored(restored(model))
  expect_identical(cpf(copy, "B"), cpf(model, "B"))
  expect_identical(next_task(copy), best)
})

test_that("a model describes itself", {
  model <- example_model("first")
  expect_output(print(model), "2 items: Equation, Proof")
  expect_identical(summary(model)$parents[[4]], c("Algebra", "Geometry"))
  found <- parameters(model)
  expect_equal(found$value[found$node == "Equation" & found$parameter == "beta"], -0.5)
})
