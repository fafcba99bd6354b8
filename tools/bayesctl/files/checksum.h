/* A quick checksum against accidents. Daemons store what it gives, so it must never change. */
#ifndef BAYESCTL_FILES_CHECKSUM_H
#define BAYESCTL_FILES_CHECKSUM_H

#include "base/text.h"

#include <endian.h>
#include <limits.h>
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
    uint64_t word = 0;
    size_t at = 0;
    for (; at + sizeof word <= text.size; at += sizeof word) {
        memcpy(&word, text.data + at, sizeof word);
        sum = checksum_word(sum, le64toh(word));
    }
    for (word = text.size; at < text.size; at++)
        word = word << CHAR_BIT | (uint8_t)text.data[at];
    return checksum_word(sum, word);
}

#endif
