pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
list(FILTER support_sources EXCLUDE REGEX "_test\\.c$")
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC bd_daemon PkgConfig::CRITERION)
target_compile_definitions(test_support PUBLIC
    SOURCE_DIR="${PROJECT_SOURCE_DIR}" BINARY_DIR="${PROJECT_BINARY_DIR}")

# tests/<folder>/<name>_test.c becomes the program and the test <folder>_<name>.
file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.c)
if(BAYESD_SANITIZE)
    list(FILTER test_sources EXCLUDE REGEX "^allocation/")
endif()
foreach(source ${test_sources})
    string(REGEX REPLACE "(.*)/(.*)_test\\.c" "\\1_\\2" name ${source})
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE test_support bayesd_client
                          bd_bayesctl)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 900 FAIL_REGULAR_EXPRESSION "Tested: 0"
        ENVIRONMENT "ASAN_OPTIONS=abort_on_error=1;UBSAN_OPTIONS=halt_on_error=1")
endforeach()

# Preloaded into the daemon, where no sanitizer owns malloc.
if(NOT BAYESD_SANITIZE)
    add_library(count_allocations MODULE allocation/count.c)
    add_dependencies(allocation_steady count_allocations)
    target_compile_definitions(allocation_steady PRIVATE COUNTER="$<TARGET_FILE:count_allocations>")
endif()

add_subdirectory(fuzz)
add_subdirectory(${PROJECT_SOURCE_DIR}/tools/bench ${PROJECT_BINARY_DIR}/bench)
