cmake_minimum_required(VERSION 3.25)
project(consumer C)

if(REPOSITORY)
    include(FetchContent)
    FetchContent_Declare(bayesd GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${COMMIT})
    FetchContent_MakeAvailable(bayesd)
else()
    find_package(bayesd REQUIRED)
endif()

add_executable(consumer main.c)
target_link_libraries(consumer PRIVATE bayesd::client)
