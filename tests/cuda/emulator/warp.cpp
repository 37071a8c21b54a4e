// Running a launch: block after block, and within a block each warp up to the next barrier.
#include <algorithm>
#include <sstream>
#include <utility>

#include "cuda/emulator/machine.h"

namespace tessera::emulator {
namespace {

enum Special : uint32_t { kLane = 1, kThread = 2, kBlockSize = 5, kBlock = 8, kGridSize = 11 };

[[noreturn]] void badAccess(Result result, Address address, size_t bytes, unsigned lane, const Extent& extent) {
    std::ostringstream message;
    message << "lane " << lane << (result == Result::MisalignedAddress ? " is misaligned" : " is out of bounds")
            << " with " << bytes << " bytes at 0x" << std::hex << address << std::dec;
    if (extent.first != 0) message << ", offset " << address - extent.first << " of " << extent.bytes.size();
    throw Fault(result, message.str());
}

}  // namespace

Warp::Warp(Launch& launch, std::span<std::byte> shared)
    : launch_(launch),
      module_(*launch.kernel->module),
      registers_(new Register[module_.registerCount]),
      local_(kLanes * module_.localBytes, std::byte{0xcd}),
      shared_(shared) {
    for (const auto& [value, index] : module_.constants) registers_[index].fill(value);
    for (unsigned axis = 0; axis < 3; ++axis) {
        registers_[kBlockSize + axis].fill(launch.block[axis]);
        registers_[kGridSize + axis].fill(launch.grid[axis]);
    }
}

void Warp::start(const std::array<unsigned, 3>& block, unsigned firstThread) {
    alive_ = running_ = waiting_ = limit_ = 0;
    places_.fill(launch_.kernel->start);
    for (unsigned lane = 0; lane < kLanes; ++lane) {
        unsigned rest = firstThread + lane;
        registers_[kLane][lane] = lane;
        for (unsigned axis = 0; axis < 3; rest /= launch_.block[axis++]) {
            registers_[kThread + axis][lane] = rest % launch_.block[axis];
            registers_[kBlock + axis][lane] = block[axis];
        }
        if (rest == 0) alive_ |= 1u << lane;
    }
}

std::byte* Warp::locate(Address address, size_t bytes, unsigned lane, Address window) {
    Extent extent = recent_;
    Address actual = kGlobalWindow;
    if (address >= kGlobalWindow || address < kParameterWindow) {
        if (address - extent.first >= extent.bytes.size()) extent = recent_ = extentAt(address);
    } else {
        actual = address >= kLocalWindow ? kLocalWindow : address >= kSharedWindow ? kSharedWindow : kParameterWindow;
        const std::span<std::byte> local(local_.data() + lane * module_.localBytes, module_.localBytes);
        extent = {actual, actual == kLocalWindow    ? local
                          : actual == kSharedWindow ? shared_
                                                    : std::span(launch_.parameters)};
    }
    if (address - extent.first + bytes > extent.bytes.size() || extent.first == 0 || (window != 0 && window != actual))
        badAccess(Result::IllegalAddress, address, bytes, lane, extent);
    if ((address & (bytes - 1)) != 0) badAccess(Result::MisalignedAddress, address, bytes, lane, extent);
    return extent.bytes.data() + (address - extent.first);
}

void Warp::jump(uint32_t lanes, uint32_t target) {
    if (lanes == running_) {
        next_ = target;
        return;
    }
    forLanes(lanes, [&](unsigned lane) { places_[lane] = target; });
    running_ &= ~lanes;
    limit_ = std::min(limit_, target);
}

void Warp::regroup() {
    forLanes(running_, [&](unsigned lane) { places_[lane] = next_; });
    if ((alive_ & ~waiting_) == 0) throw Fault(Result::LaunchFailed, "lanes wait for others that never come");
    next_ = limit_ = ~0u;
    running_ = 0;
    forLanes(alive_ & ~waiting_, [&](unsigned lane) { next_ = std::min(next_, places_[lane]); });
    forLanes(alive_, [&](unsigned lane) { running_ |= uint32_t{places_[lane] == next_} << lane; });
    waiting_ &= ~running_;
    forLanes(alive_ & ~waiting_ & ~running_, [&](unsigned lane) { limit_ = std::min(limit_, places_[lane]); });
}

// Whether all the lanes that the instruction names are here. If not, those that are wait.
bool Warp::gather(const Instruction& instruction) {
    if (running_ == alive_) return true;
    forLanes(waiting_, [&](unsigned lane) { running_ |= uint32_t{places_[lane] == next_} << lane; });
    waiting_ &= ~running_;
    uint32_t named = 0;
    forLanes(running_, [&](unsigned lane) { named |= registers_[instruction.operands[instruction.count - 1]][lane]; });
    if ((named & alive_ & ~running_) == 0) return true;
    waiting_ |= running_;
    limit_ = 0;
    return false;
}

void Warp::step() {
    if (next_ >= limit_) regroup();
    const Instruction& instruction = module_.code[next_];
    if (instruction.synchronizes && !gather(instruction)) return;
    ++next_;
    uint32_t lanes = running_;
    if (instruction.guard != 0) {
        uint32_t holds = 0;
        for (unsigned lane = 0; lane < kLanes; ++lane) holds |= (registers_[instruction.guard][lane] & 1) << lane;
        lanes &= instruction.negated ? ~holds : holds;
    }
    if (lanes != 0) instruction.handler(*this, instruction, lanes);
}

bool Warp::runToBarrier() {
    try {
        for (atBarrier_ = false; alive_ != 0 && !atBarrier_;) step();
    } catch (const Fault& fault) {
        throw Fault(fault.result, launch_.kernel->name + ", line " + std::to_string(module_.code[next_ - 1].line) +
                                      ", block " + std::to_string(registers_[kBlock][0]) + ": " + fault.what());
    }
    return alive_ != 0;
}

void run(Launch& launch) {
    const unsigned threads = launch.block[0] * launch.block[1] * launch.block[2];
    std::vector<std::byte> shared(launch.kernel->module->sharedBytes, std::byte{0xcd});
    std::vector<std::unique_ptr<Warp>> warps;
    const auto runBlock = [&](const std::array<unsigned, 3>& block) {
        size_t stopped = 0;  // a warp that ends without a barrier leaves its registers to the next
        for (unsigned first = 0; first < threads; first += kLanes) {
            if (stopped == warps.size()) warps.push_back(std::make_unique<Warp>(launch, shared));
            warps[stopped]->start(block, first);
            if (warps[stopped]->runToBarrier()) ++stopped;
        }
        for (bool again = stopped != 0; std::exchange(again, false);)
            for (size_t i = 0; i < stopped; ++i) again |= warps[i]->runToBarrier();
    };
    // Backwards, since nothing may rely on the order of blocks.
    for (unsigned z = launch.grid[2]; z-- > 0;)
        for (unsigned y = launch.grid[1]; y-- > 0;)
            for (unsigned x = launch.grid[0]; x-- > 0;) runBlock({x, y, z});
}

}  // namespace tessera::emulator
