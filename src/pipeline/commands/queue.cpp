// Turns calls into commands. Draws and clears gather in the open pass. Everything else goes ahead of that pass, and
// ends it only if the two conflict. What the host reads or writes itself waits for the conflicting commands, unless a
// copy is cheaper: a small buffer moves to new memory, and an upload takes its texels along.
#include "pipeline/commands/queue.h"

#include <cstring>

#include "pipeline/amplification/amplifier.h"
#include "pipeline/commands/decompression.h"
#include "pipeline/commands/encoder.h"
#include "pipeline/commands/fence.h"
#include "pipeline/commands/hazards.h"
#include "pipeline/commands/statistics.h"
#include "pipeline/commands/stream.h"
#include "pipeline/commands/transients.h"
#include "support/settings.h"

namespace tessera::pipeline {
namespace {

constexpr size_t kLargestStagedUpload = 16 << 20;
constexpr uint8_t kModifies = usage::kReads | usage::kWrites;

uint8_t usageOfWriting(const Image& image, const Box& box) {
    const ImageMemory& memory = image.memory();
    const bool isWhole = box.width == memory.width && box.height == memory.height && box.layers == memory.layers;
    return usage::kWrites | (isWhole ? usage::kReplaces : 0);
}

bool writesMemory(const DrawState& state) {
    const auto writes = [](const Shader* shader) { return shader != nullptr && shader->usage().writesMemory(); };
    return state.capture.vertices != nullptr || std::ranges::any_of(state.shaders, writes);
}

}  // namespace

Queue::Queue(Device& device)
    : device_(device),
      health_(std::make_shared<QueueHealth>()),
      stream_(std::make_unique<Stream>()),
      encoder_(device.createEncoder(*stream_)),
      transients_(std::make_unique<Transients>(device)),
      drawsNothing_(debugging(DebugFlag::Null)) {}

Queue::~Queue() = default;

// ---- Passes

Pass& Queue::openPass() {
    if (pass_ == nullptr) {
        pass_ = device_.createPass();
        pass_->reportTo(health_);
    }
    return *pass_;
}

void Queue::endPass() {
    if (pass_ != nullptr) stream_->add(std::exchange(pass_, nullptr));
    if (looseFence_ == nullptr) return;
    for (const std::shared_ptr<BufferMemory>& memory : unpublished_) {
        memory->endHostWrite();
        looseFence_->publish(*memory);
    }
    unpublished_.clear();
    try {
        add(looseFence_);
    } catch (...) {
        if (stream_->has(*looseFence_)) looseFence_ = nullptr;  // or else it follows the next pass
        throw;
    }
    looseFence_ = nullptr;
}

// The pass can then be drawn while the next is recorded.
void Queue::endAndOfferPass() {
    endPass();
    if (!device_.onlyLaunches() || device_.isBusy() || !stream_->runIfNext()) stream_->offer();
}

void Queue::endPassIfUsing(const Storage& storage, uint8_t how) {
    if (pass_ != nullptr && Hazards::conflict(pass_->usageOf(storage), how)) endPass();
}

void Queue::add(std::shared_ptr<Command> command, std::initializer_list<Used> uses) {
    command->reportTo(health_);
    for (const auto& [storage, how] : uses) {
        endPassIfUsing(storage, how);
        command->use(storage, how);
    }
    stream_->add(std::move(command));
}

inline void Queue::record(const DrawState& state, Changes changes, const DrawCall& call) {
    const size_t transientBytes = transients_->noteDraw();
    if (drawsNothing_) return;
    // A draw that writes memory has a pass to itself, so no draw depends on another of its pass through that.
    if (writesMemory(state) && pass_ != nullptr && pass_->hasFramebuffer()) endPass();
    while (!encoder_->encode(openPass(), state, changes, call)) endAndOfferPass();
    pass_->addData(transientBytes);
}

inline void Queue::drawUncounted(const DrawState& state, Changes changes, const DrawCall& call) {
    if (Amplifier::isNeededFor(state, call)) [[unlikely]]
        return amplify(state, call);
    drawPlain(state, changes, call);
}

void Queue::draw(const DrawState& state, Changes changes, const DrawCall& call) {
    if (state.queries.statistics != nullptr) [[unlikely]]
        return gatherStatistics(state, call);
    drawUncounted(state, changes, call);
}

void Queue::gatherStatistics(const DrawState& state, const DrawCall& call) {
    encoder_->forget();
    if (gatherer_ == nullptr) gatherer_ = std::make_unique<StatisticsGatherer>(device_, *this, &Queue::drawUncounted);
    if (!drawsNothing_) gatherer_->draw(state, call);
}

void Queue::amplify(const DrawState& state, const DrawCall& call) {
    encoder_->forget();
    if (amplifier_ == nullptr) amplifier_ = std::make_unique<Amplifier>(device_, *this, &Queue::drawPlain);
    if (!drawsNothing_) amplifier_->draw(state, call);
}

void Queue::drawPlain(const DrawState& state, Changes changes, const DrawCall& call) {
    record(state, changes, call);
    if (drawsNothing_ || (!writesMemory(state) && !pass_->isFull())) return;
    endAndOfferPass();
    checkHealth();
}

void Queue::dispatch(const DrawState& state, Changes changes, std::array<uint32_t, 3> groups) {
    if (groups[0] == 0 || groups[1] == 0 || groups[2] == 0 || !writesMemory(state)) return encoder_->forget();
    drawPlain(state, changes, {.groups = groups});
}

// No worker is woken, since the thread that waits runs the pass sooner.
uint64_t Queue::captureNow(const DrawState& state, const DrawCall& call) {
    Amplifier::isNeededFor(state, call) ? amplify(state, call) : record(state, {}, call);
    endPass();
    return read(*state.capture.vertices);
}

void Queue::clear(const Framebuffer& framebuffer, const Clear& clear) {
    forEachClearedPlane(framebuffer, clear, [&](const PlaneClear& plane) {
        // A pass whose own target is cleared is held back, since it may turn out never to be seen.
        if (!openPass().canLoad(plane))
            (pass_->usageOf(*plane.image) & usage::kWrites) != 0 ? endPass() : endAndOfferPass();
        openPass().addLoad(plane);
    });
}

Transient Queue::allocateTransient(size_t bytes) { return transients_->allocate(bytes); }

// ---- Buffers

void Queue::waitToUse(const Storage& storage, uint8_t how) {
    if (!storage.isInUse()) return;
    endPassIfUsing(storage, how);
    stream_->waitToUse(storage, how);
    checkHealth();
}

void Queue::waitToRead(const Storage& storage) { waitToUse(storage, usage::kReads); }

bool Queue::openPassMayRead(const Buffer& buffer, size_t offset) const {
    const BufferMemory& memory = *buffer.memory();
    return pass_ != nullptr && offset < memory.touchedEnd() && memory.isInUse() && pass_->usageOf(memory) != 0;
}

// A program that writes between all its draws would have each of them pay for a whole copy. Running a short pass now
// costs less, and that also keeps the next one short.
bool Queue::isWorthMoving(const BufferMemory& memory) const {
    if (memory.isFixed() || memory.bytes() > device_.largestCopiedBuffer()) return false;
    if (pass_ == nullptr || pass_->usageOf(memory) == 0) return true;
    return memory.bytes() <= pass_->drawCount() * device_.copiedBytesPerPass();
}

void Queue::moveToCopy(Buffer& buffer) {
    const BufferMemory& old = *buffer.memory();
    std::shared_ptr<BufferMemory> copy = device_.allocateBuffer(buffer.size());
    copy->beginHostWrite({0, old.touchedEnd()});
    copy->touchUpTo(old.touchedEnd());
    std::memcpy(copy->host(), old.host(), old.touchedEnd());
    if (pass_ != nullptr) pass_->addData(buffer.size());
    buffer.moveTo(std::move(copy));
    encoder_->forget();
}

// Recorded draws stop reading vertices where the buffer ended for them.
BufferMemory& Queue::memoryToWrite(Buffer& buffer, size_t end) {
    BufferMemory& memory = *buffer.memory();
    if (end > memory.touchedEnd()) encoder_->invalidate(Changes::kAttributes);
    memory.touchUpTo(end);
    return memory;
}

std::byte* Queue::access(Buffer& buffer, size_t offset, size_t size, Access access) {
    BufferMemory& present = *buffer.memory();
    waitToRead(present);
    onDevice([&] { present.updateHost(); });
    if (access == Access::Read) return present.host() + offset;

    if (access != Access::Unsynchronized && offset < present.touchedEnd() && present.isInUse()) {
        if (access != Access::InPlace && isWorthMoving(present))
            moveToCopy(buffer);
        else
            waitToUse(present, usage::kWrites);
    }
    BufferMemory& memory = memoryToWrite(buffer, offset + size);
    if (access == Access::Pinned) memory.pin({offset, offset + size});
    memory.beginHostWrite({offset, offset + size});
    if (memory.isExported() && std::ranges::find(unpublished_, buffer.memory()) == unpublished_.end())
        unpublished_.push_back(buffer.memory());
    return memory.host() + offset;
}

uint64_t Queue::deviceAddress(Buffer& buffer) {
    unpublished_.push_back(buffer.memory());
    finish();
    uint64_t address = 0;
    onDevice([&] { address = buffer.memory()->exportAddress(); });
    if (address != 0) memoryToWrite(buffer, buffer.size());
    return address;
}

// ---- Images and counters

void Queue::write(Image& image, const Box& box, const HostTexels& source) {
    if (box.empty()) return;
    const auto rowBytes = static_cast<ptrdiff_t>(layoutOf(image.shape().format).bytes) * box.width;
    const size_t bytes = rowBytes * box.height * box.layers;
    const bool wouldWait = image.isInUse() || device_.isBusy();
    if (!wouldWait || !isAsynchronous() || bytes > kLargestStagedUpload) {
        waitToUse(image, usage::kWrites);
        return onDevice([&] { device_.write(image, box, source); });
    }
    const std::shared_ptr<std::byte[]> texels(new std::byte[bytes]);
    const HostTexels staged = {texels.get(), rowBytes, rowBytes * box.height, source.form};
    copyRows(source, staged, box, rowBytes);
    auto upload = std::make_shared<Transfer>(
        [&device = device_, &image, box, texels, staged] { device.write(image, box, staged); });
    upload->addData(bytes);
    // Threads that only upload seldom flush, and their texels must not be held back from the context that draws.
    const bool isDrawnHere = stream_->batchUses(image) || (pass_ != nullptr && pass_->usageOf(image) != 0);
    add(std::move(upload), {{image, usageOfWriting(image, box)}});
    if (!isDrawnHere) stream_->start();
}

void Queue::read(Image& image, const Box& box, const HostTexels& destination) {
    if (box.empty()) return;
    waitToRead(image);
    onDevice([&] { device_.read(image, box, destination); });
}

uint64_t Queue::read(Counter& counter) {
    waitToRead(counter);
    uint64_t value = 0;
    onDevice([&] { value = device_.read(counter); });
    return value;
}

void Queue::copy(Image& source, const Box& from, Image& destination, const Box& to) {
    if (from.empty()) return;
    const auto work = [&device = device_, &source, from, &destination, to] {
        device.copy(source, from, destination, to);
    };
    const uint8_t how = &source == &destination ? kModifies : usageOfWriting(destination, from);
    add(std::make_shared<Transfer>(work), {{source, usage::kReads}, {destination, how}});
}

void Queue::decompress(Image& blocks, Compression compression, Image& image, const Box& box) {
    const auto work = [&device = device_, &blocks, compression, &image, box] {
        decompressImage(device, blocks, compression, image, box);
    };
    add(std::make_shared<Transfer>(work), {{blocks, usage::kReads}, {image, usageOfWriting(image, box)}});
    stream_->start();
}

bool Queue::resolve(const Resolve& resolve) {
    if (!device_.resolves() || debugging(DebugFlag::NoFastPaths)) return false;
    add(std::make_shared<Transfer>([&device = device_, resolve] { device.resolve(resolve); }),
        {{*resolve.source, usage::kReads}, {*resolve.destination, kModifies}});
    return true;
}

void Queue::readInto(Image& image, const Box& box, Buffer& buffer, size_t offset, HostTexels layout) {
    if (box.empty()) return;
    const ByteRange range = rangeOfRows(box, image.shape().format, offset, layout);
    BufferMemory& memory = memoryToWrite(buffer, range.end);
    memory.endHostWrite();
    layout.data = memory.host() + offset;
    const auto work = [&device = device_, &image, box, &memory, range, layout] {
        device.readInto(image, box, memory, range, layout);
    };
    add(std::make_shared<Transfer>(work), {{image, usage::kReads}, {memory, kModifies}});
    stream_->offer();
}

void Queue::convertInto(Image& image, Buffer& buffer, size_t offset,
                        std::function<void(ImageReader, std::byte*)> convert) {
    BufferMemory& memory = memoryToWrite(buffer, buffer.size());
    auto work = [&device = device_, &image, &memory, offset, convert = std::move(convert)] {
        memory.updateHost();
        convert([&](const Box& box, const HostTexels& to) { device.read(image, box, to); }, memory.host() + offset);
        memory.beginHostWrite({offset, memory.bytes()});
        memory.endHostWrite();
        if (memory.isExported()) memory.publish();
    };
    add(std::make_shared<Transfer>(std::move(work)), {{image, usage::kReads}, {memory, kModifies}});
    stream_->offer();
}

std::shared_ptr<Task> Queue::deliver(Image& image, std::function<void(ImageReader)> receive) {
    auto work = [&device = device_, &image, receive = std::move(receive)] {
        receive([&](const Box& box, const HostTexels& to) { device.read(image, box, to); });
    };
    const auto delivery = std::make_shared<Transfer>(std::move(work), true);
    add(delivery, {{image, usage::kReads}});
    stream_->flush();
    return delivery;
}

// ---- Fences

bool Queue::isAsynchronous() const { return stream_->isAsynchronous(); }

void Queue::flush() {
    endPass();
    stream_->flush();
    checkHealth();
}

void Queue::finish() { wait(*fence()); }

std::shared_ptr<Fence> Queue::looseFence() {
    if (looseFence_ == nullptr) looseFence_ = std::make_shared<Fence>(device_);
    return looseFence_;
}

std::shared_ptr<Fence> Queue::fence() {
    std::shared_ptr<Fence> fence = looseFence();
    endPass();
    return fence;
}

void Queue::waitOnDevice(const std::shared_ptr<Fence>& fence) {
    if (fence->isDone()) return;
    endPass();
    stream_->addBarrier(fence);
}

bool Queue::wait(Fence& fence, std::chrono::nanoseconds timeout) {
    if (&fence == looseFence_.get()) endPass();
    if (timeout == std::chrono::nanoseconds::max()) {
        stream_->wait(fence);
    } else {
        if (!fence.isScheduled()) flush();
        if (!waitFor(fence, timeout)) return false;
    }
    checkHealth();
    return true;
}

// ---- Failures

void Queue::onDevice(FunctionRef<void()> work) {
    health_->attempt(work);
    checkHealth();
}

void Queue::checkHealth() {
    if (health_->isLost() && !std::exchange(isLost_, true)) {
        drawsNothing_ = true;
        if (onLoss) onLoss(health_->reasonForLoss());
    }
    if (health_->takeOutOfMemory()) throw std::bad_alloc();
}

}  // namespace tessera::pipeline
