// The list of targets, and the choice among them.
#include "codegen/compile.h"
#include "codegen/interpreter_target.h"
#include "codegen/jit/executable_memory.h"
#include "codegen/jit/jit_target.h"
#include "support/settings.h"
#include "support/text.h"

namespace tessera::codegen {
namespace {

// Never destroyed: programs call GL from their own exit handlers.
const std::vector<const Target*>& targets() {
    static const auto& list = *[] {
        auto* found = new std::vector<const Target*>;
        const auto registers = debugging(DebugFlag::Spill) ? JitTarget::Registers::Few : JitTarget::Registers::All;
        if (ExecutableMemory::isAllowed()) {
            for (const InstructionSet* set : hostInstructionSets()) found->push_back(new JitTarget(*set, registers));
        } else {
            logLine("this process may not run generated code, so shaders are interpreted, which is much slower");
        }
        found->push_back(new InterpreterTarget(kMaxLanes));
        return found;
    }();
    return list;
}

const Target& chooseTarget(std::string_view wanted) {
    if (wanted.empty()) return *targets().front();
    if (const Target* target = findTarget(wanted)) return *target;
    std::string names;
    for (const Target* target : targets()) names.append(names.empty() ? "" : ", ").append(target->name());
    logLine(text("TESSERA_ISA={} is ignored: this processor runs {}", wanted, names));
    return *targets().front();
}

}  // namespace

#if !defined(__x86_64__) && !defined(__aarch64__)
std::vector<const InstructionSet*> hostInstructionSets() { return {}; }
#endif

const Target& hostTarget() {
    static const Target& target = chooseTarget(settings().isa);
    return target;
}

const Target* findTarget(std::string_view name) {
    for (const Target* target : targets()) {
        if (target->name() == name) return target;
    }
    return nullptr;
}

std::vector<const Target*> availableTargets() { return targets(); }

}  // namespace tessera::codegen
