#include "devices/cuda/server/session.h"

#include "devices/cuda/server/checks.h"
#include "devices/cuda/server/draw_decoder.h"
#include "devices/cuda/transfers.h"
#include "pipeline/commands/recorder.h"
#include "support/text.h"

namespace tessera::cuda::server {

using pipeline::TexelForm;
using protocol::Reply;

Session::Session(Commons& commons, std::shared_ptr<Process> process, Peer& peer)
    : commons_(commons),
      process_(std::move(process)),
      peer_(peer),
      engine_(commons.gpu, process_->account),
      objects_(engine_),
      renderer_(engine_, commons.programs) {}

void Session::serve(uint32_t kind, std::span<const std::byte> message) {
    protocol::Unpacker body(message);
    if (kind != protocol::kindOf<protocol::DrawPass>()) settle();
    try {
        dispatch(kind, body);
    } catch (const std::bad_alloc&) {
        hasRunOutOfMemory_ = true;
    }
    if (renderer_.isSettled()) engine_.pause();
    if (protocol::isAnswered(kind)) endAnswer();
}

void Session::dispatch(uint32_t kind, protocol::Unpacker& body) {
    const auto serveIfItIs = [&]<class Request>(const Request& /*tag*/) {
        if (kind != protocol::kindOf<Request>()) return false;
        Request request;
        body.take(request);
        if constexpr (requires { this->on(request, body); })
            on(request, body);
        else
            on(request);
        return true;
    };
    static const protocol::Requests kAll;
    expect(std::apply([&](const auto&... each) { return (serveIfItIs(each) || ...); }, kAll), "a request is unknown");
    expect(body.isAtEnd(), "a message is too long");
}

void Session::endAnswer() {
    for (auto& [handle, queue] : queues_) {
        hasRunOutOfMemory_ |= queue.health->takeOutOfMemory();
        if (!queue.health->isLost() || std::exchange(queue.isKnownToBeLost, true)) continue;
        const unsigned timeout = queue.health->clock().timeout();
        const std::string reason =
            timeout == queue.timeout
                ? queue.health->reasonForLoss()
                : text("one invocation of a shader ran for more than {} s, while other processes waited for the GPU",
                       timeout);
        protocol::Packer notice;
        notice.put(handle);
        notice.putBytes(std::as_bytes(std::span(reason)));
        peer_.reply(Reply::QueueLost, notice.bytes());
    }
    if (std::exchange(hasRunOutOfMemory_, false)) peer_.reply(Reply::OutOfMemory, {});
    peer_.reply(Reply::End, {});
}

void Session::on(const protocol::Describe& /*request*/) {
    const std::string lines = peer_.describeServer();
    peer_.reply(Reply::Data, std::as_bytes(std::span(lines)));
}

// ---- Queues

void Session::on(const protocol::CreateQueue& request) {
    const auto health = std::make_shared<pipeline::QueueHealth>(commons_.gpu.allocateOnHost<uint32_t>());
    health->clock().setTimeout(request.timeout);
    const std::lock_guard lock(queuesMutex_);
    if (isStopped_) health->clock().expire();
    expect(queues_.try_emplace(request.queue, Queue{health, request.timeout}).second, "a handle is taken");
}

void Session::capTimeouts(unsigned seconds) {
    const std::lock_guard lock(queuesMutex_);
    for (auto& [handle, queue] : queues_) {
        const bool isCapped = seconds != 0 && (queue.timeout == 0 || queue.timeout > seconds);
        if (!queue.health->isLost()) queue.health->clock().setTimeout(isCapped ? seconds : queue.timeout);
    }
}

void Session::stopShaders() {
    const std::lock_guard lock(queuesMutex_);
    isStopped_ = true;
    for (auto& [handle, queue] : queues_) queue.health->clock().expire();
}

// ---- Objects

void Session::on(const protocol::CreateImage& request) { objects_.addImage(request.image, request.shape); }
void Session::on(const protocol::CreateBuffer& request) { objects_.addBuffer(request.buffer, request.bytes); }
void Session::on(const protocol::CreateCounter& request) { objects_.addCounter(request.counter); }

void Session::on(const protocol::CreateShader& request, protocol::Unpacker& body) {
    objects_.addShader(request.name, commons_.shaders.admit(request, body));
}

void Session::on(const protocol::DestroyShader& request) { objects_.removeShader(request.name); }

void Session::on(const protocol::Destroy& request) {
    if (const std::shared_ptr<Image> image = objects_.remove(request.object)) {
        renderer_.forget(*image);
        if (image->isShared()) engine_.keepUntilDone(image);
    }
    // Shaders that still run on a queue's clock must stay within reach of capTimeouts().
    const auto queue = queues_.find(request.object);
    if (queue == queues_.end()) return;
    renderer_.completePassesOf(*queue->second.health);
    engine_.finish();
    const std::lock_guard lock(queuesMutex_);
    queues_.erase(queue);
}

void Session::on(const protocol::ShareImage& request) {
    const std::shared_ptr<Image>& image = objects_.image(request.image);
    renderer_.prepareAllPlanes(*image);
    image->share(engine_);
    engine_.finish();
    const std::lock_guard lock(process_->mutex);
    std::erase_if(process_->sharedImages, [](const auto& entry) { return entry.second.expired(); });
    process_->sharedImages[request.image] = image;
}

void Session::on(const protocol::AdoptImage& request) {
    std::unique_lock lock(process_->mutex);
    const auto found = process_->sharedImages.find(request.image);
    const std::shared_ptr<Image> image = found != process_->sharedImages.end() ? found->second.lock() : nullptr;
    lock.unlock();
    expect(image != nullptr, "the process shares no such image");
    objects_.addImage(request.image, image->shape(), image);
}

// ---- Images

void Session::on(const protocol::WriteImage& request, protocol::Unpacker& body) {
    const auto& [handle, box, form] = request;
    Image& image = *objects_.image(handle);
    const std::span<const std::byte> rows = body.takeRest();
    check(box, image);
    check(form, image.shape().format, false);
    expect(rows.size() == size_t{layoutOf(image.shape().format).bytes} * box.width * box.height * box.layers &&
               rows.size() <= protocol::kLargestPart,
           "the rows do not fill their box");
    renderer_.prepareAllPlanes(image);
    writeTexels(engine_, image, box, form, rows);
}

Image& Session::imageToRead(const protocol::ReadImage& request) {
    Image& image = *objects_.image(request.image);
    check(request.box, image);
    check(request.form, image.shape().format, true);
    request.form == TexelForm::DepthAsFloat ? renderer_.prepareDepth(image) : renderer_.prepareAllPlanes(image);
    return image;
}

// The GPU writes where the client reads, in parts, so that both work at once. That saves a copy, and so time for a
// client that has the GPU to itself. A crowd has no use for it, and would be held up whenever one of them lets go of a
// window.
bool Session::readThroughWindow(const Image& image, const protocol::ReadImage& request) {
    constexpr size_t kFewestBytes = 128 << 10, kPartBytes = 1 << 20;
    const pipeline::Box& box = request.box;
    const size_t rowBytes = size_t{bytesOf(request.form, image.shape().format)} * box.width;
    const size_t bytes = rowBytes * box.height * box.layers;
    if (bytes < kFewestBytes || bytes > peer_.window().size() || commons_.gpu.isCrowded()) return false;
    if (!window_) window_.emplace(peer_.window());
    if (window_->onDevice() == nullptr) return false;

    std::vector<std::pair<Ticket, ByteRange>> parts;
    size_t end = 0;
    pipeline::forEachPart(box, rowBytes, kPartBytes, [&](const pipeline::Box& part) {
        const auto layerBytes = static_cast<ptrdiff_t>(rowBytes * part.height);
        readTexelsOnDevice(engine_, image, part,
                           {window_->onDevice() + end, static_cast<ptrdiff_t>(rowBytes), layerBytes, request.form});
        const size_t begin = std::exchange(end, end + layerBytes * part.layers);
        parts.push_back({engine_.currentTicket(), {begin, end}});
        engine_.signal();
    });
    for (const auto& [ticket, range] : parts) {
        engine_.waitFor(ticket);
        peer_.reply(Reply::DataInWindow, protocol::bytesOf(range));
    }
    return true;
}

void Session::on(const protocol::ReadImage& request) {
    const Image& image = imageToRead(request);
    if (readThroughWindow(image, request)) return;
    readTexels(engine_, image, request.box, request.form,
               [&](std::span<const std::byte> rows) { peer_.reply(Reply::Data, rows); });
}

void Session::on(const protocol::ReadImageInto& request) {
    const auto& [from, buffer, offset, rowStride, layerStride] = request;
    const Image& image = imageToRead(from);
    BufferMemory& memory = memoryOf(buffer);
    const auto size = static_cast<int64_t>(memory.bytes());
    const auto isShort = [&](int64_t stride, int32_t count) {
        return count == 1 || (stride >= -size && stride <= size);
    };
    expect(
        offset >= 0 && offset <= size && isShort(rowStride, from.box.height) && isShort(layerStride, from.box.layers),
        "rows leave their buffer");
    const pipeline::HostTexels rows = {memory.device() + offset, from.box.height > 1 ? rowStride : 0,
                                       from.box.layers > 1 ? layerStride : 0, from.form};
    const ByteRange range = rangeOfRows(from.box, image.shape().format, offset, rows);
    expect(range.begin <= static_cast<size_t>(offset) && range.end <= memory.bytes(), "rows leave their buffer");
    expect(protocol::isAligned(request, image.shape().format), "rows are misaligned");
    renderer_.completeReadersOf(memory);
    memory.prepare();
    readTexelsOnDevice(engine_, image, from.box, rows);
    memory.noteDeviceWrite(range);
}

void Session::on(const protocol::CopyImage& request) {
    Image &source = *objects_.image(request.source), &destination = *objects_.image(request.destination);
    const pipeline::Box& from = request.from;
    check(from, source);
    check({request.to.x, request.to.y, request.to.layer, from.width, from.height, from.layers}, destination);
    expect(layoutOf(source.shape().format).bytes == layoutOf(destination.shape().format).bytes &&
               source.shape().samples == destination.shape().samples,
           "a copy is between images that differ");
    renderer_.prepareAllPlanes(source);
    renderer_.prepareAllPlanes(destination);
    copyTexels(engine_, source, from, destination, request.to);
}

void Session::on(const protocol::ResolveImage& request) {
    expect(areBools(request.averages), "a resolve's mode is unknown");
    const pipeline::Resolve resolve = {objects_.image(request.source).get(),
                                       objects_.image(request.destination).get(),
                                       request.sourceLayer,
                                       request.destinationLayer,
                                       request.area,
                                       request.averages};
    check(resolve);
    renderer_.prepareDepth(*resolve.destination);
    resolveTexels(engine_, resolve);
}

// ---- Buffers and counters

void Session::on(const protocol::WriteBuffer& request, protocol::Unpacker& body) {
    const std::span<const std::byte> bytes = body.takeRest();
    BufferMemory& memory = memoryOf(request.buffer);
    expect(bytes.size() <= protocol::kLargestPart && request.offset <= memory.bytes() &&
               bytes.size() <= memory.bytes() - request.offset,
           "a write leaves its buffer");
    renderer_.completeReadersOf(memory);
    memory.write(request.offset, bytes);
}

void Session::on(const protocol::ReadBuffer& request) {
    const auto& [buffer, offset, bytes] = request;
    BufferMemory& memory = memoryOf(buffer);
    expect(offset <= memory.bytes() && bytes <= memory.bytes() - offset, "a read leaves its buffer");
    memory.prepare();
    engine_.download(memory.device() + offset, bytes,
                     [&](std::span<const std::byte> part) { peer_.reply(Reply::Data, part); });
}

void Session::on(const protocol::ExportBuffer& request) {
    BufferMemory& memory = memoryOf(request.buffer);
    expect(!memory.isExported(), "a buffer is exported twice");
    renderer_.completeReadersOf(memory);
    FileDescriptor file;
    const uint64_t bytes = memory.exportTo(file);
    peer_.sendFile(file);
    peer_.reply(Reply::Data, protocol::bytesOf(bytes));
}

void Session::on(const protocol::ReadCounter& request) {
    engine_.download(Counter::addressOf(&objects_.counter(request.counter)), sizeof(uint64_t),
                     [&](std::span<const std::byte> value) { peer_.reply(Reply::Data, value); });
}

// ---- Passes

// A kernel that CUDA refuses to compile loses only the queue.
void Session::on(const protocol::DrawPass& request, protocol::Unpacker& body) {
    const auto queue = queues_.find(request.queue);
    expect(queue != queues_.end(), "a handle names no queue");
    const std::shared_ptr<pipeline::QueueHealth>& health = queue->second.health;
    try {
        draw(health, request.loads, body);
    } catch (const Error& error) {
        if (commons_.gpu.hasFailed()) throw;
        health->lose(error.what());
    }
    body.takeRest();
}

// The client does not know where a pass fills up here, or which draws conflict, so one of its passes may become
// several.
void Session::draw(const std::shared_ptr<pipeline::QueueHealth>& health, uint32_t loads, protocol::Unpacker& body) {
    std::shared_ptr<Pass> pass = renderer_.createPass(health);
    const auto endPass = [&] {
        std::exchange(pass, nullptr)->execute();
        pass = renderer_.createPass(health);
    };
    DrawDecoder decoder(objects_, body);
    for (uint32_t i = 0; i < loads; ++i) {
        const pipeline::PlaneClear load = decoder.readLoad();
        if (!pass->canLoad(load)) endPass();
        pass->addLoad(load);
    }
    pipeline::Recorder recorder(nullptr);
    for (bool wasAlone = false; !body.isAtEnd() && !health->isLost();) {
        renderer_.settleIfReady();
        const pipeline::Changes changes = decoder.readDraw();
        const bool isAlone = decoder.needsOwnPass();
        if (pass->hasFramebuffer() && (isAlone || wasAlone || pass->isFull())) endPass();
        while (!recorder.encode(*pass, decoder.state(), changes, decoder.call())) endPass();
        wasAlone = isAlone;
    }
    pass->execute();
}

}  // namespace tessera::cuda::server
