// The interpreter as a target.
#include "codegen/interpreter_target.h"

#include "ir/interpreter.h"
#include "ir/optimize.h"
#include "ir/text.h"
#include "support/settings.h"
#include "support/text.h"

namespace tessera::codegen {
namespace {

class InterpretedKernel final : public Kernel {
public:
    InterpretedKernel(ir::Function function, unsigned lanes) : interpreter_(std::move(function), lanes) {}

    void run(const void* first, const void* second, const void* third, const void* fourth) const override {
        interpreter_.run({first, second, third, fourth});
    }

private:
    ir::Interpreter interpreter_;
};

}  // namespace

std::unique_ptr<Kernel> InterpreterTarget::compile(const ir::Function& function) const {
    return std::make_unique<InterpretedKernel>(prepare(function), lanes_);
}

ir::Function prepare(const ir::Function& function) {
    ir::Function optimized = ir::optimize(function);
    if (debugging(DebugFlag::Ir)) logLine(text("kernel {}\n{}", optimized.name, ir::print(optimized)));
    return optimized;
}

}  // namespace tessera::codegen
