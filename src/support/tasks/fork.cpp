#include "support/tasks/fork.h"

#include <pthread.h>

#include <array>
#include <atomic>
#include <cstddef>

namespace tessera {
namespace {

constexpr auto kStages = static_cast<size_t>(ForkStage::kCount);

// Guards share it, and fork() takes it whole. A waiting fork() goes first, or busy threads could starve it.
constexpr pthread_rwlock_t kOpenGate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
pthread_rwlock_t gate = kOpenGate;
constinit thread_local unsigned guardDepth = 0;

struct Stage {
    ForkHandlers handlers;
    std::atomic<bool> exists = false;
    bool isStopped = false;
};
constinit std::array<Stage, kStages> stages;

void stopEverything() {
    if (guardDepth != 0) return;
    pthread_rwlock_wrlock(&gate);
    for (Stage& stage : stages) {
        stage.isStopped = stage.exists;
        if (stage.isStopped) stage.handlers.stop();
    }
}

template <bool kInChild>
void resumeEverything() {
    if (guardDepth != 0) return;
    for (auto stage = stages.rbegin(); stage != stages.rend(); ++stage)
        if (stage->isStopped) (kInChild ? stage->handlers.resumeInChild : stage->handlers.resumeInParent)();
    if (kInChild)
        gate = kOpenGate;  // it knows its holder by an id that has changed
    else
        pthread_rwlock_unlock(&gate);
}

[[gnu::constructor]] void watchForks() {
    pthread_atfork(stopEverything, resumeEverything<false>, resumeEverything<true>);
}

}  // namespace

ForkGuard::ForkGuard() {
    if (guardDepth++ == 0) pthread_rwlock_rdlock(&gate);
}

ForkGuard::~ForkGuard() {
    if (--guardDepth == 0) pthread_rwlock_unlock(&gate);
}

ForkGuard::Within::Within() { ++guardDepth; }
ForkGuard::Within::~Within() { --guardDepth; }

void onFork(ForkStage stage, ForkHandlers handlers) {
    Stage& entry = stages[static_cast<size_t>(stage)];
    entry.handlers = handlers;
    entry.exists = true;
}

}  // namespace tessera
