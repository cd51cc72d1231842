# The Debian package: what `cmake --install` gives, and a service.
set(here ${CMAKE_CURRENT_LIST_DIR})

# These assume /usr and the user that postinst makes, so only the package has them.
set(package_only COMPONENT debian EXCLUDE_FROM_ALL)
install(FILES ${here}/tapeline.service DESTINATION lib/systemd/system ${package_only})
install(FILES ${here}/service.env ${here}/tapeline.toml DESTINATION /etc/tapeline ${package_only})
install(FILES LICENSE RENAME copyright DESTINATION share/doc/tapeline ${package_only})
set(CPACK_INSTALL_CMAKE_PROJECTS
  ${PROJECT_BINARY_DIR} tapeline tapeline /
  ${PROJECT_BINARY_DIR} tapeline debian /)

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
# Whatever the builder's umask is.
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PACKAGE_CONTACT "The tapeline authors <tapeline@example.org>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "shared-memory engine for market data")
set(CPACK_PACKAGE_DESCRIPTION [[
Feed handlers publish trades into lock-free rings, and risk processes on the
same host receive large-trade alerts, candles and moving averages.

This package has the program, a systemd service, and the client library for
C and C++ with its headers.]])

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION misc)
# `forward` loads libcurl at run time, where dpkg-shlibdeps cannot see it. Debian 13 has renamed the package.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "adduser, ca-certificates, libcurl4t64 | libcurl4, tzdata")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(TAPELINE_HAS_KAFKA)
  # It is loaded with dlopen, which dpkg-shlibdeps cannot see.
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", librdkafka1 (>= 2.0)")
endif()
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst postrm prerm triggers)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${here}/)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
