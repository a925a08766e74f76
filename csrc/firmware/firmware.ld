/*
 * The sections of a test firmware. The build puts the part's MEMORY in front of this, with the
 * regions `flash` and `ram`, and `constants` as an alias of the one that C reads constants from.
 * Engines find their way by the saltpan_*_start and saltpan_*_end symbols.
 */
saltpan_flash_start = ORIGIN(flash);
saltpan_flash_end = ORIGIN(flash) + LENGTH(flash);
saltpan_ram_start = ORIGIN(ram);
saltpan_ram_end = ORIGIN(ram) + LENGTH(ram);

SECTIONS
{
    .harness : {
        saltpan_harness_start = .;
        KEEP(*(.harness.start))
        KEEP(*(.harness.call))
        . = ALIGN(4);
        saltpan_support_start = .;
        *(.harness.support)
        . = ALIGN(4);
        saltpan_support_end = .;
        saltpan_harness_end = .;
    } > flash

    .text : {
        saltpan_code_start = .;
        *(.trampolines*)
        *(.progmem*)
        . = ALIGN(2);
        *(.text .text.*)
        saltpan_code_end = .;
    } > flash

    .rodata : { *(.rodata .rodata.*) } > constants
    .data : { *(.data .data.*) } > ram
    .bss (NOLOAD) : { *(.bss .bss.*) *(COMMON) } > ram

    /* The mailbox starts here, and the stack has whatever that leaves. */
    .free (NOLOAD) : {
        . = ALIGN(8);
        saltpan_free_start = .;
        . += ORIGIN(ram) + LENGTH(ram) - ABSOLUTE(saltpan_free_start);
        saltpan_free_end = .;
    } > ram

    /DISCARD/ : { *(.ARM.exidx*) *(.eh_frame*) }
}
