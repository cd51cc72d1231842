add_library(tapeline_feeders STATIC generator.cpp publishing.cpp temporary_file.cpp)
target_link_libraries(tapeline_feeders PUBLIC tapeline_client PRIVATE Boost::headers fmt::fmt)

add_subdirectory(files)
