/* Only declared, like stdio.h. */
#ifndef SALTPAN_RUNTIME_TIME_H
#define SALTPAN_RUNTIME_TIME_H

#include <stddef.h>

#define CLOCKS_PER_SEC 1000000L

#ifdef __cplusplus
extern "C" {
#endif

typedef long time_t;
typedef long clock_t;

time_t time(time_t *);
clock_t clock(void);

#ifdef __cplusplus
}
#endif

#endif
