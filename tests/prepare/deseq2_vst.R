# Writes deseq2_vst.tsv: simulated counts beside DESeq2 1.38.3's transformation of them.
suppressMessages(library(DESeq2))
set.seed(1)
means <- rlnorm(300, 4.5, 1.6)
depths <- exp(seq(-0.8, 0.8, length.out = 10))
counts <- matrix(rnbinom(3000, mu = outer(means, depths), size = 1 / (0.08 + 2 / means)), 300)
normalized <- sweep(counts, 2, estimateSizeFactorsForMatrix(counts), "/")
stabilized <- vst(counts, nsub = sum(rowMeans(normalized) > 5))
write.table(cbind(counts, round(stabilized, 3)), "deseq2_vst.tsv",
            sep = "\t", row.names = FALSE, col.names = FALSE)

# Writes deseq2_local.tsv: dispersions that rise with the mean, for which DESeq2 fits a local trend.
means <- rlnorm(300, 5.5, 1.3)
counts <- matrix(rnbinom(3000, mu = outer(means, depths), size = 40 / means^0.4), 300)
normalized <- sweep(counts, 2, estimateSizeFactorsForMatrix(counts), "/")
stabilized <- vst(counts, nsub = sum(rowMeans(normalized) > 5), fitType = "local")
write.table(cbind(counts, round(stabilized, 3)), "deseq2_local.tsv",
            sep = "\t", row.names = FALSE, col.names = FALSE)
