# Arguments: model, method, whether symbolic, and a file for the attractors.
# Prints a line once loaded, then the best seconds and the kilobytes that the search added.
suppressMessages(library(BoolNet))
arguments <- commandArgs(trailingOnly = TRUE)
symbolic <- as.logical(arguments[3])
network <- loadNetwork(arguments[1], symbolic = symbolic)
kilobytes <- function(field) {
  as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE)))
}
before <- kilobytes("VmRSS")
cat("loaded\n")
flush(stdout())
times <- c()
while (sum(times) < 0.5 && length(times) < 5) {
  started <- Sys.time()
  found <- getAttractors(network, method = arguments[2], returnTable = FALSE)
  times <- c(times, as.numeric(Sys.time() - started, units = "secs"))
  if (length(times) == 1) added <- kilobytes("VmHWM") - before
}
cat(min(times), added, "\n")
flush(stdout())

# One line for each attractor: its basin, its length, and up to 1,000 of its states.
describe <- function(attractor) {
  if (symbolic) {
    size <- nrow(attractor)
    states <- apply(head(as.matrix(attractor), 1000), 1, paste, collapse = "")
  } else {
    size <- ncol(attractor$involvedStates)
    states <- apply(attractor$involvedStates[, 1:min(size, 1000), drop = FALSE], 2, function(words) {
      paste(as.integer(intToBits(words))[seq_along(network$genes)], collapse = "")
    })
  }
  paste(c(if (symbolic) NA else attractor$basinSize, size, states), collapse = " ")
}
writeLines(vapply(found$attractors, describe, ""), arguments[4])
