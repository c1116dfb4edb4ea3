add_library(warpfit-redirect MODULE redirect/Redirect.cpp)
target_link_options(warpfit-redirect PRIVATE -Wl,--as-needed)

# bin/warpfit, from tools/front, becomes this program.
file(GLOB command_sources CONFIGURE_DEPENDS warpfit/*.cpp)
add_executable(warpfit ${command_sources})
set_target_properties(warpfit PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/libexec>)
target_link_libraries(warpfit PRIVATE warpfitMeasure)
target_compile_definitions(warpfit PRIVATE WARPFIT_VERSION="${PROJECT_VERSION}")
add_dependencies(warpfit warpfit-front warpfit-redirect)

file(GLOB server_sources CONFIGURE_DEPENDS warpfit-lsp/*.cpp)
add_executable(warpfit-lsp ${server_sources})
target_link_libraries(warpfit-lsp PRIVATE warpfitPipeline)
target_compile_definitions(warpfit-lsp PRIVATE WARPFIT_VERSION="${PROJECT_VERSION}")
add_dependencies(warpfit-lsp warpfit)

file(GLOB wrapper_sources CONFIGURE_DEPENDS warpfit-nvcc/*.cpp)
add_executable(warpfit-nvcc ${wrapper_sources})
add_executable(warpfit::nvcc ALIAS warpfit-nvcc)
target_link_libraries(warpfit-nvcc PRIVATE warpfitNvcc)
target_compile_definitions(warpfit-nvcc PRIVATE WARPFIT_CUDA_MAJOR=${CUDAToolkit_VERSION_MAJOR})
add_dependencies(warpfit-nvcc warpfit warpfit-runtime)
set_target_properties(warpfit-nvcc PROPERTIES WARPFIT_PATH ${PROJECT_BINARY_DIR}/bin/warpfit-nvcc)

set(share ${PROJECT_BINARY_DIR}/share/warpfit)
configure_file(warpfit-nvcc/ccache.h ${share}/ccache.h COPYONLY)
configure_file(timer/run ${share}/time-builds COPYONLY)
file(MAKE_DIRECTORY ${share}/include)
file(CREATE_LINK ../../../include/warpfit ${share}/include/warpfit SYMBOLIC)
# `warpfit tune` puts this folder on the PATH of a build that names only nvcc.
file(MAKE_DIRECTORY ${share}/bin)
file(CREATE_LINK ../../../bin/warpfit-nvcc ${share}/bin/nvcc SYMBOLIC)

install(TARGETS warpfit DESTINATION libexec COMPONENT tools)
install(TARGETS warpfit-lsp warpfit-nvcc DESTINATION bin COMPONENT tools)
install(TARGETS warpfit-redirect DESTINATION lib/warpfit COMPONENT tools)
install(DIRECTORY ${share} DESTINATION share COMPONENT tools)
