// Lets the cocos2d-x scenario player drive Axmol.
#pragma once

#include "base/Object.h"

namespace cocos2d {
using namespace ax;
using Ref = Object;
} // namespace cocos2d

#define CC_REPEAT_FOREVER AX_REPEAT_FOREVER
#define CC_SCHEDULE_SELECTOR AX_SCHEDULE_SELECTOR
