// x86: vector loads and stores. A gather is a load for each lane, which beats vpgatherdd on AMD's processors and on
// Intel's with current microcode, and can read more than a word.
#if defined(__x86_64__)
#include <algorithm>

#include "codegen/x86/x86_assembler.h"

namespace tessera::codegen::x86 {

void X86Assembler::emitMemory(const MachineInstruction& instruction, const Ymm& result, const Operands& operands) {
    switch (instruction.code) {
    case Code::LoadPermuted:
        return vpermd(result, vector(operands[1].number), ptr[Reg64(operands[0].number) + instruction.immediate]);
    case Code::LoadLanes: return loadLanes(instruction, result, operands);
    case Code::LoadQuads: return loadQuads(instruction, result, operands);
    case Code::StoreLanes: return storeLanes(instruction, operands);
    case Code::StoreQuad: return storeQuad(instruction, operands);
    case Code::Gather: return gather(instruction, result, operands);
    default: return scatter(instruction, operands);
    }
}

// Puts each quad's four elements of 1 or 2 bytes at the start of that quad of the scratch register.
void X86Assembler::packQuads(const Ymm& value, unsigned size) {
    std::array<uint32_t, 16> control = {};
    for (size_t i = 0; i < control.size(); ++i)
        control[i] = size == 1 ? 0x0c080400 : i % 2 == 0 ? 0x05040100 : 0x0d0c0908;
    vpshufb(scratch_, value, ptr[pooled(pool_.add(std::span(control).first(laneCount_)))]);
}

// Puts all elements of 1 or 2 bytes at the start of the scratch register.
void X86Assembler::narrow(const Ymm& value, unsigned size) {
    const int number = scratch_.getIdx();
    if (wide_) return size == 1 ? vpmovdb(Xmm(number), value) : vpmovdw(Ymm(number), value);
    packQuads(value, size);
    vpermq(scratch_, scratch_, 0x08);
    if (size == 1) vpshufd(Xmm(number), Xmm(number), 0x08);
}

void X86Assembler::widen(const Ymm& result, const Xbyak::Operand& from, unsigned size) {
    size == 1 ? vpmovzxbd(result, from) : size == 2 ? vpmovzxwd(result, from) : vmovups(result, from);
}

void X86Assembler::storeLow(const Xbyak::RegExp& to, const Xmm& value, unsigned bytes) {
    switch (bytes) {
    case 1: return vpextrb(ptr[to], value, 0);
    case 2: return vpextrw(ptr[to], value, 0);
    case 4: return vmovd(ptr[to], value);
    case 8: return vmovq(ptr[to], value);
    default: return vmovups(ptr[to], value);
    }
}

// Of 4, 8 or 16 bytes. Element 0 clears the rest of the register.
void X86Assembler::insertElement(const Xmm& into, const Xbyak::RegExp& from, unsigned size, unsigned index) {
    if (size == 16) return vmovups(into, ptr[from]);
    if (size == 8) return index == 0 ? vmovq(into, ptr[from]) : vmovhps(into, into, ptr[from]);
    index == 0 ? vmovd(into, ptr[from]) : vpinsrd(into, into, ptr[from], static_cast<uint8_t>(index));
}

void X86Assembler::insertQuad(const Ymm& into, const Xbyak::Operand& from, unsigned quad) {
    const auto index = static_cast<uint8_t>(quad);
    wide_ ? vinsertf32x4(into, into, from, index) : vinsertf128(into, into, from, index);
}

void X86Assembler::extractQuad(const Xbyak::Operand& to, const Ymm& from, unsigned quad) {
    const auto index = static_cast<uint8_t>(quad);
    wide_ ? vextractf32x4(to, from, index) : vextractf128(to, from, index);
}

void X86Assembler::loadQuads(const MachineInstruction& instruction, const Ymm& result, const Operands& operands) {
    const unsigned quads = laneCount_ / 4, quadBytes = 4 * instruction.size;
    const auto at = [&](unsigned quad) { return Reg64(operands[quad].number) + instruction.immediate; };
    const Xmm low(result.getIdx()), high(scratch_.getIdx());
    const bool sameAddress = std::all_of(operands.begin(), operands.begin() + quads,
                                         [&](Operand each) { return each.number == operands[0].number; });
    if (quadBytes == 16) {
        if (sameAddress) return wide_ ? vbroadcastf32x4(result, ptr[at(0)]) : vbroadcastf128(result, ptr[at(0)]);
        vmovups(low, ptr[at(0)]);
        for (unsigned quad = 1; quad < quads; ++quad) insertQuad(result, ptr[at(quad)], quad);
        return;
    }
    const bool needsHigh = quads * quadBytes > 16;
    const Xmm packed = needsHigh ? Xmm(Ymm(result.getIdx())) : low;
    if (sameAddress) {
        quadBytes == 4 ? vpbroadcastd(packed, ptr[at(0)]) : vpbroadcastq(packed, ptr[at(0)]);
    } else {
        const unsigned perRegister = 16 / quadBytes;
        for (unsigned quad = 0; quad < quads; ++quad) {
            insertElement(quad < perRegister ? low : high, at(quad), quadBytes, quad % perRegister);
        }
        if (needsHigh) insertQuad(Ymm(result.getIdx()), high, 1);
    }
    widen(result, packed, instruction.size);
}

void X86Assembler::loadLanes(const MachineInstruction& instruction, const Ymm& result, const Operands& operands) {
    const auto at = [&](size_t operand) { return ptr[Reg64(operands[operand].number) + instruction.immediate]; };
    if (!operands[1].present()) return widen(result, at(0), instruction.size);
    const Ymm upper(scratch_.getIdx());
    const Xbyak::Zmm whole(result.getIdx());
    widen(Ymm(result.getIdx()), at(0), instruction.size);
    if (instruction.size == 4) return vinsertf32x8(whole, whole, at(1), 1);
    widen(upper, at(1), instruction.size);
    vinsertf32x8(whole, whole, upper, 1);
}

void X86Assembler::storeLanes(const MachineInstruction& instruction, const Operands& operands) {
    const Operand where = operands[2];
    const auto store = [&](Operand base, const Ymm& value, int mask) {
        const Xbyak::RegExp to = Reg64(base.number) + instruction.immediate;
        const Xbyak::Address masked = where.present() ? ptr[to] | Opmask(mask) : ptr[to];
        if (instruction.size == 4) return vmovups(masked, value);
        if (wide_) return instruction.size == 1 ? vpmovdb(masked, value) : vpmovdw(masked, value);
        narrow(value, instruction.size);
        storeLow(to, Xmm(scratch_.getIdx()), laneCount_ * instruction.size);
    };
    const int value = operands[1].number;
    if (!operands[3].present()) return store(operands[0], vector(value), where.number);

    store(operands[0], Ymm(value), where.number);
    if (instruction.size == 4 && !where.present()) {
        return vextractf32x8(ptr[Reg64(operands[3].number) + instruction.immediate], Xbyak::Zmm(value), 1);
    }
    vextractf32x8(Ymm(scratch_.getIdx()), Xbyak::Zmm(value), 1);
    if (where.present()) kshiftrw(Opmask(kMaskScratch), Opmask(where.number), 8);
    store(operands[3], Ymm(scratch_.getIdx()), kMaskScratch);
}

void X86Assembler::storeQuad(const MachineInstruction& instruction, const Operands& operands) {
    const Xbyak::RegExp to = Reg64(operands[0].number) + instruction.immediate;
    const unsigned quad = instruction.variant;
    const Ymm value = vector(operands[1].number);
    if (instruction.size == 4)
        return quad == 0 ? vmovups(ptr[to], Xmm(value.getIdx())) : extractQuad(ptr[to], value, quad);
    packQuads(value, instruction.size);
    if (quad != 0) extractQuad(Xmm(scratch_.getIdx()), scratch_, quad);
    storeLow(to, Xmm(scratch_.getIdx()), 4 * instruction.size);
}

void X86Assembler::gather(const MachineInstruction& instruction, const Ymm& result, const Operands& operands) {
    const unsigned size = instruction.size, perQuad = 16 / std::max(size, 4u);
    const Xbyak::RegExp element = Reg64(operands[0].number) + rax + instruction.immediate;
    for (unsigned quad = 0; quad < laneCount_ / 4; ++quad) {
        const Xmm part(quad == 0 ? result.getIdx() : scratch_.getIdx());
        if (size < 4) vxorps(part, part, part);
        for (unsigned i = 0; i < perQuad; ++i) {
            movsxd(rax, dword[slot(operands[1]) + 4 * (4 * quad + instruction.variant * perQuad + i)]);
            if (size == 1) vpinsrb(part, part, ptr[element], static_cast<uint8_t>(4 * i));
            if (size == 2) vpinsrw(part, part, ptr[element], static_cast<uint8_t>(2 * i));
            if (size >= 4 && (size < 16 || quad == 0)) insertElement(part, element, size, i);
        }
        if (quad != 0) insertQuad(result, size == 16 ? Source(ptr[element]) : Source(part), quad);
    }
}

void X86Assembler::scatter(const MachineInstruction& instruction, const Operands& operands) {
    const Xbyak::RegExp base = Reg64(operands[0].number) + instruction.immediate;
    const Operand offsets = operands[1], values = operands[2], where = operands[3];
    if (offsets.isRegister()) {
        moveMask({Operand::Register, kMaskScratch}, where.present() ? where : Operand{Operand::Constant, 0, -1});
        return vpscatterdd(ptr[base + vector(offsets.number)] | Opmask(kMaskScratch), vector(values.number));
    }
    const Xmm value(scratch_.getIdx());
    for (unsigned lane = 0; lane < laneCount_; ++lane) {
        if (where.present()) {
            test(byte[slot(where) + (wide_ ? lane / 8 : 4 * lane)], wide_ ? 1 << lane % 8 : 1);
            dw(0x0074);  // a short jz
        }
        const size_t begin = getSize();
        movsxd(rax, dword[slot(offsets) + 4 * lane]);
        vmovd(value, ptr[slot(values) + 4 * lane]);
        storeLow(base + rax, value, instruction.size);
        if (where.present()) rewrite(begin - 1, getSize() - begin, 1);
    }
}

}  // namespace tessera::codegen::x86
#endif
