// The share group's lock: how a command lets go of it to wait, and how fork() takes all of them.
#include <mutex>
#include <unordered_set>

#include "gl/context.h"
#include "support/scope_exit.h"

namespace tessera::gl {
namespace {

// Groups are made and destroyed under a ForkGuard, so this does not change while fork() goes through it.
struct AllGroups {
    std::mutex mutex;
    std::unordered_set<ShareGroup*> groups;
};

AllGroups& allGroups() {
    static AllGroups* const kAll = [] {
        constexpr auto kLock = [] {
            for (ShareGroup* group : allGroups().groups) group->lock.lock();
        };
        constexpr auto kUnlock = [] {
            for (ShareGroup* group : allGroups().groups) group->lock.unlock();
        };
        onFork(ForkStage::ShareGroups, {kLock, kUnlock, kUnlock});
        return new AllGroups;
    }();
    return *kAll;
}

}  // namespace

ShareGroup::ShareGroup(std::shared_ptr<pipeline::Device> lane) : device(std::move(lane)) {
    const std::lock_guard guard(allGroups().mutex);
    allGroups().groups.insert(this);
}

ShareGroup::~ShareGroup() {
    const std::lock_guard guard(allGroups().mutex);
    allGroups().groups.erase(this);
}

void whileUnlocked(Context& context, FunctionRef<void()> wait) {
    LightMutex& lock = context.shared->lock;
    if (lock.isNested()) return wait();
    lock.unlock();
    const ScopeExit lockAgain([&] { ShareLock::take(context); });
    const ForkGuard noFork;
    wait();
}

}  // namespace tessera::gl
