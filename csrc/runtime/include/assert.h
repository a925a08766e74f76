/* No guard: NDEBUG may change between inclusions. */
#ifdef __cplusplus
extern "C" __attribute__((__noreturn__)) void __assertion_failed(void);
#else
__attribute__((__noreturn__)) void __assertion_failed(void);
#if __STDC_VERSION__ >= 201112L && __STDC_VERSION__ < 202311L
#define static_assert _Static_assert
#endif
#endif

#undef assert
#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition) ((condition) ? (void)0 : __assertion_failed())
#endif
