# Runs one R contender: Rscript case.R FAMILY.R WORK DIRECTORY. The files are described in case.py.
arguments <- commandArgs(trailingOnly = TRUE)
file_of <- function(name) file.path(arguments[3], paste0(name, ".f64"))

read_array <- function(name) {
  if (!file.exists(file_of(name))) return(NULL)
  values <- readBin(file_of(name), "double", file.size(file_of(name)) / 8)
  matrix(values[-(1:2)], values[1], values[2])
}

times <- c()
case <- list(
  X = read_array("X"), y = drop(read_array("y")), weights = drop(read_array("weights")),
  matrix = read_array, vector = function(name) drop(read_array(name)), number = function(name) read_array(name)[1],
  time = function(work) {
    budget <- read_array("budget")[1]
    repeat {
      start <- Sys.time()
      result <- work()
      times <<- c(times, as.numeric(Sys.time() - start, units = "secs"))
      if (sum(times) >= (if (length(times) >= 3) budget else 4 * budget)) return(result)
    }
  }
)

source(arguments[1])
answer <- as.double(get(arguments[2])(case))
writeBin(c(length(answer) + 2, 1, min(times), NaN, answer), file_of("result"))
