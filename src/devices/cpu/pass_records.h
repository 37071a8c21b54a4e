// The draws of a pass, and the memory that they point to.
#pragma once

#include <memory>
#include <vector>

#include "devices/cpu/draw.h"
#include "devices/cpu/kernels/jobs.h"
#include "support/arena.h"
#include "support/tasks/scratch.h"

namespace tessera::cpu {

struct PassRecords {
    struct GiveBack {
        void operator()(PassRecords* records) const {
            records->arena.reset();
            records->draws.clear();
            records->kept.clear();
            Recycler<PassRecords, 16>::Loan returned(records);
        }
    };
    using Loan = std::unique_ptr<PassRecords, GiveBack>;
    static Loan borrow() { return Loan(Recycler<PassRecords, 16>::borrow().release()); }

    // Returns whether there is one.
    bool giveMesh(Draw& draw, std::shared_ptr<const Mesh> mesh) {
        const Mesh* const address = mesh.get();
        if (address != nullptr) kept.push_back(std::move(mesh));
        return (draw.mesh = address) != nullptr;
    }

    Arena arena;
    std::vector<Draw*> draws;
    std::vector<std::shared_ptr<const void>> kept;  // alive for the draws
};

}  // namespace tessera::cpu
