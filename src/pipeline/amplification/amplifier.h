// Tessellation, geometry invocations and vertex streams, written once for all devices as draws of simpler kinds.
//
//     a draw of points         a dispatch              the host                    an indexed draw
//     vertex shader  --------> control shader -------> primitive generator ------> evaluation shader --> the rest
//                    control         |        levels                     vertices       ^
//                    points          +--------------------------------------------------+  patches
//
// All but the first step work on slices of the patches, which bounds their memory. Each further stream that is captured
// or counted takes one more run of the last step, with the rasteriser off.
#pragma once

#include <unordered_map>

#include "pipeline/amplification/domain_batch.h"
#include "pipeline/amplification/patch_shaders.h"
#include "pipeline/commands/queue.h"
#include "support/digest.h"

namespace tessera::pipeline {

class Amplifier {
public:
    // Hands a draw that a device can take to the queue.
    using Submit = void (Queue::*)(const DrawState&, Changes, const DrawCall&);

    Amplifier(Device& device, Queue& queue, Submit submit) : device_(device), queue_(queue), submit_(submit) {}

    static bool isNeededFor(const DrawState& state, const DrawCall& call) {
        const Shader* geometry = state.shaders[indexOf(Stage::Geometry)];
        return call.topology == Topology::Patches || (geometry != nullptr && isNeededFor(*geometry, state.capture));
    }

    void draw(const DrawState& state, const DrawCall& call);

private:
    static bool isNeededFor(const Shader& geometry, const CaptureState& capture);

    void drawPatches(const DrawState& state, const DrawCall& call);
    std::shared_ptr<Buffer> shadeControlPoints(const DrawState& state, DrawCall call, const Shader& reader);
    std::vector<TessLevels> runControlShader(const Shader& control, Buffer& patches);
    void evaluate(const DrawState& state, std::span<const TessLevels> levels);
    void drawDomain(const DrawState& state, const DomainBatch& batch);
    // With the vertex shader and attributes that `own_` has.
    void drawStreams(const DrawState& state, const DrawCall& call, bool followsTessellation);
    void selectStream(const DrawState& state, unsigned stream);
    void submit(const DrawCall& call) { (queue_.*submit_)(own_, {}, call); }

    // The shader that `make` gives, which depends on nothing but its type and these values.
    template <class Make, class... Values>
    Shader* derived(const Make& make, const Values&... values);
    // One that no command uses, with any contents.
    Buffer& spareBuffer(size_t bytes);

    Device& device_;
    Queue& queue_;
    Submit submit_;
    DrawState own_;
    PatchConstants constants_ = {};
    DomainBatch domain_;
    std::vector<CapturedComponent> captured_;
    std::unordered_map<Digest, std::shared_ptr<Shader>, DigestHash> shaders_;
    std::vector<std::shared_ptr<Buffer>> spareBuffers_;
};

}  // namespace tessera::pipeline
