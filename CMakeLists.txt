cmake_minimum_required(VERSION 3.22)
project(tapeline VERSION 0.1.0 LANGUAGES CXX)

set(TAPELINE_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")
option(TAPELINE_FUZZ "Build the libFuzzer targets, which need Clang" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER "")
endif()

# Fused multiply-adds would break compensated sums, and make results differ between processors.
add_compile_options(-Wall -Wextra -Wconversion -Wno-sign-conversion -Wshadow -Wno-missing-field-initializers
                    -ffp-contract=off)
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
if(NOT PROJECT_IS_TOP_LEVEL)
  return()  # another project needs only the client
endif()

find_package(absl REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)

add_subdirectory(engine/views)
add_subdirectory(engine/store)
add_subdirectory(engine/runtime)
add_subdirectory(feeders)
add_subdirectory(tools)
add_subdirectory(perf)
add_subdirectory(perf/peers)

enable_testing()
add_subdirectory(tests)
