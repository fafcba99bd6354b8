#include "scenarios.h"

#include "rig.h"

#include <math.h>
#include <stdio.h>

enum { READINGS = 24 };

#define ALERT "'alerts': [{'id': 'high', 'above': 3, 'probability': 0.9, 'clear': 0.4"

const scenario scenarios[] = {
    {"a", "'model': 'normal', 'unit': 'K', 'stale_after': 5, " ALERT "}]", ", 'var': 0.5", REAL},
    {"b", "'model': 'normal', 'prior': {'mean': 1, 'var': 9}, 'resolution': 0.1, 'half_life': 99", "", REAL},
    {"c", "'model': 'level', 'robust': true", "", REAL},
    {"d", "'model': 'level', 'drift': 0.01, 'noise_var': 2, " ALERT "}]", ", 'sd': 2", REAL},
    {"e", "'model': 'linear', 'features': 2, 'prior': {'mean': 0, 'var': [1, 2, 3]}", ", 'x': [1, 2.5]",
     REAL},
    {"f", "'model': 'linear', 'features': 1, 'intercept': false, 'half_life': 50", ", 'x': [3]", REAL},
    {"g", "'model': 'polynomial', 'degree': 2", "", REAL},
    {"h", "'model': 'polynomial', 'degree': 1, 'origin': 2, 'noise_var': 1", ", 't': 4", REAL},
    {"i", "'model': 'bernoulli', 'prior': {'alpha': 1, 'beta': 2}, " ALERT "}]", ", 'trials': 50", COUNTS},
    {"j", "'model': 'poisson', 'prior': {'shape': 1, 'rate': 2}, 'half_life': 9", ", 'exposure': 2", COUNTS},
    {"k", "'model': 'poisson', 'cumulative': true", "", RISING},
    {"l", "'model': 'gev', 'method': 'mle', 'quantiles': [0.5], " ALERT ", 'of': 'loc'}]", "", REAL},
    {"m", "'model': 'gev', 'method': 'map', 'prior': 'empirical', 'block': 120, 'tail': 'lower'", "", REAL},
    {"n", "'model': 'gumbel', 'block': 'year', 'block_start': '10-01', 'return_periods': [5]", "", REAL},
    {"o", "'model': 'gpd', 'threshold': 1, 'decluster': 30, 'per_period': 10, 'window': 20", "", REAL},
    {"p", "'model': 'student_t', 'method': 'svi', 'seed': 1, 'refit_every': 0", "", REAL},
    {"q", "'model': 'weibull', 'method': 'mcmc', 'refit_every': 0", "", REAL},
    {"r", "'model': 'gamma', 'method': 'map', 'keep': 512, 'prior': {'shape': {'median': 2, 'log_sd': 1}}",
     "", REAL},
    {"s", "'model': 'lognormal', 'quantiles': [0.5, 0.99], 'keep': 512", "", REAL},
};
const size_t scenario_count = sizeof scenarios / sizeof *scenarios;

bd_text scenario_definition(const scenario *which) {
    return packed_json("{'op': 'define', 'name': '%s', 'spec': {%s}}", which->name, which->spec);
}

bd_text scenario_columns(const scenario *which) {
    char values[READINGS * 16], times[READINGS * 16];
    for (int i = 0, at_value = 0, at_time = 0; i < READINGS; i++) {
        double gumbel = 3 - log(-log((i * 7 % READINGS + 0.5) / READINGS));
        double value = which->values == REAL ? gumbel : which->values == COUNTS ? round(gumbel) : 5 * i;
        at_value += sprintf(values + at_value, "%s%.5g", i ? "," : "", value);
        at_time += sprintf(times + at_time, "%s%d", i ? "," : "", 1699990000 + 60 * i);
    }
    return packed_json("{'name': '%s', 'value': [%s], 'time': [%s]%s}", which->name, values, times,
                       which->keys);
}
