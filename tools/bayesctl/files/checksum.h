/* A quick checksum against accidents. Daemons store what it gives, so it must never change. */
#ifndef BAYESCTL_FILES_CHECKSUM_H
#define BAYESCTL_FILES_CHECKSUM_H

#include "base/text.h"

#include <stdint.h>

static inline uint64_t checksum_word(uint64_t sum, uint64_t word) {
    sum = (sum ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return sum ^ (sum >> 32);
}

static inline uint64_t checksum_number(uint64_t sum, double number) {
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    return checksum_word(sum, bits);
}

static inline uint64_t checksum_text(uint64_t sum, bd_text text) {
    for (size_t i = 0; i < text.size; i++)
        sum = (sum ^ (uint8_t)text.data[i]) * UINT64_C(0x100000001b3); /* FNV-1a */
    return checksum_word(sum, text.size);
}

#endif
