file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} include/warpfit/*.h)
foreach(header ${headers})
  configure_file(${header} ${PROJECT_BINARY_DIR}/${header} COPYONLY)
endforeach()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS lib/*.cpp lib/*.cu)
set(WARPFIT_RUNTIME_SOURCES ${sources} PARENT_SCOPE)

add_library(warpfit-runtime STATIC ${sources})
target_include_directories(warpfit-runtime PUBLIC include PRIVATE lib)
target_compile_options(warpfit-runtime PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)
target_link_libraries(warpfit-runtime PUBLIC CUDA::cudart_static)
target_link_options(warpfit-runtime INTERFACE "LINKER:--undefined=warpfitLaunch")
set_target_properties(warpfit-runtime PROPERTIES CXX_STANDARD 17 CUDA_STANDARD 17)
