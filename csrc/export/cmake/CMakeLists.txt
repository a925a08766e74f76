# @title@. Written by `saltpan export`.
# @seal@
#
#   add_subdirectory(saltpan)
#   target_link_libraries(firmware PRIVATE saltpan::saltpan)
cmake_minimum_required(VERSION 3.13...3.19)
project(saltpan VERSION @version@ LANGUAGES C)

add_library(saltpan STATIC @source@)
add_library(saltpan::saltpan ALIAS saltpan)
target_include_directories(saltpan PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/saltpan_nacl.h")
  add_library(saltpan_nacl INTERFACE)
  add_library(saltpan::nacl ALIAS saltpan_nacl)
  target_include_directories(saltpan_nacl INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}/nacl")
  target_link_libraries(saltpan_nacl INTERFACE saltpan)
endif()

if(NOT MSVC)
  # As C, so that it gets the flags that name the chip, and both files choose the same kernels.
  target_sources(saltpan PRIVATE saltpan_asm.S)
  set_source_files_properties(saltpan_asm.S PROPERTIES
    LANGUAGE C COMPILE_OPTIONS -xassembler-with-cpp)
  # The build that was checked, whatever the project's build type. Without SHELL:, CMake drops a
  # flag that the project has already given, even if another has overridden it since.
  target_compile_options(saltpan PRIVATE "SHELL:-Os -fno-lto")
  set_target_properties(saltpan PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
  if(NOT APPLE)
    target_link_options(saltpan INTERFACE LINKER:--gc-sections)
  endif()
  if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.19)
    include("${CMAKE_CURRENT_SOURCE_DIR}/saltpan_programs.cmake")
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL saltpan_serve_programs)
  endif()
endif()
