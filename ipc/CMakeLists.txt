# The vocabulary that every layer shares.
add_library(tapeline_records STATIC clock.cpp records.cpp)
target_include_directories(tapeline_records PUBLIC include)
