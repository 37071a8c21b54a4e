// Address arithmetic, with every subscript checked against its own array.
#include "languages/glsl/lower/place.h"

#include <numeric>

#include "languages/glsl/builtin/operators.h"

namespace tessera::glsl {

using ir::Int;

Place Place::field(uint32_t index) const {
    const Field& member = type_->fields[index];
    Place part = *this;
    part.type_ = member.type;
    part.offset_ += fieldOffset(member, layout_);
    part.layout_ = fieldLayout(*type_, member, layout_);
    return part;
}

Place Place::swizzle(std::span<const uint8_t> channels) const {
    Place part = *this;
    part.type_ = numericType(type_->basic.scalar, channels.size());
    for (size_t i = 0; i < channels.size() && !picked_.present(); ++i) part.channels_[i] = channels_[channels[i]];
    return part;
}

Place Place::subscript(Int index) const {
    const uint32_t count = partCount(*type_), stride = partStride(*type_, layout_);
    const uint32_t constant = constantBits(index).value_or(count);
    Place part = *this;
    part.type_ = partType(*type_);
    if (type_->isVector()) {
        if (picked_.present()) return part;
        if (constant < count) return swizzle(std::array{static_cast<uint8_t>(constant)});
        part.picked_ = index;
        part.pickedFrom_ = type_->basic.rows;
        return part;
    }
    for (uint8_t& channel : part.channels_) channel *= rowStride(*type_, layout_);
    if (constant < count) {
        part.offset_ += constant * stride;
        return part;
    }
    const Int words = index * Int(stride);
    const ir::Bool inRange = lessUnsigned(index, Int(count));
    part.displacement_ = {inRange_.present() ? displacement_.words + words : words,
                          std::gcd(displacement_.step, stride), displacement_.range + (count - 1) * stride};
    part.inRange_ = inRange_.present() ? inRange_ & inRange : inRange;
    return part;
}

Displacement Place::displacement() const {
    if (!inRange_.present()) return {};
    return {select(inRange_, displacement_.words, Int(Displacement::kOutOfRange)), displacement_.step,
            displacement_.range};
}

void Place::forEachWord(FunctionRef<void(uint32_t, const Type&)> visit) const {
    if (!type_->isScalar() && !type_->isVector()) return forEachComponent(*type_, layout_, offset_, visit);
    const size_t count = picked_.present() ? pickedFrom_ : type_->components;
    for (size_t i = 0; i < count; ++i) visit(offset_ + channels_[i], *type_);
}

Components Place::readWords() const {
    const Displacement by = displacement();
    Components value;
    value.reserve(type_->components);
    forEachWord([&](uint32_t word, const Type& leaf) {
        value.push_back(by.words.present() ? storage_->loadDisplaced(word, by, leaf) : storage_->load(word, leaf));
    });
    return value;
}

Components Place::read() const {
    Components words = readWords();
    if (!picked_.present()) return words;
    Component result = constantComponent(type_->basic.scalar, 0);
    for (uint32_t i = 0; i < words.size(); ++i) result = choose(picked_ == Int(i), words[i], result);
    return Components(type_->components, result);
}

void Place::write(const Components& value) const {
    const Displacement by = displacement();
    const Components old = picked_.present() ? readWords() : Components();
    uint32_t i = 0;
    forEachWord([&](uint32_t word, const Type& leaf) {
        storage_->asMutable()->store(word, by, leaf,
                                     old.empty() ? value[i] : choose(picked_ == Int(i), value[0], old[i]));
        ++i;
    });
}

size_t Place::cost() const {
    return size_t{type_->components} * (storage_->isIndexable() ? 1 : displacement_.choices());
}

}  // namespace tessera::glsl
