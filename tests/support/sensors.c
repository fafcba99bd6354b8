#include "support/sensors.h"

static void put(json_t *reading, const char *key, double number) {
    json_object_set_new(reading, key, json_real(number));
}

static void read_fixed(sensor *self, json_t *reading) {
    put(reading, "value", self->truth + bd_random_normal(&self->random));
}

static void read_walk(sensor *self, json_t *reading) {
    self->truth += 0.3 * bd_random_normal(&self->random);
    read_fixed(self, reading);
}

static void read_plane(sensor *self, json_t *reading) {
    double x1 = bd_random_normal(&self->random), x2 = bd_random_normal(&self->random);
    json_object_set_new(reading, "x", json_pack("[ff]", x1, x2));
    put(reading, "value", self->truth + 2 * x1 - x2 + bd_random_normal(&self->random));
}

static void read_parabola(sensor *self, json_t *reading) {
    double t = bd_random_normal(&self->random);
    put(reading, "t", t);
    put(reading, "value", self->truth + 3 * t * t + 0.5 * bd_random_normal(&self->random));
    put(reading, "sd", 0.5);
}

static void read_outcome(sensor *self, json_t *reading) {
    put(reading, "value", simulate_binomial(&self->random, 1, self->truth));
}

static void read_events(sensor *self, json_t *reading) {
    put(reading, "value", simulate_poisson(&self->random, 2 * self->truth));
    put(reading, "exposure", 2);
}

sensor sensor_new(size_t index) {
    static const sensor sensors[SENSORS] = {
        {"normal", "{\"model\": \"normal\"}", 0, read_fixed, .truth = 10},
        {"level", "{\"model\": \"level\", \"noise_var\": 1, \"drift\": 0.09}", 0, read_walk, .truth = 10},
        {"linear", "{\"model\": \"linear\", \"features\": 2}", 3, read_plane, .truth = 10},
        {"polynomial", "{\"model\": \"polynomial\", \"degree\": 2}", 3, read_parabola, .truth = 10},
        {"bernoulli", "{\"model\": \"bernoulli\"}", 0, read_outcome, .truth = 0.05},
        {"poisson", "{\"model\": \"poisson\"}", 0, read_events, .truth = 0.2},
        {"learning", "{\"model\": \"level\"}", 0, read_walk, .truth = 10},
    };
    sensor chosen = sensors[index];
    chosen.random = (bd_random){index};
    chosen.time_s = 1.6e9;
    return chosen;
}

sensor sensor_attach(test_daemon *d, size_t index) {
    sensor source = sensor_new(index);
    daemon_ok(d, "{'op': 'define', 'name': '%s', 'spec': %s}", source.name, source.spec);
    return source;
}

void sensor_send(test_daemon *d, sensor *source, int count) {
    json_t *readings = json_array();
    for (int i = 0; i < count; i++) {
        json_t *reading = json_pack("{sssf}", "name", source->name, "time", ++source->time_s);
        source->read(source, reading);
        json_array_append_new(readings, reading);
    }
    json_t *reply = daemon_ok(d, "{'op': 'observe', 'readings': %s}", json_text(readings));
    cr_assert_eq(number_at(reply, "accepted"), count, "%s", json_text(reply));
    json_decref(readings);
}
