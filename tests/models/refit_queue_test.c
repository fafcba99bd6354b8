#include "models/refit/queue.h"

#include "math/random.h"

#include <criterion/criterion.h>

TestSuite(refit_queue, .timeout = 120);

Test(refit_queue, holds_what_a_plain_array_would) {
    enum { ROUNDS = 2000, WIDTH = 3 };
    static double plain[ROUNDS * WIDTH];
    bd_random random = {1};
    bd_queue queue = {0};
    size_t size = 0;
    for (int round = 0; round < ROUNDS; round++) {
        const double item[WIDTH] = {round, round + 0.25, round + 0.5};
        const size_t places[] = {0, size, bd_random_bits(&random) % (size + 1)};
        size_t at = places[bd_random_bits(&random) % 3];
        cr_assert(bd_queue_reserve(&queue, WIDTH));
        bd_queue_insert(&queue, at, item, WIDTH);
        memmove(plain + at + WIDTH, plain + at, (size - at) * sizeof *plain);
        memcpy(plain + at, item, sizeof item);
        size += WIDTH;
        if (round % 7 == 0) {
            bd_queue_drop_front(&queue, 1);
            memmove(plain, plain + 1, --size * sizeof *plain);
        }
        cr_assert_eq(queue.size, size);
        cr_assert_leq(queue.head + queue.size, queue.capacity);
        cr_assert_arr_eq(bd_queue_front(&queue), plain, size * sizeof *plain);
    }
    bd_queue_free(&queue);
}

Test(refit_queue, one_reservation_serves_many_appends_after_an_insertion_at_the_front) {
    enum { COUNT = 100 };
    bd_queue queue = {0};
    for (int round = 0; round < 20; round++) {
        cr_assert(bd_queue_reserve(&queue, COUNT));
        bd_queue_insert(&queue, 0, &(double){-1}, 1);
        cr_assert(bd_queue_reserve(&queue, COUNT));
        for (int i = 0; i < COUNT; i++)
            bd_queue_append(&queue, &(double){round * COUNT + i}, 1);
        cr_assert_leq(queue.head + queue.size, queue.capacity);
    }
    const double *values = bd_queue_front(&queue);
    for (int i = 0; i < (int)queue.size; i++)
        cr_assert_eq(values[i], i < 20 ? -1 : i - 20);
    bd_queue_free(&queue);
}

Test(refit_queue, insertions_at_the_front_seldom_move_the_rest) {
    enum { COUNT = 100000 };
    bd_queue queue = {0};
    size_t moved = 0;
    for (int i = 0; i < COUNT; i++) {
        size_t end = queue.head + queue.size;
        cr_assert(bd_queue_reserve(&queue, 1));
        bd_queue_insert(&queue, 0, &(double){i}, 1);
        moved += queue.head + queue.size == end ? 0 : queue.size;
    }
    cr_assert_lt(moved, 200 * (size_t)COUNT);
    bd_queue_free(&queue);
}
