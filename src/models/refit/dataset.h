/* A record's samples laid out for a fit: weighted, and standardised so that no unit or offset remains. */
#ifndef BD_MODELS_REFIT_DATASET_H
#define BD_MODELS_REFIT_DATASET_H

#include "models/refit/frame.h"
#include "models/refit/record.h"

/* The shortest stretch that holds half of the samples. Unlike the quartiles, it ignores any minority. */
typedef struct {
    double low, high;
} bd_bulk;

/* Start from {0}; release with bd_dataset_free(). */
typedef struct {
    bd_samples samples; /* with weightless ones at the end, to fill the last vector */
    bd_queue x, weight;
    size_t exact;             /* the first so many have weight 1 */
    double least, most;       /* of x */
    bd_sample_frame frame;    /* a spread of 0: the samples are all alike, and x is not set */
    bd_statistics statistics; /* of a few of x */
    bd_bulk rough_bulk;       /* likewise */
    double usual_members;     /* of a block */
    uint64_t excluded;        /* blocks */
} bd_dataset;

/* Takes the values out of the record. False: out of memory. */
bool bd_dataset_build(bd_dataset *data, bd_record *record, const bd_refit_options *options);

/* Whether no sample was folded. */
static inline bool bd_dataset_is_exact(const bd_dataset *data) {
    return data->samples.total == (double)data->exact;
}

/* All points that have weight, ascending; the caller frees them. NULL: out of memory. */
bd_point *bd_dataset_sorted(const bd_dataset *data, size_t *count);

/* Of all samples, near enough to start a search, for less than the cost of one pass. */
bd_statistics bd_dataset_rough_statistics(const bd_dataset *data, const bd_family *family);

void bd_dataset_free(bd_dataset *data);

/* Of all the samples, which takes a sort. Rounded samples count as wide as their step. */
bd_bulk bd_dataset_bulk(const bd_dataset *data);

#endif
