#include "models/refit/step.h"

#include <math.h>

/* Adds a sample's gradient, so many times. False where it lies outside the support. */
static bool add_gradient(const bd_posterior *posterior, const bd_family *family, double sample, double times,
                         double *gradient) {
    double x = bd_frame_standardise(&posterior->frame, sample);
    bd_loss loss = bd_family_loss_at(family, posterior->at, x, BD_GRADIENT);
    bd_add_scaled(BD_MAX_PARAMETERS, gradient, times, (double[]){loss.g0, loss.g1, loss.g2}, gradient);
    return isfinite(loss.value);
}

/* Returns the squared length of Newton's plain step, in sds; NaN where it cannot be taken.
 *
 * The precision gains the gradient's outer product, which is the information on average and never
 * indefinite, by Sherman and Morrison's formula. Neither it nor the step can run away on a wild sample. */
static double move_anchor(bd_posterior *posterior, const bd_refit_options *options, bd_change change) {
    const size_t dim = BD_MAX_PARAMETERS; /* so that the loops unroll; what is not free has no covariance */
    const bd_family *family = options->family;
    double gradient[BD_MAX_PARAMETERS] = {0}, uphill[BD_MAX_PARAMETERS];
    if (!isnan(change.added) && !add_gradient(posterior, family, change.added, 1, gradient))
        return NAN;
    if (!isnan(change.removed) && !add_gradient(posterior, family, change.removed, -1, gradient))
        return NAN;
    if (bd_posterior_dim(posterior, options) < dim)
        gradient[dim - 1] = 0;
    bd_matrix_apply(dim, &posterior->covariance, gradient, uphill);
    double surprise = bd_dot(dim, gradient, uphill);
    if (!(surprise >= 0 && surprise < INFINITY))
        return NAN;
    bd_add_scaled(dim, posterior->at, -1 / (1 + surprise), uphill, posterior->at);
    double gain = 1 / (surprise < 1 ? 1 + surprise : 2 * surprise); /* at most halves a variance */
    if (isnan(change.removed))
        bd_matrix_add_outer(dim, &posterior->covariance, -gain, uphill, uphill);
    return surprise;
}

bool bd_posterior_step(bd_posterior *posterior, const bd_refit_options *options, bd_change change) {
    posterior->steps++;
    posterior->form_steps_left--;
    if (!bd_posterior_is_known(posterior) || move_anchor(posterior, options, change) < 1)
        return true;
    posterior->form_steps_left = 0;
    return false;
}
