/* Simulated sensors for which each closed-form model is true, to feed a real daemon. */
#ifndef TESTS_SUPPORT_SENSORS_H
#define TESTS_SUPPORT_SENSORS_H

#include "support/closed_rig.h"

typedef struct sensor sensor;
struct sensor {
    const char *name;  /* of the parameter too */
    const char *spec;  /* JSON */
    size_t components; /* 0 for a scalar model */
    /* Writes the next reading's keys, other than name and time. */
    void (*read)(sensor *self, json_t *reading);
    bd_random random;
    double truth; /* of the first component */
    double time_s;
};

enum { SENSORS = 7 };

/* One for each model, and last a level that learns its variances. */
sensor sensor_new(size_t index);

/* Defines its parameter. */
sensor sensor_attach(test_daemon *d, size_t index);

/* Sends so many readings, a second apart, and waits until they are stored. */
void sensor_send(test_daemon *d, sensor *source, int count);

#endif
