#include "support/model_rig.h"

#include "wire/json.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>

static void *new_state(const model_rig *rig) {
    void *state = calloc(1, rig->model->state_size(rig->options));
    if (rig->model->init)
        rig->model->init(rig->options, state);
    return state;
}

static void free_state(model_rig *rig) {
    if (rig->state && rig->model->release)
        rig->model->release(rig->state);
    free(rig->state);
}

model_rig rig_open(const bd_model *model, const char *format, ...) {
    char text[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    model_rig rig = {.model = model, .options = calloc(1, model->options_size)};
    bd_writer packed = {0};
    bd_document spec = {0};
    cr_assert(bd_put_json_text(&packed, NULL, bd_text_of(text), &rig.error), "%s", rig.error.message);
    cr_assert(bd_document_parse(&spec, packed.bytes.data, packed.bytes.size, &rig.error));
    bd_fields fields = bd_fields_open(&spec.root, "spec", BD_BAD_SPEC, &rig.error);
    model->parse(model, &fields, rig.options);
    if (bd_fields_close(&fields))
        rig.state = new_state(&rig);
    bd_document_free(&spec);
    bd_writer_free(&packed);
    return rig;
}

void rig_close(model_rig *rig) {
    free_state(rig);
    free(rig->options);
}

bool rig_observe(model_rig *rig, bd_reading reading) {
    rig->outcome = (bd_outcome){.z = NAN, .score = NAN, .heard = true};
    rig->error.code = BD_NO_ERROR;
    return rig->model->observe(rig->options, rig->state, &reading, &rig->outcome, &rig->error);
}

void rig_refit(model_rig *rig) {
    const bd_refitter *refitter = rig->model->refitter;
    atomic_bool cancel = false;
    void *fit = refitter->begin(rig->options, rig->state);
    refitter->run(fit, &cancel);
    refitter->finish(rig->options, rig->state, fit);
    refitter->release(fit);
}

void rig_reload(model_rig *rig) {
    bd_buffer saved = {0};
    bd_codec saver = bd_codec_saver(&saved);
    rig->model->transfer(rig->options, rig->state, &saver);
    free_state(rig);
    rig->state = new_state(rig);
    bd_codec loader = bd_codec_loader(saved.data, saved.size);
    rig->model->transfer(rig->options, rig->state, &loader);
    cr_assert(!loader.failed && loader.left == 0, "the saved state does not load");
    bd_buffer_free(&saved);
}

json_t *rig_report(const model_rig *rig) {
    bd_writer packed = {0};
    bd_put_map(&packed, NULL);
    rig->model->report(rig->options, rig->state, &packed);
    bd_put_end(&packed);
    bd_document document = {0};
    bd_error error = {0};
    cr_assert(bd_document_parse(&document, packed.bytes.data, packed.bytes.size, &error));
    json_t *report = bd_object_to_json(&document.root);
    bd_document_free(&document);
    bd_writer_free(&packed);
    return report;
}
