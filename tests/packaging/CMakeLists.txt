# A sanitized library cannot be linked into the plain programs that these tests build.
if(TAPELINE_SANITIZE OR NOT TAPELINE_INSTALL)
  return()
endif()

# Only for clang-tidy, which needs the examples in the compile database. The tests build them as a user does.
enable_language(C)
file(GLOB examples ${PROJECT_SOURCE_DIR}/docs/examples/*.c ${PROJECT_SOURCE_DIR}/docs/examples/*.cpp)
add_library(tapeline_examples OBJECT EXCLUDE_FROM_ALL ${examples})
target_link_libraries(tapeline_examples PRIVATE tapeline::client)

set(environment
  CC=${CMAKE_C_COMPILER}
  CXX=${CMAKE_CXX_COMPILER}
  CMAKE_GENERATOR=${CMAKE_GENERATOR}
  TAPELINE_BUILD_DIR=${PROJECT_BINARY_DIR}
  TAPELINE_LIBDIR=${CMAKE_INSTALL_LIBDIR}
  TAPELINE_VERSION=${PROJECT_VERSION})
foreach(name configure debian fetched installed)
  add_test(NAME packaging_${name} COMMAND python3 -B -m unittest tests.packaging.${name}_test
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(packaging_${name} PROPERTIES ENVIRONMENT "${environment}")
endforeach()
add_dependencies(tests_release tapeline tapeline_client_shared)
