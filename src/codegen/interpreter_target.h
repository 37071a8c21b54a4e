// The interpreter as a target.
#pragma once

#include "codegen/compile.h"

namespace tessera::codegen {

class InterpreterTarget final : public Target {
public:
    explicit InterpreterTarget(unsigned lanes) : lanes_(lanes) {}
    std::string_view name() const override { return "interp"; }
    unsigned lanes() const override { return lanes_; }
    std::unique_ptr<Kernel> compile(const ir::Function& function) const override;

private:
    unsigned lanes_;
};

// What every target does first: optimises, and prints the result if TESSERA_DEBUG asks for it.
ir::Function prepare(const ir::Function& function);

}  // namespace tessera::codegen
