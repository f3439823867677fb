library(fixest)
setFixest_nthreads(0)  # All cores.
setFixest_notes(FALSE)

fit_panel <- function(case, fit, y) {
  panel <- data.frame(case$X, y = y, worker = case$vector("worker"), firm = case$vector("firm"))
  formula <- as.formula(paste("y ~", paste(names(panel)[seq_len(ncol(case$X))], collapse = " + "), "| worker + firm"))
  case$time(function() {
    result <- fit(formula, panel, cluster = ~worker)
    c(coef(result), se(result))
  })
}

absorb <- function(case) fit_panel(case, feols, case$y)
absorb_poisson <- function(case) fit_panel(case, fepois, case$vector("counts"))
