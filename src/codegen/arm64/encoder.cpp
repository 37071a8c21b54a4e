// AArch64 instructions whose form depends on the size of a constant.
#if defined(__aarch64__)
#include "codegen/arm64/encoder.h"

#include <bit>

namespace tessera::codegen::arm64 {
namespace {

constexpr uint32_t kSkipOne = nearField(8);
// Marks the second half of a conditional jump until it is linked.
constexpr uint32_t kUnlinkedConditional = kB | 1;

}  // namespace

void Encoder::moveConstant(unsigned d, uint32_t value) {
    const uint32_t low = value & 0xffff, high = value >> 16;
    if (high == 0xffff) return put(kMovn | (low ^ 0xffff) << 5 | d);
    put(kMovz | low << 5 | d);
    if (high != 0) put(kMovk | 1 << 21 | high << 5 | d);
}

void Encoder::addOffset(unsigned d, unsigned base, int32_t offset) {
    if (offset > -4096 && offset < 4096) {
        return put((offset < 0 ? kSubImmediate64 | -offset << 10 : kAddImmediate64 | offset << 10), d, base);
    }
    moveConstant(kOffsetScratch, static_cast<uint32_t>(offset));
    put(kAddSigned64, d, base, kOffsetScratch);
}

void Encoder::transfer(Transfer what, unsigned t, unsigned base, int32_t offset) {
    const auto scale = static_cast<uint32_t>(std::countr_zero(what.bytes));
    const uint32_t unscaled = 0x38000000 | (scale & 3) << 30 | (scale >> 2) << 23 | uint32_t{what.isVector} << 26 |
                              uint32_t{what.loads} << 22;
    const auto bits = static_cast<uint32_t>(offset);
    if (bits % what.bytes == 0 && bits >> scale < 4096) return put(unscaled | 1 << 24 | bits >> scale << 10, t, base);
    if (offset >= -256 && offset < 256) return put(unscaled | (bits & 0x1ff) << 12, t, base);
    moveConstant(kOffsetScratch, bits);
    put(unscaled | 0x0020c800, t, base, kOffsetScratch);  // plus a sign-extended register
}

bool Encoder::trySplatConstant(unsigned d, uint32_t word) {
    const uint32_t place = word == 0 ? 0 : static_cast<uint32_t>(std::countr_zero(word)) / 8, byte = word >> 8 * place;
    if (byte > 0xff) return false;
    put(kMovi | place << 13 | (byte >> 5) << 16 | (byte & 31) << 5 | d);
    return true;
}

void Encoder::jumpIf(unsigned condition) {
    put(kBCondition | kSkipOne | (condition ^ 1));
    put(kUnlinkedConditional);
}

void Encoder::link(uint32_t jumpEnd, uint32_t target) {
    uint32_t* const last = &words_[jumpEnd / 4 - 1];
    const auto distance = static_cast<int32_t>(target - (jumpEnd - 4));
    if (*last == kUnlinkedConditional && isNear(distance + 4)) {
        last[-1] = (last[-1] ^ kSkipOne ^ 1) | nearField(distance + 4);
        *last = kNop;
    } else {
        *last = kB | (static_cast<uint32_t>(distance) >> 2 & 0x3ffffff);
    }
}

}  // namespace tessera::codegen::arm64
#endif
