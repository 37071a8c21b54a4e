// The interface through which a debugger watches every context. It sees descriptions, and none of GL's objects. While
// it sleeps, each call site costs a load and a branch.
#pragma once

#include <atomic>
#include <string>
#include <string_view>
#include <vector>

#include "languages/glsl/compiler.h"
#include "pipeline/commands/queue.h"

namespace tessera::gl {

// What a sampler reads, or an image uniform stands for.
struct TexturePlace {
    unsigned unit;
    pipeline::TextureKind kind;  // None for a sampler that only dead code reads
    bool isImage = false;        // the unit is an image unit
};

// The last successful link of a GLSL program. It is valid during the observer's call.
class ObservedProgram {
public:
    struct Source {
        std::string name;
        pipeline::Stage stage;
        std::vector<std::string> strings;
        glsl::Includes includes;
    };

    // It stands for this link, and expires with it.
    virtual std::weak_ptr<const void> identity() const = 0;
    virtual std::string name() const = 0;  // "program 3", with its label

    // What it takes to link it again. The request has no shaders.
    virtual std::vector<Source> sources() const = 0;
    virtual glsl::Options compilerOptions() const = 0;
    virtual glsl::LinkRequest linkRequest() const = 0;

    virtual bool has(pipeline::Stage stage) const = 0;
    virtual const glsl::Reflection& reflection() const = 0;
    virtual int uniformIndex(std::string_view name) const = 0;  // in the reflection, or -1
    virtual std::span<const uint32_t> defaultBlock() const = 0;
    virtual TexturePlace textureOf(unsigned sampler) const = 0;
    virtual unsigned bindingOf(unsigned block) const = 0;

protected:
    ~ObservedProgram() = default;
};

// Likewise valid during the call.
class ObservedContext {
public:
    virtual const std::shared_ptr<pipeline::Device>& device() const = 0;
    virtual pipeline::Queue& queue() const = 0;
    virtual bool isLost() const = 0;

    // Those that the draw or dispatch in hand runs, in the order of their stages. With a program pipeline there may be
    // several, and the blocks and textures of each follow those of the one before.
    virtual std::vector<const ObservedProgram*> programs() const = 0;
    virtual bool usesAssembly() const = 0;
    virtual std::string_view debugGroup() const = 0;  // the innermost
    virtual std::string drawFramebuffer() const = 0;  // its name

    // Why nothing can be sampled there, or else an empty string.
    virtual std::string textureFault(TexturePlace place) const = 0;
    virtual std::string describeTexture(TexturePlace place) const = 0;
    // What fixed-function texturing reads, and why it leaves out each other texture that the program has enabled.
    virtual std::vector<TexturePlace> fixedTextures() const = 0;
    virtual std::vector<std::string> fixedTextureFaults() const = 0;

    virtual void sendDebugMessage(std::string_view message) const = 0;

protected:
    ~ObservedContext() = default;
};

// Called on the context's thread, under the lock of its share group.
class Observer {
public:
    virtual ~Observer() = default;

    // Takes the place of Queue::draw. A draw of pixels has shaders of the driver's own.
    virtual void draw(const ObservedContext& context, const pipeline::DrawState& state, const pipeline::DrawCall& call,
                      bool isOfPixels) = 0;
    // Takes the place of Queue::dispatch. The call has only its groups.
    virtual void dispatch(const ObservedContext& context, const pipeline::DrawState& state,
                          const pipeline::DrawCall& call) = 0;
    // After a clear or a blit.
    virtual void filled(const ObservedContext& context, std::string_view how, std::string_view framebuffer,
                        const pipeline::Framebuffer& targets) = 0;
    // Pixels leave the context: by a swap, or else by a read or a flush of the front buffer.
    virtual void delivered(const ObservedContext& context, bool bySwap) = 0;

    enum class Failure : uint8_t { Command, HarmlessCommand, Compile, Draw };  // the last is valid, but draws nothing
    virtual void failed(Failure failure, std::string_view message) = 0;
    virtual void missedUniform(const ObservedProgram& program, std::string_view name) = 0;
    virtual void setUniform(const ObservedProgram& program, unsigned index) = 0;  // in its reflection
    virtual void enteredGroup(std::string_view name) = 0;
    virtual void leftGroup(const ObservedContext& context, std::string_view name) = 0;
};

// A debug group with this and "X,Y" for a name gets the story of the draws inside it, as debug messages. It wakes the
// observer, as does a program that calls debugPrintfEXT.
constexpr std::string_view kStoryGroup = "tessera pixel ";

inline std::atomic<Observer*> installedObserver = nullptr, awakeObserver = nullptr;

inline Observer* observer() { return awakeObserver.load(std::memory_order_acquire); }
inline void wakeObserver() { awakeObserver = installedObserver.load(); }

}  // namespace tessera::gl
