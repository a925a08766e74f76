#ifndef SALTPAN_RUNTIME_ERRNO_H
#define SALTPAN_RUNTIME_ERRNO_H

#define EPERM 1
#define EINTR 4
#define EIO 5
#define EAGAIN 11
#define ENOMEM 12
#define EINVAL 22
#define EFBIG 27
#define EDOM 33
#define ERANGE 34
#define ENOSYS 38
#define EILSEQ 84

#ifdef __cplusplus
extern "C" {
#endif

extern int errno;

#ifdef __cplusplus
}
#endif

#endif
