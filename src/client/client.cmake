# The public library is shared, and exports only what include/bayesd declares. bayesctl links the same
# objects statically, so that it runs wherever it is copied.
bayesd_layer(client bd_wire PkgConfig::ZMQ)
target_include_directories(bd_client PUBLIC ${PROJECT_SOURCE_DIR}/include)

add_library(bayesd_client SHARED $<TARGET_OBJECTS:bd_client>)
add_library(bayesd::client ALIAS bayesd_client)
target_link_libraries(bayesd_client PRIVATE bd_wire PkgConfig::ZMQ)
target_include_directories(bayesd_client PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                $<INSTALL_INTERFACE:include>)
set_target_properties(bayesd_client PROPERTIES OUTPUT_NAME bayesd EXPORT_NAME client LINKER_LANGUAGE C
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
