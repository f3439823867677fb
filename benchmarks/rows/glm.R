suppressMessages(library(glmnet))

# A model per column: its coefficients, then its intercept.
path <- function(case) {
  alphas <- case$vector("alphas")
  fit <- case$time(function() glmnet(case$X, case$y, family = "binomial", lambda = alphas, standardize = FALSE))
  rbind(as.matrix(fit$beta), fit$a0)
}
