cmake_minimum_required(VERSION 3.22)
set(parent_version "${CMAKE_PROJECT_VERSION}")
project(tapeline VERSION 0.1.0 LANGUAGES CXX)

# client   the client library alone, which is all that another project needs
# program  that and the `tapeline` program
# python   the Python module alone, for pip
# all      all of these, with the tests and benchmarks
if(PROJECT_IS_TOP_LEVEL)
  set(TAPELINE_BUILD program CACHE STRING "client, program, python or all")
  set(TAPELINE_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")
  option(TAPELINE_FUZZ "Build the libFuzzer targets, which need Clang" OFF)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, RelWithDebInfo, MinSizeRel or Debug" FORCE)
  endif()
  find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
  if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER "")
  endif()
  add_compile_options(-Wall -Wextra -Wconversion -Wno-sign-conversion -Wshadow
                      -Wno-missing-field-initializers)
else()
  set(TAPELINE_BUILD client)
  # The parent's warnings and -Werror reach this folder too, but were chosen for its own code.
  add_compile_options(-w)
  # project() gives its version to a parent that has none.
  if(parent_version STREQUAL "")
    foreach(part "" _MAJOR _MINOR _PATCH _TWEAK)
      unset(CMAKE_PROJECT_VERSION${part} CACHE)
    endforeach()
  endif()
endif()
if(NOT TAPELINE_BUILD MATCHES "^(client|program|python|all)$")
  message(FATAL_ERROR "TAPELINE_BUILD is '${TAPELINE_BUILD}', but must be client, program, python or all")
endif()

# A parent project or a Python build may ask for the install rules by setting this.
if(NOT DEFINED TAPELINE_INSTALL AND PROJECT_IS_TOP_LEVEL AND NOT TAPELINE_BUILD STREQUAL python)
  set(TAPELINE_INSTALL ON)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# The same objects go into programs, the shared library and the Python module.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Fused multiply-adds would break compensated sums, and make results differ between processors.
add_compile_options(-ffp-contract=off -fno-semantic-interposition)
if(TAPELINE_SANITIZE)
  add_compile_options(-fsanitize=${TAPELINE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  # GCC warns that TSan ignores the fences in ConcurrentQueue.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${TAPELINE_SANITIZE})
endif()

include_directories(${PROJECT_SOURCE_DIR})

find_package(Boost REQUIRED CONFIG)
find_package(Threads REQUIRED)

add_subdirectory(ipc)
if(TAPELINE_INSTALL)
  include(tools/packaging/install_client.cmake)
endif()
if(TAPELINE_BUILD STREQUAL client)
  return()
endif()

find_package(absl REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)

add_subdirectory(engine/views)
add_subdirectory(engine/store)
add_subdirectory(engine/runtime)
add_subdirectory(feeders)
add_subdirectory(tools/backtest)
add_subdirectory(tools/output)
add_subdirectory(tools/jobs)
if(TAPELINE_BUILD MATCHES "python|all")
  add_subdirectory(tools/python)
endif()
if(TAPELINE_BUILD STREQUAL python)
  return()
endif()

add_subdirectory(feeders/kafka)
add_subdirectory(tools/forward)
add_subdirectory(tools)
add_subdirectory(perf/harness)
if(TAPELINE_INSTALL)
  install(TARGETS tapeline)
  include(tools/packaging/debian/package.cmake)
endif()
if(TAPELINE_BUILD STREQUAL program)
  return()
endif()

add_subdirectory(perf/suites)
add_subdirectory(perf/peers)
enable_testing()
add_subdirectory(tests)
