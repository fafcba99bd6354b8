/* The hash table and the name order, against a plain array. */
#include "engine/order.h"
#include "support/process.h"

#include <stdio.h>

TestSuite(names, .timeout = 120);

enum { NAMES = 3000, STEPS = 40000 };

static bd_text name_of(size_t number, char *text) {
    return (bd_text){text, (size_t)sprintf(text, "n%05zu", number)};
}

static void check_all(bd_table *table, bd_order *order, bd_parameter *const *present) {
    bd_error error = {0};
    for (uint64_t needed = bd_order_needed(order); !bd_order_catch_up(order, table, needed, &error);)
        cr_assert_not(error.code);
    bd_position position = bd_order_seek(order, bd_text_of(""));
    for (size_t number = 0; number < NAMES; number++) {
        char text[16];
        bd_text name = name_of(number, text);
        cr_assert_eq(bd_table_find(table, name), present[number]);
        if (!present[number])
            continue;
        cr_assert_eq(bd_order_next(order, &position), present[number]);
        bd_position found = bd_order_seek(order, name);
        cr_assert_eq(bd_order_next(order, &found), present[number]);
    }
    cr_assert_null(bd_order_next(order, &position));
}

Test(names, random_insertions_and_removals_keep_lookup_and_order) {
    static bd_parameter *present[NAMES];
    static bd_table table;
    static bd_order order;
    cr_assert(bd_table_init(&table) && bd_order_reserve(&order, NAMES));
    bd_random random = {1};
    for (size_t step = 1; step <= STEPS; step++) {
        size_t number = bd_random_bits(&random) % NAMES;
        if (present[number]) {
            bd_order_remove(&order, present[number]);
            bd_table_remove(&table, &present[number]->entry);
            free(present[number]);
            present[number] = NULL;
        } else if (step < STEPS / 2) { /* then it only drains, which empties blocks */
            char text[16];
            bd_parameter *parameter = present[number] =
                bd_entry_new(sizeof *parameter, name_of(number, text));
            parameter->entry.id = bd_table_next_id(&table);
            cr_assert(parameter->entry.id < NAMES && bd_table_reserve(&table, parameter->entry.id));
            bd_table_insert(&table, &parameter->entry);
            bd_order_add(&order, &table, parameter);
        }
        if (step % 1000 == 0)
            check_all(&table, &order, present);
    }
}

Test(names, each_table_hashes_under_its_own_key) {
    static bd_table first;
    static bd_table second;
    cr_assert(bd_table_init(&first) && bd_table_init(&second));
    cr_assert_neq(bd_table_hash(&first, bd_text_of("a")), bd_table_hash(&second, bd_text_of("a")));
}

Test(names, names_chosen_to_collide_are_spread_out_again) {
    enum { COLLIDING = 400, HOMES = 1024 };
    static bd_table table;
    static bd_entry *entries[COLLIDING];
    cr_assert(bd_table_init(&table));
    const bd_table as_it_began = table;
    for (size_t count = 0, number = 0; count < COLLIDING; number++) {
        char text[16];
        bd_text name = name_of(number, text);
        if (bd_table_hash(&as_it_began, name) % HOMES != 0)
            continue;
        bd_entry *entry = entries[count] = keep_for_test(bd_entry_new(sizeof *entry, name));
        entry->id = (uint32_t)count++;
        cr_assert(bd_table_reserve(&table, entry->id));
        bd_table_insert(&table, entry);
    }
    size_t steps = 0;
    for (size_t i = 0; i < COLLIDING; i++) {
        bd_text name = bd_entry_key(entries[i]);
        cr_assert_eq(bd_table_find(&table, name), entries[i]);
        for (size_t at = bd_table_hash(&table, name); table.slots[at & table.slot_mask].entry != entries[i];
             at++)
            steps++;
    }
    cr_assert_lt(steps, 2 * COLLIDING, "in one pile they would take %d", COLLIDING * COLLIDING / 2);
}
