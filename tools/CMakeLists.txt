add_library(warpfit-redirect MODULE redirect/Redirect.cpp)
target_link_options(warpfit-redirect PRIVATE -Wl,--as-needed)

add_executable(warpfit warpfit/Main.cpp)
target_link_libraries(warpfit PRIVATE warpfitPipeline)
target_compile_definitions(warpfit PRIVATE WARPFIT_VERSION="${PROJECT_VERSION}")
add_dependencies(warpfit warpfit-redirect)

file(GLOB wrapper_sources CONFIGURE_DEPENDS warpfit-nvcc/*.cpp)
add_executable(warpfit-nvcc ${wrapper_sources})
add_executable(warpfit::nvcc ALIAS warpfit-nvcc)
target_link_libraries(warpfit-nvcc PRIVATE warpfitNvcc)
target_compile_definitions(warpfit-nvcc PRIVATE WARPFIT_CUDA_MAJOR=${CUDAToolkit_VERSION_MAJOR})
add_dependencies(warpfit-nvcc warpfit warpfit-runtime)
set_target_properties(warpfit-nvcc PROPERTIES WARPFIT_PATH ${PROJECT_BINARY_DIR}/bin/warpfit-nvcc)

set(share ${PROJECT_BINARY_DIR}/share/warpfit)
configure_file(warpfit-nvcc/ccache.h ${share}/ccache.h COPYONLY)
file(MAKE_DIRECTORY ${share}/include)
file(CREATE_LINK ../../../include/warpfit ${share}/include/warpfit SYMBOLIC)

install(TARGETS warpfit warpfit-nvcc DESTINATION bin COMPONENT tools)
install(TARGETS warpfit-redirect DESTINATION lib/warpfit COMPONENT tools)
install(DIRECTORY ${share} DESTINATION share COMPONENT tools)
