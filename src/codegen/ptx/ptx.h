// From IR to PTX, the assembly language of NVIDIA's GPUs.
//
// A warp is one vector of 32 lanes, and stays converged, so operations across lanes mean what they mean everywhere.
// Unlike on a processor, each lane may have pointers of its own. In return, lanes store and run atomics in no
// particular order, and see each other's stores only after a Barrier, which waits for the whole block. An address is
// aligned unless its access says otherwise, and LoadQuads is missing.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/typed.h"

namespace tessera::codegen::ptx {

constexpr unsigned kLanes = 32;

// What a module that holds nothing but emitted functions begins with.
constexpr std::string_view kModuleHeader = ".version 7.0\n.target sm_70\n.address_size 64\n";

enum class Space : uint8_t { Global, Shared, Generic };

// Pointers that are loaded or kept in variables are global. A kernel is not passed a shared one: that is its block's
// own memory, of Signature::sharedBytes.
struct PointerParameter {
    Space space = Space::Global;
    bool perLane = false;
};

// In CUDA's terms, with Words<N> a struct of N words that is left out where N is zero:
//     extern "C" __device__ Words<outputs> name(const void* pointers..., Words<inputs>)
// All 32 threads of a warp call it together. A kernel is __global__ instead, has no outputs, and is launched with whole
// warps along x.
struct Signature {
    std::vector<PointerParameter> pointers;
    unsigned inputs = 0, outputs = 0;
    uint64_t uniformInputs = 0;  // a bit for each that is the same in all lanes, as all of a kernel's are
    unsigned kernelThreads = 0;  // the most in a block, for a kernel; zero for a function
    unsigned sharedBytes = 0;
    // The assembler inlines no call. So in place of a function, this gives a block to paste into one that has the
    // registers %pointerN, %inputN and %outputN.
    bool inlined = false;
    // CUDA sets aside a kernel's local memory for every thread that the GPU could run, and keeps it. With this, arrays
    // that are large together lie in global memory: word i at %arrays + 4 * kLanes * i. It is raised to their count.
    // A kernel then takes one more pointer after its inputs, to that many words for each thread of its grid.
    uint32_t* arrayWords = nullptr;
};

enum class Special : uint8_t { Thread, Warp, BlockX, BlockY, BlockZ, ThreadsPerBlock, BlocksX };

// On the current builder. An output is zero until it is set.
ir::Int input(unsigned index);
void output(unsigned index, ir::Handle value);
ir::Int special(Special which);

// Optimises the function, and gives its definition under its own name. Safe from several threads at once.
std::string emit(const ir::Function& function, const Signature& signature);

}  // namespace tessera::codegen::ptx
