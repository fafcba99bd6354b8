/* For LD_PRELOAD. ThreadSanitizer cannot see inside libzmq, so this tells it the one thing that it misses:
 * a buffer that is sent without a copy belongs to the thread that receives it. */
#include <dlfcn.h>
#include <sanitizer/tsan_interface.h>
#include <zmq.h>

static int (*real_init_data)(zmq_msg_t *, void *, size_t, zmq_free_fn *, void *);
static int (*real_receive)(zmq_msg_t *, void *, int);

__attribute__((constructor)) static void find_libzmq(void) {
    *(void **)&real_init_data = dlsym(RTLD_NEXT, "zmq_msg_init_data");
    *(void **)&real_receive = dlsym(RTLD_NEXT, "zmq_msg_recv");
}

int zmq_msg_init_data(zmq_msg_t *msg_, void *data_, size_t size_, zmq_free_fn *ffn_, void *hint_) {
    __tsan_release(data_);
    return real_init_data(msg_, data_, size_, ffn_, hint_);
}

int zmq_msg_recv(zmq_msg_t *msg_, void *s_, int flags_) {
    int size = real_receive(msg_, s_, flags_);
    if (size > 0)
        __tsan_acquire(zmq_msg_data(msg_));
    return size;
}
