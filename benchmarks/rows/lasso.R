suppressMessages(library(glmnet))

# A model per column: its coefficients, then its intercept.
path <- function(case) {
  alphas <- case$vector("alphas")
  fit <- case$time(function() glmnet(case$X, case$y, weights = case$weights, lambda = alphas, standardize = FALSE))
  rbind(as.matrix(fit$beta), fit$a0)
}

# glmnet's manual asks for a path even where one alpha is wanted.
lasso <- function(case) {
  models <- path(case)
  models[, ncol(models)]
}

search <- function(case) {
  alphas <- case$vector("alphas")
  folds <- sort(rep_len(seq_len(case$number("folds")), nrow(case$X)))
  case$time(function() cv.glmnet(case$X, case$y, lambda = alphas, foldid = folds, standardize = FALSE))$cvm
}
