#include "base/CCAutoreleasePool.h"
#include "base/CCRef.h"

#include <tenure.h>

struct Sprite : cocos2d::Ref {};

int main() {
    (new Sprite)->autorelease();
    bool counted = tn_live_count() == 1;
    cocos2d::PoolManager::getInstance()->getCurrentPool()->clear();
    return counted && tn_live_count() == 0 ? 0 : 1;
}
