// cocos2d-x 4.0's Ref, counted by tenure.
#ifndef TENURE_COCOS_BASE_CCREF_H
#define TENURE_COCOS_BASE_CCREF_H

#include <cstddef>
#include <cstdint>
#include <new>
#include <tenure/detail/zombies.hpp>

// A compiler that cannot look for the engine is taken to be building it.
#ifdef __has_include
#if !__has_include("platform/CCPlatformMacros.h")
#define TENURE_COCOS_STANDALONE
#endif
#endif

#ifdef TENURE_COCOS_STANDALONE
#include <climits>
#define CC_DLL
#define CC_ENABLE_SCRIPT_BINDING 0
#define CC_REPEAT_FOREVER (UINT_MAX - 1)
#define NS_CC_BEGIN namespace cocos2d {
#define NS_CC_END }
#define USING_NS_CC using namespace cocos2d
#else
#include "base/ccConfig.h"
#include "platform/CCPlatformMacros.h"
#endif

namespace cocos2d {

class Node;
class Ref;

// Takes the references that an object owns, in Ref::listRetained.
class RetainedLister {
public:
    virtual void operator()(const Ref *retained) const = 0;

protected:
    ~RetainedLister() = default;
};

class CC_DLL Clonable {
public:
    virtual ~Clonable() {}
    virtual Clonable *clone() const = 0;
};

// Starts with a count of 1 and deletes itself when the count reaches 0. It may also live on the
// stack, be a member or be deleted outright, if its destructors and members then leave its last
// reference alone. Counting is safe from any thread.
class CC_DLL Ref : public tenure::detail::Quarantined<Ref> {
public:
    // A copy is a new object with a count of 1, and assignment leaves both counts alone.
    Ref(const Ref &) : Ref() {}
    Ref &operator=(const Ref &) { return *this; }
    virtual ~Ref();

    void retain();
    // Refused and reported if it would destroy an object that is still in a pool.
    void release();
    Ref *autorelease();
    unsigned int getReferenceCount() const;

    // This object's tn_ref, for use with <tenure.h>. Kept without a retain, it is a weak reference.
    std::uint64_t getTenureRef() const { return _tenureRef; }

    // Reports the live objects by type, with their histories if they are tracked, to tenure's
    // error handler or to stderr.
    static void printLeaks();

    // Override it to let tn_report_cycles see what this object has retained.
    virtual void listRetained(const RetainedLister &) const {}

protected:
    Ref();

private:
    friend struct tenure::detail::Quarantined<Ref>;

    static void dispose(const tenure::detail::Block &block) noexcept;

    // Volatile, so that the optimiser still reads it where it can see that the object is dead.
    const volatile std::uint64_t _tenureRef;

#if CC_ENABLE_SCRIPT_BINDING
public:
    unsigned int _ID;
    int _luaID = 0;
    void *_scriptObject = nullptr;
    bool _rooted = false;
#endif
};

using SEL_CallFunc = void (Ref::*)();
using SEL_CallFuncN = void (Ref::*)(Node *);
using SEL_CallFuncND = void (Ref::*)(Node *, void *);
using SEL_CallFuncO = void (Ref::*)(Ref *);
using SEL_MenuHandler = void (Ref::*)(Ref *);
using SEL_SCHEDULE = void (Ref::*)(float);

} // namespace cocos2d

#define TENURE_COCOS_SELECTOR(type, method) static_cast<cocos2d::type>(&method)
#define CC_CALLFUNC_SELECTOR(method) TENURE_COCOS_SELECTOR(SEL_CallFunc, method)
#define CC_CALLFUNCN_SELECTOR(method) TENURE_COCOS_SELECTOR(SEL_CallFuncN, method)
#define CC_CALLFUNCND_SELECTOR(method) TENURE_COCOS_SELECTOR(SEL_CallFuncND, method)
#define CC_CALLFUNCO_SELECTOR(method) TENURE_COCOS_SELECTOR(SEL_CallFuncO, method)
#define CC_MENU_SELECTOR(method) TENURE_COCOS_SELECTOR(SEL_MenuHandler, method)
#define CC_SCHEDULE_SELECTOR(method) TENURE_COCOS_SELECTOR(SEL_SCHEDULE, method)

#endif
