/* `list`, a slice at a time. It remembers a name, not a position, since parameters come and go between. */
#include "engine/core.h"

#include <strings.h>

enum { DEFAULT_PAGE = 100, MAX_PAGE = 10000, ANY_STATUS = -1 };

/* A slice ends when its cost reaches the budget: some tens of microseconds. */
enum { SLICE_BUDGET = 512, LOOK_COST = 1, SUMMARY_COST = 32 };

static bool read_keys(const bd_engine *engine, bd_request *request) {
    bd_fields *fields = &request->fields;
    request->list.prefix = bd_field_text(fields, "prefix", BD_MAX_NAME);
    request->list.contains = bd_field_text(fields, "contains", BD_MAX_NAME);
    bd_text after = bd_field_text(fields, "after", BD_MAX_NAME);
    bd_name_keep(&request->list.after, after);
    request->list.room = bd_field_integer(fields, "limit", 1, MAX_PAGE, DEFAULT_PAGE);
    request->list.status = bd_field_choice(fields, "status", bd_status_names, ANY_STATUS);
    request->list.firing = bd_field_bool(fields, "firing", false);
    bool continued = bd_field_bool(fields, "continued", false);
    request->list.order_needed = continued && after.size > 0 ? 0 : bd_order_needed(&engine->order);
    bd_put_array(&request->reply, "parameters");
    return bd_fields_close(fields);
}

static bool contains(bd_text name, bd_text part) {
    for (size_t at = 0; at + part.size <= name.size; at++)
        if (part.size == 0 || strncasecmp(name.data + at, part.data, part.size) == 0)
            return true;
    return false;
}

static bool is_wanted(const bd_request *request, const bd_parameter *parameter) {
    return (!request->list.firing || parameter->firing) &&
           (request->list.status == ANY_STATUS || request->list.status == parameter->status) &&
           contains(bd_name(parameter), request->list.contains);
}

static bool none_can_match(const bd_engine *engine, const bd_request *request) {
    return (request->list.firing && engine->counts.alerts_firing == 0) ||
           (request->list.status != ANY_STATUS && engine->counts.statuses[request->list.status] == 0);
}

static bd_progress conclude(bd_request *request, bool more) {
    bd_put_end(&request->reply);
    if (more)
        bd_put_text(&request->reply, "next", bd_name_kept(&request->list.last_listed));
    else
        bd_put_nil(&request->reply, "next");
    return BD_ANSWER;
}

static bd_progress list_slice(bd_engine *engine, bd_request *request, bd_now now) {
    bd_text after = bd_name_kept(&request->list.after);
    bd_text prefix = request->list.prefix;
    bd_position position = bd_order_seek(&engine->order, bd_text_compare(after, prefix) > 0 ? after : prefix);
    for (size_t cost = 0;;) {
        const bd_parameter *parameter = bd_order_next(&engine->order, &position);
        if (!parameter || !bd_text_starts(bd_name(parameter), prefix))
            return conclude(request, false);
        if (is_wanted(request, parameter) && !bd_text_equal(bd_name(parameter), after)) {
            if (request->list.room-- == 0)
                return conclude(request, true);
            bd_put_map(&request->reply, NULL);
            bd_summary_put(&request->reply, parameter, now.wall_s);
            bd_put_end(&request->reply);
            bd_name_keep(&request->list.last_listed, bd_name(parameter));
            cost += SUMMARY_COST * parameter->spec->components;
        }
        if ((cost += LOOK_COST) >= SLICE_BUDGET) {
            bd_name_keep(&request->list.after, bd_name(parameter));
            return BD_CONTINUE;
        }
    }
}

bd_progress bd_op_list(bd_engine *engine, bd_request *request, bd_now now) {
    if (!request->begun && !read_keys(engine, request))
        return BD_ANSWER;
    if (none_can_match(engine, request))
        return conclude(request, false);
    if (!bd_order_catch_up(&engine->order, &bd_parameters(engine)->table, request->list.order_needed,
                           &request->error))
        return BD_CONTINUE;
    return list_slice(engine, request, now);
}
