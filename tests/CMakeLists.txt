find_package(GTest REQUIRED)

tessera_unit_tests(support)
tessera_unit_tests(ir)
tessera_unit_tests(codegen)
tessera_unit_tests(pipeline tessera_cpu)
tessera_unit_tests(cpu)
tessera_unit_tests(glsl tessera_codegen)
tessera_unit_tests(arbprog)
