/*
 * Constants that stay in flash. Internal.
 *
 * On AVR they lie among the code, and are read by their full address. So they may be anywhere, and
 * take none of the first 64 KB, which a program's own PROGMEM data needs.
 */
#ifndef SALTPAN_FLASH_H
#define SALTPAN_FLASH_H

#include <stddef.h>
#include <stdint.h>

#include "compiler.h"

#if defined(__AVR__)
#include <avr/pgmspace.h>
#define SALTPAN_TABLE(name) __attribute__((section(".text.saltpan_" #name), aligned(2)))
#elif defined(__GNUC__) && defined(__ELF__)
#define SALTPAN_TABLE(name) __attribute__((section(".rodata.saltpan_" #name), aligned(4)))
#else
#define SALTPAN_TABLE(name)
#endif

/* The address of a byte in a table. */
#if defined(__AVR_HAVE_ELPM__)
typedef uint32_t saltpan_flash;
#define SALTPAN_FLASH(table) (__extension__ pgm_get_far_address(table))
#define SALTPAN_FLASH_BYTE(address) pgm_read_byte_far(address)
#else
typedef const uint8_t *saltpan_flash;
#define SALTPAN_FLASH(table) ((saltpan_flash)(&(table)))
#if defined(__AVR__)
#define SALTPAN_FLASH_BYTE(address) pgm_read_byte(address)
#else
#define SALTPAN_FLASH_BYTE(address) (*(address))
#endif
#endif

void saltpan_flash_read(void *out, size_t length, saltpan_flash from);

#endif
