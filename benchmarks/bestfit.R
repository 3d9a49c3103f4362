# For each table given, write beside it how often BoolNet's best-fit functions use each regulator.
suppressMessages(library(BoolNet))
for (file in commandArgs(trailingOnly = TRUE)) {
  table <- read.csv(file, check.names = FALSE)
  series <- lapply(split(table[-1], table$series), t)
  fitted <- reconstructNetwork(series, method = "bestfit", maxK = 3, returnPBN = FALSE)
  genes <- length(fitted$genes)
  shares <- sapply(fitted$interactions, function(functions) {
    tabulate(unlist(lapply(functions, function(f) f$input)), genes) / max(length(functions), 1)
  })
  write.table(t(shares), paste0(file, ".out"), row.names = FALSE, col.names = FALSE)
}
