// The few AArch64 encodings that the NEON target needs. An opcode is its instruction with all register fields zero.
#pragma once

#include <cstdint>
#include <vector>

namespace tessera::codegen::arm64 {

// clang-format off
enum Opcode : uint32_t {
    // General registers: 32 bits wide, but for those that end in 64.
    kAdd = 0x0b000000, kSub = 0x4b000000, kSubs = 0x6b000000, kMul = 0x1b007c00,
    kAnd = 0x0a000000, kOrr = 0x2a000000, kEor = 0x4a000000,
    kLslv = 0x1ac02000, kLsrv = 0x1ac02400, kAsrv = 0x1ac02800, kUbfm = 0x53000000, kSbfm = 0x13000000,
    kRbit = 0x5ac00000, kClz = 0x5ac01000, kCsinc = 0x1a800400, kCsel64 = 0x9a800000,
    kAddImmediate = 0x11000000, kSubsImmediate = 0x71000000,
    kMovz = 0x52800000, kMovn = 0x12800000, kMovk = 0x72800000,
    kOrr64 = 0xaa000000, kAddImmediate64 = 0x91000000, kSubImmediate64 = 0xd1000000, kAddSigned64 = 0x8b20c000,
    kAddQuadwords64 = 0x8b205000,  // add d, n, w, uxtw #4
    kPrefetch = 0xf9800000,
    kAdr = 0x10000000, kB = 0x14000000, kBCondition = 0x54000000, kCbz = 0x34000000,
    kLdaxr = 0x885ffc00, kStlxr = 0x8800fc00, kDmb = 0xd5033bbf, kCbnz = 0x35000000,
    kRet = 0xd65f03c0, kNop = 0xd503201f,

    // Four words, unless the name ends in the bits of an element.
    kFadd = 0x4e20d400, kFsub = 0x4ea0d400, kFmul = 0x6e20dc00, kFdiv = 0x6e20fc00, kFmax = 0x4e20f400,
    kFmla = 0x4e20cc00, kFmls = 0x4ea0cc00, kFneg = 0x6ea0f800, kFsqrt = 0x6ea1f800,
    kFcmeq = 0x4e20e400, kFcmge = 0x6e20e400, kFcmgt = 0x6ea0e400,
    kFrintn = 0x4e218800, kFrintm = 0x4e219800, kFrintp = 0x4ea18800, kFrintz = 0x4ea19800,
    kFcvtns = 0x4e21a800, kFcvtzs = 0x4ea1b800, kScvtf = 0x4e21d800, kFcvtl = 0x0e217800, kFcvtn = 0x0e216800,
    kAddLanes = 0x4ea08400, kSubLanes = 0x6ea08400, kMulLanes = 0x4ea09c00, kNeg = 0x6ea0b800, kAddp = 0x4ea0bc00,
    kSmin = 0x4ea06c00, kSmax = 0x4ea06400, kUmin = 0x6ea06c00, kUmax = 0x6ea06400,
    kCmeq = 0x6ea08c00, kCmgt = 0x4ea03400, kSshl = 0x4ea04400, kUshl = 0x6ea04400,
    kShl = 0x4f005400, kUshr = 0x6f000400, kSshr = 0x4f000400,
    kAndLanes = 0x4e201c00, kBic = 0x4e601c00, kOrrLanes = 0x4ea01c00, kEorLanes = 0x6e201c00,
    kBsl = 0x6e601c00, kBit = 0x6ea01c00, kBif = 0x6ee01c00,
    kAdd16 = 0x4e608400, kSub16 = 0x6e608400, kMul16 = 0x4e609c00, kUzp2Of16 = 0x4e405800,
    kSmull16 = 0x0e60c000, kUmull16 = 0x2e60c000, kRshrn16 = 0x0f008c00,
    kUqadd8 = 0x6e200c00, kUqsub8 = 0x6e202c00,
    kXtn16 = 0x0e612800, kXtn8 = 0x0e212800, kUxtl32 = 0x2f20a400, kUxtl16 = 0x2f10a400, kUxtl8 = 0x2f08a400,
    kUzp1 = 0x4e801800, kUzp2 = 0x4e805800, kZip1 = 0x4e803800, kZip2 = 0x4e807800,
    kTbl = 0x4e000000, kTblOfFour = 0x4e006000,
    kAddv = 0x4eb1b800, kUmaxv = 0x6eb0a800, kMovi = 0x4f000400,
    kDupScalar = 0x4e040c00, kDupElement = 0x4e000400, kInsElement = 0x6e000400, kUmov = 0x0e003c00,
    kLd1OfFour = 0x4c402000, kLd1r = 0x4d40c800, kLdrLiteral = 0x9c000000,

    kUpperHalf = 0x40000000,  // turns a widening or narrowing opcode into its form "2"
    kOfDoubles = 0x00400000,  // turns an opcode for four floats into that for two doubles
};
// clang-format on

constexpr unsigned kZeroRegister = 31, kStackPointer = 31;
// Free between instructions. The encoder's methods for offsets overwrite the second.
constexpr unsigned kScalarScratch = 16, kOffsetScratch = 17;

// A load or store of 1 to 8 bytes with a general register, or 1 to 16 with a vector register.
struct Transfer {
    bool loads, isVector;
    unsigned bytes;
};

class Encoder {
public:
    void put(uint32_t instruction) { words_.push_back(instruction); }
    void put(uint32_t opcode, unsigned d, unsigned n, unsigned m = 0) { put(opcode | m << 16 | n << 5 | d); }

    void moveConstant(unsigned d, uint32_t value);
    void addOffset(unsigned d, unsigned base, int32_t offset);
    void transfer(Transfer what, unsigned t, unsigned base, int32_t offset);
    // False if the word has more than one byte that is not zero.
    bool trySplatConstant(unsigned d, uint32_t word);

    // Both leave a gap for link(), of one instruction and of two.
    void jump() { put(kB); }
    void jumpIf(unsigned condition);
    void link(uint32_t jumpEnd, uint32_t target);

    uint32_t position() const { return static_cast<uint32_t>(4 * words_.size()); }
    std::vector<uint32_t>& words() { return words_; }

private:
    std::vector<uint32_t> words_;
};

// Whether 19 bits hold this distance in instructions.
constexpr bool isNear(int32_t bytes) { return bytes >= -(1 << 20) && bytes < (1 << 20); }
constexpr uint32_t nearField(int32_t bytes) { return (static_cast<uint32_t>(bytes) >> 2 & 0x7ffff) << 5; }

}  // namespace tessera::codegen::arm64
