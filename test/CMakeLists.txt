add_subdirectory(cuda-on-cpu)

add_executable(vet-text vet-text/Main.cpp)
target_link_libraries(vet-text PRIVATE warpfitVet)
add_dependencies(vet-text warpfit-redirect)

add_library(cupti-stand-in SHARED cupti-stand-in/Cupti.cpp)
target_include_directories(cupti-stand-in SYSTEM PRIVATE ${CUPTI_INCLUDE} ${CUDAToolkit_INCLUDE_DIRS})
add_executable(stand-in-launch cupti-stand-in/Main.cpp)
target_link_libraries(stand-in-launch PRIVATE cupti-stand-in)
set_target_properties(cupti-stand-in PROPERTIES OUTPUT_NAME cupti SOVERSION ${CUDAToolkit_VERSION_MAJOR}
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

find_package(GTest REQUIRED)
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(warpfit-unit-tests ${unit_sources})
target_link_libraries(warpfit-unit-tests PRIVATE
  warpfitMeasure warpfit-runtime-cpu GTest::gtest_main)
target_include_directories(warpfit-unit-tests PRIVATE
  ${PROJECT_SOURCE_DIR}/lib/Banks ${PROJECT_SOURCE_DIR}/lib/Measure ${PROJECT_SOURCE_DIR}/lib/Vet)
target_compile_definitions(warpfit-unit-tests PRIVATE SOURCE_ROOT="${PROJECT_SOURCE_DIR}")
set_target_properties(warpfit-unit-tests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/unit)

foreach(suite lit unit)
  configure_file(lit.site.cfg.py.in ${suite}/lit.site.cfg.py @ONLY)
endforeach()

find_program(LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
add_custom_target(check
  COMMAND ${LIT} -sv ${CMAKE_CURRENT_BINARY_DIR}/lit ${CMAKE_CURRENT_BINARY_DIR}/unit
  DEPENDS warpfit-lsp warpfit-nvcc cuda-on-cpu vet-text stand-in-launch warpfit-unit-tests USES_TERMINAL)
