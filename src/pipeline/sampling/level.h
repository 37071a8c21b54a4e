// Reading the texels of one mipmap level, as IR.
#pragma once

#include <bit>
#include <optional>

#include "pipeline/formats/block_texel.h"
#include "pipeline/resources/image.h"

namespace tessera::pipeline::sampling {

// Carries the first few words of a Word4 out of a branch or a loop.
class WordVariables {
public:
    explicit WordVariables(unsigned count);
    ir::Word4 get() const;
    void set(const ir::Word4& words) const;
    void setWhere(ir::Bool condition, const ir::Word4& words) const;

private:
    std::array<std::optional<ir::Variable<ir::Int>>, 4> words_;
};

inline ir::Bool inNoLane(ir::Bool condition) { return ir::ballot(condition) == 0; }

// Positions in a level and levels of detail are rounded to this many bits after the point.
constexpr int32_t kFractionBits = 8, kFixedOne = 1 << kFractionBits;

// A position counts texels from the centre of the first, plus this. The sum's last place is 1 / kFixedOne, so its bits
// are the position in fixed point, and a coordinate that is off a texel's centre by a hair reads that texel alone.
constexpr float kOrigin = 0x1p15f + 4;
constexpr uint32_t kOriginBits = std::bit_cast<uint32_t>(kOrigin);

// One or two columns or rows. In every lane the first lies inside the image, and the second at most one past its end.
struct Taps {
    std::array<ir::Int, 2> at;
    unsigned count = 1;
    ir::Int position;  // before wrapping. It only guides the choice of a window
};

inline Taps oneTap(ir::Int index) { return {{index}, 1, (index << kFractionBits) + kOriginBits}; }

// The texel of column i and row j is number 2 * j + i.
using TexelBox = std::array<TexelWords, 4>;

// Carries a box out of a branch.
class BoxVariables {
public:
    BoxVariables(unsigned columns, unsigned rows, unsigned planes);
    TexelBox get() const;
    void set(const TexelBox& box) const;

private:
    std::array<WordVariables, 4> texels_;
};

// How texels are reached. It changes no result.
enum class Addressing : uint8_t {
    Gathers,
    Windows,       // where possible: neighbouring lanes tend to read neighbouring texels
    WindowsAhead,  // and those of the next vectors are prefetched
    Far,           // for an image of 2 GiB or more. Slices then count quadwords, and not bytes
};

// Is told the column and row of a texel, in place of its being read. Either may lie one past the image's end.
using TexelVisitor = FunctionRef<void(ir::Int x, ir::Int y)>;

// The same level in all lanes, so that its size and address are scalar loads.
class Level {
public:
    Level(ir::Pointer levels, ir::Int index, Format format, Addressing addressing, Compression compression,
          const TexelVisitor* visitor);

    // Axis 2 counts layers.
    ir::Int size(unsigned axis) const;
    ir::Float sizeAsFloat(unsigned axis) const;
    unsigned planes() const { return layout_.planes(); }
    // Names one two-dimensional image of the level. Either argument may be absent.
    ir::Int slice(ir::Int layer, ir::Int sample = {}) const;

    // Bits above a narrow texel are arbitrary.
    TexelWords gather(ir::Int x, ir::Int y, ir::Int slice, unsigned columnsFurther = 0) const;
    // The second column is the one after the first.
    TexelBox read(const Taps& columns, const Taps& rows, ir::Int slice) const;

    // One word of a texel that shaders may write. `access` is given its address, in the lanes that are then active.
    ir::Int loadWord(unsigned word, ir::Int x, ir::Int y, ir::Int slice, ir::At at) const;
    void reachWord(unsigned word, ir::Int x, ir::Int y, ir::Int slice,
                   FunctionRef<void(ir::Pointer base, ir::Int bytes)> access) const;

    // The two halves of read(), for a caller that may need fewer texels. `pick` is right unless some lane strays.
    bool hasWindows() const {
        return (addressing_ == Addressing::Windows || addressing_ == Addressing::WindowsAhead) &&
               compression_ == Compression::None;
    }
    ir::Bool straysFromWindow(const Taps& columns, const Taps& rows, ir::Int slice) const;
    TexelBox pick(const Taps& columns, const Taps& rows, ir::Int slice) const;

private:
    ir::Int field(size_t offset) const;
    ir::Int longStride(size_t offset) const;
    ir::Pointer plane(unsigned index) const;
    ir::Int offsetOf(ir::Int x, ir::Int y, ir::Int slice) const;
    ir::Int windowStart(const Taps& taps, unsigned axis) const;
    TexelWords pickFromWindow(ir::Int origin, ir::Int x, ir::Int y) const;

    ir::Pointer memory_;
    ir::Memory access_;
    TexelLayout layout_;
    Addressing addressing_;
    Compression compression_;
    const TexelVisitor* visitor_;
};

}  // namespace tessera::pipeline::sampling
