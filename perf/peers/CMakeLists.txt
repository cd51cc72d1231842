add_executable(tapeline_peer_data write_data.cpp)
target_link_libraries(tapeline_peer_data PRIVATE tapeline_feeders fmt::fmt)

find_package(iceoryx_posh 2.0 QUIET)
if(iceoryx_posh_FOUND)
  add_executable(iceoryx_round_trip iceoryx_round_trip.cpp)
  target_link_libraries(iceoryx_round_trip PRIVATE tapeline_client fmt::fmt iceoryx_posh::iceoryx_posh)
endif()
