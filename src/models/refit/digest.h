/* Any number of samples, folded into a few hundred weighted points.
 *
 * Neighbours in value merge into clusters, as in a t-digest (Dunning 2021): none holds over an eighth as
 * many samples as lie beyond it, so the extremes stay exact. A cluster keeps three moments, and stands for
 * the two points that have the same ones. A sum of any smooth function over the points is then right to
 * the third order within each cluster. Nothing here depends on a fit, so it serves whatever the parameters
 * turn out to be, and the same samples always give the same digest. */
#ifndef BD_MODELS_REFIT_DIGEST_H
#define BD_MODELS_REFIT_DIGEST_H

#include "models/refit/queue.h"

enum { BD_DIGEST_BATCH = 64 };

#define BD_LARGEST_SAMPLE 1e101 /* beyond any reading less any threshold; its cube is finite */

typedef struct {
    double x, weight;
} bd_point;

/* Start from {0}; release with bd_queue_free(&clusters). */
typedef struct {
    bd_queue clusters; /* by rising mean */
    double total;      /* samples */
} bd_digest;

/* Makes room for one bd_digest_fold(). False: out of memory. */
bool bd_digest_reserve(bd_digest *digest);

/* Takes up to BD_DIGEST_BATCH values, and reorders them. */
void bd_digest_fold(bd_digest *digest, double *values, size_t count);

size_t bd_digest_point_count(const bd_digest *digest);

/* Some have no weight. */
bd_point bd_digest_point(const bd_digest *digest, size_t index);

void bd_digest_transfer(bd_digest *digest, bd_codec *codec);

#endif
