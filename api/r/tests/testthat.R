library(testthat)
library(pnet)

test_check("pnet")
