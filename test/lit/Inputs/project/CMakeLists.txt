# A library with a bank conflict and a gather, and a program that uses it.
cmake_minimum_required(VERSION 3.25)
project(tiles LANGUAGES CXX CUDA)

add_library(kernels "tile lib/kernels.cu")
target_include_directories(kernels PUBLIC "tile lib" ${HARNESS})
target_compile_definitions(kernels PRIVATE "LABEL=\"two words\"")
add_executable(program main.cu)
target_link_libraries(program kernels)

if(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(warpfit GIT_REPOSITORY ${GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(warpfit)
  warpfit_optimize(kernels)
elseif(CMAKE_PREFIX_PATH)
  find_package(warpfit 0.1 REQUIRED)
  warpfit_optimize(kernels)
endif()
