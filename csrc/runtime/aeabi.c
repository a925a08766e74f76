/* The functions that Arm's run-time ABI leaves to the C library. A suffix promises alignment. */
#define MEMORY_FUNCTIONS(suffix)                                                                   \
    WEAK void __aeabi_memcpy##suffix(void *to, const void *from, size_t length)                    \
    {                                                                                              \
        memcpy(to, from, length);                                                                  \
    }                                                                                              \
    WEAK void __aeabi_memmove##suffix(void *to, const void *from, size_t length)                   \
    {                                                                                              \
        memmove(to, from, length);                                                                 \
    }                                                                                              \
    WEAK void __aeabi_memset##suffix(void *to, size_t length, int byte)                            \
    {                                                                                              \
        memset(to, byte, length);                                                                  \
    }                                                                                              \
    WEAK void __aeabi_memclr##suffix(void *to, size_t length)                                      \
    {                                                                                              \
        memset(to, 0, length);                                                                     \
    }
MEMORY_FUNCTIONS()
MEMORY_FUNCTIONS(4)
MEMORY_FUNCTIONS(8)

WEAK int __aeabi_atexit(UNUSED void *object, UNUSED void (*destructor)(void *), UNUSED void *module)
{
    return 0;
}

/* Unwinding tables name these, and libgcc's would bring the whole unwinder. Nothing can throw. */
STOP(__aeabi_unwind_cpp_pr0(void))
STOP(__aeabi_unwind_cpp_pr1(void))
