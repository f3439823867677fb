suppressMessages(library(glmnet))

# glmnet stops on the squares of its steps, so this threshold leaves about ten digits.
fitted <- function(case, alpha, lambda) {
  X <- Matrix::sparseMatrix(case$vector("rows"), case$vector("columns"), x = case$vector("values"),
                            dims = c(length(case$y), case$number("width")), index1 = FALSE)
  fit <- case$time(function() glmnet(X, case$y, alpha = alpha, lambda = lambda, standardize = FALSE, thresh = 1e-24))
  c(as.vector(fit$beta), fit$a0)
}

lasso <- function(case) fitted(case, 1, case$number("alpha"))

# glmnet divides its ridge penalty by the standard deviation of y.
ridge <- function(case) fitted(case, 0, sqrt(mean((case$y - mean(case$y))^2)) / length(case$y))
