// The GEV, vectorised, with weak priors.
data {
  int<lower=1> N;
  vector[N] y;
}
transformed data {
  real centre = mean(y);
  real spread = sd(y);
}
parameters {
  real loc;
  real<lower=0> scale;
  real shape;
}
model {
  vector[N] u = log1p((y - loc) * (shape / scale)) / shape;
  target += -N * log(scale) - (1 + shape) * sum(u) - sum(exp(-u));
  loc ~ normal(centre, 10 * spread);
  scale ~ lognormal(log(spread), 2);
  shape ~ normal(0, 0.3);
}
