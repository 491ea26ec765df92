#include "base/CCRef.h"

#include <tenure.h>
#include <tenure/detail/binding.hpp>

#if CC_ENABLE_SCRIPT_BINDING
#include "base/CCScriptSupport.h"
#include <atomic>
#endif

namespace cocos2d {
namespace {

#if CC_ENABLE_SCRIPT_BINDING
std::atomic<unsigned int> lastScriptId(0);

ScriptEngineProtocol *scriptEngine() {
    return ScriptEngineManager::getInstance()->getScriptEngine();
}

bool runsJavascript(ScriptEngineProtocol *engine) {
    return engine && engine->getScriptType() == kScriptTypeJavascript;
}
#endif

struct Lister final : RetainedLister {
    Lister(tn_visitor visitor, void *visitorContext) : visit(visitor), context(visitorContext) {}

    void operator()(const Ref *retained) const override {
        if (retained) visit(context, retained->getTenureRef());
    }

    tn_visitor visit;
    void *context;
};

struct Hooks {
    static const char *name() { return "cocos2d::Ref"; }
    static bool extend(tn_class) { return true; }

    static void destroy(Ref *object) {
#if CC_ENABLE_SCRIPT_BINDING
        ScriptEngineProtocol *engine = scriptEngine();
        if (runsJavascript(engine)) engine->removeObjectProxy(object);
#endif
        tenure::detail::LastRelease release(object);
        delete object;
    }

    static void list(Ref &object, tn_visitor visit, void *context) {
        object.listRetained(Lister(visit, context));
    }
};

using Binding = tenure::detail::Binding<Ref, Hooks>;

} // namespace

Ref::Ref() : _tenureRef(Binding::wrap(this)) {
#if CC_ENABLE_SCRIPT_BINDING
    _ID = ++lastScriptId;
#endif
}

Ref::~Ref() {
#if CC_ENABLE_SCRIPT_BINDING
    ScriptEngineProtocol *engine = scriptEngine();
    const bool knownToScripts =
        _luaID != 0 || (!CC_ENABLE_GC_FOR_NATIVE_OBJECTS && runsJavascript(engine));
    if (engine && knownToScripts) engine->removeScriptObjectByObject(this);
#endif
    tn_object_forget(_tenureRef);
}

void Ref::retain() { tn_retain(_tenureRef); }

void Ref::release() { tn_release(_tenureRef); }

Ref *Ref::autorelease() {
    tn_autorelease(_tenureRef);
    return this;
}

unsigned int Ref::getReferenceCount() const { return tn_retain_count(_tenureRef); }

void Ref::printLeaks() { tn_report_leaks(TN_NULL, nullptr, nullptr, nullptr); }

void Ref::dispose(const tenure::detail::Block &block) noexcept { Binding::dispose(block); }

} // namespace cocos2d
