add_library(warpfitLLVM INTERFACE)
target_include_directories(warpfitLLVM SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_include_directories(warpfitLLVM INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(warpfitLLVM INTERFACE LLVM)

add_library(warpfitClang INTERFACE)
target_link_libraries(warpfitClang INTERFACE ${CLANG_LIBRARY} warpfitLLVM)

# A layer is one folder, and may use only the layers that it names.
function(warpfit_layer name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(warpfit${name} STATIC ${sources})
  list(TRANSFORM ARGN PREPEND warpfit)
  target_link_libraries(warpfit${name} PUBLIC ${ARGN})
endfunction()

warpfit_layer(Layout LLVM)
warpfit_layer(Nvcc LLVM)
warpfit_layer(Report Layout Nvcc Clang)
warpfit_layer(Trace Layout)
warpfit_layer(Frontend Report)
warpfit_layer(Edit Frontend)
warpfit_layer(Banks Edit Trace)
warpfit_layer(Gathers Edit)
warpfit_layer(Pipeline Banks Gathers)
warpfit_layer(Tune Pipeline)

target_compile_definitions(warpfitReport PRIVATE WARPFIT_VERSION="${PROJECT_VERSION}")
target_compile_definitions(warpfitNvcc PRIVATE WARPFIT_NVCC="${CUDAToolkit_NVCC_EXECUTABLE}")
target_compile_definitions(warpfitFrontend PRIVATE
  WARPFIT_CLANG_RESOURCES="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")

# Clang's AST headers are most of the time that these layers take to compile.
target_precompile_headers(warpfitFrontend PRIVATE
  <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/ExprCXX.h> <clang/Lex/Preprocessor.h>
  <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h> <llvm/Support/FormatVariadic.h>)
foreach(name Edit Banks Gathers Pipeline)
  target_precompile_headers(warpfit${name} REUSE_FROM warpfitFrontend)
  target_compile_definitions(warpfit${name} PRIVATE
    $<TARGET_PROPERTY:warpfitFrontend,COMPILE_DEFINITIONS>)
endforeach()

warpfit_mirror(Frontend/dialect share/warpfit/dialect)
warpfit_mirror(Report/page share/warpfit/page)
