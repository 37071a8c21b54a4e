#include "devices/cuda/runtime/shared_gpu.h"

#include "devices/cuda/kernel_text.h"

namespace tessera::cuda {
namespace {

using namespace std::chrono_literals;

// More engines at once would fill the GPU little better, for much more memory.
constexpr size_t kMostLentWorkspaces = 8;
constexpr std::chrono::nanoseconds kKeptIdle = 1s, kKeptInACrowd = 100ms;

void freeScratches(Workspace& workspace, std::chrono::steady_clock::time_point unusedSince) {
    for (Workspace::Scratch& scratch : workspace.scratches)
        if (scratch.lastReturn <= unusedSince) scratch.memory = {};
}

std::string textOf(std::string_view ptx) {
    if (ptx.empty())
        throw Error("this build has no CUDA device, since CMake found no Clang to compile its kernels with");
    return std::string(ptx);
}

}  // namespace

Allocation::Allocation(SharedGpu& gpu, const Stream& stream, size_t bytes, std::shared_ptr<Account> account) {
    if (account != nullptr && gpu.wouldStarveOthers(*account, bytes)) throw std::bad_alloc();
    std::byte* const memory = pointerTo(gpu.allocate(stream, bytes));
    if (account != nullptr) *account += bytes;
    memory_ = {memory, {&gpu, &stream, std::move(account), bytes}};
}

void Allocation::Releaser::operator()(std::byte* memory) const {
    if (account != nullptr) *account -= size;
    driver().poolFree(addressOf(memory), (stream != nullptr ? *stream : gpu->housekeeping_).handle());
}

SharedGpu::SharedGpu(Gpu gpu, const Gpu::Scope& /*scope*/)
    : gpu_(std::move(gpu)),
      support_(textOf(kernel_text::kSupport)),
      setup_(textOf(kernel_text::kSetup)),
      capture_(textOf(kernel_text::kCapture)),
      transfer_(textOf(kernel_text::kTransfer)),
      kernels_{support_.kernel("prepare"),        support_.kernel("signal"),          support_.kernel("expand"),
               support_.kernel("listTiles"),      setup_.kernel("setUpPlain"),        setup_.kernel("setUpHard"),
               setup_.kernel("placeStipple"),     capture_.kernel("countPrimitives"), capture_.kernel("placeCaptured"),
               capture_.kernel("capture"),        transfer_.kernel("copyTexels"),     transfer_.kernel("packTexels"),
               transfer_.kernel("resolveTexels"), transfer_.kernel("fillTexels")} {
    size_t free = 0;
    check(driver().memGetInfo(&free, &memoryBytes_));
    const PoolProperties properties = {.device = gpu_.device()};
    check(driver().poolCreate(&pool_, &properties));
    // Programs replace buffers in every frame, and memory that went back to CUDA is slow to get again. See tidy().
    uint64_t kept = UINT64_MAX;
    check(driver().poolSetAttribute(pool_, PoolAttribute::ReleaseThreshold, &kept));
    // Or a stream could be made to wait for one whose shader never ends.
    int waits = 0;
    check(driver().poolSetAttribute(pool_, PoolAttribute::WaitsForOtherStreams, &waits));
}

bool SharedGpu::hasFailed() const {
    const Result result = driver().streamQuery(housekeeping_.handle());
    return result != Result::Success && result != Result::NotReady;
}

// ---- Memory

size_t SharedGpu::poolBytes(PoolAttribute which) const {
    uint64_t bytes = 0;
    driver().poolGetAttribute(pool_, which, &bytes);
    return bytes;
}

// Asking CUDA is slow, so small allocations do that only now and then.
bool SharedGpu::wouldStarveOthers(size_t held, size_t bytes) const {
    const size_t reserve = std::min<size_t>(memoryBytes_ / 4, size_t{2} << 30), step = reserve / 64;
    if (!isShared_ || held + bytes <= reserve / 2 || held / step == (held + bytes) / step) return false;
    size_t free = 0, total = 0;
    check(driver().memGetInfo(&free, &total));
    return free + poolBytes(PoolAttribute::Reserved) < poolBytes(PoolAttribute::Used) + bytes + reserve;
}

Address SharedGpu::allocate(const Stream& stream, size_t bytes) {
    hasAllocated_.store(true, std::memory_order_relaxed);
    Address address = 0;
    if (driver().poolAlloc(&address, bytes, pool_, stream.handle()) == Result::Success) return address;
    stream.finish();
    freeIdleScratches({});
    housekeeping_.finish();
    check(driver().poolAlloc(&address, bytes, pool_, stream.handle()));
    return address;
}

std::shared_ptr<std::byte> SharedGpu::allocateHostLine() {
    constexpr size_t kLinesInPage = 1024;
    std::unique_lock lock(mutex_);
    if (freeHostLines_.empty()) {
        freeHostLines_.reserve((hostPages_.size() + 1) * kLinesInPage);
        std::byte* const page = hostPages_.emplace_back(kLinesInPage * kLineBytes).data();
        for (size_t i = 0; i < kLinesInPage; ++i) freeHostLines_.push_back(page + i * kLineBytes);
    }
    std::byte* const line = freeHostLines_.back();
    freeHostLines_.pop_back();
    lock.unlock();
    return {line, [this](std::byte* freed) {
                const std::lock_guard again(mutex_);
                freeHostLines_.push_back(freed);
            }};
}

void SharedGpu::tidy() {
    constexpr size_t kSpareWhileBusy = 64 << 20;
    freeIdleScratches(kKeptIdle);
    // CUDA gives back only what it knows to be free.
    driver().streamSynchronize(housekeeping_.handle());
    const size_t kept = poolBytes(PoolAttribute::Used) + (hasAllocated_.exchange(false) ? kSpareWhileBusy : 0);
    if (reservedBytes() > kept) driver().poolTrim(pool_, kept);
}

// ---- Workspaces

// One that has been away for long is with an engine that is stuck, and does not count.
std::unique_ptr<Workspace> SharedGpu::lendWorkspace() {
    constexpr std::chrono::nanoseconds kStuck = 2s;
    std::unique_lock lock(mutex_);
    while (lentWorkspaces_.size() >= kMostLentWorkspaces) {
        const auto deadline = lentWorkspaces_.end()[-ptrdiff_t{kMostLentWorkspaces}]->lent + kStuck;
        if (std::chrono::steady_clock::now() > deadline) break;
        ++waiters_;
        workspaceReturned_.wait_until(lock, deadline);
        --waiters_;
    }
    lentWorkspaces_.reserve(lentWorkspaces_.size() + 1);
    if (idleWorkspaces_.empty()) {
        idleWorkspaces_.reserve(lentWorkspaces_.size() + 1);
        idleWorkspaces_.push_back(std::make_unique<Workspace>());
    }
    std::unique_ptr<Workspace> workspace = std::move(idleWorkspaces_.back());
    idleWorkspaces_.pop_back();
    workspace->lent = std::chrono::steady_clock::now();
    lentWorkspaces_.push_back(workspace.get());
    return workspace;
}

void SharedGpu::takeBack(std::unique_ptr<Workspace> workspace) noexcept {
    const auto now = std::chrono::steady_clock::now();
    for (Workspace::Scratch& scratch : workspace->scratches)
        if (std::exchange(scratch.lastUse, 0) != 0) scratch.lastReturn = now;
    // In a crowd, the scratch that it took to run ahead soon becomes more than anyone needs.
    freeScratches(*workspace, now - (isCrowded() ? kKeptInACrowd : kKeptIdle));
    const std::lock_guard lock(mutex_);
    std::erase(lentWorkspaces_, workspace.get());
    idleWorkspaces_.push_back(std::move(workspace));
    workspaceReturned_.notify_one();
}

void SharedGpu::freeIdleScratches(std::chrono::nanoseconds idleFor) {
    const std::lock_guard lock(mutex_);
    for (const std::unique_ptr<Workspace>& workspace : idleWorkspaces_)
        freeScratches(*workspace, std::chrono::steady_clock::now() - idleFor);
}

}  // namespace tessera::cuda
