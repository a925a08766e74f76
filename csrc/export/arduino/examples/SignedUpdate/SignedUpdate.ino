/*
 * Checks the Ed25519 signature of a firmware image as it arrives, so the image need not fit in RAM.
 * Open the serial monitor at 57,600 baud.
 *
 * The secret key stays on your computer, which has the entropy to make it:
 *
 *   openssl genpkey -algorithm ed25519 -out signing.pem
 *   openssl pkey -in signing.pem -pubout -outform DER | tail -c 32 | xxd -i     # PUBLIC_KEY
 *
 * The sketch asks for these three:
 *
 *   openssl pkeyutl -sign -inkey signing.pem -rawin -in image.bin | xxd -p      # the signature
 *   printf '%08x\n' "$(wc -c < image.bin)"                                      # the length
 *   xxd -p image.bin                                                            # the image
 *
 * Written by `saltpan export`. @seal@
 */
#include <ctype.h>
#include <saltpan.h>
#if defined(__AVR__)
#include <avr/wdt.h>
#endif

/* Put yours here. Under this one, every signature is rejected. */
static const uint8_t PUBLIC_KEY[32] = {0};

/* The room that you have for an image. */
static const uint32_t LARGEST_IMAGE = 256 * 1024UL;

/* Optional. A verification takes about a second on an AVR, and saltpan calls this meanwhile. */
void saltpan_watchdog(void)
{
#if defined(__AVR__)
    wdt_reset();
#endif
}

/* Write the page to spare memory here. It is not yet trusted, so nothing may run it. */
static void stage(uint32_t offset, const uint8_t *page, size_t length)
{
    (void)offset, (void)page, (void)length;
}

/*
 * Tell the bootloader to use the staged image here. An old image is signed too, so first check a
 * version number inside it.
 */
static void install(uint32_t length)
{
    Serial.print(F("Accepted: "));
    Serial.print(length);
    Serial.println(F(" bytes."));
}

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

/* The image's length if it came whole and is signed, and otherwise 0. */
static uint32_t receive()
{
    uint8_t page[64];
    saltpan_ed25519_verify_context context;

    Serial.println(F("The signature, in hex:"));
    if (!readHex(page, 64)) {
        return 0;
    }
    saltpan_ed25519_verify_init(&context, page, PUBLIC_KEY);

    Serial.println(F("The length, in 8 hex digits:"));
    if (!readHex(page, 4)) {
        return 0;
    }
    uint32_t length = 0;
    for (int i = 0; i < 4; i++) {
        length = length << 8 | page[i];
    }
    if (length > LARGEST_IMAGE) {
        return 0;
    }

    Serial.println(F("The image, in hex:"));
    for (uint32_t offset = 0; offset < length; offset += sizeof page) {
        size_t size = length - offset < sizeof page ? length - offset : sizeof page;
        if (!readHex(page, size)) {
            return 0;
        }
        saltpan_ed25519_verify_update(&context, page, size);
        stage(offset, page, size);
    }
    return saltpan_ed25519_verify_final(&context) == 0 ? length : 0;
}

void setup()
{
    Serial.begin(57600);
    while (!Serial) {
    }
}

void loop()
{
    uint32_t length = receive();
    if (length) {
        install(length);
    } else {
        Serial.println(F("Rejected."));
    }

    /* Drops the rest of a bad line. */
    do {
        delay(2);
    } while (Serial.read() >= 0);
}
