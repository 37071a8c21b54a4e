// Nearly every glUniform call sets one scalar or vector of its own type. This is the short way for those.
#pragma once

#include <cstring>
#include <utility>

#include "gl/observer.h"
#include "gl/program/executable.h"
#include "gl/program/program_state.h"

namespace tessera::gl {

template <UniformData::Type kType, uint8_t kRows>
void setVectorUniform(Context& context, GLint location, const void* values, GLsizei count) {
    const auto setChecked = [&] { Uniform(context, location, {values, count, kType, 1, kRows}); };
    Executable* executable = context.program->executable();
    if (executable == nullptr || static_cast<uint32_t>(location) >= executable->locations.size() || count != 1 ||
        values == nullptr || observer() != nullptr)
        return setChecked();
    const UniformLocation& target = executable->locations[location];
    const glsl::BasicType& type = target.type;
    if (target.status != UniformLocation::Status::Active || type.scalar != static_cast<glsl::Scalar>(kType) ||
        type.rows != kRows || type.columns != 1 || type.hasTexture())
        return setChecked();

    uint32_t* words = &executable->words[target.start];
    uint32_t changed = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < kRows; ++i) {
        uint32_t word = 0;
        std::memcpy(&word, static_cast<const std::byte*>(values) + i * sizeof word, sizeof word);
        changed |= std::exchange(words[i], word) ^ word;
    }
    if (changed != 0) context.markDirty(dirty::kUniforms);
}

}  // namespace tessera::gl
