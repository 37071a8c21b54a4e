// Loads, stores and arrays. Stable memory is read through the read-only cache, and the words of an aligned group move
// in one instruction.
#include <stdexcept>
#include <utility>

#include "codegen/ptx/writer.h"

namespace tessera::codegen::ptx {

using namespace ir;

namespace {

// Polled memory is the host's, and far too slow to read in every iteration of a loop.
constexpr uint32_t kIterationsPerPoll = 1024;

unsigned wordInGroup(const Instruction& instruction) {
    return accessOf(instruction).alignment - MemoryAccess::kInGroup;
}

uint32_t quadwordsOf(const Instruction& array) { return array.immediate / 4 + 1; }

std::string elementText(const Instruction& access, Type type) {
    return type == Type::Pointer ? "b64" : text("u{}", 8 * accessOf(access).size);
}

}  // namespace

std::string_view Writer::spaceText(Value pointer) const {
    return spaces_[pointer] == Space::Global ? ".global" : spaces_[pointer] == Space::Shared ? ".shared" : "";
}

std::string Writer::loadOpcode(Value at) const {
    const Value pointer = code_[at].operands[0];
    return text("ld{}{}", spaceText(pointer), spaces_[pointer] == Space::Global && isShareable(code_[at]) ? ".nc" : "");
}

Writer::Group Writer::groupOf(Value at) const {
    const Instruction& instruction = code_[at];
    return {instruction.operands[0], instruction.operands[1],
            accessOf(instruction).offset - 4 * static_cast<int32_t>(wordInGroup(instruction))};
}

Writer::Name Writer::address(Value pointer, const Name& index, unsigned scale) {
    Name sum = temporary(Type::Pointer);
    line("mad.wide.s32 {}, {}, {}, {}", sum, index, scale, name(pointer));
    return sum;
}

// Each lane's address, without the constant offset.
Writer::Name Writer::addressOf(Value at) {
    const Instruction& instruction = code_[at];
    const Value a = instruction.operands[0], b = instruction.operands[1];
    const unsigned size = accessOf(instruction).size;
    const auto element = [&](const Name& index, unsigned count, Value upper) {
        const Name low = temporary(Type::Word), isUpper = temporary(Type::Bool);
        line("and.b32 {}, {}, {}", low, index, count - 1);
        Name result = address(a, low, size);
        if (upper == kNoValue) return result;
        const Name other = address(upper, low, size);
        line("and.b32 {}, {}, {}", low, index, count);
        line("setp.ne.u32 {}, {}, 0", isUpper, low);
        line("selp.b64 {0}, {1}, {0}, {2}", result, other, isUpper);
        return result;
    };
    const auto consecutive = [&](Value upper) {
        return upper == kNoValue ? address(a, "%lane", size) : element("%lane", kLanes / 2, upper);
    };
    switch (instruction.op) {
    case Op::LoadWindow: return element(name(instruction.operands[2]), 16, b);
    case Op::LoadLanes: return consecutive(b);
    case Op::StoreLanes: return consecutive(instruction.operands[3]);
    case Op::StoreQuad: return element("%lane", 4, kNoValue);
    case Op::LoadQuads: throw std::logic_error("a warp has more quads than LoadQuads has operands");
    default: return b == kNoValue ? name(a) : address(a, name(b));
    }
}

void Writer::writeAccess(Value at) {
    const Instruction& instruction = code_[at];
    const bool grouped = accessOf(instruction).alignment >= MemoryAccess::kInGroup;
    if (instruction.op == Op::Store && grouped) {
        if (!pendingStores_.empty() && groupOf(pendingStores_[0]) != groupOf(at)) flushStores();
        return pendingStores_.push_back(at);
    }
    if (!isShareable(instruction)) flushStores();
    if (instruction.type == Type::Void) return store(at);
    if (accessOf(instruction).polled) return loadPolled(at);
    if (accessOf(instruction).alignment == MemoryAccess::kUnaligned) return loadUnaligned(at);
    return grouped && instruction.op == Op::Load && isShareable(instruction) ? loadFromGroup(at) : load(at);
}

void Writer::load(Value at) {
    line("{}.{} {}, [{}+{}]", loadOpcode(at), elementText(code_[at], code_[at].type), name(at), addressOf(at),
         int{accessOf(code_[at]).offset});
}

// Also serves the later loads of the group that this one is sure to precede.
void Writer::loadFromGroup(Value at) {
    if (loaded_[at]) return;
    std::vector<Value> served;
    unsigned wanted = 0;
    for (const Value other : groupLoads_[groupOf(at)]) {
        if (other < at || !regions_.contains(regions_.armOf(at), other)) continue;
        served.push_back(other);
        wanted |= 1u << wordInGroup(code_[other]);
    }
    if (std::has_single_bit(wanted)) return load(at);

    const unsigned first = wanted == 0b1100 ? 2 : 0, count = wanted == 0b0011 || wanted == 0b1100 ? 2 : 4;
    std::array<Name, 4> words;
    std::string list;
    for (unsigned i = first; i < first + count; ++i)
        list += (i == first ? "" : ", ") + (words[i] = temporary(Type::Word));
    line("{}.v{}.b32 {{{}}}, [{}+{}]", loadOpcode(at), count, list, addressOf(at),
         std::get<2>(groupOf(at)) + 4 * static_cast<int32_t>(first));
    for (const Value other : served) {
        line("mov.b32 {}, {}", name(other), words[wordInGroup(code_[other])]);
        loaded_[other] = true;
    }
}

// Joins the aligned words that hold the first and the last byte. Written so that the assembler shares all but one load
// between neighbouring words.
void Writer::loadUnaligned(Value at) {
    const MemoryAccess access = accessOf(code_[at]);
    const Name exact = temporary(Type::Pointer), aligned = temporary(Type::Pointer);
    const Name shift = temporary(Type::Word), upper = temporary(Type::Word), straddles = temporary(Type::Bool);
    const int32_t wholeWords = access.offset & ~3;
    line("add.s64 {}, {}, {}", exact, addressOf(at), access.offset & 3);
    line("and.b64 {}, {}, -4", aligned, exact);
    line("cvt.u32.u64 {}, {}", shift, exact);
    line("and.b32 {0}, {0}, 3", shift);
    line("setp.gt.u32 {}, {}, {}", straddles, shift, 4 - access.size);
    line("shl.b32 {0}, {0}, 3", shift);
    line("{}.b32 {}, [{}+{}]", loadOpcode(at), name(at), aligned, wholeWords);
    line("mov.b32 {}, 0", upper);
    line("@{} {}.b32 {}, [{}+{}]", straddles, loadOpcode(at), upper, aligned, wholeWords + 4);
    line("shf.r.wrap.b32 {0}, {0}, {1}, {2}", name(at), upper, shift);
    if (access.size < 4) line("and.b32 {0}, {0}, {1}", name(at), (1u << 8 * access.size) - 1);
}

// It gives zero until the first poll, and counts from there. So a short invocation never reads the memory at all.
// A function polls one word, and all its loads share these registers.
void Writer::loadPolled(Value at) {
    if (!poll_) {
        poll_ = {temporary(Type::Word), temporary(Type::Word), temporary(Type::Word)};
        for (const Name& each : *poll_) prologue_ += text("  mov.b32 {}, 0;\n", each);
    }
    const auto& [iterations, first, latest] = *poll_;
    const Name count = temporary(Type::Word), skips = temporary(Type::Bool), isFirst = temporary(Type::Bool);
    line("add.s32 {0}, {0}, {1}", iterations, ~0u / kIterationsPerPoll + 1);
    line("setp.ne.u32 {}, {}, 0", skips, iterations);
    line("@{} bra.uni L{}", skips, at);
    line("ld.volatile{}.b32 {}, [{}+{}]", spaceText(code_[at].operands[0]), latest, addressOf(at),
         int{accessOf(code_[at]).offset});
    line("and.b32 {}, {}, 0x7fffffff", count, latest);
    line("setp.eq.u32 {}, {}, 0", isFirst, first);
    line("selp.b32 {0}, {1}, {0}, {2}", first, count, isFirst);
    line("sub.s32 {0}, {0}, {1}", latest, first);
    label(at);
    line("mov.b32 {}, {}", name(at), latest);
}

void Writer::store(Value at) {
    const Instruction& instruction = code_[at];
    const auto& [a, b, c, d] = instruction.operands;
    const MemoryAccess access = accessOf(instruction);
    const Value value = instruction.op == Op::Store ? c : b;
    std::string prefix = guard();
    if (instruction.op != Op::Store) {
        const Name writes = temporary(Type::Bool);
        line("and.pred {}, {}, {}", writes, mask(), c == kNoValue ? "%true" : name(c));
        if (instruction.op == Op::StoreQuad) {
            const Name quad = temporary(Type::Word);
            line("shr.u32 {}, %lane, 2", quad);
            line("setp.eq.and.u32 {0}, {1}, {2}, {0}", writes, quad, unsigned{access.quad});
        }
        prefix = text("@{} ", writes);
    }
    const Name where = addressOf(at);
    if (access.alignment != MemoryAccess::kUnaligned) {
        // Left to narrow a float's register by itself, ptxas 13.0 converts the value.
        if (access.size < 4) line("cvt.u16.u32 %half, {}", name(value));
        return line("{}st{}.{} [{}+{}], {}", prefix, spaceText(a), elementText(instruction, code_[value].type), where,
                    int{access.offset}, access.size < 4 ? "%half" : name(value));
    }
    for (int i = 0; i < static_cast<int>(access.size); ++i) {
        const Name byte = temporary(Type::Word);
        line("shr.u32 {}, {}, {}", byte, name(value), 8 * i);
        line("cvt.u16.u32 %half, {}", byte);
        line("{}st{}.u8 [{}+{}], %half", prefix, spaceText(a), where, access.offset + i);
    }
}

void Writer::flushStores() {
    if (pendingStores_.empty()) return;
    std::array<Value, 4> last = {kNoValue, kNoValue, kNoValue, kNoValue};
    for (const Value at : pendingStores_) last[wordInGroup(code_[at])] = at;
    pendingStores_.clear();
    const auto present = [&](unsigned i) { return last[i] != kNoValue; };
    for (unsigned i = 0; i < 4; ++i) {
        if (!present(i)) continue;
        const unsigned count = i % 2 != 0 || !present(i + 1) ? 1 : i == 0 && present(2) && present(3) ? 4 : 2;
        const Instruction& first = code_[last[i]];
        if (count == 1) {
            store(last[i]);
            continue;
        }
        std::string list;
        for (unsigned j = i; j < i + count; ++j) list += (j == i ? "" : ", ") + name(code_[last[j]].operands[2]);
        line("{}st{}.v{}.b32 [{}+{}], {{{}}}", guard(), spaceText(first.operands[0]), count, addressOf(last[i]),
             int{accessOf(first).offset}, list);
        i += count - 1;
    }
}

// The assembler combines the additions of a warp to one address, and drops a result that is not used.
void Writer::writeAtomic(Value at) {
    constexpr std::string_view kOperations[] = {"add.u32", "min.s32", "max.s32", "min.u32",  "max.u32",
                                                "and.b32", "or.b32",  "xor.b32", "exch.b32", "cas.b32"};
    const auto& [base, bytes, operand, expected] = code_[at].operands;
    const bool compares = static_cast<AtomicOp>(code_[at].immediate) == AtomicOp::CompareExchange;
    flushStores();
    const Name where = address(base, name(bytes));
    line("mov.b32 {}, 0", name(at));
    line("{}atom{}.{} {}, [{}], {}{}", guard(), spaceText(base), kOperations[code_[at].immediate], name(at), where,
         compares ? name(expected) + ", " : "", name(operand));
}

void Writer::placeArrays() {
    // With the kernel's own, this stays within what CUDA sets aside in any case.
    constexpr uint32_t kMostLocalWords = 192;
    uint32_t words = 0;
    for (Value i = 0; i < code_.size(); ++i)
        if (code_[i].op == Op::Array) arrayStarts_[i] = std::exchange(words, words + quadwordsOf(code_[i]) * 4);
    if (signature_.arrayWords == nullptr || words <= kMostLocalWords) return arrayStarts_.clear();
    *signature_.arrayWords = std::max(*signature_.arrayWords, words);
}

// The warps of a grid have theirs one after another.
void Writer::findOwnArrays() {
    const Name thread = temporary(Type::Word), count = temporary(Type::Word), place = temporary(Type::Word);
    prologue_ += "  .reg .b64 %arrays;\n";
    line("mov.u32 {}, %ctaid.z", thread);
    for (const auto& [size, index] : {std::pair{"nctaid.y", "ctaid.y"}, {"nctaid.x", "ctaid.x"}, {"ntid.x", "tid.x"}}) {
        line("mov.u32 {}, %{}", count, size);
        line("mov.u32 {}, %{}", place, index);
        line("mad.lo.u32 {0}, {0}, {1}, {2}", thread, count, place);
    }
    line("sub.u32 {0}, {0}, %lane", thread);
    line("ld.param.b64 %arrays, [arrays]");
    line("cvta.to.global.u64 %arrays, %arrays");
    line("mad.wide.u32 %arrays, {}, {}, %arrays", thread, 4 * *signature_.arrayWords);
    line("mad.wide.u32 %arrays, %lane, 4, %arrays");
}

void Writer::clearArray(Value at) {
    const Name where = temporary(Type::Pointer), end = temporary(Type::Pointer), goesOn = temporary(Type::Bool);
    const bool isLocal = arrayStarts_.empty();
    const uint32_t step = isLocal ? 16 : 16 * kLanes, bytes = quadwordsOf(code_[at]) * step;
    if (isLocal) prologue_ += text("  .local .align 16 .b8 array{}[{}];\n", at, bytes);
    isLocal ? line("mov.u64 {}, array{}", where, at)
            : line("add.s64 {}, %arrays, {}", where, 4 * kLanes * arrayStarts_[at]);
    line("add.s64 {}, {}, {}", end, where, bytes);
    label(at);
    if (isLocal) line("st.local.v4.b32 [{}], {{0, 0, 0, 0}}", where);
    for (unsigned i = 0; i < 4 && !isLocal; ++i) line("st.global.b32 [{}+{}], 0", where, 4 * kLanes * i);
    line("add.s64 {0}, {0}, {1}", where, step);
    line("setp.ne.u64 {}, {}, {}", goesOn, where, end);
    line("@{} bra.uni L{}", goesOn, at);
}

void Writer::writeArray(Value at) {
    if (code_[at].op == Op::Array) return clearArray(at);
    const auto& [array, index, value, d] = code_[at].operands;
    const Name where = temporary(Type::Pointer), inside = temporary(Type::Bool);
    const bool isLocal = arrayStarts_.empty();
    const std::string_view space = isLocal ? "local" : "global";
    isLocal ? line("mov.u64 {}, array{}", where, array)
            : line("add.s64 {}, %arrays, {}", where, 4 * kLanes * arrayStarts_[array]);
    line("mad.wide.u32 {0}, {1}, {2}, {0}", where, name(index), isLocal ? 4 : 4 * kLanes);
    line("setp.lt.and.u32 {}, {}, {}, {}", inside, name(index), code_[array].immediate,
         code_[at].op == Op::SetElement ? mask() : "%true");
    if (code_[at].op == Op::SetElement) return line("@{} st.{}.b32 [{}], {}", inside, space, where, name(value));
    line("mov.b32 {}, 0", name(at));
    line("@{} ld.{}.b32 {}, [{}]", inside, space, name(at), where);
}

}  // namespace tessera::codegen::ptx
