#include "bayesctl/push_lines.h"

#include "base/clock.h"
#include "bayesctl/output.h"
#include "bayesctl/reading_keys.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <unistd.h>

enum { MOST_LINE_BYTES = 64 << 10, MOST_COMPLAINTS = 100, BUSY_WAIT_MS = 2, IDLE_WAIT_MS = 1000 };

static const char blanks[] = " \t\r", byte_order_mark[] = "\xef\xbb\xbf";

typedef struct {
    ctl_call *call;
    ctl_push_log *log;
    bayesd_reading defaults; /* its tag is the number of the line being read */
    double arrival_s;
    bool overlong; /* the line's start has been dropped */
    size_t held;
    char bytes[MOST_LINE_BYTES + 1];
} line_reader;

void ctl_push_complain(ctl_push_log *log, uint64_t tag, const char *message) {
    if (log->complaints < MOST_COMPLAINTS)
        ctl_warn("%s %" PRIu64 ": %s", log->place, tag, message);
    else if (log->complaints == MOST_COMPLAINTS)
        ctl_warn("further rejections are only counted");
    log->complaints++;
}

static bool parse_words(char *line, ctl_reading *target, bd_error *error) {
    char *rest = NULL;
    const char *word = strtok_r(line, blanks, &rest);
    if (!target->reading.name) {
        target->reading.name = word;
        word = strtok_r(NULL, blanks, &rest);
    }
    if (!word)
        return bd_fail(error, BD_BAD_READING,
                       "\"%s\" is not NAME VALUE; bare values need --name, and CSV is read by 'push FILE'",
                       target->reading.name);
    if (!ctl_parse_value(word, &target->reading.value))
        return bd_fail(error, BD_BAD_READING, "the value \"%s\" is not a number", word);
    while ((word = strtok_r(NULL, blanks, &rest)))
        if (!ctl_reading_assign(target, word, error))
            return false;
    return true;
}

/* The caller releases `object`, which holds the name. */
static bool parse_line(char *line, ctl_reading *target, json_t **object, bd_error *error) {
    if (*line != '{')
        return parse_words(line, target, error);
    json_error_t syntax;
    *object = json_loads(line, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &syntax);
    return *object ? ctl_reading_from_json(target, *object, error)
                   : bd_fail(error, BD_BAD_READING, "bad JSON: %s", syntax.text);
}

static bool reject(line_reader *reader, const char *message) {
    reader->log->unreadable++;
    ctl_push_complain(reader->log, reader->defaults.tag, message);
    return true;
}

static bool add_line(line_reader *reader, char *line) {
    ctl_reading parsed;
    parsed.reading = reader->defaults;
    json_t *object = NULL;
    bd_error error;
    error.code = BD_NO_ERROR; /* clearing its message too would cost as much as the parsing */
    bool ok = true;
    if (!parse_line(line, &parsed, &object, &error))
        reject(reader, error.message);
    else if (!bayesd_add(reader->call->client, &parsed.reading))
        ok = ctl_client_error_is(reader->call, BD_BAD_READING)
                 ? reject(reader, bayesd_last_error(reader->call->client)->message)
                 : ctl_client_failed(reader->call);
    json_decref(object);
    return ok;
}

/* A false result ends the run; a bad line does not. */
static bool take_line(line_reader *reader, char *line, char *end) {
    *end = '\0';
    reader->defaults.tag++;
    if (reader->overlong) {
        reader->overlong = false;
        return reject(reader, "the line is over 64 KiB long");
    }
    if (line + strlen(line) != end)
        return reject(reader, "the line holds a zero byte");
    if (reader->defaults.tag == 1 && bd_text_starts(bd_text_of(line), bd_text_of(byte_order_mark)))
        line += strlen(byte_order_mark);
    line += strspn(line, blanks);
    return !*line || *line == '#' || add_line(reader, line);
}

static bool take_whole_lines(line_reader *reader) {
    char *line = reader->bytes, *limit = reader->bytes + reader->held;
    for (char *end; (end = memchr(line, '\n', (size_t)(limit - line))); line = end + 1)
        if (!take_line(reader, line, end))
            return false;
    reader->held = (size_t)(limit - line);
    memmove(reader->bytes, line, reader->held);
    if (reader->held == MOST_LINE_BYTES) {
        reader->overlong = true;
        reader->held = 0;
    }
    return true;
}

/* Keeps earlier readings moving for as long as stdin has nothing. */
static bool await_input(ctl_call *call) {
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    for (int wait_ms = 0; !ctl_stopping() && poll(&input, 1, wait_ms) <= 0;) {
        if (!bayesd_pump(call->client))
            return ctl_client_failed(call);
        wait_ms = bayesd_count(call->client).pending > 0 ? BUSY_WAIT_MS : IDLE_WAIT_MS;
    }
    return true;
}

bool ctl_push_lines(ctl_call *call, const bayesd_reading *defaults, ctl_push_log *log) {
    line_reader reader = {.call = call, .log = log, .defaults = *defaults};
    /* Stamped here, so that readings which wait for the daemon keep their spacing. */
    if (!defaults->time)
        reader.defaults.time = &reader.arrival_s;
    while (await_input(call)) {
        if (ctl_stopping())
            return true;
        ssize_t size = read(STDIN_FILENO, reader.bytes + reader.held, MOST_LINE_BYTES - reader.held);
        reader.arrival_s = bd_wall_seconds();
        if (size == 0)
            return take_line(&reader, reader.bytes, reader.bytes + reader.held);
        if (size < 0 && errno != EINTR && errno != EAGAIN)
            return bd_fail(&call->error, BD_BAD_REQUEST, "cannot read stdin: %s", strerror(errno));
        reader.held += size > 0 ? (size_t)size : 0;
        if (!take_whole_lines(&reader))
            return false;
    }
    return false;
}
