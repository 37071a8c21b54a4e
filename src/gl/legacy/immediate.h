// Immediate mode, below the point where a display list may take a command.
#pragma once

#include "gl/context.h"
#include "gl/legacy/vertex_batch.h"

namespace tessera::gl {

// One of the commands that build primitives.
struct VertexCommand {
    enum class Kind : uint8_t { Attribute, Material, Begin, End };
    Kind kind = Kind::Attribute;
    AttributeKind type = AttributeKind::Float;
    uint32_t target = 0;  // a slot, a MaterialMask or a primitive mode
    Bits4 value = {};

    bool isVertex() const { return kind == Kind::Attribute && target == pipeline::attribute::kPosition; }
};

void run(Context& context, const VertexCommand& command);

void beginPrimitive(Context& context, GLenum mode);
void endPrimitive(Context& context);
void applyAttribute(Context& context, unsigned slot, const Bits4& value, AttributeKind kind = AttributeKind::Float);

// Where the rows of a batch and the indices of its plan lie.
struct BatchStorage {
    pipeline::Buffer* buffer = nullptr;
    size_t rowOffset = 0, indexOffset = 0;
};

void drawBatch(Context& context, const BatchLayout& layout, std::span<const pipeline::DrawCall> calls,
               const BatchStorage& storage);

}  // namespace tessera::gl
