#include <node/sha256.h>

int main(void)
{
    node_sha256 hash;
    uint8_t digest[32];
    node_sha256_init(&hash);
    node_sha256_final(&hash, digest);
    return digest[0] != 0xe3;
}
