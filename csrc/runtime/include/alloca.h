#ifndef SALTPAN_RUNTIME_ALLOCA_H
#define SALTPAN_RUNTIME_ALLOCA_H

#define alloca(size) __builtin_alloca(size)

#endif
