set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)

add_library(bench_link STATIC drivers/link.c)
target_link_libraries(bench_link PUBLIC bd_wire PkgConfig::ZMQ Threads::Threads)

add_executable(bench_load drivers/load.c)
add_executable(bench_latency drivers/latency.c)
add_executable(bench_client drivers/client.c)
add_executable(bench_plain peers/plain.c)
target_link_libraries(bench_load PRIVATE bench_link)
target_link_libraries(bench_latency PRIVATE bench_link)
target_link_libraries(bench_client PRIVATE bench_link bayesd_client)
target_link_libraries(bench_plain PRIVATE ${MSGPACK_LIBRARY} PkgConfig::ZMQ)

add_custom_target(bench_drivers DEPENDS bench_load bench_latency bench_client bench_plain)
