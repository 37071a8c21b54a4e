// Address arithmetic, with every subscript checked against its own array.
#include "languages/glsl/lower/place.h"

#include <numeric>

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

Place Place::within(const Storage& other) const {
    Place part = *this;
    part.storage_ = &other;
    return part;
}

void Place::displace(Int words, ir::Bool inRange, uint32_t step, uint32_t range) {
    displacement_.words = inRange_.present() ? displacement_.words + words : words;
    displacement_.step = std::gcd(displacement_.step, step);
    displacement_.range += range;
    inRange_ = inRange_.present() ? inRange_ & inRange : inRange;
}

Place Place::pickComponent(Int index) const {
    const uint32_t count = type_->basic.rows;
    if (const uint32_t constant = constantBits(index).value_or(count); constant < count && !picked_.present())
        return swizzle(std::array{static_cast<uint8_t>(constant)});
    Place part = *this;
    part.type_ = partType(*type_);
    if (picked_.present()) return part;
    if (!storage_->isShared()) {
        part.picked_ = index;
        part.pickedFrom_ = type_->basic.rows;
        return part;
    }
    // Other invocations may be writing the other components.
    Int words = 0;
    uint32_t range = 0;
    for (uint32_t i = 0; i < count; ++i) {
        words = select(index == Int(i), Int(channelOffset(i)), words);
        range = std::max(range, channelOffset(i));
    }
    part.displace(words, lessUnsigned(index, Int(count)), type_->basic.scalarWords(), range);
    part.channels_[0] = 0;
    return part;
}

Place Place::subscript(Int index) const {
    if (type_->isVector()) return pickComponent(index);
    Place part = *this;
    part.type_ = partType(*type_);
    if (instanceLevels_ > 0) {
        const Int outer = displacement_.instance;
        part.displacement_.instance = outer.present() ? outer * Int(type_->length) + index : index;
        part.instances_ *= type_->length;
        --part.instanceLevels_;
        return part;
    }
    const uint32_t stride = partStride(*type_, layout_);
    const uint32_t count = type_->runtimeSized ? Displacement::kOutOfRange / stride : partCount(*type_);
    if (type_->isMatrix()) part.channelStride_ = static_cast<uint8_t>(rowStride(*type_, layout_));
    if (const uint32_t constant = constantBits(index).value_or(count); constant < count) {
        part.offset_ += constant * stride;
    } else {
        const Int words = index * Int(stride);
        part.displace(words, lessUnsigned(index, Int(count)), stride, (count - 1) * stride);
    }
    return part;
}

Displacement Place::displacement() const {
    Displacement by = displacement_;
    if (inRange_.present()) by.words = select(inRange_, by.words, Int(Displacement::kOutOfRange));
    return by;
}

uint32_t Place::channelOffset(size_t index) const {
    return channels_[index] * (channelStride_ != 0 ? channelStride_ : type_->basic.scalarWords());
}

void Place::forEachWord(FunctionRef<void(uint32_t, const Type&)> visit) const {
    if (!type_->isScalar() && !type_->isVector()) return forEachComponent(*type_, layout_, offset_, visit);
    const size_t count = picked_.present() ? pickedFrom_ : type_->basic.rows;
    for (size_t i = 0; i < count; ++i) {
        visit(offset_ + channelOffset(i), *type_);
        if (type_->basic.isDouble()) visit(offset_ + channelOffset(i) + 1, *type_);
    }
}

bool Place::needsBranches() const {
    const Int instance = displacement_.instance;
    return instance.present() && !storage_->takesAnyInstance() &&
           constantBits(instance).value_or(instances_) >= instances_;
}

Components Place::inChosenBlock(const Type& result, FunctionRef<Components(const Place&)> action) const {
    if (!needsBranches()) return action(*this);
    const std::unique_ptr<Storage> variables = variableStorage(result);
    const Place slot(*variables, result);
    for (uint32_t i = 0; i < instances_; ++i) {
        Place chosen = *this;
        chosen.displacement_.instance = i;
        when(displacement_.instance == Int(i), [&] { slot.write(action(chosen)); });
    }
    return slot.read();
}

Components Place::readWords() const {
    const Displacement by = displacement();
    const bool isPlain = !by.words.present() && !by.instance.present();
    Components words;
    words.reserve(type_->components);
    forEachWord([&](uint32_t word, const Type& leaf) {
        words.push_back(isPlain ? storage_->load(word, leaf) : storage_->loadDisplaced(word, by, leaf));
    });
    return words;
}

Components Place::read() const {
    if (instanceLevels_ > 0) {
        Components all;
        for (uint32_t i = 0; i < type_->length; ++i) {
            for (const Component component : subscript(i).read()) all.push_back(component);
        }
        return all;
    }
    if (needsBranches()) return inChosenBlock(*type_, [](const Place& chosen) { return chosen.read(); });
    Components words = readWords();
    if (!picked_.present()) return joinDoubles(*type_, std::move(words));
    const size_t width = type_->basic.scalarWords();
    Components picked(width, constantWord(type_->basic.scalar, 0));
    for (size_t i = 0; i < words.size(); ++i)
        picked[i % width] = choose(picked_ == Int(static_cast<uint32_t>(i / width)), words[i], picked[i % width]);
    return Components(type_->basic.rows, joinDoubles(*numericType(type_->basic.scalar), std::move(picked))[0]);
}

void Place::write(const Components& value) const {
    if (needsBranches()) {
        inChosenBlock(*voidType(), [&](const Place& chosen) { return chosen.write(value), Components(); });
        return;
    }
    const Displacement by = displacement();
    const Components old = picked_.present() ? readWords() : Components();
    const Components split = type_->contains(Type::kDoubles) ? splitDoubles(value) : Components();
    const Components& words = split.empty() ? value : split;
    const uint32_t width = type_->basic.scalarWords();
    uint32_t i = 0;
    forEachWord([&](uint32_t word, const Type& leaf) {
        const Component given = old.empty() ? words[i] : choose(picked_ == Int(i / width), words[i % width], old[i]);
        storage_->asMutable()->store(word, by, leaf, given);
        ++i;
    });
}

Int Place::modify(ir::AtomicOp op, Int operand, Int expected) const {
    const auto change = [&](const Place& chosen) -> Components {
        const auto [block, bytes] = storage_->addressOf(offset_ + channelOffset(0), chosen.displacement());
        return {ir::modifyBuffer(block, op, bytes, operand, expected)};
    };
    return inChosenBlock(*numericType(Scalar::Int), change)[0].asInt();
}

Int Place::length() const {
    if (!type_->runtimeSized) return partCount(*type_);
    const auto measure = [&](const Place& chosen) -> Components {
        const auto [block, start] = storage_->addressOf(offset_, chosen.displacement());
        const Int bytes = maxUnsigned(ir::bufferSize(block), start) - start;
        return {divideUnsigned(bytes, 4 * partStride(*type_, layout_))};
    };
    return inChosenBlock(*numericType(Scalar::Int), measure)[0].asInt();
}

size_t Place::cost() const {
    const size_t choices = storage_->isIndexable() ? 1 : displacement_.choices();
    return type_->components * choices * (needsBranches() ? instances_ : 1);
}

}  // namespace tessera::glsl
