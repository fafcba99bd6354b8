#include "math/random.h"

#include <math.h>

/* Marsaglia's polar method; the second variate is dropped so that the state stays one word. */
double bd_random_normal(bd_random *random) {
    for (;;) {
        double u = 2 * bd_random_uniform(random) - 1;
        double v = 2 * bd_random_uniform(random) - 1;
        double radius2 = u * u + v * v;
        if (radius2 < 1)
            return u * sqrt(-2 * log(radius2) / radius2);
    }
}

/* Marsaglia and Tsang (2000). A shape under 1 is drawn one higher and scaled down. */
double bd_random_gamma(bd_random *random, double shape) {
    if (!(shape > 0 && isfinite(shape)))
        return NAN;
    double factor = shape < 1 ? pow(bd_random_uniform(random), 1 / shape) : 1;
    double d = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
    for (;;) {
        double x = bd_random_normal(random);
        double step = x / (3 * sqrt(d));
        if (step <= -1)
            continue;
        double growth = step * (3 + step * (3 + step)); /* (1 + step)^3 - 1, exact for a huge shape too */
        if (log(bd_random_uniform(random)) < x * x / 2 + d * (3 * log1p(step) - growth))
            return factor * d * (1 + growth);
    }
}
