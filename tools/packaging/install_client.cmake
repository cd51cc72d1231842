# Installs the client library, the files by which other builds find it, and the manual.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(generated ${PROJECT_BINARY_DIR}/packaging)
set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tapeline)
# Not CMAKE_INSTALL_DOCDIR, which a parent project may have named after itself.
set(doc_folder ${CMAKE_INSTALL_DATAROOTDIR}/doc/tapeline)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME tapeline)

install(TARGETS tapeline_client tapeline_client_shared EXPORT tapeline-targets
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ipc/include/tapeline TYPE INCLUDE)

install(EXPORT tapeline-targets NAMESPACE tapeline:: DESTINATION ${cmake_folder})
write_basic_package_version_file(${generated}/tapeline-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/tapeline-config.cmake ${generated}/tapeline-config-version.cmake
        DESTINATION ${cmake_folder})

# Paths are relative to tapeline.pc itself, so that the prefix can be moved.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
           OUTPUT_VARIABLE includedir_from_libdir)
configure_file(${CMAKE_CURRENT_LIST_DIR}/tapeline.pc.in ${generated}/tapeline.pc @ONLY)
install(FILES ${generated}/tapeline.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# Laid out as in the source tree, so that the manual's links hold.
install(FILES LICENSE README.md DESTINATION ${doc_folder})
install(DIRECTORY docs DESTINATION ${doc_folder} PATTERN __pycache__ EXCLUDE PATTERN build EXCLUDE)
