# `cmake --install`, and the Debian package. A project that embeds this one installs none of it.
if(NOT PROJECT_IS_TOP_LEVEL)
    return()
endif()

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(packaging ${CMAKE_CURRENT_LIST_DIR})
set(generated ${PROJECT_BINARY_DIR}/packaging)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME files)

install(TARGETS bayesd_client EXPORT bayesd)
install(DIRECTORY include/bayesd TYPE INCLUDE)
install(EXPORT bayesd NAMESPACE bayesd:: FILE bayesd-config.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/bayesd)
write_basic_package_version_file(${generated}/bayesd-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${generated}/bayesd-config-version.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/bayesd)

# The .pc file finds the headers from its own place, since the prefix may be chosen as late as the install.
file(RELATIVE_PATH headers_from_pc ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${packaging}/bayesd.pc.in ${generated}/bayesd.pc @ONLY)
install(FILES ${generated}/bayesd.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(NOT BAYESD_PROGRAMS)
    return()
endif()

install(TARGETS bayesd bayesctl)
install(DIRECTORY ${PROJECT_BINARY_DIR}/man1 TYPE MAN)
foreach(program bayesd bayesctl)
    install(FILES tools/bayesctl/completion.bash RENAME ${program}
            DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endforeach()
install(FILES README.md CHANGELOG.md TYPE DOC OPTIONAL)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY tools/examples tools/grafana DESTINATION ${CMAKE_INSTALL_DOCDIR}/tools) # where the docs link to
install(FILES ${packaging}/bayesd.ini DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples)
install(FILES ${packaging}/bayesd.service DESTINATION lib/systemd/system)

# Only the package writes outside the prefix.
install(FILES ${packaging}/bayesd.ini DESTINATION /etc/bayesd COMPONENT system EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The bayesd developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "live estimates with honest uncertainty from noisy readings")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "The daemon, the bayesctl command and the C client library.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
file(GLOB CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${packaging}/debian/*)
include(CPack)
