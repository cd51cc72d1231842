# A project that has no C++ compiler enabled, and uses the installed package.
cmake_minimum_required(VERSION 3.22)
project(c_only C)

find_package(tapeline ${WANTED_VERSION} REQUIRED)

foreach(library client client_shared)
  add_executable(risk_with_${library} ../../../docs/examples/risk_process.c)
  target_link_libraries(risk_with_${library} PRIVATE tapeline::${library})
endforeach()
