/* Only declared: code that is never reached may use them, and any other use is a link error. */
#ifndef SALTPAN_RUNTIME_STDIO_H
#define SALTPAN_RUNTIME_STDIO_H

#include <stdarg.h>
#include <stddef.h>

#define EOF (-1)

#ifdef __cplusplus
extern "C" {
#endif

typedef struct __file FILE;
extern FILE *stdin, *stdout, *stderr;

int printf(const char *__restrict, ...);
int fprintf(FILE *__restrict, const char *__restrict, ...);
int sprintf(char *__restrict, const char *__restrict, ...);
int snprintf(char *__restrict, size_t, const char *__restrict, ...);
int vprintf(const char *__restrict, va_list);
int vfprintf(FILE *__restrict, const char *__restrict, va_list);
int vsnprintf(char *__restrict, size_t, const char *__restrict, va_list);
int sscanf(const char *__restrict, const char *__restrict, ...);
int putchar(int);
int puts(const char *);
int fputc(int, FILE *);
int fputs(const char *__restrict, FILE *__restrict);
void perror(const char *);
FILE *fopen(const char *__restrict, const char *__restrict);
size_t fread(void *__restrict, size_t, size_t, FILE *__restrict);
size_t fwrite(const void *__restrict, size_t, size_t, FILE *__restrict);
int fflush(FILE *);
int fclose(FILE *);

#ifdef __cplusplus
}
#endif

#endif
