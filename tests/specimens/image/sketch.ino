// Built with firmware.c, whose main is renamed.
extern "C" {
#include "firmware.h"
}

static uint8_t message[64];

void setup()
{
    Serial.begin(9600);
}

void loop()
{
    Serial.readBytes(message, sizeof message);
    exchange(message, message, message + 32, digitalRead(2));
    Serial.write(message, sizeof message);
}
