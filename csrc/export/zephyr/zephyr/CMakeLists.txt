# @title@. Written by `saltpan export`.
# @seal@
if(NOT CONFIG_SALTPAN)
  return()
endif()

get_filename_component(saltpan_dir "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
zephyr_include_directories("${saltpan_dir}")
if(EXISTS "${saltpan_dir}/saltpan_nacl.h")
  zephyr_include_directories("${saltpan_dir}/nacl")
endif()

zephyr_library_named(saltpan)
zephyr_library_sources(../saltpan.c ../saltpan_asm.S)
# The build that was checked, whatever the application's level. Without SHELL:, CMake drops this -Os
# as a repeat of Zephyr's, and a level in EXTRA_CFLAGS or CONFIG_COMPILER_OPT wins.
zephyr_library_compile_options("SHELL:-Os -fno-lto")

foreach(setting PORTABLE SOFTWARE_MULTIPLY)
  if(CONFIG_SALTPAN_${setting})
    zephyr_library_compile_definitions(SALTPAN_${setting})
  endif()
endforeach()
foreach(setting WATCHDOG WIPE_BYTES)
  if(NOT "${CONFIG_SALTPAN_${setting}}" MATCHES "^0?$")
    zephyr_library_compile_definitions(SALTPAN_${setting}=${CONFIG_SALTPAN_${setting}})
  endif()
endforeach()
