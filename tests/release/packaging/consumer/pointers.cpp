#include <tenure/tenure.hpp>

struct Sprite : tenure::Object {};

int main() {
    tenure::Ptr<Sprite> sprite = tenure::Ptr<Sprite>::adopt(new Sprite);
    bool counted = tn_live_count() == 1;
    sprite.reset();
    return counted && tn_live_count() == 0 ? 0 : 1;
}
