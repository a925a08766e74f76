#ifndef SALTPAN_RUNTIME_UNISTD_H
#define SALTPAN_RUNTIME_UNISTD_H

#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

__attribute__((__noreturn__)) void _exit(int);

#ifdef __cplusplus
}
#endif

#endif
