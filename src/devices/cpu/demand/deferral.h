// The draws into a depth image that have been put off, in the hope that most of their pixels will never be read. That
// is how a small picture uses a large shadow map.
//
//     clear, draws --> pending --+--> sampled: the blocks that lookups land in are drawn, and it stays pending
//                                +--> any other use: complete() draws it all
//                                +--> cleared again: drop()
//
// The draws have meshes and their own constants, so they hold no buffer and the program may change anything meanwhile.
// Until it is complete the image's tiles count as cleared and not drawn, whatever their memory holds.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "devices/cpu/pass_records.h"

namespace tessera::cpu {

class Image;
class PassBuffers;

class Deferral {
public:
    explicit Deferral(Image& image);
    ~Deferral();

    bool isPending() const { return isPending_.load(std::memory_order_acquire); }

    // These two are for a command that writes the image, and so has it to itself.
    // Takes the records of a pass whose depth attachment this is, if its draws can be put off and that is likely to
    // pay.
    bool tryToTake(const pipeline::Framebuffer& framebuffer, PassRecords::Loan& records, const PassBuffers& buffers);
    void drop();

    // Safe from any thread.
    void complete();

    // Passes that sample a pending image take turns with it. The rest is for the one whose turn it is.
    std::unique_lock<std::mutex> takeTurn() { return std::unique_lock(mutex_); }
    // Completes the image, unless marking is worth it for a pass that looks it up from this many pixels.
    void expectLookups(size_t pixels);
    MarkTable markTable();
    // It completes the image if they are many.
    void drawMarked();

private:
    struct Pending;

    void completeInTurn();

    Image& image_;
    std::mutex mutex_;
    std::atomic<bool> isPending_ = false;
    std::unique_ptr<Pending> pending_;  // it stays, with its tables, from one frame to the next
    // Passes that are drawn at once after a disappointment, and how many those will be the next time.
    uint32_t eagerPasses_ = 0, nextEagerPasses_ = 1;
};

}  // namespace tessera::cpu
