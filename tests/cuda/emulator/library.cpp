// The driver's functions. Each stream is a thread, so work is as asynchronous as on a GPU, and a fault is for ever.
//   TESSERA_EMULATOR_GPUS    how many there are (1)
//   TESSERA_EMULATOR_MEMORY  in MiB (512)
//   TESSERA_EMULATOR_FAULT   the number of a launch that faults, counting from 1
//   TESSERA_EMULATOR_MODE    the compute mode (0)
//   TESSERA_EMULATOR_SERIAL  with 1, each kernel fills the GPU, and those of other streams wait for it
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cfenv>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstring>
#include <deque>
#include <functional>
#include <future>
#include <thread>

#include "cuda/emulator/machine.h"

using namespace tessera;
using namespace tessera::cuda;
using Clock = std::chrono::steady_clock;
using Point = std::shared_future<Clock::time_point>;

namespace {

std::atomic<Result> fault = Result::Success;
thread_local unsigned contextDepth = 0;

int setting(const char* name, int otherwise) {
    const char* const value = std::getenv(name);
    return value != nullptr ? std::atoi(value) : otherwise;
}

Result status() { return contextDepth == 0 ? Result::InvalidContext : fault.load(); }

template <class Action>
Result attempt(Action action) {
    if (status() != Result::Success) return status();
    try {
        action();
        return fault;
    } catch (const emulator::Fault& refusal) {
        if (refusal.result != Result::OutOfMemory) std::fprintf(stderr, "CUDA emulator: %s\n", refusal.what());
        return refusal.result;
    }
}

void require(bool holds, const char* problem, Result result = Result::InvalidValue) {
    if (!holds) throw emulator::Fault(result, problem);
}

std::byte* bytesAt(Address address, size_t count) {
    const emulator::Extent extent = emulator::extentAt(address);
    require(extent.first != 0 && address - extent.first + count <= extent.bytes.size(),
            "a copy or fill leaves its allocation");
    return extent.bytes.data() + (address - extent.first);
}

bool isPinned(const void* memory) { return emulator::extentAt(reinterpret_cast<Address>(memory)).first != 0; }
bool isReached(const Point& point) {
    return !point.valid() || point.wait_for(Clock::duration()) == std::future_status::ready;
}

}  // namespace

namespace tessera::cuda {

struct OpaqueModule : emulator::Module {
    using Module::Module;
};

struct OpaqueStream {
    // Its thread keeps it until the work that was sent before its destruction is done.
    static std::shared_ptr<OpaqueStream> start() {
        auto stream = std::make_shared<OpaqueStream>();
        std::thread([stream] {
            std::fesetenv(FE_DFL_ENV);
            while (stream->runOne()) {
            }
        }).detach();
        return stream;
    }

    Point add(std::function<void()> work) {
        const std::lock_guard lock(mutex);
        tasks.emplace_back([work = std::move(work)] {
            contextDepth = 1;
            if (const Result result = attempt(work); result != Result::Success) fault = result;
            return Clock::now();
        });
        changed.notify_one();
        return last = tasks.back().get_future().share();
    }

    Point latest() {
        const std::lock_guard lock(mutex);
        return last;
    }

    void finish() {
        if (const Point point = latest(); point.valid()) point.wait();
    }

    bool runOne() {
        std::unique_lock lock(mutex);
        changed.wait(lock, [&] { return !tasks.empty(); });
        auto task = std::move(tasks.front());
        tasks.pop_front();
        lock.unlock();
        task();
        return !closed;
    }

    std::mutex mutex;
    std::condition_variable changed;
    std::deque<std::packaged_task<Clock::time_point()>> tasks;
    Point last;
    bool closed = false;
};

}  // namespace tessera::cuda

