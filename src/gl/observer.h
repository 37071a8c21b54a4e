// The hook through which a debugger watches every context. While it sleeps, each call site costs a load and a branch.
#pragma once

#include <atomic>
#include <string_view>

namespace tessera::pipeline {
struct DrawCall;
struct DrawState;
struct Framebuffer;
}  // namespace tessera::pipeline

namespace tessera::gl {

struct Context;
struct Framebuffer;
struct Program;
class Executable;

// Called on the context's thread, under the lock of its share group.
class Observer {
public:
    virtual ~Observer() = default;

    // Takes the place of Queue::draw. The state is the context's own unless the draw is one of pixels.
    virtual void draw(Context& context, const pipeline::DrawState& state, const pipeline::DrawCall& call) = 0;
    // After a clear or a blit.
    virtual void filled(Context& context, std::string_view how, const Framebuffer& framebuffer,
                        const pipeline::Framebuffer& targets) = 0;
    // Pixels leave the context: by a swap, or else by a read or a flush of the front buffer.
    virtual void delivered(Context& context, bool bySwap) = 0;

    virtual void failed(std::string_view message) = 0;  // a command, a compile or a draw
    virtual void missedUniform(Context& context, const Program& program, std::string_view name) = 0;
    virtual void setUniform(Context& context, unsigned index) = 0;  // of the current program's reflection
    virtual void enteredGroup(Context& context, std::string_view name) = 0;
    virtual void leftGroup(Context& context, std::string_view name) = 0;
};

// A debug group whose name begins with this wakes the observer, as does a program that calls debugPrintfEXT.
constexpr std::string_view kObserverGroup = "tessera ";

inline std::atomic<Observer*> installedObserver = nullptr, awakeObserver = nullptr;

inline Observer* observer() { return awakeObserver.load(std::memory_order_acquire); }
inline void wakeObserver() { awakeObserver = installedObserver.load(); }

}  // namespace tessera::gl
