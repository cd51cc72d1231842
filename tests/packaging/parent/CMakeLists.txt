# A C project, with a folder of C++, that fetches tapeline. It has no version and no build type.
cmake_minimum_required(VERSION 3.22)
project(parent C)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Warnings that tapeline's own sources and headers would raise.
add_compile_options(-Werror -Wpadded -Wsign-conversion)

include(FetchContent)
FetchContent_Declare(tapeline GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
FetchContent_MakeAvailable(tapeline)

set(examples ${tapeline_SOURCE_DIR}/docs/examples)
add_executable(risk_process_c ${examples}/risk_process.c)
target_link_libraries(risk_process_c PRIVATE tapeline::client)

add_subdirectory(cpp)
