pkg_check_modules(MOSQUITTO REQUIRED IMPORTED_TARGET libmosquitto)
find_path(FAST_FLOAT_INCLUDE fast_float/fast_float.h REQUIRED)

file(GLOB_RECURSE bayesctl_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c
     ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
list(FILTER bayesctl_sources EXCLUDE REGEX "/main\\.c$")
add_library(bd_bayesctl STATIC ${bayesctl_sources})
target_include_directories(bd_bayesctl PUBLIC ${PROJECT_SOURCE_DIR}/tools PRIVATE ${FAST_FLOAT_INCLUDE})
target_link_libraries(bd_bayesctl PUBLIC bd_client bd_engine bd_store PkgConfig::MOSQUITTO
                                         Threads::Threads)

add_executable(bayesctl ${CMAKE_CURRENT_LIST_DIR}/main.c)
target_link_libraries(bayesctl PRIVATE bd_bayesctl)

find_program(HELP2MAN help2man REQUIRED)
add_custom_command(OUTPUT man1/bayesd.1 COMMAND ${CMAKE_CURRENT_LIST_DIR}/manual.sh ${PROJECT_BINARY_DIR}
                   DEPENDS bayesd bayesctl ${CMAKE_CURRENT_LIST_DIR}/manual.sh VERBATIM)
add_custom_target(manual ALL DEPENDS man1/bayesd.1)
