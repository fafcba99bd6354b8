#include "math/bfgs.h"

#include "support/densities.h"

#include <criterion/criterion.h>
#include <math.h>

TestSuite(bfgs, .timeout = 300);

/* The context points to a constant that is added. */
static double rosenbrock(void *context, const double *x, double *gradient, bd_matrix *hessian) {
    (void)hessian;
    double gap = x[1] - x[0] * x[0];
    gradient[0] = -400 * gap * x[0] - 2 * (1 - x[0]);
    gradient[1] = 200 * gap;
    return *(double *)context + 100 * gap * gap + (1 - x[0]) * (1 - x[0]);
}

/* Falls for ever, or down to the cliff that the context points to. */
static double ramp(void *context, const double *x, double *gradient, bd_matrix *hessian) {
    (void)hessian;
    gradient[0] = 1;
    return x[0] > *(double *)context ? x[0] : -INFINITY;
}

static const double VALLEY_START[] = {-1.2, 1};

Test(bfgs, follows_a_curved_valley_whatever_constant_the_cost_has) {
    double constants[] = {0, 1e9};
    for (size_t i = 0; i < 2; i++) {
        bd_objective valley = {.dim = 2, .context = &constants[i], .cost = rosenbrock};
        bd_bfgs search = bd_bfgs_start(&valley, VALLEY_START, NULL);
        cr_expect_eq(bd_bfgs_run(&search, &valley, 1e-6, 70), BD_STOP_CONVERGED);
        cr_expect_float_eq(search.x[0], 1, 1e-5);
        cr_expect_float_eq(search.x[1], 1, 1e-5);
    }
}

Test(bfgs, goes_on_from_where_it_ran_out) {
    bd_objective valley = {.dim = 2, .context = &(double){0}, .cost = rosenbrock};
    bd_bfgs whole = bd_bfgs_start(&valley, VALLEY_START, NULL);
    bd_bfgs resumed = whole;
    bd_bfgs_run(&whole, &valley, 1e-6, 100);
    cr_expect_eq(bd_bfgs_run(&resumed, &valley, 1e-6, 10), BD_STOP_EXHAUSTED);
    cr_expect_eq(bd_bfgs_run(&resumed, &valley, 1e-6, 100), BD_STOP_CONVERGED);
    cr_expect_eq(resumed.x[0], whole.x[0]);
}

Test(bfgs, its_inverse_hessian_shortens_the_next_search) {
    bd_objective objective = CORRELATED.objective;
    objective.has_hessian = false;
    bd_bfgs first = bd_bfgs_start(&objective, CORRELATED.start, NULL);
    cr_assert_eq(bd_bfgs_run(&first, &objective, 1e-8, 200), BD_STOP_CONVERGED);
    double near[] = {1.3, -2.0001, 0.9, 3.05};
    bd_bfgs cold = bd_bfgs_start(&objective, near, NULL);
    bd_bfgs warm = bd_bfgs_start(&objective, near, &first.inverse_hessian);
    cr_expect_eq(bd_bfgs_run(&cold, &objective, 1e-6, 200), BD_STOP_CONVERGED);
    cr_expect_eq(bd_bfgs_run(&warm, &objective, 1e-6, 200), BD_STOP_CONVERGED);
    cr_expect_lt(3 * warm.evaluations, cold.evaluations);
}

Test(bfgs, backs_off_from_outside_the_support) {
    bd_matrix reckless = bd_matrix_diagonal(2, 1e6);
    bd_bfgs search = bd_bfgs_start(&WALLED.objective, WALLED.start, &reckless);
    cr_expect_eq(bd_bfgs_run(&search, &WALLED.objective, 1e-6, 200), BD_STOP_CONVERGED);
    cr_expect_float_eq(search.x[1], WALLED.mode[1], 1e-4);
}

static bd_stop descend_ramp(double cliff, const atomic_bool *cancel) {
    bd_objective objective = {.dim = 1, .context = &cliff, .cost = ramp, .cancel = cancel};
    bd_bfgs search = bd_bfgs_start(&objective, &(double){0}, NULL);
    return bd_bfgs_run(&search, &objective, 1e-6, 600);
}

Test(bfgs, says_why_it_found_no_minimum) {
    cr_expect_eq(descend_ramp(1, NULL), BD_STOP_BAD_START);
    cr_expect_eq(descend_ramp(-3, NULL), BD_STOP_STALLED);
    cr_expect_eq(descend_ramp(-INFINITY, NULL), BD_STOP_EXHAUSTED);
    cr_expect_eq(descend_ramp(-3, &CANCELLED), BD_STOP_CANCELLED);
}
