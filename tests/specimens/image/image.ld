/* As a vendor's would be. The tests fill in the two addresses. */
MEMORY
{
    rom : ORIGIN = FLASH, LENGTH = 40K
    sram : ORIGIN = RAM, LENGTH = 2K
}
ENTRY(main)
_estack = ORIGIN(sram) + LENGTH(sram);

SECTIONS
{
    .vectors : { LONG(_estack) . += 60; } > rom
    .text : { *(.text .text.*) } > rom
    .rodata : { *(.rodata .rodata.*) } > rom
    .ARM.exidx : { *(.ARM.exidx*) } > rom
    .init_array : { KEEP(*(.init_array .ctors)) } > rom
    .data : {
        *(.ramfunc .data .data.*)
        __global_pointer$ = . + 0x400;
        *(.sdata .sdata.* .srodata .srodata.*)
    } > sram AT > rom
    .bss : { *(.sbss .sbss.* .bss .bss.* COMMON) } > sram
    ._user_heap_stack (NOLOAD) : { . += 512; } > sram
}
