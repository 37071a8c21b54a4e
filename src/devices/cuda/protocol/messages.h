// What a client and the server of a GPU say to each other. Both are the same build, so structures go as they lie in
// memory. The server believes none of it.
//
// A client names its objects with handles of its own choice, which mean nothing on any other connection. Requests are
// served in their order. Most have no answer, and their failures are reported with the next that has one.
#pragma once

#include <tuple>

#include "pipeline/commands/clear.h"
#include "pipeline/device.h"
#include "support/digest.h"

namespace tessera::cuda::protocol {

using Handle = uint64_t;  // zero is none

struct Header {
    uint32_t kind, bytes;  // that follow
};

// A larger message ends the connection. Only shaders come near it, since texels and bytes are sent in parts.
constexpr size_t kLargestMessage = 128 << 20, kLargestPart = 1 << 20;

// ---- Through the socket: the server's first word, with the file of the Channel

struct Welcome {
    enum class Verdict : uint32_t { Serves, Fails, NeedsTheClientsProcess };

    Verdict verdict = Verdict::Fails;
    Digest build = {};
    uint64_t memoryBytes = 0;
    std::array<char, 512> text = {};  // the GPU's name, or why it fails
};

// ---- Through the channel, after a Digest that the client's process has chosen at random

struct CreateImage {
    Handle image;
    pipeline::ImageShape shape;
};
// The process's other connections may then adopt it.
struct ShareImage {
    Handle image;
};
struct AdoptImage {
    Handle image;
};
struct CreateBuffer {
    Handle buffer;
    uint64_t bytes;
};
struct CreateCounter {
    Handle counter;
};
// Only what a queue's own shaders do can lose it.
struct CreateQueue {
    Handle queue;
    uint32_t timeout;
};
struct Destroy {
    Handle object;
};

// With the instructions, and then the words of data.
struct CreateShader {
    Digest name;
    pipeline::Stage stage;
    pipeline::ShaderLayout layout;
    uint32_t instructions, dataWords;
};
struct DestroyShader {
    Digest name;
};

// With tightly packed rows.
struct WriteImage {
    Handle image;
    pipeline::Box box;
    pipeline::TexelForm form;
};
// Answered with tightly packed rows.
struct ReadImage {
    Handle image;
    pipeline::Box box;
    pipeline::TexelForm form;
};
struct ReadImageInto {
    ReadImage from;
    Handle buffer;
    int64_t offset, rowStride, layerStride;
};
// Unless it packs them, the GPU writes whole elements.
inline bool isAligned(const ReadImageInto& request, pipeline::Format format) {
    return request.from.form > pipeline::TexelForm::BlueFirst ||
           (request.offset | request.rowStride | request.layerStride) % layoutOf(format).elementBytes() == 0;
}
struct CopyImage {
    Handle source, destination;
    pipeline::Box from, to;
};
struct ResolveImage {
    Handle source, destination;
    uint32_t sourceLayer, destinationLayer;
    pipeline::Bounds area;
    bool averages;
};

// With the bytes.
struct WriteBuffer {
    Handle buffer;
    uint64_t offset;
};
// Answered with the bytes.
struct ReadBuffer {
    Handle buffer;
    uint64_t offset, bytes;
};
// Answered with the size of a SharedMemory, whose file has then been sent through the socket.
struct ExportBuffer {
    Handle buffer;
};
// Answered with its value.
struct ReadCounter {
    Handle counter;
};

// With the loads, and then the draws. See draws.h.
struct DrawPass {
    Handle queue;
    uint32_t loads;
};

// Answered once the earlier requests have been served, and once the GPU has done them.
struct Confirm {};
struct Finish {};
// Answered with lines of text, about the server and its clients.
struct Describe {};

using Unanswered = std::tuple<CreateImage, AdoptImage, CreateBuffer, CreateCounter, CreateQueue, Destroy, CreateShader,
                              DestroyShader, WriteImage, ReadImageInto, CopyImage, ResolveImage, WriteBuffer, DrawPass>;
using Answered = std::tuple<ShareImage, ReadImage, ReadBuffer, ExportBuffer, ReadCounter, Confirm, Finish, Describe>;
using Requests = decltype(std::tuple_cat(Unanswered(), Answered()));

// Its place among the Requests.
template <class Request, uint32_t kFrom = 0>
consteval uint32_t kindOf() {
    if constexpr (std::is_same_v<Request, std::tuple_element_t<kFrom, Requests>>)
        return kFrom;
    else
        return kindOf<Request, kFrom + 1>();
}

constexpr bool isAnswered(uint32_t kind) { return kind >= std::tuple_size_v<Unanswered>; }

// An answer is a series of these.
enum class Reply : uint32_t {
    Data,
    DataInWindow,  // with the ByteRange of the channel's window that has it
    OutOfMemory,   // a request was dropped for that, this one or an earlier
    QueueLost,     // with its handle, and the reason as text
    End,
};

}  // namespace tessera::cuda::protocol
