#ifndef SALTPAN_RUNTIME_STRINGS_H
#define SALTPAN_RUNTIME_STRINGS_H

#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

void bzero(void *, size_t);
int bcmp(const void *, const void *, size_t);

#ifdef __cplusplus
}
#endif

#endif
