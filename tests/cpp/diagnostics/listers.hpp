// Reports beside constructors, and cycles through the 2.x containers.
#include "../../c/diagnostics/fixture.h"

#include <functional>
#include <tenure/cocos2x.hpp>
#include <tenure/ptr.hpp>
#include <thread>

namespace listers {

size_t cycles() {
    size_t found = 0;
    CHECK(tn_report_cycles(TN_NULL, keep_report, nullptr, &found) == TN_OK);
    return found;
}

size_t cycles_seen_from_another_thread() {
    size_t found = 0;
    std::thread([&] { found = cycles(); }).join();
    return found;
}

struct Ring : tenure::Object {
    tenure::Ptr<Ring> next;

    explicit Ring(const std::function<void(Ring *)> &midway = nullptr) {
        if (midway) midway(this);
        is_built = true;
    }

private:
    void list_held(const tenure::Lister &list) const override {
        CHECK(is_built);
        list(next);
    }

    volatile bool is_built = false;
};

void no_lister_runs_before_its_constructor_ends() {
    Ring *leaked = tenure::create<Ring>().detach();
    leaked->next = tenure::Ptr<Ring>::adopt(leaked);
    tenure::create<Ring>([](Ring *) { CHECK(cycles() == 1); });
    tenure::create<Ring>([](Ring *unfinished) {
        const tenure::Ptr<Ring> shared(unfinished);
        CHECK(cycles_seen_from_another_thread() == 1);
    });
    (new Ring([](Ring *) { CHECK(cycles_seen_from_another_thread() == 1); }))->release();
    leaked->next.reset();
}

void a_running_threads_finished_objects_are_listed() {
    Ring *first = new Ring, *second = new Ring;
    first->next = tenure::Ptr<Ring>::adopt(second);
    second->next = tenure::Ptr<Ring>(first);
    first->release();
    CHECK(cycles_seen_from_another_thread() == 1);
    first->next.reset();
}

void the_2x_containers_need_no_lister() {
    cocos2d::CCArray *array = cocos2d::CCArray::create();
    cocos2d::CCDictionary *dictionary = cocos2d::CCDictionary::create();
    array->addObject(dictionary);
    dictionary->setObject(array, "owner");
    tn_pool_drain();
    CHECK(cycles() == 1 && says("cocos2d::CCArray 0x") && says("cocos2d::CCDictionary 0x"));
    tenure::Ptr<cocos2d::CCArray>(array)->removeAllObjects();
}

void run() {
    RUN(no_lister_runs_before_its_constructor_ends);
    RUN(a_running_threads_finished_objects_are_listed);
    RUN(the_2x_containers_need_no_lister);
}

} // namespace listers
