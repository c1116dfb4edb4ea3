cmake_minimum_required(VERSION 3.25)
project(warpfit VERSION 0.1.0 LANGUAGES C CXX)

option(WARPFIT_TOOLS "Build the tools, which need LLVM, besides the runtime" ON)
option(WARPFIT_TESTS "Build the tests and the CPU runner" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ${PROJECT_IS_TOP_LEVEL})
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# The build folder is laid out like an installation, so programs find their parts the same way.
# A generator expression keeps a configuration's name out of the path.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/bin>)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib/warpfit>)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

find_package(CUDAToolkit 13 REQUIRED)
set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "nvcc")
# Code for a major version also runs on its later minor ones.
set(WARPFIT_CUDA_ARCHITECTURES "75-real;80-real;90-real;100-real;110-real;120"
    CACHE STRING "GPUs that the runtime is built for")
enable_language(CUDA)

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers>")

# Keeps a copy of a folder's files in the build folder.
function(warpfit_mirror from to)
  set(from ${CMAKE_CURRENT_SOURCE_DIR}/${from})
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${from} ${from}/*.h ${from}/*.mustache)
  foreach(file ${files})
    configure_file(${from}/${file} ${PROJECT_BINARY_DIR}/${to}/${file} COPYONLY)
  endforeach()
endfunction()

add_subdirectory(runtime)
add_subdirectory(tools/front)
if(WARPFIT_TOOLS)
  find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
  find_library(CLANG_LIBRARY NAMES clang-cpp libclang-cpp.so.22.1
               HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
  add_subdirectory(lib)
  add_subdirectory(tools)
endif()
if(WARPFIT_TOOLS AND WARPFIT_TESTS)
  add_subdirectory(test)
endif()
include(tools/package/Package.cmake)
