tessera_layer(support)
set_property(SOURCE support/text.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)  # it alone compiles fmt
tessera_layer(ir support)
tessera_layer(codegen ir)
tessera_layer(shader ir)
tessera_layer(pipeline shader)
set_property(SOURCE pipeline/amplification/domain_batch.cpp PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)  # to vectorise
tessera_layer(devices/cpu pipeline codegen)
target_compile_options(tessera_cpu PRIVATE $<$<CONFIG:Release>:-O3>)  # its loops gain from vectorising
add_subdirectory(devices/cuda)
tessera_layer(languages/glsl shader)
tessera_layer(languages/spirv glsl)
tessera_layer(languages/arb shader)
add_subdirectory(gl)
tessera_layer(inspect glsl pipeline)  # and gl, whose objects the core has
add_dependencies(tessera_inspect tessera_gl_generated)
add_subdirectory(winsys)
add_subdirectory(fronts)
