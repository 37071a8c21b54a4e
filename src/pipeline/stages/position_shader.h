// The part of a vertex shader that decides where a vertex lies and whether it is clipped.
#pragma once

#include "pipeline/stages/variant.h"

namespace tessera::pipeline {

struct PositionShader {
    PositionShader(const Shader& vertexShader, const Variant& variant);

    // A word that the code reads, and that differs from one vertex to the next.
    struct Column {
        static constexpr uint8_t kVertexId = 0xff;

        uint8_t attribute;  // in the order of Variant::attributes
        uint8_t channel;
    };

    ir::Function code;
    std::vector<Column> columns;
    // Besides its columns it reads only constants, and it has no loop that could time out.
    bool isSelfContained = true;
};

}  // namespace tessera::pipeline
