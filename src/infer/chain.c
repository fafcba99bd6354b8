#include "infer/chain.h"

#include <math.h>
#include <string.h>

enum { MAX_WIDTHS = 32 };
/* Along a line, in the proposal's standard deviations. */
static const double WIDTH = 3;
static const double COLLAPSED = 1e-10;

/* The points of a line through `origin` whose cost is under `ceiling`. */
typedef struct {
    bd_kernel *kernel;
    const double *origin, *direction;
    double ceiling;
} slice;

bd_chain bd_chain_at(bd_kernel *kernel, const double *x) {
    const bd_objective *objective = kernel->objective;
    bd_chain chain = {.cost = INFINITY};
    memcpy(chain.x, x, objective->dim * sizeof *x);
    if (!isfinite(bd_largest(objective->dim, x)))
        return chain;
    double cost = objective->cost(objective->context, chain.x, NULL, NULL);
    kernel->evaluations++;
    if (isfinite(cost))
        chain.cost = cost;
    return chain;
}

bd_chain bd_chain_proposed(bd_kernel *kernel) {
    double cube[BD_MAX_DIM + 1];
    for (size_t i = 0; i <= kernel->objective->dim; i++)
        cube[i] = bd_random_uniform(kernel->random);
    double x[BD_MAX_DIM];
    bd_proposal_place(&kernel->proposal, cube, x);
    return bd_chain_at(kernel, x);
}

void bd_chain_jump(bd_chain *chain, bd_kernel *kernel) {
    bd_chain next = bd_chain_proposed(kernel);
    double log_ratio = chain->cost - next.cost + bd_proposal_log_density(&kernel->proposal, chain->x) -
                       bd_proposal_log_density(&kernel->proposal, next.x);
    if (log(bd_random_uniform(kernel->random)) < log_ratio)
        *chain = next;
}

static bd_chain point_along(const slice *self, double offset) {
    double x[BD_MAX_DIM];
    bd_add_scaled(self->kernel->objective->dim, self->origin, offset, self->direction, x);
    return bd_chain_at(self->kernel, x);
}

static double step_out(const slice *self, double end, double step, unsigned steps) {
    for (; steps > 0 && point_along(self, end).cost < self->ceiling; steps--)
        end += step;
    return end;
}

static void slice_line(bd_chain *chain, bd_kernel *kernel, const double *direction) {
    bd_random *random = kernel->random;
    slice line = {kernel, chain->x, direction, chain->cost - log(bd_random_uniform(random))};
    /* Sharing the limit between the two ends at random keeps the move reversible. */
    unsigned leftwards = (unsigned)(bd_random_bits(random) % MAX_WIDTHS);
    double first = -WIDTH * bd_random_uniform(random);
    double left = step_out(&line, first, -WIDTH, leftwards);
    double right = step_out(&line, first + WIDTH, WIDTH, MAX_WIDTHS - 1 - leftwards);
    while (right - left > COLLAPSED) {
        double offset = left + (right - left) * bd_random_uniform(random);
        bd_chain next = point_along(&line, offset);
        if (next.cost < line.ceiling) {
            *chain = next;
            return;
        }
        *(offset < 0 ? &left : &right) = offset;
    }
    kernel->divergences++;
}

void bd_chain_slice(bd_chain *chain, bd_kernel *kernel) {
    size_t dim = kernel->objective->dim;
    bd_matrix axes = bd_matrix_transpose(dim, &kernel->proposal.core.factor);
    for (size_t i = 0; i < dim; i++)
        slice_line(chain, kernel, axes.at[i]);
}
