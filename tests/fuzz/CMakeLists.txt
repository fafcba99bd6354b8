# With clang and BAYESD_SANITIZE=fuzzer-no-link the targets are fuzzers. Otherwise they replay the seeds, and
# the inputs under corpus/ that once found a fault.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(seeds ${CMAKE_CURRENT_BINARY_DIR}/seeds)

add_library(fuzz_rig STATIC rig.c scenarios.c)
target_link_libraries(fuzz_rig PUBLIC bd_engine)

add_executable(fuzz_seeds seeds.c)
target_link_libraries(fuzz_seeds PRIVATE fuzz_rig)
add_test(NAME fuzz_seeds COMMAND fuzz_seeds ${seeds})
set_tests_properties(fuzz_seeds PROPERTIES FIXTURES_SETUP seeds TIMEOUT 300)

foreach(target readings requests stored)
    file(MAKE_DIRECTORY ${seeds}/${target})
    add_executable(fuzz_${target} ${target}_target.c)
    target_link_libraries(fuzz_${target} PRIVATE fuzz_rig)
    if(BAYESD_SANITIZE MATCHES fuzzer)
        target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer)
    else()
        target_sources(fuzz_${target} PRIVATE replay.c)
        add_test(NAME fuzz_${target}
                 COMMAND fuzz_${target} ${seeds}/${target} ${CMAKE_CURRENT_SOURCE_DIR}/corpus/${target})
        set_tests_properties(fuzz_${target} PROPERTIES FIXTURES_REQUIRED seeds TIMEOUT 300)
    endif()
endforeach()
