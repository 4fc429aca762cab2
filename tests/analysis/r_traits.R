# Writes r_study.tsv, a simulated study, and r_traits.tsv: what R 4.2 with car and survival finds in it.
suppressMessages({library(car); library(survival)})
set.seed(1)
d <- expand.grid(visit = c("v1", "v2", "v3"), subject = sprintf("p%02d", 1:16))
d$arm <- factor(rep(c("a", "b"), each = 24))
d$diet <- factor(sample(c("x", "y", "z"), 48, TRUE))
d$sex <- factor(sample(c("f", "m"), 48, TRUE))
d$age <- round(runif(48, 20, 80))
d$y <- round(rnorm(16)[d$subject] + 0.4 * as.integer(d$visit) * (d$arm == "b") + rnorm(48), 3)
d$time <- ceiling(rexp(48, exp(0.4 * d$y) / 8))  # With ties.
d$event <- rbinom(48, 1, 0.7)
write.table(d, "r_study.tsv", sep = "\t", row.names = FALSE, quote = FALSE)

rows <- NULL
add <- function(case, trait, statistic, p, extra = NA) {
  rows <<- rbind(rows, data.frame(case, trait = trimws(trait), statistic, p, extra))
}
for (model in c("diet * sex + age", "diet * sex * arm", "age * sex", "diet + diet:sex", "poly(age, 2) + sex")) {
  a <- head(Anova(lm(as.formula(paste("y ~", model)), d), type = 2), -1)
  add(model, sub("poly(age, 2)", "age", rownames(a), fixed = TRUE), a$`F value`, a$`Pr(>F)`)
}
paired <- t.test(d$y[d$visit == "v2"], d$y[d$visit == "v1"], paired = TRUE)
add("paired", "visit", paired$statistic^2, paired$p.value)
for (stratum in summary(aov(y ~ arm * visit + Error(subject), d))) {
  a <- head(stratum[[1]], -1)
  add("repeated", rownames(a), a$`F value`, a$`Pr(>F)`)
}
for (model in c("", "+ age + diet")) {
  fit <- summary(coxph(as.formula(paste("Surv(time, event) ~ scale(y)", model)), d))
  add(trimws(paste("cox", model)), "time", fit$coefficients[1, "z"], fit$coefficients[1, 5], fit$conf.int[1, 1])
}
fit <- summary(lm(y ~ diet + age, d, contrasts = list(diet = "contr.sum")))$coefficients
add("contrast", c("x", "y"), fit[2:3, 3], fit[2:3, 4], 1.5 * fit[2:3, 1] / sd(d$y))
curve <- survfit(Surv(time, event) ~ 1, d)
add("curve", curve$time, curve$surv, NA)
write.table(rows, "r_traits.tsv", sep = "\t", row.names = FALSE, quote = FALSE)
