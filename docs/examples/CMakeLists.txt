# Copy this folder, then: cmake -B build && cmake --build build
cmake_minimum_required(VERSION 3.22)
project(tapeline_examples LANGUAGES C CXX)

find_package(tapeline 0.1 REQUIRED)

add_executable(feed_handler feed_handler.cpp)
target_link_libraries(feed_handler PRIVATE tapeline::client)

add_executable(risk_process risk_process.cpp)
target_link_libraries(risk_process PRIVATE tapeline::client)

add_executable(risk_process_c risk_process.c)
target_link_libraries(risk_process_c PRIVATE tapeline::client)
