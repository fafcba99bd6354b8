pkg_check_modules(MICROHTTPD REQUIRED IMPORTED_TARGET libmicrohttpd)
bayesd_layer(http bd_json PkgConfig::MICROHTTPD PkgConfig::ZMQ PkgConfig::SODIUM Threads::Threads)

set(dashboard_folder ${PROJECT_SOURCE_DIR}/src/dashboard)
set(dashboard_source ${PROJECT_BINARY_DIR}/dashboard_assets.c)
file(GLOB_RECURSE dashboard_files CONFIGURE_DEPENDS
     ${dashboard_folder}/*.html ${dashboard_folder}/*.css ${dashboard_folder}/*.js ${dashboard_folder}/*.svg)
add_custom_command(OUTPUT ${dashboard_source}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${dashboard_folder} "-DFILES=${dashboard_files}"
            -DOUTPUT=${dashboard_source} -P ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
    DEPENDS ${dashboard_files} ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
    VERBATIM)
target_sources(bd_http PRIVATE ${dashboard_source})
