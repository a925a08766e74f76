/*
 * Agrees on a secret key with a peer, by X25519. Open the serial monitor at 57,600 baud.
 *
 * The exchange alone does not say who the peer is. Both ends print a fingerprint of the key:
 * compare the two by another route, or have the public keys signed.
 *
 * Written by `saltpan export`. @seal@
 */
#include <ctype.h>
#include <saltpan.h>

/* Skips white space. False if anything else comes that is not hex. */
static bool readHex(uint8_t *bytes, size_t length)
{
    for (size_t digits = 0; digits < 2 * length;) {
        int c = Serial.read();
        if (c < 0 || isspace(c)) {
            continue;
        }
        if (!isxdigit(c)) {
            return false;
        }
        uint8_t value = (c & 15) + 9 * (c >> 6);
        bytes[digits / 2] = digits % 2 ? bytes[digits / 2] << 4 | value : value;
        digits++;
    }
    return true;
}

static void printHex(const uint8_t *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        Serial.print(bytes[i] >> 4, HEX);
        Serial.print(bytes[i] & 15, HEX);
    }
    Serial.println();
}

/*
 * The secret key must come from a true source of entropy, such as a hardware generator. Arduino's
 * own generator, the clock and the noise on a pin can all be guessed. Here you supply it: try
 * `openssl rand -hex 32`. A product never takes its secret over a line that others can read.
 */
static bool getEntropy(uint8_t entropy[32])
{
    Serial.println(F("32 bytes of entropy, in hex:"));
    return readHex(entropy, 32);
}

/* The shared secret is no key until it is hashed. Both public keys go in, the lower one first. */
static bool agree(uint8_t hash[64], const uint8_t secret[32], const uint8_t ours[32],
                  const uint8_t theirs[32])
{
    uint8_t input[96];
    if (saltpan_x25519(input, secret, theirs) != 0) {
        return false; /* their key has small order, so anyone could work out the result */
    }
    bool oursFirst = memcmp(ours, theirs, 32) < 0;
    memcpy(input + 32, oursFirst ? ours : theirs, 32);
    memcpy(input + 64, oursFirst ? theirs : ours, 32);
    saltpan_sha512(hash, input, sizeof input);
    saltpan_wipe(input, sizeof input);
    return true;
}

static void exchange(const uint8_t secret[32])
{
    uint8_t ours[32], theirs[32], hash[64];
    saltpan_x25519_base(ours, secret);
    Serial.print(F("Our public key is "));
    printHex(ours, sizeof ours);

    Serial.println(F("The peer's public key, in hex:"));
    if (!readHex(theirs, sizeof theirs)) {
        Serial.println(F("That is not hex."));
    } else if (!agree(hash, secret, ours, theirs)) {
        Serial.println(F("Rejected: that is no safe public key."));
    } else {
        /* The first 32 bytes of the hash are the key, for saltpan_secretbox. */
        Serial.print(F("Agreed. The fingerprint is "));
        printHex(hash + 32, 16);
        saltpan_wipe(hash, sizeof hash);
    }
}

void setup()
{
    Serial.begin(57600);
    while (!Serial) {
    }
}

void loop()
{
    uint8_t secret[32];
    if (getEntropy(secret)) {
        exchange(secret);
    } else {
        Serial.println(F("That is not hex."));
    }
    saltpan_wipe(secret, sizeof secret);

    /* Drops the rest of a bad line. */
    do {
        delay(2);
    } while (Serial.read() >= 0);
}
