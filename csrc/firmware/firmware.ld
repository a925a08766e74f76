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
        saltpan_harness_end = .;
    } > flash

    .text : {
        saltpan_code_start = .;
        *(.progmem*)
        *(.trampolines*)
        . = ALIGN(2);
        *(.text .text.*)
        saltpan_code_end = .;
    } > flash

    .rodata : { *(.rodata .rodata.*) } > constants
    .data : { *(.data .data.*) } > ram
    .bss (NOLOAD) : { *(.bss .bss.*) *(COMMON) } > ram

    .mailbox (NOLOAD) : {
        . = ALIGN(8);
        saltpan_mailbox_start = .;
        KEEP(*(.mailbox))
        saltpan_mailbox_end = .;
    } > ram

    .stack (NOLOAD) : {
        saltpan_stack_start = .;
        . += ORIGIN(ram) + LENGTH(ram) - ABSOLUTE(saltpan_mailbox_end);
        saltpan_stack_end = .;
    } > ram

    /DISCARD/ : { *(.ARM.exidx*) *(.eh_frame*) }
}
