# Print the seconds that one bare getAttractors call takes on the model in the first argument.
suppressMessages(library(BoolNet))
network <- loadNetwork(commandArgs(trailingOnly = TRUE)[1])
seconds_per_call <- function(calls) {
  started <- Sys.time()
  for (call in seq_len(calls)) getAttractors(network, method = "exhaustive", returnTable = FALSE)
  as.numeric(Sys.time() - started, units = "secs") / calls
}
calls <- ceiling(0.2 / seconds_per_call(10))
cat(min(replicate(5, seconds_per_call(calls))))
