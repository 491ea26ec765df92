// Only parsed, as C++03: the names that games and bindings use.
#include "CCScheduler.h"
#include "cocoa/CCAutoreleasePool.h"

USING_NS_CC;

struct Layer : CCObject {
    void tick(float);
    void done();
    void doneWith(CCNode *);
    void doneWithData(CCNode *, void *);
    void pressed(CCObject *);
    void happened(CCEvent *);
    int compare(CCObject *);
};

const SEL_SCHEDULE tick = schedule_selector(Layer::tick);
const SEL_CallFunc done = callfunc_selector(Layer::done);
const SEL_CallFuncN doneWith = callfuncN_selector(Layer::doneWith);
const SEL_CallFuncND doneWithData = callfuncND_selector(Layer::doneWithData);
const SEL_CallFuncO notified = callfuncO_selector(Layer::pressed);
const SEL_MenuHandler pressed = menu_selector(Layer::pressed);
const SEL_EventHandler happened = event_selector(Layer::happened);
const SEL_Compare compare = compare_selector(Layer::compare);

int *use(CCScheduler &scheduler, Layer *layer) {
    scheduler.scheduleSelector(tick, layer, 1, kCCRepeatForever, 0, false);
    scheduler.scheduleUpdateForTarget(layer, kCCPriorityNonSystemMin, false);
    scheduler.resumeTargets(scheduler.pauseAllTargetsWithMinPriority(kCCPrioritySystem));
    delete new Layer(*layer);
    return &layer->m_nLuaID;
}
