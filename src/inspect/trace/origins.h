// Follows NaNs and infinities through a shader as it runs, so that one that is harmless is never blamed for another.
//
// Each word gets a shadow: the instruction that made it. An operation on floats passes on the shadow of its first
// operand that is not finite, and names itself if there is none. Shadows that no output needs are dead code.
#pragma once

#include "inspect/trace/instrument.h"
#include "ir/passes/rewriter.h"
#include "ir/typed.h"

namespace tessera::inspect {

ir::Bool isNonFinite(ir::Int bits);

class Origins {
public:
    static constexpr uint32_t kIgnored = ~0u;

    // `ignored` are places.
    Origins(const StageCode& code, const std::set<uint32_t>& ignored, ir::Rewriter& out)
        : code_(code), ignored_(ignored), out_(out), shadows_(code.source.code.code.size()) {}

    // For each instruction, just after it has been copied.
    void follow(ir::Value at);
    // A constant is blamed on its user.
    ir::Int of(ir::Value value, ir::Value user) const;

private:
    ir::Int itself(ir::Value at) const;
    ir::Int inherited(ir::Value at) const;

    const StageCode& code_;
    const std::set<uint32_t>& ignored_;
    ir::Rewriter& out_;
    std::vector<ir::Int> shadows_;  // of a variable or array, another one
};

}  // namespace tessera::inspect
