include(CMakeFindDependencyMacro)
find_dependency(Threads)

# The prefix is worked out from this path. Reached through the link /lib, it would be / and not /usr.
get_filename_component(_tapeline_targets "${CMAKE_CURRENT_LIST_DIR}/tapeline-targets.cmake" REALPATH)
include("${_tapeline_targets}")
unset(_tapeline_targets)
