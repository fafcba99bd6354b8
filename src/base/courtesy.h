/* Long computations in the background offer their core every few tens of microseconds.
 *
 * A low priority is not enough: Linux lets a running thread finish a slice of a millisecond or more, while
 * the threads that carry a reading wait behind it. */
#ifndef BD_BASE_COURTESY_H
#define BD_BASE_COURTESY_H

/* Makes the calling thread one of the background, so many nice levels below the process. */
void bd_enter_background(int niceness);

/* Call from long loops. It costs one look at the clock, and does nothing on other threads. */
void bd_give_way(void);

#endif
