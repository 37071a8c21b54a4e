// A part of a storage, as subscripts, selections and swizzles narrow it down. Nothing is read until it is asked for.
#pragma once

#include <array>

#include "languages/glsl/lower/storage.h"

namespace tessera::glsl {

class Place {
public:
    Place() = default;
    Place(const Storage& storage, const Type& type, Layout layout = Layout::Tight)
        : storage_(&storage), type_(&type), layout_(layout) {}

    const Storage& storage() const { return *storage_; }
    const Type& type() const { return *type_; }

    Place field(uint32_t index) const;
    Place swizzle(std::span<const uint8_t> channels) const;
    Place subscript(ir::Int index) const;

    Components read() const;
    void write(const Components& value) const;
    // About how many instructions either takes.
    size_t cost() const;

private:
    Displacement displacement() const;
    void forEachWord(FunctionRef<void(uint32_t, const Type&)> visit) const;
    Components readWords() const;

    const Storage* storage_ = nullptr;
    const Type* type_ = nullptr;
    Layout layout_ = Layout::Tight;
    uint32_t offset_ = 0;
    Displacement displacement_;
    ir::Bool inRange_;  // present with the displacement

    // A vector's components need not be neighbours. A subscript that is not constant picks one of them by comparisons.
    std::array<uint8_t, 4> channels_ = {0, 1, 2, 3};
    ir::Int picked_;
    uint8_t pickedFrom_ = 0;
};

}  // namespace tessera::glsl
