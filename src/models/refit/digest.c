#include "models/refit/digest.h"

#include "math/order.h"

#include <math.h>

/* Any two neighbours together are over the size limit, which leaves room for fewer than this. */
enum { MAX_CLUSTERS = 2048 };

#define TAIL_SHARE (1.0 / 8)   /* of the samples beyond it, the most that a cluster holds */
#define TOTAL_SHARE (1.0 / 64) /* and of all samples */

typedef struct {
    double count, mean, variance, third; /* central moments, divided by the count */
} cluster;

static size_t cluster_count(const bd_digest *digest) {
    return digest->clusters.size / BD_WIDTH(cluster);
}

/* Pebay (2008), section 3. */
static cluster merged(cluster a, cluster b) {
    double count = a.count + b.count, q = b.count / count, p = 1 - q, gap = b.mean - a.mean;
    double cross = p * q * gap;
    return (cluster){count, a.mean + q * gap, p * a.variance + q * b.variance + cross * gap,
                     p * a.third + q * b.third +
                         cross * (gap * gap * (p - q) + 3 * (b.variance - a.variance))};
}

bool bd_digest_reserve(bd_digest *digest) {
    return bd_queue_reserve(&digest->clusters, BD_DIGEST_BATCH * BD_WIDTH(cluster));
}

/* Merges from the back, into the reserved room. */
static void interleave(cluster *clusters, size_t old, const double *sorted, size_t count) {
    while (count > 0) {
        cluster *place = &clusters[old + count - 1];
        if (old > 0 && clusters[old - 1].mean > sorted[count - 1])
            *place = clusters[--old];
        else
            *place = (cluster){.count = 1, .mean = sorted[--count]};
    }
}

/* Returns how many clusters are left. */
static size_t compress(cluster *clusters, size_t count, double total) {
    size_t last = 0;
    double before = 0;
    for (size_t next = 1; next < count; next++) {
        double size = clusters[last].count + clusters[next].count, after = total - before - size;
        if (size <= TAIL_SHARE * before && size <= TAIL_SHARE * after && size <= TOTAL_SHARE * total) {
            clusters[last] = merged(clusters[last], clusters[next]);
        } else {
            before += clusters[last].count;
            clusters[++last] = clusters[next];
        }
    }
    return last + 1;
}

void bd_digest_fold(bd_digest *digest, double *values, size_t count) {
    if (count == 0)
        return;
    cluster *clusters = bd_queue_front(&digest->clusters);
    bd_sort_few(values, count);
    interleave(clusters, cluster_count(digest), values, count);
    digest->total += (double)count;
    digest->clusters.size =
        BD_WIDTH(cluster) * compress(clusters, cluster_count(digest) + count, digest->total);
}

size_t bd_digest_point_count(const bd_digest *digest) {
    return 2 * cluster_count(digest);
}

/* Two-point Gaussian quadrature: in standard deviations, the points' product is -1 and their sum the skew. */
bd_point bd_digest_point(const bd_digest *digest, size_t index) {
    const cluster *source = (const cluster *)bd_queue_front(&digest->clusters) + index / 2;
    if (source->variance == 0)
        return (bd_point){source->mean, index % 2 ? 0 : source->count};
    double sd = sqrt(source->variance), skew = source->third / source->variance / sd;
    if (!(fabs(skew) <= sqrt(source->count)))
        skew = 0; /* no samples have such a skew: it is lost in rounding */
    double offset = skew / 2 + (index % 2 ? 1 : -1) * sqrt(1 + skew * skew / 4);
    return (bd_point){source->mean + sd * offset, source->count / (1 + offset * offset)};
}

void bd_digest_transfer(bd_digest *digest, bd_codec *codec) {
    bd_queue_transfer(&digest->clusters, BD_WIDTH(cluster), MAX_CLUSTERS, codec);
    if (!bd_codec_loading(codec))
        return;
    const cluster *clusters = bd_queue_front(&digest->clusters);
    for (size_t i = 0; i < cluster_count(digest); i++) {
        bd_codec_require(codec, clusters[i].count >= 1 && fabs(clusters[i].mean) <= BD_LARGEST_SAMPLE);
        bd_codec_require(codec, clusters[i].variance >= 0 &&
                                    clusters[i].variance <= BD_LARGEST_SAMPLE * BD_LARGEST_SAMPLE);
        digest->total += clusters[i].count;
    }
    bd_codec_require(codec, digest->total < 0x1p60);
}
