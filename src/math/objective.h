/* A smooth function of a few unconstrained parameters: for inference, minus a log density. */
#ifndef BD_MATH_OBJECTIVE_H
#define BD_MATH_OBJECTIVE_H

#include "math/dense.h"

#include <stdatomic.h>

/* Choose coordinates in which a step of 1 is large but not absurd: standardised data, logs of scales. */
typedef struct {
    size_t dim;
    void *context;
    /* Not finite outside the support, where the derivatives may be left unset. `gradient` and `hessian`
     * are NULL where they are not wanted. A Hessian is asked for only with a gradient, and only under
     * `has_hessian`; its lower triangle suffices. Samplers try points very far out. */
    double (*cost)(void *context, const double *x, double *gradient, bd_matrix *hessian);
    bool has_hessian;
    /* Optional: whether a search that has come down to x is past any minimum, and may as well stop. */
    bool (*is_lost)(const void *context, const double *x);

    /* Optional minibatches, of a few hundred samples each; 0 is none. The mean of batch_cost() over all
     * batches is cost(), and each of them is finite just where cost() is. `gradient` is never NULL. */
    size_t batches;
    double (*batch_cost)(void *context, const double *x, size_t batch, double *gradient);

    const atomic_bool *cancel; /* optional; once another thread sets it, long loops give up */
} bd_objective;

static inline bool bd_cancelled(const bd_objective *objective) {
    return objective->cancel && atomic_load_explicit(objective->cancel, memory_order_relaxed);
}

#endif
