/* The refit schedule. A parameter that needs a fit waits in its lane's heap, by the time when the fit is
 * due, so the longest overdue goes first. Samples are copied only when a worker is nearly free: a backlog
 * costs no memory, and a fit starts from the newest data. */
#ifndef BD_ENGINE_REFITS_H
#define BD_ENGINE_REFITS_H

#include "engine/parameter.h"
#include "engine/request.h"

typedef struct bd_fit_job bd_fit_job;

/* Follows the state of a parameter whose model is refitted. */
typedef struct {
    bool wanted;         /* a fit is to start at due_s, or once the running one is back */
    uint8_t lane;        /* of the heap that it is in */
    uint32_t heap_place; /* from 1; 0: in no heap */
    double due_s;        /* steady */
    bd_fit_job *running;
    bd_request_queue waiting; /* for the next fit to start */
} bd_ticket;

/* Start from {0}; release with bd_refits_free(). */
typedef struct {
    struct {
        bd_parameter **parameters;
        size_t count;
    } heaps[BD_LANES];
    size_t heap_capacity;
} bd_refits;

bool bd_refits_reserve(bd_refits *refits, size_t parameters);
void bd_refits_free(bd_refits *refits);

/* Schedules a periodic fit, by these BD_EFFECT_ bits. */
void bd_refits_want(bd_engine *engine, bd_parameter *parameter, unsigned effects, bd_now now);

/* Answers the request with the summary, after a fit that starts from now on. */
void bd_refits_request(bd_engine *engine, bd_parameter *parameter, bd_request *request, bd_now now);

/* Whether a fit is wanted or under way. */
bool bd_refits_owed(const bd_parameter *parameter);

/* These take any parameter: one whose spec has changed in place, and one that is about to go. */
void bd_refits_restart(bd_engine *engine, bd_parameter *parameter, bd_now now);
void bd_refits_forget(bd_engine *engine, bd_parameter *parameter);

/* Fits that are due and have not started. */
size_t bd_refits_backlog(const bd_refits *refits, bd_now now);

/* Starts what is due. Returns the steady time when there is more to do. */
double bd_refits_work(bd_engine *engine, bd_now now);

#endif
