suppressMessages(library(quantreg))

# The coefficients, then the intercept, by the Frisch-Newton interior-point method.
fit_median <- function(case) {
  weights <- if (is.null(case$weights)) 1 else case$weights
  design <- weights * cbind(case$X, 1)
  y <- weights * case$y
  case$time(function() rq.fit(design, y, tau = 0.5, method = "fn"))$coefficients
}
