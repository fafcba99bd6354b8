# JSON, for the programs. It is apart from bd_wire, so that the client needs neither its libraries nor C++.
enable_language(CXX)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(SIMDJSON REQUIRED IMPORTED_TARGET simdjson)
add_library(bd_json STATIC src/wire/json.c src/wire/json_text.cpp src/wire/settings.c)
target_link_libraries(bd_json PUBLIC bd_wire PkgConfig::JANSSON PRIVATE PkgConfig::SIMDJSON)
