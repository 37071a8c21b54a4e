// A target that generates machine code.
#pragma once

#include "codegen/compile.h"
#include "codegen/jit/assembler.h"

namespace tessera::codegen {

class JitTarget final : public Target {
public:
    enum class Registers : uint8_t { All, Few };

    JitTarget(const InstructionSet& set, Registers registers);
    std::string_view name() const override { return set_.name; }
    unsigned lanes() const override { return set_.lanes; }
    std::unique_ptr<Kernel> compile(const ir::Function& function) const override;

private:
    InstructionSet set_;
};

}  // namespace tessera::codegen
