#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint32_t words[8];
    uint64_t length;
    uint8_t block[64];
} node_sha256;

void node_sha256_init(node_sha256 *hash);
void node_sha256_update(node_sha256 *hash, const void *data, size_t size);
void node_sha256_final(node_sha256 *hash, uint8_t digest[32]);
