#ifndef SALTPAN_RUNTIME_CTYPE_H
#define SALTPAN_RUNTIME_CTYPE_H

static __inline__ int isdigit(int __c)
{
    return __c >= '0' && __c <= '9';
}

static __inline__ int islower(int __c)
{
    return __c >= 'a' && __c <= 'z';
}

static __inline__ int isupper(int __c)
{
    return __c >= 'A' && __c <= 'Z';
}

static __inline__ int isalpha(int __c)
{
    return islower(__c) || isupper(__c);
}

static __inline__ int isalnum(int __c)
{
    return isalpha(__c) || isdigit(__c);
}

static __inline__ int isspace(int __c)
{
    return __c == ' ' || (__c >= '\t' && __c <= '\r');
}

static __inline__ int isprint(int __c)
{
    return __c >= ' ' && __c <= '~';
}

static __inline__ int tolower(int __c)
{
    return isupper(__c) ? __c - 'A' + 'a' : __c;
}

static __inline__ int toupper(int __c)
{
    return islower(__c) ? __c - 'a' + 'A' : __c;
}

static __inline__ int isxdigit(int __c)
{
    return isdigit(__c) || (tolower(__c) >= 'a' && tolower(__c) <= 'f');
}

#endif
