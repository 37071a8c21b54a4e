// The SPIR-V front end: a module's entry point to a checked shader, which glsl::link takes. Safe on any thread.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "languages/glsl/compiler.h"

namespace tessera::spirv {

struct ConstantValue {
    uint32_t id = 0, bits = 0;
    bool operator==(const ConstantValue&) const = default;
};

struct Specialization {
    std::string entryPoint;
    std::vector<ConstantValue> constants;
    bool operator==(const Specialization&) const = default;
};

// What a module offers to choose from.
struct Summary {
    struct EntryPoint {
        std::string name;
        pipeline::Stage stage;
    };

    std::string fault;  // empty if the bytes are a header and whole instructions
    std::vector<EntryPoint> entryPoints;
    std::vector<uint32_t> constantIds;  // sorted
};

Summary summarize(std::string_view bytes);

// The line of a diagnostic is the number of its instruction, from 1 on.
glsl::CompileResult compile(std::string_view bytes, pipeline::Stage stage, const Specialization& specialization,
                            const glsl::Options& options);

// Those that OpExtension can name.
std::span<const char* const> extensionNames();

}  // namespace tessera::spirv
