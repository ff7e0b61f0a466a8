cmake_minimum_required(VERSION 3.25)
project(RunCase LANGUAGES CXX)

find_package(Vivace 0.1 REQUIRED)
add_executable(run-case main.cpp)
target_link_libraries(run-case PRIVATE Vivace::vivace)
