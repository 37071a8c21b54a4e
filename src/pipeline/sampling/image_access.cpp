// Loads run in every lane, so coordinates are first moved inside the image, and whether they had to be is kept as a
// mask. Each word of a texel is then one gather or scatter.
#include "pipeline/sampling/image_access.h"

#include "pipeline/sampling/filter.h"

namespace tessera::pipeline {
namespace {

using namespace ir;
using namespace sampling;

// Neighbouring invocations mostly read neighbouring texels. Those of half a vector then lie within 64 bytes, and two
// loads and a permutation take the place of a gather.
Int loadNearby(Pointer base, Int bytes, Neighbours neighbours) {
    constexpr uint32_t kHalf = 8, kWindowBytes = 64;
    const bool isOneRow = neighbours == Neighbours::Sixteen;
    const Bool startsAnew = Bool(!isOneRow) & (laneIndex() >= kHalf);
    const Int lower = firstWhere(bytes, Bool(true)),
              upper = isOneRow ? lower + kWindowBytes : firstWhere(bytes, startsAnew);
    const Int within = bytes - select(startsAnew, upper, lower);
    const Variable<Int> word;
    when(
        ballot(lessUnsigned((isOneRow ? 2 : 1) * kWindowBytes - 1, within)) == 0,
        [&] {
            const Int index = (within >> 2) + select(startsAnew, Int(kWindowBytes / 4), Int(0));
            word.set(loadWindow(base + lower, base + upper, index, {}));
        },
        [&] { word.set(load(base, bytes)); });
    return word.get();
}

// The texel that a request names, in a buffer or in the first level of a chain.
class ImageTexel {
public:
    ImageTexel(const SamplerKey& key, Pointer descriptor, const ImageRequest& request)
        : layout_(layoutOf(key.mode.format)) {
        const TextureKind kind = key.mode.kind;
        const auto field = [&](size_t offset) { return ir::load(descriptor, {offset, Memory::Anytime}); };
        const auto pointer = [&](size_t offset) { return loadPointer(descriptor, {offset, Memory::Anytime}); };
        if (kind == TextureKind::Buffer) {
            buffer_ = pointer(offsetof(TextureDescriptor, texels));
            x_ =
                bound(request.coordinates[0], field(offsetof(TextureDescriptor, texelCount))) * uint32_t{layout_.bytes};
            return;
        }
        const Level& level =
            level_.emplace(pointer(offsetof(TextureDescriptor, levels)), 0, key.mode.format,
                           key.isHuge ? Addressing::Far : Addressing::Gathers, Compression::None, nullptr);
        const unsigned dimensions = dimensionsOf(kind);
        x_ = bound(request.coordinates[0], level.size(0));
        y_ = dimensions > 1 ? bound(request.coordinates[1], level.size(1)) : Int(0);
        Int layer, sample;
        if (isArray(kind) || isCube(kind) || kind == TextureKind::Volume)
            layer = bound(request.coordinates[std::min(dimensions, 2u)], level.size(2));
        if (isMultisample(kind)) sample = bound(request.sample, field(offsetof(TextureDescriptor, samples)));
        slice_ = level.slice(layer, sample);
    }

    TexelWords load(Neighbours neighbours) const {
        TexelWords texel;
        for (unsigned i = 0; i < layout_.planes(); ++i) {
            Int word;
            if (level_ && neighbours != Neighbours::Unknown && layout_.elementBytes() == 4)
                reach(i, [&](Pointer base, Int bytes) { word = loadNearby(base, bytes, neighbours); });
            else
                word =
                    level_ ? level_->loadWord(i, x_, y_, slice_, element()) : ir::load(buffer_, x_ + 4 * i, element());
            texel[i] = select(inside_, word, Int(0));
        }
        return texel;
    }

    void store(const TexelWords& texel, Bool mayWrite) const {
        when(inside_ & mayWrite, [&] {
            for (unsigned i = 0; i < layout_.planes(); ++i)
                reach(i, [&](Pointer base, Int bytes) { ir::store(base, bytes, texel[i], element()); });
        });
    }

    // Only texels of one word have atomic operations.
    Int modify(AtomicOp op, Int operand, Int expected, Bool mayWrite) const {
        if (layout_.bytes != 4) return 0;
        const Variable<Int> old;
        when(inside_ & mayWrite,
             [&] { reach(0, [&](Pointer base, Int bytes) { old.set(atomic(op, base, bytes, operand, expected)); }); });
        return old.get();
    }

private:
    // A shader that declares another kind of image than is bound may give too few coordinates.
    Int bound(Int index, Int count) {
        if (!index.present()) index = 0;
        const Bool inside = lessUnsigned(index, count);
        inside_ = inside_ & inside;
        return select(inside, index, Int(0));
    }

    At element() const { return {0, Memory::Mutable, layout_.elementBytes(), layout_.elementBytes()}; }

    void reach(unsigned word, FunctionRef<void(Pointer, Int)> access) const {
        level_ ? level_->reachWord(word, x_, y_, slice_, access) : access(buffer_, x_ + 4 * word);
    }

    TexelLayout layout_;
    Bool inside_{true};
    std::optional<Level> level_;
    Pointer buffer_;
    Int x_, y_, slice_;  // in a buffer, x counts bytes
};

}  // namespace

Word4 accessImage(const SamplerKey& key, Pointer descriptor, const ImageRequest& request, Bool mayWrite,
                  Neighbours neighbours) {
    const Int zero = 0;
    Word4 result = {zero, zero, zero, zero};
    if (key.mode.kind == TextureKind::None) return result;
    const ImageTexel texel(key, descriptor, request);
    if (request.op == ImageOp::Load)
        return decodeTexel(key.mode.format, texel.load(key.isHuge ? Neighbours::Unknown : neighbours));
    if (request.op == ImageOp::Atomic) {
        result[0] = texel.modify(request.atomic, request.value[0], request.value[1], mayWrite);
        return result;
    }
    Word4 color = request.value;
    for (Int& channel : color)
        if (!channel.present()) channel = zero;
    texel.store(encodeTexel(key.mode.format, color), mayWrite);
    return result;
}

}  // namespace tessera::pipeline
