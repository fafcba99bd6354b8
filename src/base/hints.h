/* Advice to the compiler, for the hot paths. None of it changes a result. */
#ifndef BD_BASE_HINTS_H
#define BD_BASE_HINTS_H

#define BD_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define BD_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* A sanitizer would check every copy of an inlined parser, which takes minutes to compile. */
#if defined(__OPTIMIZE__) && !defined(BAYESD_SANITIZED)
#define BD_INLINE static inline __attribute__((always_inline))
#else
#define BD_INLINE static inline
#endif
#define BD_NOINLINE __attribute__((noinline))
#define BD_COLD __attribute__((cold, noinline))

#endif
