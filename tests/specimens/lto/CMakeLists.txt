cmake_minimum_required(VERSION 3.13)
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
project(firmware C)

add_compile_options(-mcpu=cortex-m0 -mthumb -ffreestanding -Os -g -ffunction-sections)
add_link_options(-mcpu=cortex-m0 -mthumb -Os -g -nostdlib -Timage.ld -Wl,--gc-sections)

add_library(swap STATIC flag.c swap.c)
target_compile_definitions(swap PRIVATE ${DEFINES})
add_executable(firmware.elf main.c)
target_link_libraries(firmware.elf swap)
