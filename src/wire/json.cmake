# Adds JSON text to bd_wire. It is the only C++.
enable_language(CXX)
pkg_check_modules(SIMDJSON REQUIRED IMPORTED_TARGET simdjson)
target_sources(bd_wire PRIVATE ${CMAKE_CURRENT_LIST_DIR}/json_text.cpp)
target_link_libraries(bd_wire PRIVATE PkgConfig::SIMDJSON)

get_target_property(wire_options bd_wire COMPILE_OPTIONS)
list(TRANSFORM wire_options REPLACE "^-W(strict-prototypes|pedantic)$" "$<$<COMPILE_LANGUAGE:C>:\\0>")
set_target_properties(bd_wire PROPERTIES COMPILE_OPTIONS "${wire_options}" CXX_STANDARD 17
                      CXX_VISIBILITY_PRESET hidden)
