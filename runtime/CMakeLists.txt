warpfit_mirror(include include)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS lib/*.cpp lib/*.cu)
set(WARPFIT_RUNTIME_SOURCES ${sources} PARENT_SCOPE)

add_library(warpfit-runtime STATIC ${sources})
add_library(warpfit::runtime ALIAS warpfit-runtime)
target_include_directories(warpfit-runtime PRIVATE lib PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_options(warpfit-runtime PRIVATE
  "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;-Xfatbin=-compress-all>")
target_include_directories(warpfit-runtime SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
# The CUDA runtime, static or shared, is the program's own choice.
target_link_options(warpfit-runtime INTERFACE "$<HOST_LINK:LINKER:--undefined=warpfitLaunch>")
set_target_properties(warpfit-runtime PROPERTIES
  CXX_STANDARD 17 CUDA_STANDARD 17 EXPORT_NAME runtime CUDA_COMPILER_LAUNCHER ""
  CUDA_SEPARABLE_COMPILATION OFF CUDA_RUNTIME_LIBRARY None
  CUDA_ARCHITECTURES "${WARPFIT_CUDA_ARCHITECTURES}")

install(TARGETS warpfit-runtime EXPORT warpfit ARCHIVE DESTINATION lib COMPONENT runtime)
install(DIRECTORY include/warpfit DESTINATION include COMPONENT runtime)
