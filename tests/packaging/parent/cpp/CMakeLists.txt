enable_language(CXX)
# Linking tapeline must raise this to what its headers need.
set(CMAKE_CXX_STANDARD 17)

add_executable(feed_handler ${examples}/feed_handler.cpp)
target_link_libraries(feed_handler PRIVATE tapeline::client)

add_executable(risk_process ${examples}/risk_process.cpp)
target_link_libraries(risk_process PRIVATE tapeline::client_shared)
