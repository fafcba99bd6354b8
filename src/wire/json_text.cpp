/* JSON text to and from msgpack. This file is C++ for the sake of simdjson and std::to_chars. */
#include <charconv>
#include <cmath>
#include <msgpack.h>
#include <simdjson.h>

/* The template behind wire/pack.h calls this one by its stock name, with a type that C++ refuses. */
#define msgpack_pack_ext bd_pack_ext

extern "C" {
#include "wire/json.h"
#include "wire/pack.h"
}

namespace dom = simdjson::dom;

namespace {

/* A parser's memory is several times its longest text, so a thread keeps one only for texts up to here. */
constexpr size_t SHORT_TEXT_BYTES = 1 << 20;
/* Where simdjson stops counting a container's entries. */
constexpr size_t SATURATED_COUNT = 0xffffff;

bool pack_container(bd_buffer *out, dom::element value, size_t depth, bd_error *error);

[[gnu::always_inline]] inline void pack_string(bd_buffer *out, std::string_view text) {
    bd_pack_text(out, bd_text{text.data(), text.size()});
}

// NOLINTNEXTLINE(misc-no-recursion): at most BD_MAX_NESTING deep
[[gnu::always_inline]] inline bool pack_value(bd_buffer *out, dom::element value, size_t depth,
                                              bd_error *error) {
    switch (value.type()) {
    case dom::element_type::ARRAY:
    case dom::element_type::OBJECT:
        return pack_container(out, value, depth, error);
    case dom::element_type::STRING:
        pack_string(out, value.get_string().value_unsafe());
        break;
    case dom::element_type::DOUBLE:
        bd_pack_double(out, value.get_double().value_unsafe());
        break;
    case dom::element_type::INT64:
        bd_pack_int64(out, value.get_int64().value_unsafe());
        break;
    case dom::element_type::UINT64:
        bd_pack_uint64(out, value.get_uint64().value_unsafe());
        break;
    case dom::element_type::BOOL:
        (value.get_bool().value_unsafe() ? bd_pack_true : bd_pack_false)(out);
        break;
    default:
        bd_pack_nil(out);
    }
    return true;
}

bool check_count(size_t count, bd_error *error) {
    return count < SATURATED_COUNT ||
           bd_fail(error, BD_LIMIT, "a JSON array or object has over %zu entries", SATURATED_COUNT - 1);
}

// NOLINTNEXTLINE(misc-no-recursion): at most BD_MAX_NESTING deep
bool pack_container(bd_buffer *out, dom::element value, size_t depth, bd_error *error) {
    if (depth >= BD_MAX_NESTING)
        return bd_fail(error, BD_LIMIT, "JSON is nested over %d deep", BD_MAX_NESTING);
    if (value.is_array()) {
        dom::array array = value.get_array().value_unsafe();
        bd_pack_array(out, array.size());
        for (dom::element entry : array)
            if (!pack_value(out, entry, depth + 1, error))
                return false;
        return check_count(array.size(), error);
    }
    dom::object object = value.get_object().value_unsafe();
    bd_pack_map(out, object.size());
    for (dom::key_value_pair entry : object) {
        pack_string(out, entry.key);
        if (!pack_value(out, entry.value, depth + 1, error))
            return false;
    }
    return check_count(object.size(), error);
}

/* simdjson does not say where a text is wrong. jansson does, but slowly. */
bool fail_syntax(bd_text text, simdjson::error_code code, bd_error *error) {
    if (code == simdjson::MEMALLOC)
        return bd_fail_memory(error);
    if (code == simdjson::DEPTH_ERROR)
        return bd_fail(error, BD_LIMIT, "JSON is nested over %d deep", BD_MAX_NESTING);
    if (text.size > 0 && text.size <= SHORT_TEXT_BYTES) {
        json_error_t syntax;
        json_t *value = json_loadb(text.data, text.size, JSON_DECODE_ANY, &syntax);
        if (!value)
            return bd_fail(error, BD_BAD_REQUEST, "bad JSON at line %d, column %d: %s", syntax.line,
                           syntax.column, syntax.text);
        json_decref(value);
    }
    return bd_fail(error, BD_BAD_REQUEST, "bad JSON: %s", simdjson::error_message(code));
}

void append(bd_buffer *out, std::string_view text) {
    bd_buffer_append(out, text.data(), text.size());
}

template <typename number> void append_digits(bd_buffer *out, number value) {
    constexpr size_t LONGEST = 32;
    if (bd_buffer_reserve(out, LONGEST)) {
        char *start = out->data + out->size;
        out->size += std::to_chars(start, start + LONGEST, value).ptr - start;
    }
}

void append_real(bd_buffer *out, double value) {
    if (!std::isfinite(value))
        return append(out, "null");
    size_t start = out->size;
    append_digits(out, value);
    /* Without a point, readers take it for an integer, and some refuse a large one. */
    if (std::string_view(out->data + start, out->size - start).find_first_of(".e") == std::string_view::npos)
        append(out, ".0");
}

void append_string(bd_buffer *out, bd_text text) {
    append(out, "\"");
    size_t written = 0;
    for (size_t i = 0; i < text.size; i++) {
        auto byte = static_cast<unsigned char>(text.data[i]);
        if (byte >= ' ' && byte != '"' && byte != '\\')
            continue;
        char escape[sizeof "\\u00ff"];
        snprintf(escape, sizeof escape, byte < ' ' ? "\\u%04x" : "\\%c", byte);
        append(out, {text.data + written, i - written});
        append(out, escape);
        written = i + 1;
    }
    append(out, {text.data + written, text.size - written});
    append(out, "\"");
}

// NOLINTNEXTLINE(misc-no-recursion): a document's depth is bounded
void append_array(bd_buffer *out, const msgpack_object_array &array) {
    append(out, "[");
    for (size_t i = 0; i < array.size; i++) {
        append(out, i > 0 ? "," : "");
        bd_append_json(out, &array.ptr[i]);
    }
    append(out, "]");
}

// NOLINTNEXTLINE(misc-no-recursion): a document's depth is bounded
void append_map(bd_buffer *out, const msgpack_object_map &map) {
    append(out, "{");
    for (size_t i = 0; i < map.size; i++) {
        append(out, i > 0 ? "," : "");
        append_string(out, bd_object_text(&map.ptr[i].key));
        append(out, ":");
        bd_append_json(out, &map.ptr[i].val);
    }
    append(out, "}");
}

} // namespace

