# The vocabulary that every layer shares.
add_library(tapeline_records STATIC clock.cpp records.cpp)
target_include_directories(tapeline_records PUBLIC include)
target_compile_features(tapeline_records PUBLIC cxx_std_20)

# Segments, rings and the client library. It holds the records' objects too, so that users link one archive.
add_library(tapeline_client STATIC
  control.cpp
  cursor.cpp
  engine_link.cpp
  feed_session.cpp
  in_forked_child.cpp
  layout.cpp
  producer.cpp
  segment.cpp
  sole_use.cpp
  source_positions.cpp
  status.cpp
  subscriber.cpp
  topic_readers.cpp
  $<TARGET_OBJECTS:tapeline_records>)
target_link_libraries(tapeline_client PRIVATE Threads::Threads $<BUILD_INTERFACE:Boost::headers>)
# A C compiler does not link the C++ runtime by itself.
target_link_libraries(tapeline_client INTERFACE $<$<LINK_LANGUAGE:C>:stdc++> $<$<LINK_LANGUAGE:C>:m>)

set(exports ${PROJECT_SOURCE_DIR}/tools/packaging/exports.map)
add_library(tapeline_client_shared SHARED
  $<TARGET_OBJECTS:tapeline_client>
  $<TARGET_OBJECTS:tapeline_records>)
target_link_libraries(tapeline_client_shared PRIVATE Threads::Threads)
target_link_options(tapeline_client_shared PRIVATE LINKER:--version-script=${exports})
set_target_properties(tapeline_client_shared PROPERTIES
  LINK_DEPENDS ${exports}
  EXCLUDE_FROM_ALL $<NOT:$<BOOL:${TAPELINE_INSTALL}>>
  VERSION ${PROJECT_VERSION}
  # Before 1.0, a minor version may change the ABI.
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# To a parent project these are system headers, as installed ones are, so its warnings pass them by.
set(system "")
if(NOT PROJECT_IS_TOP_LEVEL)
  set(system SYSTEM)
endif()
foreach(name client client_shared)
  add_library(tapeline::${name} ALIAS tapeline_${name})
  set_target_properties(tapeline_${name} PROPERTIES OUTPUT_NAME tapeline EXPORT_NAME ${name})
  target_include_directories(tapeline_${name} ${system}
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  # CMake refuses a C++ feature in a folder that has enabled only C.
  target_compile_features(tapeline_${name} INTERFACE $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_20>)
endforeach()

add_subdirectory(c)
