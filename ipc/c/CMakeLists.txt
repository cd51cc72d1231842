# The C API.
target_sources(tapeline_client PRIVATE abi.cpp calls.cpp handles.cpp publishing.cpp subscribing.cpp)
set_property(SOURCE calls.cpp TARGET_DIRECTORY tapeline_client
  PROPERTY COMPILE_DEFINITIONS TAPELINE_VERSION="${PROJECT_VERSION}")