bool bd_put_json_text(bd_writer *writer, const char *key, bd_text text, bd_error *error) {
    bd_text byte_order_mark = bd_text_of("\xef\xbb\xbf");
    if (bd_text_starts(text, byte_order_mark))
        text = {text.data + byte_order_mark.size, text.size - byte_order_mark.size};
    thread_local dom::parser kept;
    dom::parser once;
    dom::parser &parser = text.size <= SHORT_TEXT_BYTES ? kept : once;
    dom::element value;
    simdjson::error_code code = parser.parse(text.size > 0 ? text.data : "", text.size).get(value);
    if (code != simdjson::SUCCESS)
        return fail_syntax(text, code, error);
    bd_put_packed(writer, key, "", 0); /* counts the entry, whose bytes follow */
    return pack_value(&writer->bytes, value, writer->depth, error);
}

// NOLINTNEXTLINE(misc-no-recursion): a document's depth is bounded
void bd_append_json(bd_buffer *out, const msgpack_object *object) {
    switch (object->type) {
    case MSGPACK_OBJECT_MAP:
        return append_map(out, object->via.map);
    case MSGPACK_OBJECT_ARRAY:
        return append_array(out, object->via.array);
    case MSGPACK_OBJECT_STR:
        return append_string(out, bd_object_text(object));
    case MSGPACK_OBJECT_BOOLEAN:
        return append(out, object->via.boolean ? "true" : "false");
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        return append_digits(out, object->via.u64);
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        return append_digits(out, object->via.i64);
    default:
        return append_real(out, bd_object_number(object));
    }
}

void bd_append_number(bd_buffer *out, double value) {
    append_digits(out, value);
}
