// A function's frame in PTX, and the operations that are neither arithmetic, flow nor memory.
#include "codegen/ptx/writer.h"

#include "codegen/interpreter_target.h"

namespace tessera::codegen::ptx {

using namespace ir;

namespace {

bool varies(const Instruction& source, const Signature& signature) {
    const uint32_t index = source.immediate;
    if (source.op == Op::Parameter) return signature.pointers.at(index).perLane;
    if (source.op == Op::System) return static_cast<Special>(index) == Special::Thread;
    return signature.kernelThreads == 0 && (index >= 64 || (signature.uniformInputs >> index & 1) == 0);
}

char registerLetter(Type type) {
    return type == Type::Word ? 'w' : type == Type::Pointer || type == Type::Double ? 'd' : 'b';
}

std::string joined(const std::vector<std::string>& items) {
    std::string list;
    for (const std::string& item : items) list += (list.empty() ? "" : ", ") + item;
    return list;
}

}  // namespace

Int input(unsigned index) { return as<Int>(Builder::current().emit({.op = Op::Input, .immediate = index})); }

void output(unsigned index, Handle value) {
    Builder::current().emit(
        {.op = Op::Output, .immediate = index, .operands = {value.id, kNoValue, kNoValue, kNoValue}});
}

Int special(Special which) {
    return as<Int>(Builder::current().emit({.op = Op::System, .immediate = static_cast<uint32_t>(which)}));
}

std::string emit(const Function& function, const Signature& signature) {
    const Function expanded = expandPacked(prepare(function));
    return Writer(expanded, signature).run();
}

Writer::Writer(const Function& function, const Signature& signature)
    : function_(function),
      code_(function.code),
      signature_(signature),
      regions_(function),
      uniformity_(function, regions_, [&](const Instruction& source) { return varies(source, signature); }),
      registerCount_(code_.size()),
      spaces_(code_.size(), Space::Global),
      escaped_(code_.size()),
      loaded_(code_.size()) {
    findFlushedValues();
    placeArrays();
    for (Value i = 0; i < code_.size(); ++i) {
        if (code_[i].op == Op::Load && isShareable(code_[i]) && accessOf(code_[i]).alignment >= MemoryAccess::kInGroup)
            groupLoads_[groupOf(i)].push_back(i);
    }
}

std::string Writer::run() {
    line("setp.eq.u32 %true, 0, 0");
    line("not.pred %false, %true");
    line("mov.u32 %lane, %laneid");
    if (signature_.sharedBytes != 0)
        prologue_ += text("  .shared .align 16 .b8 ofBlock[{}];\n", signature_.sharedBytes);
    if (takesArrays() && !arrayStarts_.empty()) findOwnArrays();
    for (unsigned i = 0; i < signature_.outputs; ++i) line("mov.b32 %out{}, 0", i);
    for (Value i = 0; i < code_.size(); ++i) write(i);
    flushStores();
    for (unsigned i = 0; i < signature_.outputs; ++i)
        signature_.inlined ? line("mov.b32 %output{0}, %out{0}", i)
                           : line("st.param.b32 [outputs+{}], %out{}", 4 * i, i);
    if (!signature_.inlined) line("ret");
    return text(
        "{0}  .reg .pred %true, %false, %b<{1}>;\n  .reg .b32 %lane, %out<{2}>, %w<{1}>;\n  .reg .b16 %half;\n  "
        ".reg .b64 %d<{1}>;\n{3}{4}}}\n",
        heading(), registerCount_ + 1, signature_.outputs + 1, prologue_, body_);
}

std::string Writer::heading() const {
    std::vector<std::string> words, parameters;
    for (const uint32_t word : function_.data) words.push_back(text("{}", word));
    for (size_t i = 0; i < signature_.pointers.size(); ++i)
        if (!isBlockMemory(i)) parameters.push_back(text(".param .b64 pointer{}", i));
    if (signature_.inputs != 0) parameters.push_back(text(".param .align 4 .b8 inputs[{}]", 4 * signature_.inputs));
    if (takesArrays()) parameters.emplace_back(".param .b64 arrays");

    std::string result;
    if (!words.empty())
        result = text(".global .align 16 .u32 {}_data[{}] = {{{}}};\n", function_.name, words.size(), joined(words));
    if (signature_.inlined) return "{\n" + result;
    if (signature_.kernelThreads != 0) {
        return result + text(".visible .entry {}({}) .maxntid {}, 1, 1\n{{\n", function_.name, joined(parameters),
                             signature_.kernelThreads);
    }
    result += ".func ";
    if (signature_.outputs != 0) result += text("(.param .align 4 .b8 outputs[{}]) ", 4 * signature_.outputs);
    return result + text("{}({})\n{{\n", function_.name, joined(parameters));
}

Writer::Name Writer::name(Value value) const {
    const Instruction& instruction = code_[value];
    if (instruction.op == Op::Constant && instruction.type == Type::Bool)
        return instruction.immediate != 0 ? "%true" : "%false";
    if (instruction.op == Op::Constant) return text("{}", static_cast<int32_t>(instruction.immediate));
    return text("%{}{}", registerLetter(instruction.type), value);
}

Writer::Name Writer::real(Value value) const {
    return code_[value].op == Op::Constant ? text("0f{:08X}", code_[value].immediate) : name(value);
}

Writer::Name Writer::temporary(Type type) { return text("%{}{}", registerLetter(type), registerCount_++); }

std::string_view Writer::suffix(Type type) {
    return type == Type::Bool ? "pred" : type == Type::Pointer ? "b64" : "b32";
}

void Writer::write(Value at) {
    const Instruction& instruction = code_[at];
    const auto& [a, b, c, d] = instruction.operands;
    const Op op = instruction.op;
    if (isLaneWise(op)) return writeArithmetic(at);
    if (isDoubleOp(op)) return writeDouble(at);
    if (isMemoryAccess(op)) return writeAccess(at);
    if (info(op).effect == Effect::Flow) return writeFlow(at);

    const Name result = name(at);
    switch (op) {
    case Op::Constant:
    case Op::Prefetch: return;
    case Op::Atomic: return writeAtomic(at);
    case Op::Fence:
        flushStores();
        return line("membar.{}", static_cast<FenceScope>(instruction.immediate) == FenceScope::Group ? "cta" : "gl");
    case Op::Barrier:
        flushStores();
        return line("barrier.sync 0");  // unlike bar.sync, it is defined if warps are at different ones
    case Op::Parameter:
        spaces_[at] = signature_.pointers.at(instruction.immediate).space;
        if (isBlockMemory(instruction.immediate)) return line("mov.u64 {}, ofBlock", result);
        signature_.inlined ? line("mov.b64 {}, %pointer{}", result, instruction.immediate)
                           : line("ld.param.b64 {}, [pointer{}]", result, instruction.immediate);
        if (spaces_[at] != Space::Generic) line("cvta.to{0}.u64 {1}, {1}", spaceText(at), result);
        return;
    case Op::Data:
        line("mov.u64 {}, {}_data", result, function_.name);
        return line("add.s64 {0}, {0}, {1}", result, 4 * instruction.immediate);
    case Op::OffsetQuadwords:
        spaces_[at] = spaces_[a];
        return line("mad.wide.u32 {}, {}, 16, {}", result, name(b), name(a));
    case Op::Offset: spaces_[at] = spaces_[a]; return line("mov.b64 {}, {}", result, address(a, name(b)));
    case Op::Variable:
        return line("mov.{} {}, {}", suffix(instruction.type), result, instruction.type == Type::Bool ? "%false" : "0");
    case Op::Get: return line("mov.{} {}, {}", suffix(instruction.type), result, name(a));
    case Op::Set:
        return line("{}mov.{} {}, {}", uniformity_.isMasked(at) ? guard() : "", suffix(code_[a].type), name(a),
                    name(b));
    case Op::Array:
    case Op::GetElement:
    case Op::SetElement: return writeArray(at);
    case Op::Input:
        if (signature_.inlined) return line("mov.b32 {}, %input{}", result, instruction.immediate);
        return line("ld.param.b32 {}, [inputs+{}]", result, 4 * instruction.immediate);
    case Op::Output: return line("{}mov.b32 %out{}, {}", guard(), instruction.immediate, name(a));
    case Op::System: {
        constexpr std::string_view kRegisters[] = {"tid.x",   "tid.x",  "ctaid.x", "ctaid.y",
                                                   "ctaid.z", "ntid.x", "nctaid.x"};
        line("mov.u32 {}, %{}", result, kRegisters[instruction.immediate]);
        if (static_cast<Special>(instruction.immediate) == Special::Warp) line("shr.u32 {0}, {0}, 5", result);
        return;
    }
    default: return writeAcrossLanes(at);
    }
}

void Writer::writeAcrossLanes(Value at) {
    const auto& [a, b, c, d] = code_[at].operands;
    const uint32_t immediate = code_[at].immediate;
    const Name result = name(at);
    if (code_[at].op == Op::Lane) return line("mov.b32 {}, %lane", result);
    if (code_[at].op == Op::Ballot) return line("vote.sync.ballot.b32 {}, {}, -1", result, name(a));
    if (!uniformity_.isVarying(a)) return line("mov.b32 {}, {}", result, name(a));

    const Name source = temporary(Type::Word);
    if (code_[at].op == Op::FirstWhere) {
        if (!uniformity_.isVarying(b)) return line("shfl.sync.idx.b32 {}, {}, 0, 31, -1", result, name(a));
        // With no bit set the count is 32, of which the shuffle takes five bits.
        line("vote.sync.ballot.b32 {}, {}, -1", source, name(b));
        line("brev.b32 {0}, {0}", source);
        line("clz.b32 {0}, {0}", source);
        return line("shfl.sync.idx.b32 {}, {}, {}, 31, -1", result, name(a), source);
    }

    // Within segments of four lanes, a shuffle takes two bits of its source.
    constexpr uint32_t kQuadSegments = 0x1c03, kIdentity = 0xe4;
    const uint32_t first = immediate & 3;
    if (immediate == first * 0x55)
        return line("shfl.sync.idx.b32 {}, {}, {}, {}, -1", result, name(a), first, kQuadSegments);
    if (immediate == (kIdentity ^ first * 0x55))
        return line("shfl.sync.bfly.b32 {}, {}, {}, 31, -1", result, name(a), first);
    line("shl.b32 {}, %lane, 1", source);
    line("shf.r.wrap.b32 {0}, {1}, 0, {0}", source, immediate * 0x01010101);
    line("shfl.sync.idx.b32 {}, {}, {}, {}, -1", result, name(a), source, kQuadSegments);
}

}  // namespace tessera::codegen::ptx
