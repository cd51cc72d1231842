# What the command line and the Python package both do, apart from taking arguments and showing results.
add_library(tapeline_jobs STATIC attended_source.cpp backtest.cpp files.cpp query.cpp)
target_link_libraries(tapeline_jobs PUBLIC tapeline_backtest tapeline_config tapeline_files tapeline_output)
