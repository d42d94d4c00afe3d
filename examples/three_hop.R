# Count miRNA-disease-miRNA-disease paths.
# mdabench run --method "program[command='Rscript three_hop.R']"
paths <- commandArgs(trailingOnly = TRUE)
links <- as.matrix(read.csv(file.path(paths[1], "associations.csv"), header = FALSE))
scores <- links %*% t(links) %*% links
write.table(scores, paths[2], sep = ",", row.names = FALSE, col.names = FALSE)
