# Fits, and their methods for R's generics.

calibrate <- function(model, data, se = TRUE, prior_weight = NULL, starts = NULL, seed = NULL,
                      only = NULL, max_iterations = NULL, tolerance = NULL, ...) {
  handle <- as_model(model)$handle
  columns <- library_columns(as_responses(data))
  settings <- library_options(
    se = se, prior_weight = prior_weight, starts = starts, seed = seed, only = only,
    max_iterations = max_iterations, tolerance = tolerance, ...
  )
  result <- with_run(function(run) .Call(c_fit, run, handle, columns, settings), "Calibrating")

  fit <- fit_frames(result$json)
  fit$model <- new_model(with_run(function(run) .Call(c_fit_model, run, result$handle)))
  if (isTRUE(se)) {
    covariance <- with_run(function(run) .Call(c_fit_covariance, run, result$handle))
    fit$covariance <- matrix(as.double(unlist(covariance, use.names = FALSE)), length(covariance),
                             dimnames = list(names(covariance), names(covariance)))
  }
  structure(c(fit, result[c("text", "handle")]), class = "pnet_fit")
}

fit_frames <- function(fit) {
  naming <- list(
    node = "", shared = "", parameter = "", group = "", step = "", parent = "", row = "", state = ""
  )
  estimate <- list(before = 0, after = 0, se = 0, ran_off = NA)
  fit$parameters <- records(fit$parameters, c(name = "", naming, estimate))
  fit$held <- records(fit$held, c(naming, value = 0, reason = ""))
  fit$warnings <- records(fit$warnings, list(code = "", node = "", message = ""))
  fit$unreached_states <- records(fit$unreached_states, list(node = "", state = ""))
  fit$thin_rows <- records(fit$thin_rows, list(node = "", row = "", cases = 0))
  fit
}

write_calibration <- function(fit, file, force = FALSE) {
  handle <- live_handle(fit, "pnet_fit", "calibrate()")
  file <- one_path(file, "file")
  with_run(function(run) .Call(c_fit_save, run, handle, file, list(force = force)))
  invisible(fit)
}

coef.pnet_fit <- function(object, ...) {
  structure(object$parameters$after, names = object$parameters$name)
}

vcov.pnet_fit <- function(object, ...) {
  if (is.null(object$covariance)) refuse("this fit has no covariances: calibrate with se = TRUE")
  object$covariance
}

logLik.pnet_fit <- function(object, ...) {
  structure(object$loglik, df = object$free_parameters, nobs = object$people, class = "logLik")
}

nobs.pnet_fit <- function(object, ...) {
  object$people
}

anova.pnet_fit <- function(object, ...) {
  fits <- list(object, ...)
  if (length(fits) < 2L || !all(vapply(fits, inherits, NA, "pnet_fit"))) {
    refuse("anova() compares two or more results of calibrate()")
  }
  figures <- records(fits, list(
    free_parameters = 0, aic = 0, bic = 0, loglik = 0, people = 0, prior = "", converged = NA
  ))
  if (length(unique(figures$people)) > 1L) {
    refuse("the fits are to different numbers of people: ", toString(figures$people))
  }
  written <- as.list(substitute(list(object, ...)))[-1L]
  row.names(figures) <- make.unique(vapply(seq_along(fits), function(i) {
    if (is.name(written[[i]])) as.character(written[[i]]) else paste("Model", i)
  }, ""))
  likelihood_ratios(figures[order(figures$free_parameters), ])
}

likelihood_ratios <- function(figures) {
  chisq <- c(NA, 2 * diff(figures$loglik))
  df <- c(NA, diff(figures$free_parameters))
  p <- ifelse(df > 0, stats::pchisq(chisq, df, lower.tail = FALSE), NA_real_)
  heading <- "Likelihood ratio tests, each against the row above"
  if (!all(figures$converged & startsWith(figures$prior, "none"))) {
    p[] <- NA
    heading <- c(heading, "No p-values: those need fits that converged with prior_weight = 0.")
  }
  tests <- data.frame(
    npar = figures$free_parameters, AIC = figures$aic, BIC = figures$bic, logLik = figures$loglik,
    Chisq = chisq, Df = df, `Pr(>Chisq)` = p, row.names = row.names(figures), check.names = FALSE
  )
  structure(tests, heading = c(heading, ""), class = c("anova", "data.frame"))
}

print.pnet_fit <- function(x, ...) {
  cat("pnet fit of ", x$model$name, ": ", sub("\n\n.*", "", x$text), "\n", sep = "")
  cat("summary() lists the estimates and what needs a look.\n")
  invisible(x)
}

summary.pnet_fit <- function(object, ...) {
  coefficients <- cbind(
    Before = object$parameters$before, Estimate = coef(object), `Std. Error` = object$parameters$se
  )
  structure(list(coefficients = coefficients, text = object$text), class = "summary.pnet_fit")
}

print.summary.pnet_fit <- function(x, ...) {
  cat(x$text)
  invisible(x)
}

plot.pnet_fit <- function(x, parameter = unique(x$parameters$parameter), ...) {
  kinds <- unique(x$parameters$parameter)
  if (length(kinds) == 0L) refuse("this fit has no free parameter to plot")
  if (!all(parameter %in% kinds)) refuse("`parameter` must be among ", toString(kinds))
  if (length(parameter) > 1L) {
    old <- graphics::par(mfrow = rev(grDevices::n2mfrow(length(parameter))), mar = c(4, 4, 2, 1))
    on.exit(graphics::par(old))
  }
  for (kind in parameter) plot_estimates(x$parameters[x$parameters$parameter == kind, ], kind, ...)
  invisible(x)
}

# Many parameters start from one value, so each gets a place of its own, in the order of its start.
plot_estimates <- function(estimates, kind, ...) {
  estimates <- estimates[order(estimates$before, estimates$after), ]
  place <- seq_len(nrow(estimates))
  margin <- stats::qnorm(0.975) * estimates$se
  typical <- max(0, stats::median(margin, na.rm = TRUE), na.rm = TRUE)
  frame <- list(
    x = place, y = estimates$after, type = "n", xaxt = "n", main = kind,
    xlab = "parameters, by their value before (red)", ylab = "estimate and 95% interval",
    ylim = range(estimates$before, estimates$after - typical, estimates$after + typical),
    xlim = range(place) + c(-0.5, 0.5)
  )
  do.call(plot, utils::modifyList(frame, list(...)))
  graphics::segments(place, estimates$after - margin, y1 = estimates$after + margin, col = "grey70")
  graphics::segments(place - 0.5, estimates$before, place + 0.5, col = "firebrick", lwd = 2)
  graphics::points(place, estimates$after, pch = ifelse(estimates$ran_off, 4L, 20L))
}
