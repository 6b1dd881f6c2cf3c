// Makes and reads each shape of catalog.c. This file and tiers.js are the body of one function,
// whose parameters are the natives of natives.cc. An empty slot holds null, or a number in an
// array that has held no object yet.
'use strict';

class Plain {
    constructor(id) {
        this.first = null; // raw.cc knows that this one comes first
        this.second = null;
        this.id = id;
        this.pad = null;
    }
}

// Spare room in the object goes once its constructor has run a few times.
for (let i = 0; i < 8; i++)
    new Plain(0);

// From here on these fields are known to change, so that no store makes V8 drop compiled code.
// `first` only ever holds pointers, which spares its barrier the test for a small integer.
const widened = new Plain(0);
widened.outer = null;
widened.first = widened.second = widened.outer = widened;
widened.second = 0;

// To fill all of an array at once would let V8 make it packed.
function holey(size) {
    const array = [null, ,];
    array.length = size;
    return array.fill(null, 1);
}

function packed(size) {
    const array = [null].slice(); // a copy, which cannot teach the literal to be holey
    for (let i = 1; i < size; i++)
        array.push(null);
    array.length = size;
    return array;
}

// An allocation site or an inline cache would learn the kind that such arrays change to, and give
// it to later ones from the start. Reflect has neither.
function numbers(size, empty) {
    const array = Reflect.construct(Array, [size]);
    Reflect.set(array, 0, empty);
    return array.fill(empty, 1);
}

function keepOnly(set, value) {
    for (const member of set)
        if (member !== value)
            set.delete(member);
}

function emptyWeakMap(map) {
    const key = apiWeakKey(map);
    if (key !== null)
        map.delete(key);
}

const generators = [];

const element = (h, slot) => h[slot];
const named = (...names) => (h, slot) => h[names[-1 - slot]];

// `make` takes the size and the payload, and the id is added to what it returns. `other` gives a
// holder that is unlike a new one, for training. `storer` gives the function that does the store
// in a tier, if that is the holder's own and not the path's.
const shapes = {
    'array': {make: holey, read: element},
    'packed-array': {
        make: packed,
        read: element,
        other() { // some built-ins leave it holey, and the first such change drops compiled code
            const array = make(this, 1, 2);
            array.length = 3;
            return array.fill(null, 2);
        },
    },
    'smi-array': {make: size => numbers(size, 0), read: element},
    'double-array': {make: size => numbers(size, 0.5), read: element},
    'sparse-array': {
        make() {
            const array = [];
            array[2 ** 30] = null; // so far out that the elements stay a dictionary
            return array;
        },
        read: element,
    },
    'boxed-array': {
        make: size => ({items: packed(size)}),
        read: (h, slot) => h.items[slot],
        other() {
            return Object.assign(make(this, 1, 0), {items: holey(2)});
        },
    },
    'object': {
        make() {
            const object = new Plain(0);
            object.outer = null;
            return object;
        },
        read: named('first', 'second', 'outer'),
        other: () => new Plain(1), // as a block makes it
    },
    // The first store changes its map, and moves its full array of properties to a larger one.
    'growing-object': {
        make() {
            const object = {id: 0, pad: null};
            object.a = object.b = object.c = 0;
            return object;
        },
        read: named('added'),
    },
    'dictionary': {make: () => Object.create(null), read: named('entry')},
    'wrapper': {
        make: () => apiNewWrapper(),
        read: (h, slot) => slot === -1 ? apiGetInternal(h) : apiGetPrivate(h),
    },
    // Given a tier, it returns a function of that tier which shares its context.
    'closure': {
        make() {
            let captured = null;
            return tier => {
                switch (tier) {
                case 0:
                    return function ignition(v) {
                        captured = v;
                        answer[STATUS] = %GetOptimizationStatus(ignition);
                    };
                case 1:
                    return function sparkplug(v) {
                        captured = v;
                        answer[STATUS] = %GetOptimizationStatus(sparkplug);
                    };
                case 2:
                    return function turbofan(v) {
                        captured = v;
                        answer[STATUS] = %GetOptimizationStatus(turbofan);
                    };
                case 3:
                    return function maglev(v) {
                        captured = v;
                        answer[STATUS] = %GetOptimizationStatus(maglev);
                    };
                }
                return captured;
            };
        },
        read: h => h(),
        storer(tier) {
            this.make()(tier); // V8 would specialize the code to a function's only closure
            return this.make()(tier);
        },
    },
    // A suspended generator for each tier. The one that was stored into last has the value.
    'generator': {
        make() {
            const frames = tierNames.map((name, tier) => this.storer(tier)());
            frames.forEach(frame => frame.next());
            return {frames, last: 0};
        },
        read: h => h.frames[h.last].next().value,
        storer: tier => generators[tier] ??= define(tier, '', `
            for (let local = null;;) {
                answer[STATUS] = FRAME;
                const sent = yield local;
                if (sent !== undefined)
                    local = sent;
            }`, 'function*'),
    },
    'map': {make: () => new Map(), read: (h, slot) => h.get(slot)},
    // A member or a key is looked up too, so one whose hash was lost in a move reads as empty.
    'set': {
        make: () => new Set(),
        read(h) {
            const [member] = h;
            return h.has(member) ? member : null;
        },
    },
    'weak-map': {
        make: () => new WeakMap(),
        read(h, slot) {
            const key = apiWeakKey(h);
            if (slot === -1)
                return h.has(key) ? key : null;
            return h.get(key);
        },
    },
    'weak-ref': {
        make: () => ({ref: null}),
        read: h => h.ref?.deref(),
        other() {
            return Object.assign(make(this, 1), {ref: new WeakRef(widened)});
        },
    },
    'bytes': {make: (size, payload) => ({payload})},
    'buffer-owner': {make: () => ({buffer: null})},
};

const STATUS = 0, ID = 1; // in `answer`, which engine.h reads
const NO_SUCH_ID = 2 ** 30 - 1;

function make(shape, id, size, payload) {
    const object = shape.make(size, payload);
    object.id = id;
    object.pad = null; // for collection.cc
    return object;
}

// What goes in a register. Anything unexpected in a slot must not pass for empty.
function loaded(value) {
    const isEmpty = value === null || value === undefined || value === 0 || value === 0.5;
    answer[ID] = isEmpty ? 0 : value.id || NO_SUCH_ID;
    return isEmpty ? null : value;
}
