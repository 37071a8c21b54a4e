// Reading the texels of one mipmap level, as IR.
#pragma once

#include <optional>

#include "pipeline/resource.h"
#include "pipeline/texel.h"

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

// One or two columns or rows. They lie inside the image in every lane.
struct Taps {
    std::array<ir::Int, 2> at;
    unsigned count = 1;
};

// The texel of column i and row j is number 2 * j + i.
using TexelBox = std::array<TexelWords, 4>;

// Runs `first` or `second`, and gives the `columns` by `rows` texels that it read.
TexelBox chooseBox(ir::Bool condition, unsigned columns, unsigned rows, unsigned planes, FunctionRef<TexelBox()> first,
                   FunctionRef<TexelBox()> second);

// The same level in all lanes, so that its size and address are scalar loads.
class Level {
public:
    // `coherent` says that neighbouring lanes tend to read neighbouring texels. It changes no result.
    Level(ir::Pointer levels, ir::Int index, Format format, bool coherent);

    // Axis 2 counts layers.
    ir::Int size(unsigned axis) const;
    ir::Float sizeAsFloat(unsigned axis) const;
    unsigned planes() const { return layout_.planes(); }
    // Names one two-dimensional image of the level. Either argument may be absent.
    ir::Int slice(ir::Int layer, ir::Int sample = {}) const;

    // Bits above a narrow texel are arbitrary.
    TexelWords gather(ir::Int x, ir::Int y, ir::Int slice) const;
    TexelBox read(const Taps& columns, const Taps& rows, ir::Int slice) const;

private:
    ir::Int field(size_t offset) const;
    ir::Pointer plane(unsigned index) const;
    ir::Int offsetOf(ir::Int x, ir::Int y, ir::Int slice) const;
    TexelWords pickFromWindow(ir::Int origin, ir::Int x, ir::Int y) const;

    ir::Pointer memory_;
    ir::Memory access_;
    TexelLayout layout_;
    bool coherent_;
};

}  // namespace tessera::pipeline::sampling
