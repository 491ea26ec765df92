#pragma once

#define CC_DLL

namespace cocos2d {

class CCObject;

struct CCDataVisitor {
    void visitObject(const CCObject *) {}
};

} // namespace cocos2d