namespace {

std::mutex streamsMutex;
auto& streams = *new std::vector<std::shared_ptr<OpaqueStream>>;

void finishAll() {
    std::unique_lock lock(streamsMutex);
    const auto all = streams;
    lock.unlock();
    for (const auto& stream : all) stream->finish();
}

Result enqueue(StreamHandle stream, std::function<void()> work) {
    return attempt([&] {
        require(stream != nullptr, "the default stream is the program's");
        stream->add(std::move(work));
    });
}

template <class T>
Result fill(Address to, T value, size_t count, StreamHandle stream) {
    return enqueue(stream, [=] {
        require(to % sizeof(T) == 0, "a fill is misaligned");
        if (count != 0) std::fill_n(reinterpret_cast<T*>(bytesAt(to, count * sizeof(T))), count, value);
    });
}

Result freeNow(Address address) {
    finishAll();
    return attempt([&] { require(emulator::release(address), "what is freed is no allocation"); });
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
#define TESSERA_DECLARE(member, symbol, parameters) [[gnu::visibility("default")]] Result symbol parameters;
TESSERA_CUDA_FUNCTIONS(TESSERA_DECLARE)
#undef TESSERA_DECLARE

static std::atomic<bool> initialized = false;

Result cuInit(unsigned /*flags*/) {
    initialized = true;
    return setting("TESSERA_EMULATOR_GPUS", 1) > 0 ? Result::Success : Result::NoDevice;
}

Result cuGetErrorString(Result result, const char** text) {
    *text = result == Result::NoDevice ? "no CUDA-capable device is detected" : "the emulator reports a failure";
    return Result::Success;
}

Result cuDeviceGetCount(int* count) {
    if (!initialized) return Result::NotInitialized;
    return *count = setting("TESSERA_EMULATOR_GPUS", 1), Result::Success;
}
Result cuDeviceGet(int* device, int ordinal) { return *device = ordinal, Result::Success; }
Result cuDeviceGetName(char* name, int bytes, int device) {
    return std::snprintf(name, bytes, "emulated GPU %d", device), Result::Success;
}

Result cuDeviceGetAttribute(int* value, DeviceAttribute attribute, int /*device*/) {
    *value = attribute == DeviceAttribute::ComputeMajor   ? 9
             : attribute == DeviceAttribute::ComputeMinor ? 0
             : attribute == DeviceAttribute::ComputeMode  ? setting("TESSERA_EMULATOR_MODE", 0)
                                                          : 1;
    return Result::Success;
}

Result cuDevicePrimaryCtxRetain(ContextHandle* context, int device) {
    static char contexts[64];
    *context = reinterpret_cast<ContextHandle>(&contexts[device % 64]);
    return Result::Success;
}

Result cuCtxPushCurrent_v2(ContextHandle /*context*/) { return ++contextDepth, Result::Success; }
Result cuCtxPopCurrent_v2(ContextHandle* /*context*/) { return --contextDepth, Result::Success; }

Result cuMemGetInfo_v2(size_t* free, size_t* total) {
    *total = emulator::memoryLimit();
    *free = *total - emulator::memoryInUse();
    return status();
}

Result cuMemAlloc_v2(Address* address, size_t bytes) {
    return attempt([&] {
        require(bytes != 0, "an allocation is empty");
        require((*address = emulator::allocate(bytes)) != 0, "", Result::OutOfMemory);
    });
}

Result cuMemHostAlloc(void** memory, size_t bytes, unsigned /*flags*/) {
    return attempt([&] { require((*memory = emulator::allocatePinned(bytes)) != nullptr, "", Result::OutOfMemory); });
}

Result cuMemHostRegister_v2(void* memory, size_t bytes, unsigned /*flags*/) {
    return emulator::lend({static_cast<std::byte*>(memory), bytes}), status();
}
Result cuMemHostUnregister(void* memory) { return finishAll(), emulator::takeBack(memory), status(); }
Result cuMemHostGetDevicePointer_v2(Address* address, void* memory, unsigned /*flags*/) {
    return *address = reinterpret_cast<Address>(memory), status();
}

Result cuMemFree_v2(Address address) { return freeNow(address); }
Result cuMemFreeHost(void* memory) { return freeNow(reinterpret_cast<Address>(memory)); }
Result cuMemPoolCreate(PoolHandle* pool, const PoolProperties* /*properties*/) {
    return *pool = reinterpret_cast<PoolHandle>(&fault), status();
}
Result cuMemPoolSetAttribute(PoolHandle /*pool*/, PoolAttribute /*attribute*/, void* /*value*/) { return status(); }
Result cuMemPoolGetAttribute(PoolHandle /*pool*/, PoolAttribute /*attribute*/, void* value) {
    return *static_cast<uint64_t*>(value) = emulator::memoryInUse(), status();
}
Result cuMemPoolTrimTo(PoolHandle /*pool*/, size_t /*bytesToKeep*/) { return status(); }

// A pool hands out again what its stream is still to free.
Result cuMemAllocFromPoolAsync(Address* address, size_t bytes, PoolHandle /*pool*/, StreamHandle stream) {
    if (emulator::memoryInUse() + bytes > emulator::memoryLimit()) stream->finish();
    return cuMemAlloc_v2(address, bytes);
}

Result cuMemFreeAsync(Address address, StreamHandle stream) {
    return enqueue(stream, [=] { require(emulator::release(address), "what is freed is no allocation"); });
}

// Memory that can be shared is a file, and its handle a descriptor.
Result cuMemGetAllocationGranularity(size_t* bytes, const PhysicalProperties* /*properties*/, int /*option*/) {
    return *bytes = 1 << 16, status();
}
Result cuMemCreate(PhysicalHandle* memory, size_t bytes, const PhysicalProperties* /*properties*/, uint64_t /*flags*/) {
    return attempt([&] {
        const int file = memfd_create("emulated", MFD_CLOEXEC);
        require(ftruncate(file, static_cast<off_t>(bytes)) == 0, "", Result::OutOfMemory);
        *memory = file;
    });
}
Result cuMemRelease(PhysicalHandle memory) { return close(static_cast<int>(memory)), status(); }
Result cuMemExportToShareableHandle(void* descriptor, PhysicalHandle memory, int /*type*/, uint64_t /*flags*/) {
    return *static_cast<int*>(descriptor) = dup(static_cast<int>(memory)), status();
}
Result cuMemImportFromShareableHandle(PhysicalHandle* memory, void* descriptor, int /*type*/) {
    return *memory = dup(static_cast<int>(reinterpret_cast<intptr_t>(descriptor))), status();
}
Result cuMemAddressReserve(Address* address, size_t /*bytes*/, size_t /*alignment*/, Address /*wanted*/,
                           uint64_t /*flags*/) {
    return *address = emulator::reserveAddress(), status();
}
Result cuMemAddressFree(Address /*address*/, size_t /*bytes*/) { return status(); }
Result cuMemMap(Address address, size_t bytes, size_t /*offset*/, PhysicalHandle memory, uint64_t /*flags*/) {
    return attempt(
        [&] { require(emulator::mapFile(address, bytes, static_cast<int>(memory)), "what is mapped is no memory"); });
}
Result cuMemUnmap(Address address, size_t /*bytes*/) { return emulator::unmapFile(address), status(); }
Result cuMemSetAccess(Address /*address*/, size_t /*bytes*/, const MappingAccess* /*access*/, size_t /*count*/) {
    return status();
}

Result cuThreadExchangeStreamCaptureMode(CaptureMode* mode) {
    thread_local CaptureMode current = CaptureMode::Global;
    return std::swap(current, *mode), Result::Success;
}

// Copies with memory that is not pinned have finished with it when they return.
Result cuMemcpyHtoDAsync_v2(Address to, const void* from, size_t bytes, StreamHandle stream) {
    if (isPinned(from) || bytes == 0) return cuMemcpyDtoDAsync_v2(to, reinterpret_cast<Address>(from), bytes, stream);
    return enqueue(stream, [=, staged = std::string(static_cast<const char*>(from), bytes)] {
        std::memcpy(bytesAt(to, bytes), staged.data(), bytes);
    });
}

Result cuMemcpyDtoHAsync_v2(void* to, Address from, size_t bytes, StreamHandle stream) {
    if (isPinned(to) || bytes == 0) return cuMemcpyDtoDAsync_v2(reinterpret_cast<Address>(to), from, bytes, stream);
    enqueue(stream, [=] { std::memcpy(to, bytesAt(from, bytes), bytes); });
    return cuStreamSynchronize(stream);
}

Result cuMemcpyDtoDAsync_v2(Address to, Address from, size_t bytes, StreamHandle stream) {
    return enqueue(stream, [=] {
        require(to + bytes <= from || from + bytes <= to, "a copy overlaps itself");
        if (bytes != 0) std::memcpy(bytesAt(to, bytes), bytesAt(from, bytes), bytes);
    });
}

Result cuMemsetD8Async(Address to, uint8_t value, size_t count, StreamHandle stream) {
    return fill(to, value, count, stream);
}
Result cuMemsetD32Async(Address to, uint32_t value, size_t count, StreamHandle stream) {
    return fill(to, value, count, stream);
}

Result cuStreamCreateWithPriority(StreamHandle* stream, unsigned /*flags*/, int /*priority*/) {
    const std::lock_guard lock(streamsMutex);
    return attempt([&] { *stream = streams.emplace_back(OpaqueStream::start()).get(); });
}

Result cuStreamDestroy_v2(StreamHandle stream) {
    const Result result = enqueue(stream, [=] { stream->closed = true; });
    const std::lock_guard lock(streamsMutex);
    std::erase_if(streams, [&](const auto& each) { return each.get() == stream; });
    return result;
}
Result cuStreamQuery(StreamHandle stream) { return isReached(stream->latest()) ? status() : Result::NotReady; }
Result cuStreamSynchronize(StreamHandle stream) { return stream->finish(), status(); }

Result cuModuleLoadDataEx(ModuleHandle* module, const void* text, unsigned /*count*/, JitOption* /*options*/,
                          void** /*values*/) {
    return attempt([&] { *module = new OpaqueModule(static_cast<const char*>(text)); });
}

Result cuModuleUnload(ModuleHandle module) {
    finishAll();
    return delete module, status();
}

Result cuModuleGetFunction(cuda::Kernel* kernel, ModuleHandle module, const char* name) {
    const auto found = module->kernels.find(name);
    if (found == module->kernels.end()) return Result::NotFound;
    *kernel = reinterpret_cast<cuda::Kernel>(const_cast<emulator::Kernel*>(&found->second));
    return status();
}

Result cuLaunchKernel(cuda::Kernel kernel, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                      unsigned blockY, unsigned blockZ, unsigned sharedBytes, StreamHandle stream, void** arguments,
                      void** /*extra*/) {
    static std::atomic<int> launches = 0;
    return attempt([&] {
        emulator::Launch launch = {
            reinterpret_cast<emulator::Kernel*>(kernel), {gridX, gridY, gridZ}, {blockX, blockY, blockZ}};
        require(gridX - 1 < 0x7fffffff && gridY - 1 < 0xffff && gridZ - 1 < 0xffff, "a grid is empty or too large");
        require(blockX * blockY * blockZ - 1 < launch.kernel->mostThreads, "a block is empty or too large");
        require(sharedBytes == 0, "there is no dynamic shared memory");
        for (const auto& [offset, bytes] : launch.kernel->parameters) {
            launch.parameters.resize(offset + bytes);
            std::memcpy(launch.parameters.data() + offset, *arguments++, bytes);
        }
        stream->add([launch, faults = ++launches == setting("TESSERA_EMULATOR_FAULT", 0)]() mutable {
            require(!faults, "this launch faults, as TESSERA_EMULATOR_FAULT asks", Result::IllegalAddress);
            static std::mutex wholeGpu;
            std::unique_lock lock(wholeGpu, std::defer_lock);
            if (setting("TESSERA_EMULATOR_SERIAL", 0) != 0) lock.lock();
            emulator::run(launch);
        });
    });
}
}
// NOLINTEND(readability-identifier-naming)
