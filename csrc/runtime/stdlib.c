#include <errno.h>
#include <stdlib.h>

WEAK int errno;

WEAK int abs(int value)
{
    return value < 0 ? -value : value;
}

WEAK long labs(long value)
{
    return value < 0 ? -value : value;
}

WEAK long long llabs(long long value)
{
    return value < 0 ? -value : value;
}

WEAK div_t div(int a, int b)
{
    return (div_t){a / b, a % b};
}

WEAK ldiv_t ldiv(long a, long b)
{
    return (ldiv_t){a / b, a % b};
}
