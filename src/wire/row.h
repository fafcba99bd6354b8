/* A reading as it was sent: the keys that it may have, and what may be wrong with it. */
#ifndef BD_WIRE_ROW_H
#define BD_WIRE_ROW_H

#include "base/text.h"
#include "wire/reading.h"

#include <math.h>

/* The keys that every model takes, continuing the bits of reading.h. */
enum { BD_KEY_NAME = 1 << 5, BD_KEY_VALUE = 1 << 6, BD_KEY_TIME = 1 << 7 };

/* The commonest come first. */
typedef enum {
    BD_ROW_NAME,
    BD_ROW_VALUE,
    BD_ROW_VAR,
    BD_ROW_TIME,
    BD_ROW_SD,
    BD_ROW_T,
    BD_ROW_X,
    BD_ROW_TRIALS,
    BD_ROW_EXPOSURE,
    BD_ROW_KEYS, /* their number; also a key that is none of them */
} bd_row_key;

typedef struct {
    const char *name;
    unsigned bit;
    unsigned offset;    /* of its number in a bd_reading */
    double least, most; /* within these, squares and weighted sums stay far from overflow */
    const char *range;  /* the same in words */
} bd_row_rule;

#define BD_ORDINARY_RANGE -1e100, 1e100, "within +-1e100"

/* An sd is held, and checked, as its square. The table is in the header so that its entries are constants. */
static const bd_row_rule bd_row_rules[BD_ROW_KEYS] = {
    [BD_ROW_NAME] = {.name = "name", .bit = BD_KEY_NAME},
    [BD_ROW_VALUE] = {"value", BD_KEY_VALUE, offsetof(bd_reading, value), BD_ORDINARY_RANGE},
    [BD_ROW_VAR] = {"var", BD_KEY_VAR, offsetof(bd_reading, var), 1e-200, 1e200, "from 1e-200 to 1e200"},
    [BD_ROW_TIME] = {"time", BD_KEY_TIME, offsetof(bd_reading, time_s), -1e12, INFINITY,
                     "Unix seconds, from -1e12 on"},
    [BD_ROW_SD] = {"sd", BD_KEY_VAR, offsetof(bd_reading, var), 1e-200, 1e200, "from 1e-100 to 1e100"},
    [BD_ROW_T] = {"t", BD_KEY_T, offsetof(bd_reading, t), BD_ORDINARY_RANGE},
    [BD_ROW_X] = {"x", BD_KEY_X, 0, BD_ORDINARY_RANGE},
    [BD_ROW_TRIALS] = {"trials", BD_KEY_TRIALS, offsetof(bd_reading, trials), BD_ORDINARY_RANGE},
    [BD_ROW_EXPOSURE] = {"exposure", BD_KEY_EXPOSURE, offsetof(bd_reading, exposure), BD_ORDINARY_RANGE},
};

typedef enum {
    BD_FAULT_NONE,
    BD_FAULT_RANGE, /* the only one that a missing value excuses */
    BD_FAULT_NOT_A_MAP,
    BD_FAULT_UNKNOWN_KEY,
    BD_FAULT_TYPE,
    BD_FAULT_TWICE,
    BD_FAULT_LENGTH,
    BD_FAULT_FEATURES,
} bd_fault;

typedef struct {
    bd_reading reading;      /* a missing value is NaN; the time is unset unless BD_KEY_TIME is given */
    bd_text name;            /* not yet checked */
    const char *unknown_key; /* for BD_FAULT_UNKNOWN_KEY; NULL where it is no string */
    uint32_t first_feature;
    uint8_t unknown_key_size;
    uint8_t fault, fault_key;
} bd_row;

/* Both keep an earlier fault, unless that is one of range. */
void bd_row_fault(bd_row *row, bd_fault fault, bd_row_key key) __attribute__((cold));
void bd_row_fault_unknown(bd_row *row, bd_text key) __attribute__((cold));

/* Fails with the row's fault in words. */
bool bd_row_explain(const bd_row *row, bd_error *error);

/* The first key with one of these BD_KEY_ bits. */
bd_row_key bd_row_key_among(unsigned bits);

/* That key's name, for a message. */
const char *bd_key_name(unsigned bits);

#endif
