/* The only code that knows how V8 lays objects out. It assumes pointers that are not compressed,
 * as in Node.js; V8 refuses to start if its build differs from these headers in that. */
#include "engine.h"

using namespace v8;

/* In words. An object begins with its map, its properties and its elements; an array of elements
 * with its map and its length. */
enum { ELEMENTS = 2, FIRST_PROPERTY = 3, FIRST_ELEMENT = 2 };

uintptr_t js_address(Local<Value> value)
{
    return *reinterpret_cast<uintptr_t *>(*value);
}

static uintptr_t *words_of(uintptr_t tagged)
{
    return reinterpret_cast<uintptr_t *>(tagged - internal::kHeapObjectTag);
}

void js_store_raw_element(Local<Value> array, uint32_t index, Local<Value> value)
{
    words_of(words_of(js_address(array))[ELEMENTS])[FIRST_ELEMENT + index] = js_address(value);
}

void js_store_raw_first(Local<Value> object, Local<Value> value)
{
    words_of(js_address(object))[FIRST_PROPERTY] = js_address(value);
}
