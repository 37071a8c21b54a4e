// A part of a storage, as subscripts, selections and swizzles narrow it down. Nothing is read until it is asked for.
#pragma once

#include <array>

#include "ir/shader_ops.h"
#include "languages/glsl/lower/storage.h"

namespace tessera::glsl {

class Place {
public:
    Place() = default;
    Place(const Storage& storage, const Type& type, Layout layout = Layout::Tight)
        : storage_(&storage), type_(&type), layout_(layout), instanceLevels_(storage.instanceLevels()) {}

    const Storage& storage() const { return *storage_; }
    const Type& type() const { return *type_; }

    Place field(uint32_t index) const;
    Place swizzle(std::span<const uint8_t> channels) const;
    Place subscript(ir::Int index) const;
    // The same part of another storage of the same shape.
    Place within(const Storage& other) const;

    Components read() const;
    void write(const Components& value) const;
    // Atomically, of an integer in memory. Gives the old value.
    ir::Int modify(ir::AtomicOp op, ir::Int operand, ir::Int expected = {}) const;
    // How many elements, columns or components it has.
    ir::Int length() const;
    // About how many instructions a read or write takes.
    size_t cost() const;

private:
    Place pickComponent(ir::Int index) const;
    void displace(ir::Int words, ir::Bool inRange, uint32_t step, uint32_t range);
    Displacement displacement() const;
    uint32_t channelOffset(size_t index) const;
    void forEachWord(FunctionRef<void(uint32_t, const Type&)> visit) const;
    Components readWords() const;
    bool needsBranches() const;
    // Does something in the block that a subscript chooses while the shader runs.
    Components inChosenBlock(const Type& result, FunctionRef<Components(const Place&)> action) const;

    const Storage* storage_ = nullptr;
    const Type* type_ = nullptr;
    Layout layout_ = Layout::Tight;
    uint32_t offset_ = 0;
    Displacement displacement_;
    ir::Bool inRange_;  // present with the displacement's words
    uint8_t instanceLevels_ = 0;
    uint32_t instances_ = 1;  // among which the displacement chooses

    // A vector's components need not be neighbours. A subscript that is not constant picks one of them by comparisons.
    std::array<uint8_t, 4> channels_ = {0, 1, 2, 3};
    uint8_t channelStride_ = 0;  // in a column of a matrix
    ir::Int picked_;
    uint8_t pickedFrom_ = 0;
};

}  // namespace tessera::glsl
