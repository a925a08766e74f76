#include "unicorn_library.h"

#include <stdio.h>
#include <stdlib.h>

/* engines/native.py sets it to the library's path. */
#define VARIABLE "SALTPAN_UNICORN"

#ifdef _WIN32
#include <windows.h>
#define find GetProcAddress
#else
#include <dlfcn.h>
#define find dlsym
#endif

struct unicorn unicorn;

static void *open_library(void)
{
#ifdef _WIN32
    const wchar_t *path = _wgetenv(L"" VARIABLE);
    void *library = LoadLibraryExW(path, NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
    if (!library) {
        fprintf(stderr, "cannot load Unicorn's DLL: Windows error %lu\n", GetLastError());
    }
#else
    void *library = dlopen(getenv(VARIABLE), RTLD_LAZY);
    if (!library) {
        fprintf(stderr, "cannot load Unicorn: %s\n", dlerror());
    }
#endif
    return library;
}

static void *function(void *library, const char *name)
{
    void *address = (void *)find(library, name);
    if (!address) {
        fprintf(stderr, "Unicorn's library has no %s\n", name);
        exit(2);
    }
    return address;
}

void unicorn_load(void)
{
    void *library = open_library();
    if (!library) {
        exit(2);
    }
#define LOAD(name) unicorn.name = (__typeof__(unicorn.name))function(library, "uc_" #name);
    UNICORN_FUNCTIONS(LOAD)
}
