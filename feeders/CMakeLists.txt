# Apart, so that the file reader need not link the client library.
add_library(tapeline_temporary_file STATIC temporary_file.cpp)
target_link_libraries(tapeline_temporary_file PUBLIC tapeline_records)

add_library(tapeline_secrets STATIC secrets.cpp)
target_link_libraries(tapeline_secrets PUBLIC tapeline_records PRIVATE absl::strings fmt::fmt)

add_library(tapeline_feeders STATIC generator.cpp publishing.cpp)
target_link_libraries(tapeline_feeders PUBLIC tapeline_client tapeline_temporary_file PRIVATE Boost::headers fmt::fmt)

add_subdirectory(files)
