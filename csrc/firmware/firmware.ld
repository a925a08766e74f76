/*
 * The sections of a test firmware; build/link.py fills in the names that have a dollar sign.
 * build/layout.py reads the saltpan_*_start and saltpan_*_end symbols, for the engines.
 *
 * An input section goes to the first pattern that matches it. Whatever its name, the patterns by
 * flags leave no code outside the measured region, and no data outside the image.
 */
MEMORY
{
    flash : $flash
    ram : $ram
}
ENTRY(_start)

saltpan_flash_start = ORIGIN(flash);
saltpan_flash_end = ORIGIN(flash) + LENGTH(flash);
saltpan_ram_start = ORIGIN(ram);
saltpan_ram_end = ORIGIN(ram) + LENGTH(ram);

SECTIONS
{
    /DISCARD/ : {
        *(.ARM.exidx* .ARM.extab* .eh_frame* .note* .MIPS.abiflags .reginfo)
        *(.fini_array* .dtors* .rel*.plt .rel*.dyn $discarded)
    }

    .harness : {
        saltpan_harness_start = .;
        KEEP(*(.harness.start))
        KEEP(*(.harness.call))
        . = ALIGN(4);
        saltpan_constructors_start = .;
        KEEP(*(.preinit_array))
        KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*)))
        KEEP(*(SORT_BY_INIT_PRIORITY(.ctors.*)))
        KEEP(*(.init_array .ctors))
        saltpan_constructors_end = .;
        . = ALIGN(4);
        saltpan_support_start = .;
        *(.harness.support)
        $adapter($support)
        . = ALIGN(4);
        saltpan_support_end = .;
        saltpan_harness_end = .;
    } > flash

    /* AVR's constants come first, in the order of the stock script. */
    .text : {
        saltpan_code_start = .;
        *(.progmem.gcc*)
        . = ALIGN(2);
        *(.trampolines*)
        *libc.a:*(.progmem.data)
        . += $flash_padding;
        *(.progmem*)
        . = ALIGN(2);
        *(.jumptables*)
        *(.lowtext*)
        *(.text .text.*)
        . = ALIGN(2);
        INPUT_SECTION_FLAGS(SHF_ALLOC & SHF_EXECINSTR) *(*)
        saltpan_code_end = .;
    } > flash

    /* Engines load RAM directly, but its first values take their room in flash all the same. */
    .harness_rodata : { $adapter(.rodata .rodata.* .srodata .srodata.*) } $constants
    .rodata : { INPUT_SECTION_FLAGS(SHF_ALLOC & !SHF_WRITE) *(*) } $constants

    .harness_bss (NOLOAD) : { $adapter(.bss .bss.* .sbss .sbss.* COMMON) } > ram AT > ram
    .bss (NOLOAD) : { *(.bss .bss.* .sbss .sbss.* .scommon COMMON) } > ram AT > ram
    .noinit (NOLOAD) : { *(.noinit*) } > ram AT > ram
    .harness_data : { $adapter(.data .data.* .sdata .sdata.*) *(.got) } > ram AT > flash
    /* Not .data: avr-gcc's -Tdata would put that at the start of RAM, on top of the others. */
    .variables : { INPUT_SECTION_FLAGS(SHF_ALLOC) *(*) } > ram AT > flash

    /* The mailbox starts here, and the stack has whatever that leaves. */
    .free (NOLOAD) : {
        . = ALIGN(8);
        saltpan_free_start = .;
        . += MAX(saltpan_ram_end, ABSOLUTE(.)) - ABSOLUTE(.);
        saltpan_free_end = .;
    } > ram AT > ram
}
